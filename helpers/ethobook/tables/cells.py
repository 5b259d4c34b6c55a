"""What the text of a cell, a heading or a name stands for."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

HEADER_ROWS = 100  # how far down a header is looked for
MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}


def column_name(text: object) -> str:
    """Return a heading in the form that code uses: `Plate Map ` gives `plate_map`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", str(text)).strip().casefold())


def as_cell(text: str) -> str:
    """Return text as it would be read from a cell: with even spaces, and accents composed.

    The apostrophe that keeps `+drug` from being a formula is dropped.
    """
    text = text.removeprefix("'" * text.startswith(("'=", "'+", "'-", "'@")))
    return unicodedata.normalize("NFC", " ".join(text.split()))


def as_cells(texts: list[str]) -> list[str]:
    """Apply `as_cell`. A list with nothing to trim, as one of numbers is, is returned itself."""
    joined = "".join(texts)
    if joined.isascii() and not any(mark in joined for mark in " '\t\n\r\x0b\x0c"):
        return texts
    trimmed = {text: as_cell(text) for text in set(texts)}
    return [trimmed[text] for text in texts]


def trimmed(table: pd.DataFrame) -> pd.DataFrame:
    """Apply `as_cell` to a table of text."""
    cells = np.empty(table.shape, object, order="F")
    for place, column in enumerate(table.to_numpy(object).T):
        cells[:, place] = as_cells(column.tolist())
    return pd.DataFrame(cells, table.index, table.columns, dtype=object, copy=False)


def holds_floats(table: pd.DataFrame) -> np.ndarray:
    """Mark the columns that were read as numbers."""
    return np.array([dtype.kind == "f" for dtype in table.dtypes.tolist()], bool)


def filled(table: pd.DataFrame) -> np.ndarray:
    """Mark the cells (row, column) that hold text or a number."""
    marks, typed = np.empty(table.shape, bool), holds_floats(table)
    marks[:, typed] = ~np.isnan(table.iloc[:, typed].to_numpy(float))
    marks[:, ~typed] = table.iloc[:, ~typed].to_numpy(object) != ""
    return marks


def name_key(name: str) -> str:
    """Return what two spellings of one name share: `Wild type.` and `wildtype` give the same."""
    return re.sub(r"\s|\.$", "", unicodedata.normalize("NFKC", name).casefold())


def natural_order(name: str) -> str:
    """Return a key that sorts `Fish 2` before `Fish 10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def whole_numbers(cells: pd.Series) -> pd.Series:
    """Turn `2.0`, as pandas writes a count in a column with gaps, into `2`. It stays text."""
    return cells.map({cell: re.sub(r"^(\d+)[.,]0+$", r"\1", cell) for cell in cells.unique()})


def is_number(cell: str) -> bool:
    """Say whether a cell holds a number, or a mark for a missing one."""
    plain = cell.replace(",", ".").replace("−", "-")
    return cell.casefold() in MISSING or pd.notna(pd.to_numeric(plain, errors="coerce"))


def best_header(rows: Iterable[Sequence[str]], wanted: Sequence[set[str]]) -> tuple[int, int]:
    """Return the first row that holds the most wanted columns, and how many it holds."""
    best, most = 0, 0
    for position, row in enumerate(rows):
        if most == len(wanted):
            break
        names = set(map(column_name, row)) if len(row) > most else set()
        if (count := sum(bool(forms & names) for forms in wanted)) > most:
            best, most = position, count
    return best, most


def where(table: pd.DataFrame, row: object) -> str:
    """Name a row of a table for a message."""
    return f"{table.attrs.get('path', 'table')}, row {row}"
