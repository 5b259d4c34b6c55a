"""Tables whose one header row names the coordinates.

EthoVision, ANY-maze, ezTrack, idTracker, idtracker.ai, F3LA, Anipose, SLEAP and a lab's own tables
differ only in their headings, so one reader serves them all.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ethobook import tables
from ethobook.errors import InputError
from ethobook.tracks import headings as meaning
from ethobook.tracks import rows
from ethobook.tracks.track import BODY_CENTRES, Track

PLAIN = "table"
# Headings that mark a format.
MARKS = (
    ("EthoVision 3", {"sample_no.", "time"}),
    ("EthoVision XT", {"x_center", "y_center"}),
    ("ANY-maze", {"centre_position_x"}),
    ("ANY-maze", {"centre_posn_x"}),
    ("ezTrack", {"frame", "location_thresh"}),
    ("idTracker", {"x1", "probid1"}),
    ("idTracker", {"x1", "prob_id1"}),
    ("idtracker.ai", {"x1", "seconds"}),
    ("F3LA", {"x", "z_sv"}),
    ("Anipose", {"fnum"}),
    ("SLEAP", {"frame_idx", "instance.score"}),
)
IN_PIXELS = ("ezTrack", "idTracker", "idtracker.ai", "F3LA", "SLEAP")
POSES = ("Anipose", "SLEAP")
CENTRES = ("", "center", "centre", *BODY_CENTRES)


def read(grid: tables.Grid) -> dict[str, Track]:
    """Return the trials of a grid, or none if no row names x and y."""
    top = grid.top
    header = next((row for row, cells in enumerate(top) if meaning.points(cells)), None)
    if header is None:
        return {}
    headings, points = top[header], meaning.points(top[header])
    _refuse_twins(grid, headings)
    name = _format(grid, headings)
    metadata = _metadata(top[:header])
    clock = meaning.find(headings, meaning.TIMES)
    counter = meaning.find(headings, meaning.FRAMES) if clock is None else clock

    units = [meaning.split_unit(heading)[1] for heading in headings]
    x = next(iter(points.values()))["x"]
    if header + 1 < len(top) and top[header + 1][x].strip("()[]").casefold() in meaning.LENGTHS:
        header += 1
        units = [
            cell.strip("()[]-").casefold() or unit
            for cell, unit in zip(top[header], units, strict=True)
        ]
    with_colons = counter is not None and any(":" in row[counter] for row in top[header + 1 :][:3])
    numeric = [place for axes in points.values() for axis, place in axes.items() if axis]
    numeric += [] if counter is None or with_colons else [counter]
    body = rows.below(grid, header, headings, numeric)
    if len(body) == 1 and top[-1][0].startswith("No samples"):
        body = body.iloc[:0]

    with_z = all("z" in axes for axes in points.values())
    if with_z:  # unless a column for it was left empty
        used = grid.used_columns(body, header + 1)
        with_z = all(used[axes["z"]] for axes in points.values())
    with_z |= name == "F3DCA"
    scored = all("score" in axes for axes in points.values())
    wanted = ["x", "y", *["z"] * with_z, *["score"] * scored]
    places = [axes[axis] for axes in points.values() for axis in wanted]
    if counter is None:
        tables.refuse_lone_dashes(grid, header + 1, numeric)
        time, values = rows.row_frames(grid, body, grid.rows[header]), rows.numbers(body, places)
    elif with_colons:
        time, values = rows.clock_seconds(body, body.columns[counter]), rows.numbers(body, places)
    else:
        values = rows.numbers(body, [counter, *places])  # together, to settle what a comma means
        time, values = values[:, 0], values[:, 1:]
    if (notes := np.isnan(time) & np.isnan(values).all(axis=1)).any():  # such as a footer
        body, time, values = body[~notes], time[~notes], values[~notes]
    if clock is not None:
        time = time * _seconds_per(units[clock], grid)
    if name == "idtracker.ai":
        time = _unrounded(time)

    # Numbered points, such as x1 or fish2_x, are animals. Named ones are body parts.
    wide = name not in POSES and all(re.search(r"\d$", point) for point in points)
    layout = (len(points), 1) if wide else (1, len(points))
    values = values.reshape(len(body), *layout, len(wanted))
    owner = None if wide else meaning.find(headings, meaning.ANIMALS)
    if counter is None and owner is not None and body.iloc[:, owner].nunique() > 1:
        raise InputError(
            f"{grid.path} holds several animals but no column `time` or `frame`. Add one."
        )

    tracks = {}
    for trial, chosen in _trials(body, headings if name == PLAIN else []).items():
        animal, individuals = None, list(points) if wide else [metadata.get("Subject name") or "1"]
        if owner is not None and len(body):
            animal, individuals = _animals(body.iloc[chosen], owner)
        tracks[trial] = rows.arrange(
            body.iloc[chosen],
            time[chosen],
            values[chosen],
            individuals=individuals,
            animal=animal,
            first_frame=0 if counter is None and not trial else None,
            clocked=clock is not None,
            scored=scored,
            format=name,
            bodyparts=[""] if wide else list(points),
            centres=BODY_CENTRES if name in POSES else CENTRES,
            fps=_stored_rate(body, headings),
            unit=units[x] or ("px" if name in IN_PIXELS else ""),
            metadata=metadata,
        )
    return tracks


def _format(grid: tables.Grid, headings: Sequence[str]) -> str:
    names = {meaning.split_unit(heading)[0] for heading in headings}
    if (
        not grid.separator  # a worksheet
        and sorted(meaning.coordinate(heading)[1] for heading in headings[:3]) == ["x", "y", "z"]
        and [axes.keys() >= {"z"} for axes in meaning.points(headings).values()] == [True]
        and names.isdisjoint((*meaning.ANIMALS, *meaning.TRIALS))
    ):
        return "F3DCA"
    return next((name for name, marks in MARKS if marks <= names), PLAIN)


def _metadata(top: list[list[str]]) -> dict[str, str]:
    """Return the keys and values above the header. Of a repeated key, the first counts."""
    metadata: dict[str, str] = {}
    for key, value, *_ in top:
        if key:
            metadata.setdefault(key.rstrip(":"), value)
    return metadata


def _stored_rate(body: pd.DataFrame, headings: Sequence[str]) -> float | None:
    """Return the frame rate from a column FPS, which some versions of ezTrack write."""
    place = meaning.find(headings, ["fps"])
    if place is None or body.empty:
        return None
    rate = rows.numbers(body, [place])[0, 0]
    return float(rate) if rate > 0 else None


def _unrounded(time: np.ndarray) -> np.ndarray:
    """Undo the rounding of even steps to milliseconds, which would make speeds flicker."""
    if len(time) < 2:
        return time
    even = np.linspace(time[0], time[-1], len(time))
    return even if np.allclose(time, even, rtol=0, atol=0.001) else time


def _refuse_twins(grid: tables.Grid, headings: Sequence[str]) -> None:
    names = [tables.column_name(heading) for heading in headings]
    for name, heading in zip(names, headings, strict=True):
        if names.count(name) > 1 and (meaning.coordinate(heading)[1] or name in meaning.TIMES):
            raise InputError(
                f"{grid.path} has two columns called {heading!r}. "
                "Remove one, or number the animals: x1, y1, x2, y2."
            )


def _seconds_per(unit: str, grid: tables.Grid) -> float:
    if unit not in meaning.SECONDS and ":" not in unit:
        raise InputError(f"{grid.path} gives time in {unit!r}. Give it in s, ms or min.")
    return meaning.SECONDS.get(unit, 1)


def _trials(body: pd.DataFrame, headings: Sequence[str]) -> dict[str, np.ndarray | slice]:
    """Return the rows of each trial, named by the day, trial and arena columns that vary."""
    places = [meaning.find(headings, [name]) for name in meaning.TRIALS]
    labels = [body.iloc[:, place] for place in places if place is not None]
    varying = [column for column in labels if column.nunique() > 1]
    if not varying:
        return {"": slice(None)}
    codes, names = pd.factorize(
        varying[0].str.cat(varying[1:], sep="/") if varying[1:] else varying[0]
    )
    return {name: np.flatnonzero(codes == code) for code, name in enumerate(names)}


def _animals(body: pd.DataFrame, owner: int) -> tuple[np.ndarray, list[str]]:
    """Number each row's animal, and return the animals' names."""
    codes, names = pd.factorize(body.iloc[:, owner])
    if len(names) > 1 and "" in names:
        row = body.index[body.iloc[:, owner] == ""][0]
        raise InputError(f"{tables.where(body, row)} names no animal. Fill in or remove that row.")
    if len(names) == len(body) > 20:
        raise InputError(
            f"{body.attrs['path']} has a new {body.columns[owner]!r} on every row. "
            "That heading is for the animal: rename or remove the column."
        )
    return codes, [name or "1" for name in names]
