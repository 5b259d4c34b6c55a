"""The experiment sheet: one row for each animal, or for each of its files."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import xarray as xr

from ethobook.calcium.arrays import BINARY, MAX_VALUES
from ethobook.experiment import Column, Contents

MAX_ANIMALS = 500
LIMITS = f"{MAX_ANIMALS} animals, each with {MAX_VALUES:,} values (frames × ROIs)"
ENDINGS = (*BINARY, ".csv", ".tsv", ".txt", ".xlsx")
COLUMNS = (
    Column("file", "The traces; files that continue one another take a row each", "file", True),
    Column("animal", "The animal's name; give each session or plane its own", "name", True),
    Column("rate", "Frames, or volumes, a second", "number", True),
    Column("signal", "`raw`, `dff` or `zscore`; only raw traces become dF/F", required=True),
    Column("key", "The array, where the file holds several"),
    Column("time_axis", "Whether frames are `rows` (0) or `columns` (1)"),
    Column(
        "positions",
        "A table with `x`, `y` and perhaps `z`, all in one unit, or an array",
        "file",
        clue="position|coord|centr",
    ),
    Column(
        "behaviour",
        "A trace, such as the tail's angle; without a `behaviour_rate`, a table of bouts",
        "file",
        clue="behavio|tail",
    ),
    Column("behaviour_key", "The trace's column or array"),
    Column("behaviour_rate", "The trace's samples a second", "number"),
    Column(
        "behaviour_offset",
        "Seconds from the first frame to the trace's first sample, and to time 0 of any table",
        "number",
    ),
    Column("bouts", "Your own bouts: a table, or a 0 or 1 for each sample", "file", clue="bout"),
    Column("bouts_key", "The column or array of those 0s and 1s"),
    Column(
        "stimulus", "A table of stimuli, to be scored as a cue", "file", clue="stim", shared=True
    ),
    Column("positions_key", "The array of positions, in `positions` or else in `file`"),
    Column("part", "The worksheet, or the suite2p plane"),
)


def rows(folder: Path, files: Sequence[str]) -> list[dict[str, str]]:
    """Draft a row for each file, but one for all the arrays of a suite2p plane, which are raw."""
    paths = [PurePosixPath(file) for file in files]
    planes = {path.parent for path in paths if path.name == "iscell.npy"}
    return [
        {"file": str(path), "signal": "raw" if path.parent in planes else ""}
        for path in paths
        if path.name == "F.npy" or path.parent not in planes or path.suffix not in (".npy", ".mat")
    ]


def contents(animals: dict[str, xr.Dataset]) -> Contents:
    sizes = (f"{n} ({a.sizes['time']} frames × {a.sizes['roi']} ROIs)" for n, a in animals.items())
    shared = next(iter(animals.values())).attrs["provenance"]
    return Contents(shared, f"Animals: {', '.join(sizes)}.")
