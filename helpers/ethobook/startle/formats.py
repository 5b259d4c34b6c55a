"""Read a file of waveforms: an array, a wide or long table of trials, or a continuous record."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ethobook import tables
from ethobook.errors import InputError, require_choice
from ethobook.tables import column_name, numbers, read_table, where

ALIASES = {
    "time": ["time(ms)", "time_(ms)", "time_ms", "time(s)", "time_(s)", "time_s"],
    "trial": ["trialno", "trial_no", "trial_number"],
    "name": ["trialname", "trial_name"],
    "label": ["status"],
    "animal": ["subject", "animal_id", "subject_id"],
}
DESCRIPTIONS = ("trial", "name", "type", "level", "prepulse", "frequency", "gap", "label")
OWNERS = ("animal", "session")
TIME_HEADINGS = {"time", *ALIASES["time"]}
SIGNAL = re.compile(r"value|force|voltage|signal|encl_?\d+")
NUMBER = re.compile(r"[+\-−]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
MIN_WIDTH = 10  # a row with this many numbers is a trial, or the times of one


@dataclass(frozen=True)
class Recording:
    """Traces with their timestamps, if any. A continuous record is one trace, with no `trials`."""

    traces: list[np.ndarray]
    stamps: list[np.ndarray | None]
    trials: pd.DataFrame | None = None
    """What the file says about each trace, as text."""
    timed: bool = False
    """Whether the stamps are headed as times, and so cannot be sample numbers."""

    def of(self, animal: str, path: Path) -> "Recording":
        """Keep one animal's trials, each with its `place` in the file, counted from 1."""
        if self.trials is None:
            return self
        rows = np.flatnonzero(own_rows(self.trials, animal, path))
        traces, stamps = [self.traces[i] for i in rows], [self.stamps[i] for i in rows]
        trials = self.trials.iloc[rows].assign(place=(rows + 1).astype(str))
        return Recording(traces, stamps, trials, self.timed)


def own_rows(table: pd.DataFrame, animal: str, path: Path) -> np.ndarray:
    """Mark an animal's rows: all of them, unless an `animal` column names several."""
    if "animal" not in table or table["animal"].nunique() == 1:
        return np.ones(len(table), bool)
    require_choice(f"animal of {path}:", animal, list(table["animal"].unique()))
    return (table["animal"] == animal).to_numpy()


def read_recording(path: Path, part: str = "") -> Recording:
    """Read any of the layouts. `part` names a worksheet, or else the column with the signal."""
    if path.suffix.casefold() == ".npy":
        return _array(path)
    sheet = part if part in tables.worksheets(path) else ""
    grid = tables.open_grid(path, sheet).without_titles()
    for position, row in enumerate(np.array(grid.top, object)):
        numeric = np.array([bool(NUMBER.fullmatch(cell)) for cell in row])
        if numeric.sum() >= MIN_WIDTH:
            return _wide(grid, position, numeric, path)
        if TIME_HEADINGS & {column_name(cell) for cell in row} and (row != "").sum() > 1:
            return _long(path, sheet, "" if sheet else part, row)
        if numeric[row != ""].all():
            return _bare(_headless(grid, position), path)
    raise InputError(f"{path} holds no waveform in a known layout. {_LAYOUTS}")


_LAYOUTS = (
    "Give one row per trial, or one row per sample under the headings `time` and `value` "
    "(and `trial`, if there are several)."
)


def _array(path: Path) -> Recording:
    try:
        values = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError, OSError) as error:
        raise InputError(f"{path} is no plain NumPy array. Save it with numpy.save.") from error
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "fiu" or not values.size:
        raise InputError(f"{path} holds no array of real numbers. Save one with numpy.save.")
    if values.ndim not in (1, 2) or values.nbytes > tables.MAX_BYTES:
        raise InputError(
            f"{path} has shape {values.shape}. Give trials x samples, or one continuous row of "
            f"samples, of at most {tables.MAX_BYTES // 1024**3} GB."
        )
    values = np.where(np.isfinite(values), values, np.nan)
    if values.ndim == 1:
        return Recording([values], [None])
    return Recording(list(values), [None] * len(values), pd.DataFrame(index=range(len(values))))


def _headless(grid: tables.Grid, first: int) -> pd.DataFrame:
    """Return rows that should be all numbers, without the columns that are empty."""
    grid = replace(grid, top=grid.top[first:], rows=grid.rows[first:], start=grid.row_before(first))
    body = grid.body(numeric=range(len(grid.top[0])))
    return body.loc[:, grid.used_columns(body)]


def _bare(grid: pd.DataFrame, path: Path) -> Recording:
    """Read a continuous record with no known header: values, or times and values."""
    if grid.shape[1] > 2:
        raise InputError(f"{path} has {grid.shape[1]} columns and no known header. {_LAYOUTS}")
    if grid.shape[1] == 1 and (np.diff(grid.index) > 1).any():
        raise InputError(f"{path} has empty rows among its samples. Write NaN for a lost sample.")
    record = _samples(grid.set_axis(["time", "value"][-grid.shape[1] :], axis=1), "value")
    if grid.shape[1] == 1 and np.ptp(record.traces[0]) > 0 and np.diff(record.traces[0]).min() >= 0:
        raise InputError(f"{path} holds times but no signal: its values only rise. {_LAYOUTS}")
    return record


