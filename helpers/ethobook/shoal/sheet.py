"""The experiment sheet: one row for each recording."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from ethobook import tracks
from ethobook.experiment import Column, Contents

if TYPE_CHECKING:
    from ethobook.shoal.shoals import Shoals

MAX_RECORDINGS, MAX_GROUPS, MAX_FISH, MAX_SAMPLES = 500, 40, 100, 30_000_000
LIMITS = (
    f"{MAX_RECORDINGS} recordings in {MAX_GROUPS} groups, {MAX_FISH} fish in a recording, and "
    f"{MAX_SAMPLES:,} positions (frames × fish) in all"
)
ENDINGS = (".xlsx", ".csv", ".txt", ".tsv", ".mat", ".h5")
COLUMNS = (
    Column("file", "The tracks of one shoal", "file", True),
    Column("recording", "A name that no other row has", "name", True),
    Column("group", "The treatment", "name", True),
    Column("fps", "Frames per second, such as `29.97`", "number", True),
    Column("px_per_cm", "The scale of `file`; `1` if it is in centimetres", "number"),
    Column(
        "shoal",
        "The shoal's name, if it was filmed more than once or spans several files; by default "
        "each `recording` is a shoal, but rows that read the same tracks are one",
        "name",
    ),
    Column("timepoint", "When in a time course it was filmed, for use as `group_by`"),
    Column("start", "The first second to analyse; rows may share a file if this differs", "number"),
    Column("stop", "The second at which to stop", "number"),
    Column("side_view", "A second file, filmed from the side", "file", clue="(?<![a-z])side"),
    Column("side_px_per_cm", "The scale of `side_view`", "number"),
    Column("depth_axis", "The vertical axis (`x`, `y` or `z`) of `side_view`, or else of `file`"),
    Column("surface", "Where the surface lies along `depth_axis`, in that file's units", "number"),
    Column("floor", "Where the floor lies along it", "number"),
    Column("centre_x", "The tank's centre along the first horizontal axis of `file`", "number"),
    Column("centre_y", "The same along the second; for a side view alone, any number", "number"),
    Column(
        "exclude_individuals", "Fish to leave out, as `file` names them: `2 5`, `Fish 2; Fish 5`"
    ),
    Column("part", "The worksheet or arena, where a file has several"),
    Column("bodypart", "The point that stands for the fish, where a file has several"),
)
USUAL = (("px_per_cm",),)
open_recording = tracks.parts


def rows(folder: Path, files: Sequence[str]) -> list[dict[str, str]]:
    """Draft a row for each shoal.

    A folder of F3LA's `Fish N.csv` is one. So are the copies of `trajectories` that idTracker and
    idtracker.ai leave in a folder, of which the first is taken.
    """
    shoals: dict[PurePosixPath, PurePosixPath] = {}
    for file in map(PurePosixPath, files):
        if re.fullmatch(r"fish ?\d+\.csv", file.name, re.IGNORECASE) and file.parent.name:
            shoals[file.parent] = file.parent
        elif file.stem in ("trajectories", "trajectories_nogaps"):
            session = file.parents[file.parent.name == "trajectories_csv"]
            shoals.setdefault(session / "trajectories", file)
        else:
            shoals[file] = file
    return [{"file": str(file)} for file in shoals.values()]


def contents(shoals: "Shoals") -> Contents:
    return Contents(shoals.provenance, shoals.describe())
