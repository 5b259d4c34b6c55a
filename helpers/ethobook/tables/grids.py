"""A text file or a worksheet as a grid of cells, before any row is known to be its header."""

import itertools
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import CalamineError

from ethobook.errors import InputError, require_choice
from ethobook.tables.cells import HEADER_ROWS, as_cell, best_header, filled, is_number, trimmed
from ethobook.tables.delimited import Delimited

MAX_BYTES = 2 * 1024**3
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Grid:
    """A reader looks at `top` to learn the layout, and then asks for the `body` that it needs."""

    path: str
    source: Delimited | pd.DataFrame
    top: list[list[str]]
    """The first rows that are not empty, all of one length."""
    rows: list[int]
    """Their numbers, as a spreadsheet shows them."""
    start: int = 0
    """The number of the last row that was set aside as a title."""

    @property
    def separator(self) -> str:
        """Empty for a worksheet."""
        return self.source.separator if isinstance(self.source, Delimited) else ""

    def row_before(self, first: int) -> int:
        """Return the number of the row with cells above `top[first]`, or 0."""
        return self.rows[first - 1] if first else self.start

    def body(self, first: int = 0, numeric: Collection[int] = ()) -> pd.DataFrame:
        """Return the rows from `top[first]` to the end of the file, without the empty ones.

        Columns are named by their places. The `numeric` ones are either all floats or all text:
        pass them through `numbers`.
        """
        after = self.row_before(first)
        if isinstance(self.source, Delimited):
            table = self.source.typed(after, numeric) if len(numeric) else None
            table = self.source.text(after) if table is None else table
        else:
            table = self.source.loc[after + 1 :]
        table.attrs["path"] = self.path
        return table

    def used_columns(self, body: pd.DataFrame, first: int = 0) -> np.ndarray:
        """Mark the columns that have a cell in `top[first:]`, if only `NaN`, or in `body`."""
        return (np.array(self.top, object)[first:] != "").any(axis=0) | filled(body).any(axis=0)

    def blank_lines(self, body: pd.DataFrame) -> list[int]:
        """Return the lines of a text file, down to the end of `body`, with not even a separator."""
        unbroken = not len(body) or body.index[-1] == len(body) + body.index[0] - 1
        if not isinstance(self.source, Delimited) or (unbroken and self.rows[-1] == len(self.rows)):
            return []
        return self.source.blank_lines()

    def without_titles(self) -> "Grid":
        """Drop lone cells of text above three columns or more, since they can be no header."""
        titles = itertools.takewhile(
            lambda row: not any(row[1:]) and not is_number(row[0]), self.top
        )
        count = len(list(titles))
        if not count or (np.array(self.top, object) != "").any(axis=0).sum() < 3:
            return self
        return replace(
            self, top=self.top[count:], rows=self.rows[count:], start=self.rows[count - 1]
        )


def open_grid(path: Path, part: str = "", wanted: Sequence[set[str]] = ()) -> Grid:
    """Open a text file or worksheet.

    `wanted` holds the spellings of each heading that is expected, which tell separators and
    worksheets apart. `part` names the worksheet, and is needed when several could be meant.
    """
    if not _is_workbook(path):
        source = Delimited(path, wanted)
        top = [cells + [""] * (source.width - len(cells)) for cells in source.head.values()]
        return Grid(str(path), source, top[:HEADER_ROWS], list(source.head)[:HEADER_ROWS])
    grids = _sheets(path, part)
    found = {name: best_header(grid.top, wanted)[1] for name, grid in grids.items()}
    best = [name for name, count in found.items() if count == max(found.values())]
    if len(best) > 1 and found[best[0]] == len(wanted):
        raise InputError(
            f"{path} has several worksheets that could be meant ({', '.join(best)}). "
            "Name one in the experiment sheet's `part` column, or save it as a file of its own."
        )
    return grids[best[0]]


def open_grids(path: Path) -> dict[str, Grid]:
    """Open every worksheet that holds cells. A text file is one sheet with no name."""
    if not _is_workbook(path):
        return {"": open_grid(path)}
    return {name: replace(g, path=f"{path}, sheet {name}") for name, g in _sheets(path).items()}


def read_grid(path: Path, part: str = "") -> pd.DataFrame:
    """Read every cell of a text file or worksheet as text, without the empty rows."""
    return open_grid(path, part).body()


def require_file(path: Path) -> None:
    """Raise `InputError` if a file is absent or too large to read."""
    if not path.is_file():
        raise InputError(f"{path} was not found. Check its name and folder.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 1024**3} GB. Split it into several files.")


def worksheets(path: Path) -> list[str]:
    """Return the names of a workbook's sheets, and none for a text file."""
    if not _is_workbook(path):
        return []
    with _workbook(path) as workbook:
        return [as_cell(str(name)) for name in workbook.sheet_names]


@contextmanager
def _workbook(path: Path) -> Iterator[pd.ExcelFile]:
    try:
        with pd.ExcelFile(path, engine="calamine") as workbook:
            yield workbook
    except CalamineError as error:
        raise InputError(f"{path} is no readable workbook ({error}). Save it again.") from error


def _is_workbook(path: Path) -> bool:
    """Go by content, since trackers give text files the ending .xls."""
    require_file(path)
    with path.open("rb") as file:
        return file.read(4) in WORKBOOK_SIGNATURES


def _sheets(path: Path, part: str = "") -> dict[str, Grid]:
    with _workbook(path) as workbook:
        names = {as_cell(str(name)): str(name) for name in workbook.sheet_names}
        if len(names) < len(workbook.sheet_names):
            raise InputError(
                f"{path} has worksheets whose names differ only in spaces. Rename one."
            )
        if part:
            require_choice(f"worksheet of {path}:", part, names)
        sheets = {
            name: pd.read_excel(workbook, names[name], header=None, dtype=str, na_filter=False)
            for name in ([part] if part else names)
        }
    grids = {}
    for name, sheet in sheets.items():
        cells = trimmed(sheet.fillna("").set_axis(sheet.index + 1))
        cells = cells[filled(cells).any(axis=1)]
        if len(top := cells.head(HEADER_ROWS)):
            grids[name] = Grid(str(path), cells, top.to_numpy().tolist(), list(top.index))
    if not grids:
        raise InputError(f"{path} is empty.")
    return grids
