"""The experiment sheet: one row for each trial."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from ethobook import groups, tracks
from ethobook.errors import InputError
from ethobook.experiment import Column, Contents
from ethobook.maze import images, strategies
from ethobook.maze.fit import MAX_SECONDS
from ethobook.maze.metrics import METRICS
from ethobook.maze.summary import OUTCOMES
from ethobook.maze.swims import ARRIVAL, GEOMETRY, MAX_SAMPLES
from ethobook.problems import Problems
from ethobook.tables import MISSING, column_name, numbers

MAX_TRIALS = 20_000
LIMITS = (
    f"{MAX_TRIALS:,} trials of at most {MAX_SECONDS // 60} minutes each, as long as the trials "
    f"times the longest track's samples stay within {MAX_SAMPLES:,}"
)
ENDINGS = (".csv", ".txt", ".tsv", ".tab", ".xlsx", ".xls", ".h5", *images.ENDINGS)
COLUMNS = (
    Column("file", "The trial's track, or a picture of its path", "file", True),
    Column("animal", "The animal's name, the same on all its rows", "name", True),
    Column("day", "The day of the animal's training: 1, 2, 3", "number", True),
    Column("trial", "The trial's number within the day", "number", True),
    Column("group", "The animal's group", "name"),
    Column("probe", "`yes` if the platform was taken away"),
    Column("pool_x", "For tracks: x of the pool's centre, in the file's units", "number"),
    Column("pool_y", "For tracks: y of the pool's centre", "number"),
    Column("pool_radius", "For tracks: the pool's radius, not its diameter", "number"),
    Column("platform_x", "For tracks: x of the platform's centre, or of where it was", "number"),
    Column("platform_y", "For tracks: y of the platform's centre", "number"),
    Column("platform_radius", "For tracks: the platform's radius", "number"),
    Column("max_duration", "The trial's time limit in seconds", "number"),
    Column("px_per_cm", "The file's units to a centimetre, to report lengths in cm", "number"),
    Column("fps", "Frames per second, if the file has no time column", "number"),
    Column("part", "The trial, worksheet or arena, where a file holds several"),
    Column("bodypart", "The point that stands for the animal, where a file tracks several"),
    Column("label", "The strategy, if someone has judged it"),
)
ARENA = ["pool_x", "pool_y", "pool_radius", "platform_x", "platform_y", "platform_radius"]
USUAL = [(name,) for name in ("group", *ARENA)]
HEADER_KEYS = {"animal": ("animal_id", "animal", "id"), "group": ("group",)}
OPTIONAL_NUMBERS = ["fps", "px_per_cm", "max_duration"]
KEYS = ["file", "part"]  # identify a trial in labels.csv
RESERVED = {
    *("swim", "sample", "space", "time", "truth", "row", "column", "position", "image", "trials"),
    *("strategy", "strategy_from", "call", "confidence", "runner_up", "p_thigmotaxis"),
    *("cognitive_score", "length_unit", *GEOMETRY, *ARRIVAL, *METRICS, *OUTCOMES),
}
YES, NO = ("yes", "y", "true", "1", "x", "probe"), ("no", "n", "false", "0", "", "-", "training")


def open_recording(path: Path) -> None:
    """Raise `InputError` unless a file is a track or a picture."""
    if not path.name.casefold().endswith(images.ENDINGS):
        tracks.parts(path)


def rows(folder: Path, files: Sequence[str]) -> Iterator[dict[str, str]]:
    """Draft a row for each trial in these files. Pictures count only where there is no track."""
    for file in [file for file in files if not file.casefold().endswith(images.ENDINGS)] or files:
        try:
            headers = tracks.headers(folder / file)
        except InputError:  # a picture, or a file whose fault loading will explain
            headers = {"": {}}
        for part, header in headers.items():
            yield {"file": file, "part": part if len(headers) > 1 else ""} | _design(header)


def _design(header: Mapping[str, str]) -> dict[str, str]:
    """Return what a tracker's header says of the animal, its group, the day and the trial."""
    given = {column_name(key): value for key, value in header.items() if value}
    found = {name: given[name] for name in ("day", "trial") if given.get(name, "").isdecimal()}
    for name, keys in HEADER_KEYS.items():
        found[name] = next((given[key] for key in keys if key in given), "")
    return found


def are_pictures(sheet: pd.DataFrame) -> pd.Series:
    """Say which rows name a picture."""
    return sheet["file"].str.casefold().str.endswith(images.ENDINGS)


def parse(sheet: pd.DataFrame, problems: Problems) -> pd.DataFrame:
    """Turn the sheet's text into numbers and truth values, less the rows that make no sense."""
    path, pictures = sheet.attrs["path"], are_pictures(sheet)
    if len(sheet) > MAX_TRIALS:
        raise InputError(f"{path} has over {MAX_TRIALS:,} trials. Split the experiment.")
    mostly_pictures = pictures.mean() > 0.5
    arena = [] if mostly_pictures else ARENA
    if absent := [name for name in arena if name not in sheet or not sheet[name].any()]:
        problems.add(
            f"{path} gives no {', '.join(absent)}. Fill them in, in the tracks' own units."
        )
        problems.stop_if_any()

    table = sheet.rename(columns=lambda name: f"{name}_given" if name in RESERVED else name)
    optional = [*OPTIONAL_NUMBERS, "probe", "label", "part"]
    table = table.assign(**{name: "" for name in optional if name not in table})
    table.attrs = sheet.attrs
    values = numbers(table, ["day", "trial", *arena, *OPTIONAL_NUMBERS], gaps=True)
    probe = table["probe"].str.casefold()
    unlabelled = table["label"].str.casefold().isin([*MISSING, "?"])
    table = table.assign(
        **values,
        probe=probe.isin(YES),
        label=strategies.respell(table["label"].mask(unlabelled, "")),
    )

    whole = (values[["day", "trial"]] % 1 == 0).all(axis=1)
    same_track = table.duplicated(KEYS)
    same_trial = table.duplicated(["animal", "day", "trial", "probe"]) & whole & ~same_track
    faults = {
        "tracks and pictures are mixed. Give each a folder and a sheet of its own.": (
            pictures != mostly_pictures
        ),
        "write yes or no in the column `probe`.": ~probe.isin(YES + NO),
        "`day` and `trial` must be whole numbers.": ~whole,
        "an earlier row names this same track. If the file holds several, name each in `part`.": (
            same_track
        ),
        "an earlier row has the same animal, day and trial. If two animals share a name, "
        "rename one.": same_trial,
    }
    for name in arena:
        faults[f"{name} is missing. Give it in the track file's units."] = values[name].isna()
    for name in values.columns.intersection(["pool_radius", "platform_radius", *OPTIONAL_NUMBERS]):
        faults[f"{name} must be above 0."] = values[name] <= 0
    if arena:
        x, y = table["platform_x"] - table["pool_x"], table["platform_y"] - table["pool_y"]
        reach, radius = np.fmax(np.hypot(x, y), 2 * table["platform_radius"]), table["pool_radius"]
        faults["the platform does not fit in the pool. Give both in the track file's units."] = (
            radius.between(0, reach, inclusive="neither")
        )
    return problems.without(table, faults).astype({"day": int, "trial": int})


def contents(swims: xr.DataArray) -> Contents:
    return Contents(swims.attrs["provenance"], groups.describe(swims), swims.attrs["cautions"])
