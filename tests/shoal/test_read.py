"""Loading a lab's folder: calibration, two views, frame rates and bad sheets."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from ethobook import shoal
from ethobook.errors import InputError
from ethobook.lab import draft
from ethobook.shoal import controls, endpoints, example, read, simulation, views
from ethobook.shoal.shoals import resample
from hypothesis import given
from hypothesis import strategies as st

POINTS = simulation.record(3, shoals=1, fish=4, duration=12, fps=25)[1]["control #1"].values


def lab(folder, *rows, **options):
    usual = {"file": "fish", "group": "a", "fps": 25}
    sheet = pd.DataFrame([usual | {"recording": f"r{n}"} | row for n, row in enumerate(rows)])
    sheet.to_csv(folder / "experiment.csv", index=False)
    return shoal.load(folder, **{"max_gap": 0, "max_speed": 0} | options)


def per_fish(folder, points, name="fish"):
    (folder / name).mkdir()
    for fish in range(points.shape[1]):
        table = pd.DataFrame(points[:, fish], columns=[*"XYZ"[: points.shape[2]]])
        table.to_csv(folder / name / f"Fish {fish + 1}.csv", index=False, na_rep="NaN")


def test_the_example_loads_as_the_simulation(tmp_path):
    loaded = shoal.load(shoal.write_example(tmp_path / "lab", shoals=1, duration=20))
    simulated = shoal.simulate(shoals=1, duration=20)
    assert loaded.groups == simulated.groups
    for name, position in simulated.positions.items():
        np.testing.assert_allclose(loaded.positions[name], position, atol=1e-3)
    np.testing.assert_allclose(*(endpoints.measure(s)[1] for s in (loaded, simulated)), 0.02)


def test_an_f3dca_workbook_loads_with_no_calibration_and_nothing_is_guessed(tmp_path):
    with pd.ExcelWriter(tmp_path / "0.1% EtOH.xlsx") as book:
        for fish in range(4):
            table = pd.DataFrame(np.nan_to_num(30 * POINTS[:, fish], nan=1), columns=[*"XYZ"])
            table.to_excel(book, sheet_name=f"Fish {fish + 1}", index=False)
    shoals = lab(tmp_path, {"file": "0.1% EtOH.xlsx"})
    assert (shoals.unit, shoals.first.shape) == ("px", POINTS.shape)
    table = endpoints.measure(shoals)[1]
    assert {"speed", "shoal_volume", "polarisation"} <= set(table)
    assert not {"freezing", "top", "centre_distance", "shoal_area"} & set(table)
    assert any("px_per_cm" in need for need in endpoints.unsupported(table).values())


@pytest.mark.parametrize("depth", [0, 1, 2])
@pytest.mark.parametrize("up", [1, -1])
def test_any_axis_may_be_the_depth_and_point_either_way(tmp_path, depth, up):
    per_fish(tmp_path, np.insert(10 * POINTS[..., :2], depth, 500 + up * 10 * POINTS[..., 2], 2))
    water = {"depth_axis": "XYZ"[depth], "floor": 500, "surface": 500 + up * 150}
    position = lab(tmp_path, {"px_per_cm": 10, **water}).first
    np.testing.assert_allclose(position, POINTS, atol=1e-9)
    assert position.attrs["water"] == 15


def test_a_side_view_alone_gives_the_depth_endpoints(tmp_path):
    per_fish(tmp_path, POINTS[..., [0, 2]])
    shoals = lab(tmp_path, {"px_per_cm": 1, "depth_axis": "y", "floor": 0, "surface": 15})
    low = (POINTS[..., 2] < 5).sum(axis=0) / np.isfinite(POINTS[..., 2]).sum(axis=0)
    np.testing.assert_allclose(endpoints.measure(shoals)[0]["bottom"], 100 * low)


def test_start_stop_exclusions_and_absent_fish(tmp_path):
    points = POINTS.copy()
    points[:, 3] = np.nan
    per_fish(tmp_path, points)
    shoals = lab(tmp_path, {"start": 2, "stop": 10, "exclude_individuals": "Fish 2"})
    np.testing.assert_allclose(shoals.first, POINTS[50:250, [0, 2]])
    assert [row["fish"] for row in shoals.provenance.excluded] == ["Fish 2", "Fish 4"]


def test_stretches_of_one_file_are_one_shoal_unless_named_apart(tmp_path):
    per_fish(tmp_path, POINTS)
    early, late = {"stop": 6, "group": "early"}, {"start": 6, "group": "late"}
    shoals = lab(tmp_path, early, late, {"exclude_individuals": "Fish 1"})
    assert shoals.recordings["shoal"].tolist() == ["r0", "r0", "r2"]
    notes = " ".join(shoals.provenance.notes)
    assert "count as one shoal" in notes
    assert "'r0' is in several groups" in notes
    assert "share no shoal are not tested" in notes
    assert lab(tmp_path, early, late | {"shoal": "b"}).recordings["shoal"].tolist() == ["b", "b"]
    apart = lab(tmp_path, early | {"shoal": "a"}, late | {"shoal": "b"})
    assert apart.recordings["shoal"].tolist() == ["a", "b"]


def test_differing_frame_rates_give_the_same_speed(tmp_path):
    for name, fps in {"slow": 29.97, "quick": 58.83}.items():
        angle = np.arange(int(20 * fps)) / fps
        per_fish(tmp_path, 5 * np.stack([np.cos(angle), np.sin(angle)], -1)[:, None], name)
    shoals = lab(tmp_path, {"file": "slow", "fps": 29.97}, {"file": "quick", "fps": 58.83})
    assert {position.attrs["fps"] for position in shoals.positions.values()} == {29.97}
    np.testing.assert_allclose(endpoints.speeds(shoals), 5, rtol=1e-3)


def test_a_swap_of_identities_adds_no_distance(track, experiment):
    x = np.arange(500)[:, None] / 50 + [0, 8]
    x[300:] = x[300:, ::-1].copy()
    shoals = experiment(track(np.stack([x, 0 * x], -1)))
    assert shoals.recordings["jumps"].item() == 2
    for version in (shoals, controls.equalise(shoals)):
        assert endpoints.speeds(version)["speed"].item() == pytest.approx(1)


def test_resampling_bridges_neither_a_gap_nor_rows_left_out(track):
    values = np.arange(100.0).repeat(2).reshape(100, 1, 2)
    values[20:30] = np.nan
    slower = resample(track(values, 10).drop_isel(time=range(60, 70)), 4)
    time, x = slower["time"].values, slower.values[:, 0, 0]
    lost = ((time > 1.9) & (time < 3)) | ((time > 5.9) & (time < 7))
    np.testing.assert_allclose(x, np.where(lost, np.nan, 10 * time))


@given(st.integers(0, 999), st.booleans(), st.booleans())
def test_views_are_paired_in_any_order_mirrored_or_turned(track, seed, mirrored, turned):
    top, side = example.film(track(POINTS, 25), seed)
    side = side * [1, -1 if mirrored else 1]
    top = top.copy(data=top.values[..., ::-1]) if turned else top
    match = views.match(top, side, "x")
    assert match.doubtful == []
    depth = views.merge(top, side, "x", match).values[..., 2]
    np.testing.assert_allclose((example.FLOOR - depth) / example.SIDE_PX_PER_CM, POINTS[..., 2])


def test_unrelated_views_are_refused(track):
    top, side = (track(v) for v in np.random.default_rng(0).normal(size=(2, 300, 4, 2)))
    with pytest.raises(InputError, match="do not match"):
        views.match(top, side, "x")
    with pytest.raises(InputError, match="4 fish and the side view 3"):
        views.match(top, side[:, :3], "x")


def test_a_side_view_with_no_scale_is_skipped(tmp_path):
    per_fish(tmp_path, POINTS[..., :2])
    per_fish(tmp_path, POINTS[..., 1:], "side")
    shoals = lab(tmp_path, {"side_view": "side", "depth_axis": "y", "px_per_cm": 1})
    assert list(shoals.first["space"]) == ["x", "y"]
    assert any("side view was not used" in note for note in shoals.provenance.notes)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"fps": 0}], "row 2: `fps` must be above zero"),
        ([{"fps": "fast"}], "not a number"),
        ([{}, {}], "row 3: an earlier row reads the same file"),
        ([{"stop": 6}, {"start": 6, "recording": "r0"}], "Give each its own name"),
        ([{"start": 500}], "Give them in seconds"),
        ([{"stop": 1}], "No fish was tracked"),
        ([{"surface": 1}], "both `surface` and `floor`"),
        ([{"surface": 1, "floor": 0}], "need `depth_axis`"),
        ([{"surface": 900, "floor": 1200, "depth_axis": "z"}], "far outside"),
        ([{"depth_axis": "up"}], "Unknown depth_axis"),
        ([{"exclude_individuals": "9"}], "Unknown fish"),
        ([{"stop": 6, "px_per_cm": 2}, {"start": 6}], "cannot be compared"),
        ([{"missing": "no"}], "is computed"),
    ],
)
def test_a_bad_sheet_names_its_fault(tmp_path, rows, message):
    per_fish(tmp_path, POINTS)
    with pytest.raises(InputError, match=message):
        lab(tmp_path, *rows)


def test_all_problems_are_listed_at_once(tmp_path):
    per_fish(tmp_path, POINTS)
    (tmp_path / "broken.xlsx").write_bytes(b"PK\x03\x04 cut short")
    rows = {"file": "absent"}, {"fps": "fast"}, {"file": "broken.xlsx"}, {"floor": 1}, {"stop": 9}
    with pytest.raises(InputError) as raised:
        lab(tmp_path, *rows)
    for fault in ("row 2: file 'absent'", "row 3: fps is", "row 4: .*broken", "row 5: give both"):
        assert re.search(fault, str(raised.value))
    assert "row 6" not in str(raised.value)


def test_loading_does_not_import_torch():
    code = "import sys, ethobook.shoal; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_draft_takes_a_folder_of_fish_as_one_shoal_and_pairs_the_views(tmp_path):
    per_fish(tmp_path, POINTS)
    assert draft.draft("shoal", tmp_path)["file"].tolist() == ["fish"]
    folder = shoal.write_example(tmp_path / "lab", shoals=1, duration=6)
    expected = pd.read_csv(folder / "experiment.csv")[["file", "side_view"]]
    assert draft.draft("shoal", folder)[["file", "side_view"]].equals(expected)


def test_too_many_recordings_groups_or_fish_are_refused(tmp_path):
    per_fish(tmp_path, np.zeros((3, 101, 2)), "crowd")
    per_fish(tmp_path, POINTS[:, :1])
    for rows, message in (
        ([{}] * 501, "over 500 recordings"),
        ([{"start": n / 25, "group": n} for n in range(41)], "41 groups"),
        ([{"file": "crowd"}], "101 individuals"),
    ):
        with pytest.raises(InputError, match=message):
            lab(tmp_path, *rows)


def test_too_much_data_is_refused(tmp_path, monkeypatch):
    per_fish(tmp_path, POINTS)
    monkeypatch.setattr(read, "MAX_SAMPLES", 1000)
    with pytest.raises(InputError, match="over 1,000 positions"):
        lab(tmp_path, {})


@pytest.mark.parametrize(
    ("design", "shoals", "recordings"),
    [
        ("species", 9, 9),
        ("sex", 9, 9),
        ("amputation", 12, 12),
        ("habituation", 3, 15),
        ("ethanol", 7, 7),
    ],
)
def test_the_papers_designs(design, shoals, recordings):
    table = shoal.simulate(design=design, shoals=None, duration=10, fps=10).recordings
    assert (table["shoal"].nunique(), len(table)) == (shoals, recordings)
