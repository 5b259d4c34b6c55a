"""Checking a folder, and drafting and saving its sheet."""

import pandas as pd
import pytest
from ethobook import calcium, maze, shoal, startle, vmr
from ethobook.cli import main
from ethobook.experiment import Column, read_sheet
from ethobook.lab import draft
from ethobook.problems import Problems
from ethobook.tables import read_table
from hypothesis import given
from hypothesis import strategies as st


def test_one_check_lists_every_fault_by_row(tmp_path, capsys):
    folder = vmr.write_example(tmp_path / "lab", plates=5)
    assert main(["check", "vmr", str(folder)]) == 0
    assert "No problems in 13 files" in capsys.readouterr().out

    (folder / "plate1.xls").unlink()
    (folder / "plate2.xls").write_text("no table")
    (folder / "plate4_map.csv").write_text("well,group\nZ99,WT")
    sheet = pd.read_csv(folder / "experiment.csv").assign(onset=["", "", "soon", "", ""])
    sheet.to_csv(folder / "experiment.csv", index=False)
    assert main(["check", "vmr", str(folder)]) == 1
    count, *lines = capsys.readouterr().err.splitlines()
    assert "4 problems" in count
    for row, cause in {2: "not found", 3: "no column", 4: "not a number", 5: "plate4_map"}.items():
        assert any(f"row {row}:" in line and cause in line for line in lines)


def test_a_draft_is_offered_then_saved_and_pairs_the_files(tmp_path, capsys):
    folder = vmr.write_example(tmp_path / "lab", plates=2)
    expected = vmr.load(folder)
    (folder / "experiment.csv").unlink()
    assert main(["check", "vmr", str(folder)]) == 1
    assert "plate2_map.csv" in capsys.readouterr().out
    assert not (folder / "experiment.csv").exists()
    assert main(["check", "vmr", str(folder), "--draft"]) == 0
    drafted = vmr.load(folder)
    assert (drafted.values == expected.values).all()
    assert (drafted["group"].values == expected["group"].values).all()


def test_a_companion_that_could_be_another_recordings_is_not_paired(tmp_path):
    files = ["run1.csv", "run10.csv", "run2.csv", "map1.csv", "map2_a.csv", "map2_b.csv"]
    sheet = draft.draft("vmr", tmp_path, files)
    assert sheet["plate_map"].tolist() == ["map1.csv", "", ""]


NAMES = st.sampled_from(["007", "NA", "=1+1", "-/-", "+drug", "-1,5", 'a "b", c', "é;ü", "$x$"])


@given(st.lists(NAMES, min_size=1, max_size=5))
def test_saving_keeps_names_as_typed_and_the_earlier_sheet(tmp_path_factory, names):
    folder = tmp_path_factory.mktemp("sheet")
    (folder / "Experiment.xlsx").write_text("mine")
    (kept,) = draft.save(pd.DataFrame({"file": "a", "group": names}), folder)
    assert kept.read_text() == "mine"
    assert read_table(folder / "experiment.csv", ["file"])["group"].tolist() == names


COLUMNS = [Column("file", "", "file", True), Column("animal", "", "name"), Column("px_per_cm", "")]


def sheet_of(folder, text):
    (folder / "experiment.csv").write_text(text)
    with Problems() as problems:
        return read_sheet(folder, COLUMNS, problems)


def test_paths_typed_on_windows_are_found_and_a_misspelt_column_is_noticed(tmp_path):
    (tmp_path / "Day 1").mkdir()
    (track := tmp_path / "Day 1" / "rat.csv").touch()
    sheet, provenance = sheet_of(tmp_path, "file,px_per_cn\n.\\day 1\\RAT.CSV,3")
    assert track.samefile(sheet["file"].item())
    assert "Did you mean px_per_cm?" in provenance.notes[0]


def test_two_spellings_of_an_animal_are_refused_at_the_rarer_one(tmp_path):
    with pytest.raises(
        ValueError, match=r"^[^\n]*row 2: animal 'rat1' differs from 'Rat 1'[^\n]*$"
    ):
        sheet_of(tmp_path, "file,animal\n.,rat1\n.,Rat 1\n.,Rat 1")


