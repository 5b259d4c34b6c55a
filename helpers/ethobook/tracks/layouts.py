"""Tables known by their layout, not by one row of headings.

Each reader takes a grid, and returns nothing if the layout is not its.
"""

import numpy as np

from ethobook import tables
from ethobook.errors import InputError
from ethobook.tracks import headings as meaning
from ethobook.tracks import rows
from ethobook.tracks.track import Track, numbered

ZEF_COLUMNS = 19


def actimetrics(grid: tables.Grid) -> dict[str, Track]:
    """Read trials set side by side as x, y, t, perhaps under a row of animal, date and time."""
    top = grid.top
    for header, cells in enumerate(top):
        names = [cell.casefold() for cell in cells if cell]
        count = len(names) // 3
        labelled = header > 0 and all(top[header - 1][:3])
        if (count > 1 or (count and labelled)) and names == ["x", "y", "t"] * count:
            break
    else:
        return {}
    places = [place for place, cell in enumerate(cells) if cell]
    body = rows.below(grid, header, cells, places)
    values = rows.numbers(body, places).reshape(len(body), count, 3)
    tracks = {}
    for trial, name in enumerate(numbered(count)):
        above = [top[header - 1][place] for place in places[3 * trial :][:3]] if labelled else []
        tracks[name] = rows.arrange(
            body,
            values[:, trial, 2],
            values[:, trial, None, None, :2],
            individuals=["1"],
            clocked=True,
            format="Actimetrics",
            metadata=dict(zip(("animal", "date", "time"), above, strict=False)),
        )
    return tracks


def deeplabcut(grid: tables.Grid) -> dict[str, Track]:
    """Read DeepLabCut's rows of scorer, individuals (if several), bodyparts and coords."""
    top = grid.top
    labels = [cells[0].casefold() for cells in top]
    if "bodyparts" not in labels or "coords" not in labels:
        return {}
    header = labels.index("coords")
    levels = dict(zip(labels[:header], top, strict=False))
    owners = levels.get("individuals", ["1"] * len(top[0]))
    # DeepLabCut files landmarks, which belong to no animal, under the name "single".
    places = {
        (owner, part, axis.casefold()): place
        for place, (owner, part, axis) in enumerate(
            zip(owners, levels["bodyparts"], top[header], strict=True)
        )
        if axis.casefold() in ("x", "y", "z", "likelihood") and owner != "single"
    }
    if not places:
        raise InputError(f"{grid.path} tracks no animal. Export the analysed video again.")
    xs = [cell.casefold() for cell in top[header]].count("x")
    if "individuals" not in levels and xs > len({part for _, part, _ in places}):
        raise InputError(
            f"{grid.path} has a body part twice, but no row `individuals` that says whose "
            "each is. Export the analysed video again."
        )
    individuals, bodyparts, present = (
        list(dict.fromkeys(level)) for level in zip(*places, strict=True)
    )
    axes = ["x", "y", *(axis for axis in ("z", "likelihood") if axis in present)]
    body = rows.below(grid, header, top[header], [0, *places.values()])
    numbers = rows.numbers(body, [0, *places.values()])
    values = np.full((len(body), len(individuals), len(bodyparts), len(axes)), np.nan)
    for (owner, part, axis), column in zip(places, numbers.T[1:], strict=True):
        values[:, individuals.index(owner), bodyparts.index(part), axes.index(axis)] = column
    track = rows.arrange(
        body,
        numbers[:, 0],
        values,
        individuals=individuals,
        scored="likelihood" in axes,
        format="DeepLabCut",
        bodyparts=bodyparts,
        unit="" if "z" in axes else "px",
        metadata={"scorer": levels["scorer"][1]} if "scorer" in levels else {},
    )
    return {"": track}


def headerless(grid: tables.Grid) -> dict[str, Track]:
    """Read bare numbers that are 3D-ZeF's annotations or idTracker's x, y and probability."""
    grid = grid.without_titles()
    if not all(map(tables.is_number, grid.top[0])):
        return {}
    body = grid.body(numeric=range(len(grid.top[0])))
    width = int(np.flatnonzero(grid.used_columns(body))[-1]) + 1
    body = body.rename(columns=lambda place: f"column {place + 1}")
    values = rows.numbers(body, range(width))
    if width == ZEF_COLUMNS and (values[:, :2] % 1 == 0).all():
        ids, animal = np.unique(values[:, 1].astype(int), return_inverse=True)
        track = rows.arrange(
            body,
            values[:, 0],
            values[:, None, None, 2:5],
            individuals=list(map(str, ids)),
            animal=animal,
            format="3D-ZeF",
            unit="cm",
        )
        return {"": track}
    # Positions are pixels, and a probability is at most 1. Small negative ones mark estimates.
    if width % 3 or ((values[:, 2::3] > 1) | (values[:, 2::3] < -2)).any():
        return {}
    if not (values[:, 1::3] > 2).any() or (width == 3 and (np.diff(values[:, 0]) > 0).all()):
        return {}  # more likely time, x and y
    track = rows.arrange(
        body,
        rows.row_frames(grid, body, body.index[0] - 1 if grid.start else 0),
        values.reshape(len(body), -1, 1, 3)[..., :2],
        individuals=numbered(width // 3),
        first_frame=0,
        format="idTracker",
        unit="px",
    )
    return {"": track}


def f3dca(grid: tables.Grid) -> dict[str, Track]:
    """Read a worksheet whose first three columns are x, y and z, whatever their headings."""
    top, headings = grid.top, grid.top[0]
    others = (*meaning.TIMES, *meaning.FRAMES, *meaning.ANIMALS, *meaning.TRIALS)
    if (
        len(top) < 2
        or len(headings) < 3
        or meaning.find(headings[:3], others) is not None
        or any(map(tables.is_number, headings[:3]))
        or not all(map(tables.is_number, top[1][:3]))
    ):
        return {}
    body = rows.below(grid, 0, headings, range(3))
    track = rows.arrange(
        body,
        rows.row_frames(grid, body, grid.rows[0]),
        rows.numbers(body, range(3))[:, None, None],
        individuals=["1"],
        first_frame=0,
        format="F3DCA",
    )
    return {"": track}
