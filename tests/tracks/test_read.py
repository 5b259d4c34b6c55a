"""Each format, from small files of our own whose numbers are known."""

import pickle

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
from ethobook import tables, tracks
from ethobook.errors import InputError
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

NAN = np.nan
TIME, PATH = [0, 0.5, 61.25], [[1.5, -2], [NAN, NAN], [3, 4.25]]
XT = """"Number of header lines:";"7";
"Subject name";"Subject 1";
"User-defined Independent Variable";
"Animal ID";"007";
" ";
"Trial time";"Recording time";"X center";"Y center";"X nose";"Y nose";"Area";
"s";"s";"cm";"cm";"cm";"cm";"cm²";
20.000;0.000;1.5;-2;9;8;1;
20.500;0.500;"-";"-";"-";"-";"-";
81.250;61.250;3;4.25;7;6;1;
"""
EV3 = """Track file,C:\\données\\a.trk,,,
id,88,,,
Sample no.,Time,X,Y,ZONES
1,0,1.5,-2,s ext
2,0.5,-,-,-
3,61.25,3,4.25,n ext
"""
ANY = "Time,Centre position X,Centre position Y,In Q\n{},1.5,-2,0\n{},,,0\n{},3,4.25,1\n"
ANY_HOURS = ANY.format("0:00:00.000", "0:00:00.500", "0:01:01.250")
PLAIN = "Time,X,Y\n0,1.5,-2\n0.5,NA,NA\n61.25,3,4.25\n"
ONE_ANIMAL = {
    "EthoVision XT: text": XT.encode("cp1252"),
    "EthoVision XT: UTF-16, decimal comma": XT.replace(".", ",").encode("utf-16"),
    "EthoVision XT: older wording": XT.replace("Number of header lines", "Header Lines"),
    "EthoVision XT: no units": "\n".join(r for r in XT.split("\n") if not r.startswith('"s"')),
    "EthoVision 3: Latin-1": EV3.encode("latin-1"),
    "ANY-maze: hours": ANY_HOURS,
    "ANY-maze: minutes": ANY.format("0:00.0", "0:00.5", "1:01.25").replace(",", "\t"),
    "ANY-maze: seconds": ANY.format(0, 0.5, 61.25).replace("position", "posn"),
    "ANY-maze: decimal comma": ANY_HOURS.replace(",", ";").replace(".", ","),
    "table: plain": PLAIN,
    "table: titles": "Pool 2, Monday\n\n" + PLAIN.replace("\n", "\r\n"),
    "table: decimal comma under a title": "Pool 2, Monday\nLab 1, room 4\n"
    + PLAIN.replace(",", ";").replace(".", ","),
    "table: milliseconds": "y [cm],x [cm],time (ms)\n-2,1.5,0\n,,500\n4.25,3,61250\n",
    "table: half a point": "t,pos_x,pos_y\n0,1.5,-2\n0.5,7,\n61.25,3,4.25\n",
    "table: empty z": "t,x,y,z\n0,1.5,-2,\n0.5,,,\n61.25,3,4.25,\n",
    "table: other pairs": "t,v_x,v_y,x,y\n0,9,9,1.5,-2\n0.5,9,9,,\n61.25,9,9,3,4.25\n",
}


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or worksheets to a file whose ending says nothing."""

    def save(content, name="track.dat"):
        path = tmp_path / name
        if isinstance(content, dict):
            book = openpyxl.Workbook()
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(path := path.with_suffix(".xlsx"))
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def cells(text):
    return [line.replace('"', "").split(";") for line in text.splitlines()]


@pytest.mark.parametrize("form", ONE_ANIMAL)
def test_one_path_reads_alike_in_every_form(form, save):
    position = tracks.read(save(ONE_ANIMAL[form]), fps=99)
    assert position.dims == ("time", "individual", "space")
    assert list(position.space.values) == ["x", "y"]
    assert_allclose(position.time, TIME)
    assert_array_equal(position[:, 0], PATH)
    assert (position.format, position.time_unit) == (form.split(":")[0], "s")


def test_ethovision_keeps_its_header_unit_and_other_points(save):
    position = tracks.read(path := save(XT))
    assert position.metadata["Animal ID"] == "007"
    assert (position.unit, position.bodypart) == ("cm", "center")
    assert_array_equal(tracks.read(path, bodypart="Nose")[0, 0], [9, 8])
    assert tracks.read(save(EV3)).metadata == {"Track file": "C:\\données\\a.trk", "id": "88"}


def test_arenas_of_a_workbook_are_parts_and_an_empty_one_is_no_error(save):
    empty = [*cells(XT)[:7], [], ["No samples logged for this track!"]]
    path = save({"Arena 1": cells(XT), "Arena 2": empty, "Hardware": [["Device", "Value"]]})
    assert tracks.parts(path) == ["Arena 1", "Arena 2"]
    assert_array_equal(tracks.read(path, "Arena 1")[:, 0], PATH)
    assert tracks.read(path, "Arena 1").skipped_sheets == ["Hardware"]
    assert tracks.read(path, "Arena 2").shape == (0, 1, 2)
    with pytest.raises(InputError, match=r"several parts \(Arena 1, Arena 2\)"):
        tracks.read(path)
    with pytest.raises(InputError, match="Did you mean 'Arena 2'"):
        tracks.read(path, "Arena2")


def test_clock_times_that_a_spreadsheet_has_typed(save):
    times = pd.to_datetime(TIME, unit="s").time
    rows = [["Time", "Centre position X", "Centre position Y"], *([t, 1, 2] for t in times)]
    assert_allclose(tracks.read(save({"Test 1": rows})).time, TIME)


@pytest.mark.parametrize("above", ["", "m1,1/2/2020,9:00,m2,1/2/2020,9:05,m3,1/2/2020,9:10\n"])
def test_actimetrics_trials_are_ragged_parts(above, save):
    path = save(
        above + "x,y,t,x,y,t,x,y,t\n5,6,0,1.5,-2,0,NaN,NaN,0\n7,8,0.1,NaN,NaN,0.5\n,,,3,4.25,61.25"
    )
    assert tracks.parts(path) == ["1", "2", "3"]
    first, second, third = (tracks.read(path, part) for part in "123")
    assert_array_equal(first[:, 0], [[5, 6], [7, 8]])
    assert_array_equal(second[:, 0], PATH)
    assert_array_equal(second.time, TIME)
    assert third.count() == 0
    assert second.metadata.get("animal") == ("m2" if above else None)


def test_a_file_is_parsed_once_until_it_changes(save, monkeypatch):
    calls, open_grids = [], tables.open_grids
    monkeypatch.setattr(tables, "open_grids", lambda path: calls.append(path) or open_grids(path))
    path = save("x,y,t,x,y,t\n1,2,0,3,4,0\n")
    for part in tracks.parts(path):
        tracks.read(path, part)[:] = 0  # must not reach the cache
    assert_array_equal(tracks.read(path, "2"), [[[3, 4]]])
    assert len(calls) == 1
    assert_array_equal(tracks.read(save("x,y,t,x,y,t\n1,2,0,30,4,0\n"), "2"), [[[30, 4]]])


def test_eztrack_counts_frames_until_it_has_a_rate(save):
    text = 'File,Location_Thresh,Frame,X,Y,ROI\na,99,0,1,2,"{1, 2}"\na,99,1,3,4,"{1, 2}"\n'
    position = tracks.read(path := save(text))
    assert (position.format, position.time_unit, position.unit) == ("ezTrack", "frames", "px")
    assert_array_equal(position.time, [0, 1])
    assert_allclose(tracks.read(path, fps=58.83).time, [0, 1 / 58.83])
    path = save(text.replace("File", "FPS").replace("a,99", "25,99"))
    assert_allclose(tracks.read(path).time, [0, 0.04])
    assert_allclose(tracks.read(path, fps=10).time, [0, 0.1])


DLC = """scorer,n,n,n,n,n,n,n,n,n
bodyparts,centre,centre,centre,nose,nose,nose,tail,tail,tail
coords,x,y,likelihood,x,y,likelihood,x,y,likelihood
0,500,500,1,10,20,0.9,30,40,0.9
1,500,500,1,11,21,0.9,31,41,0.2
"""


def test_deeplabcut_never_takes_a_landmark_unasked(save):
    with pytest.raises(InputError, match=r"\(centre, nose, tail\). Set `bodypart`"):
        tracks.read(path := save(DLC))
    with pytest.raises(InputError, match="Did you mean 'nose'"):
        tracks.read(path, bodypart="noze")
    mean = tracks.read(path, bodypart="nose, tail")
    assert_array_equal(mean[:, 0], [[20, 30], [NAN, NAN]])  # not the nose alone, which would jump
    assert mean.low_confidence == 1
    assert_array_equal(tracks.read(path, bodypart="tail", min_confidence=0.1)[1, 0], [31, 41])
    assert_array_equal(tracks.read(save(DLC.replace("nose", "bodycentre")))[0, 0], [10, 20])


def test_multi_animal_deeplabcut_as_pandas_writes_it(tmp_path):
    points = [("a", "head"), ("b", "head"), ("b", "fin"), ("single", "corner")]
    columns = pd.MultiIndex.from_tuples(
        [("net", *point, axis) for point in points for axis in ("x", "y", "likelihood")],
        names=["scorer", "individuals", "bodyparts", "coords"],
    )
    table = pd.DataFrame([[1, 2, 1, 3, 4, 1, 5, 6, 1, 7, 8, 1], [NAN] * 12], columns=columns)
    table.to_csv(path := tmp_path / "a.csv")
    position = tracks.read(path, bodypart="head")
    assert list(position.individual.values) == ["a", "b"]
    assert_array_equal(position, [[[1, 2], [3, 4]], np.full((2, 2), NAN)])
    assert_array_equal(tracks.read(path, bodypart="fin")[0], [[NAN, NAN], [5, 6]])


SHOAL = np.array([[[10.5, 20], [NAN, NAN]], [[11, 21], [30, 40]], [[12, 22], [31, 41.5]]])
ID_ROWS = "10.5\t20\t0.9\tNaN\tNaN\tNaN\n11\t21\t-1\t30\t40\t1\n12\t22\t-2\t31\t41.5\t0.2\n"
SHOALS = {
    "idTracker: header": "X1\tY1\tProbId1\tX2\tY2\tProbId2\t\n" + ID_ROWS,
    "idTracker: no header": ID_ROWS,
    "idTracker: double-spaced": ID_ROWS.replace("\n", "\r\r\n"),
    "idTracker: blank lines": "\n" + ID_ROWS.replace("\n", "\n \n", 1),
    "idtracker.ai: CSV": "seconds,x1,y1,x2,y2\n0.000,10.5,20,nan,nan\n0.033,11,21,30,40\n"
    "0.067,12,22,31,41.5\n",
    "table: wide": "frame,fish1_x,fish1_y,fish2_x,fish2_y\n0,10.5,20,,\n1,11,21,30,40\n"
    "2,12,22,31,41.5\n",
    "table: long": "id,frame,x,y\n1,0,10.5,20\n1,1,11,21\n1,2,12,22\n2,1,30,40\n2,2,31,41.5\n",
    "SLEAP: CSV": "track,frame_idx,instance.score,a.x,a.y,a.score\n1,0,1,10.5,20,1\n2,0,1,5,5,0.1\n"
    "1,1,1,11,21,\n2,1,1,30,40,1\n1,2,1,12,22,1\n2,2,1,31,41.5,1\n",
}


@pytest.mark.parametrize("form", SHOALS)
def test_one_shoal_reads_alike_in_every_form(form, save):
    position = tracks.read(save(SHOALS[form]), fps=30)
    assert_array_equal(position, SHOAL)
    assert_allclose(position.time, np.arange(3) / 30, atol=4e-4)
    assert np.ptp(np.diff(position.time)) < 1e-9
    assert position.format == form.split(":")[0]


def test_idtracker_mat_in_both_matlab_versions(tmp_path):
    scipy.io.savemat(old := tmp_path / "old.mat", {"trajectories": SHOAL}, do_compression=True)
    with h5py.File(new := tmp_path / "new.mat", "w", userblock_size=512) as file:
        file["trajectories"] = SHOAL.T
    with new.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    for path in (old, new):
        assert_array_equal(tracks.read(path), SHOAL)
        path.write_bytes(path.read_bytes()[:-30])
        with pytest.raises(InputError, match="damaged"):
            tracks.read(path)
    scipy.io.savemat(old, {"other": SHOAL})
    with pytest.raises(InputError, match="no `trajectories`"):
        tracks.read(old)


def test_idtrackerai_hdf5_brings_its_rate_and_names(tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["trajectories"] = SHOAL
        file.attrs.update(frames_per_second=28, identities_labels=["red", "blue"])
    position = tracks.read(path)
    assert_array_equal(position, SHOAL)
    assert_allclose(position.time, np.arange(3) / 28)
    assert list(position.individual.values) == ["red", "blue"]
    assert position.metadata["frames_per_second"] == "28"


def test_sleap_analysis_file(tmp_path):
    points = np.stack([SHOAL + 100, SHOAL], axis=2)  # frame, animal, node, xy
    scores = np.ones((2, 2, 3))
    scores[0, 1, :2] = NAN, 0.1  # a point placed by hand has no score
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["tracks"], file["point_scores"] = points.transpose(1, 3, 2, 0), scores
        file["track_names"], file["node_names"] = [b"f", b"m"], [b"head", b"thorax"]
    expected = SHOAL.copy()
    expected[1, 0] = NAN
    assert_array_equal(tracks.read(path, bodypart="thorax"), expected)


def test_other_hdf5_files_and_oversized_arrays_are_refused(tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file.create_group("df_with_missing")
    with pytest.raises(InputError, match="From DeepLabCut give the CSV"):
        tracks.read(path)
    with h5py.File(path, "w") as file:
        file.create_dataset("trajectories", (10**9, 8, 2), float, chunks=True)
    with pytest.raises(InputError, match="would hold over"):
        tracks.read(path)


def test_pickles_are_refused_with_the_remedy(tmp_path, save):
    np.save(tmp_path / "a.npy", np.array({"trajectories": SHOAL}))
    for path in (tmp_path / "a.npy", save(pickle.dumps(SHOAL))):
        with pytest.raises(InputError, match="idtrackerai_format"):
            tracks.read(path)


def test_anipose_points_are_body_parts_even_when_numbered(save):
    heading = [f"toe-{n}_{field}" for n in "12" for field in ("x", "y", "z", "error", "score")]
    path = save(",".join(heading) + ",center_0,fnum\n1,2,3,9,1,4,5,6,9,1,0,0\n,,,,,4,5,7,9,0,0,1\n")
    position = tracks.read(path, bodypart="toe-2")
    assert_array_equal(position, [[[4, 5, 6]], [[NAN] * 3]])
    assert position.format == "Anipose"


def test_zef_annotations(save):
    rows = ["1,1,1.5,2,3", "1,2,4,5,6", "2,1,7,8,9", "4,2,1,1,1"]
    position = tracks.read(save("".join(row + ",100" * 14 + "\n" for row in rows)))
    assert_array_equal(position.time, [1, 2, 3, 4])
    assert_array_equal(position.sel(space="z"), [[3, 6], [9, NAN], [NAN, NAN], [NAN, 1]])
    assert (position.format, position.unit) == ("3D-ZeF", "cm")


@pytest.mark.parametrize("heading", [["X", "Y", "Z"], ["length", "width", "depth"]])
def test_f3dca_sheets_are_the_fish_of_one_recording(heading, save):
    path = save({"b": [heading, [1, 2, 3], [], [4, 5, 6]], "a": [heading, ["NaN"] * 3, [7, 8, 9]]})
    position = tracks.read(path)
    assert (position.format, position.time_unit) == ("F3DCA", "frames")
    assert list(position.individual.values) == tracks.parts(path) == ["b", "a"]
    assert_array_equal(position.sel(space="z"), [[3, NAN], [NAN, 9], [6, NAN]])
    assert list(tracks.read(path, "a").individual.values) == ["a"]


def test_f3dca_sheets_with_a_clock_must_share_it(save):
    sheet = [["X", "Y", "Z", "Time"], [1, 2, 3, 0], [4, 5, 6, 0.5]]
    assert tracks.read(save({"a": sheet, "b": sheet})).shape == (2, 2, 3)
    with pytest.raises(InputError, match="times of b differ"):
        tracks.read(save({"a": sheet, "b": [*sheet[:2], [4, 5, 6, 0.4]]}))


def test_a_folder_of_fish_but_not_of_trials(save, tmp_path):
    for fish in (10, 2):
        save(f"X,Y,Z,Z_SV\n{fish},2,3,9\n,,,\n4,5,6,9\n", f"Fish {fish}.csv")
    save(b"\0\5", "._Fish 2.csv")
    position = tracks.read(tmp_path, fps=50)
    assert list(position.individual.values) == ["Fish 2", "Fish 10"]
    assert_array_equal(position[:, 1], [[10, 2, 3], [NAN] * 3, [4, 5, 6]])
    assert position.format == "F3LA"
    save(PLAIN, "trial.csv")
    with pytest.raises(InputError, match=r"trial\.csv does not fit"):
        tracks.read(tmp_path)


def test_trials_of_a_long_table_are_parts(save):
    path = save("animal,day,trial,t,x,y\n007,1,1,0,1,2\nNA,1,1,0,3,4\n007,1,2,0,5,6\n007,2,1,0,7,8")
    assert tracks.parts(path) == ["1/1", "1/2", "2/1"]
    assert list(tracks.read(path, "1/1").individual.values) == ["007", "NA"]
    assert_array_equal(tracks.read(path, "2/1"), [[[7, 8]]])


def test_a_rare_repeated_time_is_dropped_and_counted(save):
    position = tracks.read(save(PLAIN + "61.25,9,9\n"))
    assert_array_equal(position[:, 0], PATH)
    assert position.repeated_times == 1


@pytest.mark.parametrize("text", ["time,x,y\n", "x,y,z\n", "frame,id,x,y\n", DLC.split("\n0")[0]])
def test_a_header_alone_is_an_empty_track(text, save):
    position = tracks.read(path := save(text), bodypart="nose")
    assert position.sizes["time"] == 0
    assert tracks.parts(path) == [""]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "1,2,3\n", "row 5: time runs backwards"),
        (PLAIN + ",2,3\n", "row 5 has a position but no time"),
        (PLAIN + "70,lost,3\n", "row 5: X is 'lost'"),
        (PLAIN + "70,2,5,3\n", "row 5 has more cells"),
        (ANY_HOURS + "62,1,1,0\n", "row 5: '62' is no time"),
        ("t,who,x,y\n0,a,1,1\n0,b,2,2\n1,a,1,1\n1,b,2,2\n", "2 rows repeat a time"),
        ("t,id,x,y\n0,a,1,1\n0,,2,2\n", "row 3 names no animal"),
        ("t,id,x,y\n" + "".join(f"{n},{n},1,1\n" for n in range(30)), "new 'id' on every row"),
        ("id,x,y\na,1,1\nb,2,2\n", "no column `time` or `frame`"),
        ("frame,x,y\n0,1,1\n0.04,2,2\n", "row 3: the frame is no whole number"),
        ("frame,x,y\n0,1,1\n1,1,1\n1e12,2,2\n", "would hold over"),
        ("time (h),x,y\n0,1,1\n", "gives time in 'h'"),
        ("t,x,y,x,y\n0,1,1,2,2\n", "two columns called 'x'"),
        ("0,50,60\n0.1,51,61\n", "needs a header row"),
        ("0,50,0.5\n0.1,51,0.6\n", "needs a header row"),
        ("animal,group\n1,a\n", "needs a header row"),
        ("", "is empty"),
    ],
)
def test_bad_files_name_the_cause(text, message, save):
    with pytest.raises(InputError, match=message) as error:
        tracks.read(save(text))
    assert "track.dat" in str(error.value)


def test_bad_arguments_name_the_cause(save, tmp_path):
    with pytest.raises(InputError, match="was not found"):
        tracks.read(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="no CSV files"):
        tracks.read(tmp_path)
    with pytest.raises(InputError, match="must be above 0"):
        tracks.read(save(PLAIN), fps=0)
    with pytest.raises(InputError, match="Leave `part` empty"):
        tracks.read(save(PLAIN), "2")


@given(st.integers(0, 2**32), st.integers(1, 3), st.sampled_from(["xy", "xyz"]), st.booleans())
def test_long_tables_round_trip(tmp_path_factory, seed, animals, axes, european):
    rng = np.random.default_rng(seed)
    time = rng.uniform(0.01, 2, 6).cumsum()
    values = rng.normal(0, 1000, (6, animals, len(axes)))
    values[rng.random((6, animals)) < 0.2] = NAN
    index = pd.MultiIndex.from_product([time, range(animals)], names=["time", "fish"])
    table = pd.DataFrame(values.reshape(-1, len(axes)), index, list(axes)).reset_index()
    path = tmp_path_factory.mktemp("long") / "a.csv"
    style = {"sep": ";", "decimal": ","} if european else {}
    table[rng.permutation(table.columns)].to_csv(path, index=False, **style)
    position = tracks.read(path)
    assert_allclose(position, values)
    assert_allclose(position.time, time)


@pytest.mark.parametrize(
    "text",
    [
        "time,id,x,y\n-,,cm,cm\n0,a,1,2\n0.5,a,3,4\n",
        "id,time,x (cm),y (cm)\na,0,1,2\na,0.5,3,4\nExported on Monday\n",
        "time\uff08ms\uff09,x\uff08cm\uff09,y\uff08cm\uff09\n0,1,2\n500,3,4\n",
    ],
)
def test_units_footers_and_wide_brackets_change_nothing(text, tmp_path):
    (path := tmp_path / "a.csv").write_text(text, "utf-8")
    position = tracks.read(path)
    assert position.values.tolist() == [[[1, 2]], [[3, 4]]]
    assert (position["time"].values.tolist(), position.attrs["unit"]) == ([0, 0.5], "cm")


def test_titles_above_bare_numbers_are_no_frames(tmp_path):
    (path := tmp_path / "a.txt").write_text("Tank 2\t\t\n\t\t\n30\t20\t1\n10\t40\t1\n")
    assert tracks.read(path).values.tolist() == [[[30, 20]], [[10, 40]]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,frame,x,y\na,0,1,2\na,1,3,4\na,2,3,4\nTotal,3,7,10\n", "row 5 is a summary"),
        ("bodyparts,nose,nose,nose,nose\ncoords,x,y,x,y\n0,1,2,3,4\n", "a body part twice"),
        ("x,y\n-,-\n1,2\n3,4\n", "row 2 holds only dashes"),
    ],
)
def test_rows_and_columns_that_would_pass_for_positions_are_refused(text, message, tmp_path):
    (path := tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        tracks.read(path)