def _samples(table: pd.DataFrame, signal: str) -> Recording:
    stamps = numbers(table, ["time"])["time"].to_numpy() if "time" in table else None
    return Recording([numbers(table, [signal], gaps=True)[signal].to_numpy()], [stamps])


def _long(path: Path, sheet: str, channel: str, headings: np.ndarray) -> Recording:
    numeric = ["time", column_name(channel), *filter(SIGNAL.fullmatch, map(column_name, headings))]
    table = read_table(path, ["time"], aliases=ALIASES, numeric=numeric, part=sheet)
    others = [name for name in table if name not in ("time", *OWNERS, *DESCRIPTIONS)]
    if channel:
        require_choice(f"column of {path}:", column_name(channel), others)
    signals = [column_name(channel)] if channel else [*filter(SIGNAL.fullmatch, others)] or others
    if len(signals) != 1:
        raise InputError(
            f"{path} needs one column with the signal, and has {len(signals)} that could be meant "
            f"({', '.join(signals)}). Name it in the experiment sheet's `part` column."
        )
    whole = _samples(table, signals[0])
    if "trial" not in table:
        return replace(whole, timed=True)
    (values,), (stamps,) = whole.traces, whole.stamps
    assert stamps is not None
    keys = [name for name in (*OWNERS, "trial") if name in table]
    rows = []
    for named in table.groupby(keys, sort=False).indices.values():
        # Trial numbers may start again in each block. Then the time starts again too.
        again = (np.diff(stamps[named]) < 0) & (stamps[named[1:]] <= stamps[named[0]])
        rows += np.split(named, np.flatnonzero(again) + 1)
    rows.sort(key=lambda row: row[0])
    described = table.iloc[[row[0] for row in rows]].filter([*OWNERS, *DESCRIPTIONS])
    return Recording([values[row] for row in rows], [stamps[row] for row in rows], described, True)


def _wide(grid: tables.Grid, header: int, numeric: np.ndarray, path: Path) -> Recording:
    """Read one trial from each row. A first row of rising numbers gives the samples' times."""
    top = pd.Series(grid.top[header], dtype=object, name=grid.rows[header])
    times = top[numeric].to_frame().T
    times.attrs["path"] = grid.path
    stamps = _block(times)[0]
    if not (np.diff(stamps) > 0).all():
        if header:
            raise InputError(
                f"{path}: the header above row {top.name} does not say which columns are "
                "samples. Head each of them with its time or its number."
            )
        filled = _headless(grid, header)
        values = _block(filled)
        if len(values) > 2 and (np.diff(values[:, 0]) == 1).all():
            values = values[:, 1:]  # the trials' numbers
        return Recording(list(values), [None] * len(values), filled.iloc[:, :0])
    body = grid.body(header + 1, np.flatnonzero(numeric).tolist())
    if body.empty:
        raise InputError(f"{path} has a header but no rows under it.")
    if column_name(top.iloc[0]) in TIME_HEADINGS and len(body) > numeric.sum():
        raise InputError(f"{path} seems to have a column for each trial. {_LAYOUTS}")
    first, last = np.flatnonzero(numeric)[[0, -1]]
    if not numeric[first:last].all():
        raise InputError(
            f"{path}: the heading {top.iloc[first + numeric[first:].argmin()]!r} lies among the "
            "samples' times, but is no number. Correct it, or move that column to the left."
        )
    for place in {first - 1, last + 1} & {*range(len(top))}:
        heading = top.iloc[place]
        damaged = tables.is_number(heading) or re.search(r"\d|^#", heading)
        if damaged and body.iloc[:, place].str.fullmatch(r"[+\-−]?\d*[.,]\d*[1-9].*").any():
            raise InputError(
                f"{path}: the column headed {heading!r} seems to hold samples. Head it with its "
                "time, or if it holds something else, with a name that has no digit."
            )
    totals = body.loc[:, ~numeric].map(column_name).isin(tables.TOTALS).any(axis=1)
    if totals.any():
        raise InputError(f"{where(body, totals.idxmax())} is a summary, not a trial. Delete it.")
    known = {form: n for n in (*OWNERS, *DESCRIPTIONS) for form in (n, *ALIASES.get(n, ()))}
    names = top[~numeric].map(column_name).map(known).dropna().drop_duplicates()
    described = body[names.index].set_axis(list(names), axis=1)
    values = _block(body.loc[:, numeric])
    trials = (values != stamps).any(axis=1)  # joined files repeat their header
    return Recording(list(values[trials]), [stamps] * trials.sum(), described[trials])


def _block(cells: pd.DataFrame) -> np.ndarray:
    """Convert a block of cells in one go, since it may have thousands of columns."""
    values = cells.to_numpy().ravel()
    column = pd.DataFrame(
        {"a sample": values}, cells.index.repeat(cells.shape[1]), dtype=values.dtype
    )
    column.attrs = cells.attrs
    return numbers(column, ["a sample"], gaps=True).to_numpy().reshape(cells.shape)
