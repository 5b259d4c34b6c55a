"""Tables with a row of headings, and the slips that people make under it."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import pandas as pd

from ethobook.errors import InputError
from ethobook.tables.cells import best_header, column_name, filled, where
from ethobook.tables.grids import Grid, open_grid

TOTALS = ("total", "totals", "sum", "mean", "average")

Aliases = Mapping[str, Sequence[str]]


def read_table(
    path: Path,
    required: Sequence[str],
    *,
    aliases: Aliases | None = None,
    only: Collection[str] | None = None,
    numeric: Collection[str] = (),
    part: str = "",
) -> pd.DataFrame:
    """Read a table as text, with headings normalised by `column_name`.

    Parameters
    ----------
    required
        Columns that must be there. The first row that holds them all is the header.
    aliases
        Other headings for a column, best first, used when its own name is absent.
    only
        Further columns to keep, where an export has many. The default keeps all.
    numeric
        Columns that will be used through `numbers` alone, and may so be read as floats.
    part
        The worksheet, needed when several hold such a table.
    """
    aliases = aliases or {}
    wanted = [{name, *aliases.get(name, ())} for name in required]
    grid = open_grid(path, part, wanted)
    row, found = best_header(grid.top, wanted)
    names = [column_name(cell) for cell in grid.top[row]]
    if found < len(wanted):
        absent = [
            name for name, forms in zip(required, wanted, strict=True) if not forms & {*names}
        ]
        raise InputError(
            f"{path} has no column {', '.join(map(repr, absent))}. "
            f"Its header row needs: {', '.join(required)}."
        )
    for name, others in aliases.items():
        heading = next((form for form in (name, *others) if form in names), None)
        names = [name if old == heading else old for old in names]
    kept = [
        place
        for place, name in enumerate(names)
        if name and (only is None or name in only or name in required)
    ]
    table = below(grid, row, [place for place in kept if names[place] in numeric])[kept]
    table.columns = pd.Index([names[place] for place in kept])
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise InputError(f"{path} has two columns called {twice!r}. Rename or remove one.")
    used = filled(table).any(axis=1)
    if required:  # joined files repeat their header
        used &= (table[required[0]] != grid.top[row][names.index(required[0])]).to_numpy()
    if not used.any():
        raise InputError(f"{path} has a header but no rows under it.")
    return table if used.all() else table[used]


def below(grid: Grid, header: int, numeric: Collection[int], width: int = 0) -> pd.DataFrame:
    """Return the `Grid.body` under `top[header]`, refusing rows that are too long or are totals.

    `width` counts the columns that have a heading, if not all of them are in this row.
    """
    body = grid.body(header + 1, numeric)
    width = width or 1 + max(place for place, cell in enumerate(grid.top[header]) if cell)
    # An unquoted decimal comma shifts the rest of its row past the header's end.
    if grid.separator == "," and width < body.shape[1] and (extra := body[width] != "").any():
        raise InputError(
            f"{where(body, extra.idxmax())} has more cells than its header. "
            "Name every column, and put quotes around a cell that holds a comma."
        )
    for row, cells in zip(body.index[-5:], body.iloc[-5:].to_numpy().tolist(), strict=True):
        opening = next((cell for cell in cells if cell != "" and pd.notna(cell)), "")
        if str(opening).casefold().rstrip(":") in TOTALS:
            raise InputError(f"{where(body, row)} is a summary of the rows above. Delete it.")
    return body


def refuse_lone_dashes(grid: Grid, first: int, places: Sequence[int]) -> None:
    """Raise `InputError` if of untimed samples only `top[first]` is dashes, as units may be."""
    if first < len(grid.top) and {grid.top[first][place] for place in places} - {""} == {"-"}:
        body = grid.body(first)[list(places)]
        if not (body.iloc[1:] == "-").any(axis=None):
            raise InputError(
                f"{where(body, body.index[0])} holds only dashes. Delete it if it is a row of "
                "units, or write NaN if it is a lost sample."
            )