@pytest.mark.parametrize("twin", ["WT.", "\uff37\uff34"])
def test_a_dot_or_wide_letters_make_no_second_group(tmp_path, twin):
    (tmp_path / "experiment.csv").write_text(f"file,animal\n.,WT\n.,{twin}", "utf-8")
    with pytest.raises(ValueError, match="differs from 'WT'"), Problems() as problems:
        read_sheet(tmp_path, COLUMNS, problems)


def test_a_fault_of_many_rows_takes_one_line(tmp_path):
    rows = [",a"] * 11 + [".,a", ",a"]
    with pytest.raises(ValueError, match=r"^[^\n]*, rows 2-12, 14: file is empty[^\n]*$"):
        sheet_of(tmp_path, "\n".join(["file,animal", *rows]))


def test_a_draft_reads_the_trackers_header_and_names_what_it_leaves_out(tmp_path):
    (tmp_path / "a.txt").write_text("Animal ID,007,\nDay,2,\ntrial,probe,\ntime,x,y\n0,1,2\n")
    (tmp_path / "weights.csv").write_text("animal,mass\n007,20\n")
    sheet = draft.draft("maze", tmp_path)
    assert sheet[["file", "animal", "day", "trial"]].values.tolist() == [["a.txt", "007", "2", ""]]
    unused, to_do = draft.advice("maze", sheet)
    assert "weights.csv" in unused
    assert ": trial, group, pool_x" in to_do


@pytest.mark.parametrize(
    ("study", "files", "expected"),
    [
        (
            "shoal",
            "a/top/t.txt a/side/t.txt b/top/t.txt b/side/t.txt",
            {"file": ["a/top/t.txt", "b/top/t.txt"], "side_view": ["a/side/t.txt", "b/side/t.txt"]},
        ),
        ("shoal", "a_top.txt b_top.txt a_side.txt", {"side_view": ["a_side.txt", ""]}),
        (
            "shoal",
            "a/trajectories.h5 a/trajectories_csv/trajectories.csv b/trajectories.mat "
            "b/trajectories_nogaps.txt",
            {"file": ["a/trajectories.h5", "b/trajectories.mat"], "recording": ["a", "b"]},
        ),
        (
            "calcium",
            "a/F.npy a/Fneu.npy a/iscell.npy a/ops.npy a/tail.csv b.npy",
            {"file": ["a/F.npy", "b.npy"], "signal": ["raw", ""], "behaviour": ["a/tail.csv", ""]},
        ),
    ],
)
def test_a_draft_has_one_row_for_each_recording(tmp_path, study, files, expected):
    assert draft.draft(study, tmp_path, files.split())[[*expected]].to_dict("list") == expected


def test_a_check_counts_the_groups_and_passes_on_a_doubt(tmp_path, capsys):
    folder = maze.write_example(tmp_path / "lab", animals=2, days=1, trials=2)
    sheet = pd.read_csv(folder / "experiment.csv")
    sheet["pool_radius"] *= 2
    sheet.to_csv(folder / "experiment.csv", index=False)
    assert main(["check", "maze", str(folder)]) == 0
    said = capsys.readouterr().out
    assert "Is pool_radius a diameter" in said
    assert "control (1), impaired (1)" in said
    assert "No problems" not in said


@pytest.mark.parametrize(
    ("study", "size", "counts"),
    [
        (vmr, {"plates": 1}, "with the control first: WT ("),
        (startle, {"animals": 3, "rate": 500}, "control (2), exposed (1)."),
        (shoal, {"shoals": 1, "duration": 10}, "Shoals in each group: control (1)"),
        (calcium, {"animals": 1, "rois": 20, "minutes": 1}, "larva 1 (600 frames × 20 ROIs)"),
    ],
)
def test_a_check_says_how_much_was_read(tmp_path, capsys, study, size, counts):
    folder = study.write_example(tmp_path / "lab", **size)
    assert main(["check", study.__name__.removeprefix("ethobook."), str(folder)]) == 0
    assert counts in capsys.readouterr().out
