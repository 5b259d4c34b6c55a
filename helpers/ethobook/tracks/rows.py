"""Turn the rows of a table into a track: read its clock, and place each row in time."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ethobook import tables
from ethobook.errors import InputError
from ethobook.tracks.track import Track, require_size

CLOCK = r"^(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d*)?)$"  # h:mm:ss.mmm or m:ss.mmm
MAX_REPEATS = 0.05  # the share of rows that may repeat a time


def clock_seconds(body: pd.DataFrame, column: Any) -> np.ndarray:
    """Convert a column of times written with colons. Empty cells become NaN."""
    text = body[column]
    fields = text.str.extract(CLOCK)
    bad = fields[2].isna() & ~text.str.casefold().isin(tables.MISSING)
    if bad.any():
        row = bad.idxmax()
        raise InputError(
            f"{tables.where(body, row)}: {text[row]!r} is no time. "
            "Write all times as seconds, or all as h:mm:ss.mmm or m:ss.mmm."
        )
    hours, minutes, seconds = fields[0].fillna("0"), fields[1], fields[2].str.replace(",", ".")
    return (3600 * hours.astype(float) + 60 * minutes.astype(float) + seconds.astype(float)).values


def row_frames(grid: tables.Grid, body: pd.DataFrame, header_row: int) -> np.ndarray:
    """Number the frames of a table with no clock.

    A row of empty cells is a lost frame, but a blank line is not.
    """
    rows = np.array([header_row, *body.index], float)
    rows -= np.searchsorted(grid.blank_lines(body), rows, side="right")
    return rows[1:] - rows[0] - 1


def arrange(
    body: pd.DataFrame,
    time: np.ndarray,
    values: np.ndarray,
    *,
    individuals: Sequence[str],
    animal: np.ndarray | None = None,
    first_frame: float | None = None,
    clocked: bool = False,
    scored: bool = False,
    **fields: Any,
) -> Track:
    """Place the rows of `body` on one time axis, which for frames skips none.

    `values` is (row, individual, bodypart, space), with a confidence after the coordinates if
    `scored`. In a long table its second axis has length 1, and `animal` numbers each row's owner.
    `first_frame` is for tables with a row for every frame, whose first rows may be empty.
    """
    rows = body.index.to_numpy()
    timed = ~np.isnan(time)
    stray = ~timed & np.isfinite(values).any(axis=(1, 2, 3))
    if stray.any():
        raise InputError(
            f"{tables.where(body, rows[stray][0])} has a position but no time. Fill in that cell."
        )
    owner = np.zeros(len(time), int) if animal is None else animal
    order = np.flatnonzero(timed)[np.argsort(owner[timed], kind="stable")]
    step = np.where(np.diff(owner[order]) == 0, np.diff(time[order]), np.inf)
    if (step < 0).any():
        raise InputError(
            f"{tables.where(body, rows[order[1:][step < 0]].min())}: time runs backwards. "
            "Sort the rows by time, or tell trials and animals apart in columns `trial` and `id`."
        )
    repeats = np.flatnonzero(step == 0) + 1
    if len(repeats) > max(1, MAX_REPEATS * len(order)):
        raise InputError(
            f"{tables.where(body, rows[order[repeats]].min())}: {len(repeats)} rows repeat a time. "
            "Export times with more decimals, or tell animals apart in a column `id`."
        )
    order = np.delete(order, repeats)

    axis = np.unique(time[order])
    if not clocked and len(axis):
        if (axis % 1).any():
            row = rows[order][time[order] % 1 > 0].min()
            raise InputError(
                f"{tables.where(body, row)}: the frame is no whole number. "
                "If this column holds seconds, call it `time`."
            )
        require_size(body.attrs["path"], axis[-1] - axis[0])
        if first_frame is not None:
            axis = np.arange(first_frame, axis[-1] + 1)
        elif len(axis) > 1:  # a tracker may have been set to take every nth frame
            axis = np.arange(axis[0], axis[-1] + 1, np.gcd.reduce(np.diff(axis).astype(int)))
    shape = (len(axis), len(individuals), *values.shape[2:])
    require_size(body.attrs["path"], *shape)
    points = np.full(shape, np.nan)
    place = np.searchsorted(axis, time[order])
    if animal is None:
        points[place] = values[order]
    else:
        points[place, animal[order]] = values[order, 0]
    return Track(
        time=axis,
        points=points[..., :-1] if scored else points,
        confidence=points[..., -1] if scored else None,
        individuals=individuals,
        clocked=clocked,
        repeated_times=len(repeats),
        **fields,
    )


def below(
    grid: tables.Grid, header: int, headings: Sequence[str], numeric: Sequence[int]
) -> pd.DataFrame:
    """Return the rows under a header, with columns named for messages. See `Grid.body`."""
    width = 1 + max(place for place, heading in enumerate(headings) if heading)
    body = tables.below(grid, header, numeric, width)
    counts = Counter(headings)
    body.columns = pd.Index(
        [
            heading if heading and counts[heading] == 1 else f"column {place + 1}"
            for place, heading in enumerate(headings)
        ],
        dtype=object,
    )
    return body


def numbers(body: pd.DataFrame, places: Sequence[int]) -> np.ndarray:
    """Return the columns at these places as floats (row, column), with NaN for gaps."""
    if tables.holds_floats(body).all():  # selecting by name would take longer than a short file
        return body.to_numpy()[:, places]
    return tables.numbers(body, body.columns[list(places)], gaps=True).to_numpy()
