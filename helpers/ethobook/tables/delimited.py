"""Text files whose cells are parted by tabs, semicolons, commas or bars."""

import csv
import io
import itertools
import re
import sys
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit

from ethobook.errors import InputError
from ethobook.tables.cells import HEADER_ROWS, as_cells, best_header, filled, trimmed
from ethobook.tables.numeric import THOUSANDS

SEPARATORS = "\t;,|"  # in order of preference: a comma may also be a decimal mark
ENCODINGS = ["utf-8", "windows-1252"]
GAP_MARKS = {"", "-", "NA", "NaN", "nan"}  # the usual ones; the rest of `MISSING` are read as text


class Delimited:
    """A text file. `head` holds the cells of its first rows that are not empty, by row number."""

    def __init__(self, path: Path, wanted: Sequence[set[str]] = ()) -> None:
        self.path, self.content = path, _as_utf8(path)
        self.head: dict[int, list[str]] = {}
        self.width, self._ends = 0, [0]  # in cells; and the byte at which each row ends
        with _regular(path):
            self.separator = _separator([*itertools.islice(self._lines(), HEADER_ROWS)], wanted)
            self._dialect: dict[str, Any] = {
                "delimiter": self.separator,
                "skipinitialspace": self.separator != "\t",
            }
            lines, copies = itertools.tee(self._lines())
            reader, done = csv.reader(lines, **self._dialect), 0
            for row, cells in enumerate(map(as_cells, reader), 1):
                text = "".join(itertools.islice(copies, reader.line_num - done))
                done = reader.line_num
                self._ends.append(self._ends[-1] + len(text.encode()))
                self.width = max(self.width, len(cells))
                if any(cells):
                    self.head[row] = cells
                if len(self.head) > HEADER_ROWS:
                    break
        if not self.head:
            raise InputError(f"{path} is empty.")

    def text(self, after: int) -> pd.DataFrame:
        """Return the rows after number `after` as text, without the empty ones."""
        with _regular(self.path):
            table = self._parse(self.content, dtype=object, na_filter=False)
        table = trimmed(table.set_axis(table.index + 1).iloc[after:])
        return table[filled(table).any(axis=1)]

    def typed(self, after: int, numeric: Collection[int]) -> pd.DataFrame | None:
        """Return those rows with the `numeric` columns as floats, and NaN for gaps.

        This is several times quicker than `text`. It gives None if a cell is no plain number,
        since only its text can say what is wrong.
        """
        places = np.arange(self.width)
        is_numeric = np.isin(places, list(numeric))
        full_row = self.separator.join("0" * self.width).encode() + b"\n"  # settles the width
        content = full_row + memoryview(self.content)[self._ends[after] :]
        try:
            with _regular(self.path):
                table = self._parse(
                    content,
                    converters=dict.fromkeys(places[~is_numeric].tolist(), sys.intern),
                    na_values=GAP_MARKS if is_numeric.all() else dict.fromkeys(numeric, GAP_MARKS),
                    keep_default_na=False,
                    decimal=self._decimal_mark(after, numeric),
                )
        except InputError:
            return None
        values = (table if is_numeric.all() else table.iloc[:, is_numeric]).to_numpy()[1:]
        if values.dtype.kind not in "fi" or np.isinf(values).any():
            return None
        rows = pd.RangeIndex(after + 1, after + len(table))
        body = pd.DataFrame(values, rows, places[is_numeric], dtype=float, copy=False)
        if not is_numeric.all():
            words = trimmed(table.iloc[1:, ~is_numeric]).set_axis(rows)
            body = pd.concat([body, words], axis=1)[places]
        if not np.isnan(values).all(axis=1).any():
            return body
        lines = content.splitlines()[1:]  # a row of NaN is a lost sample; one of nothing is dropped
        if len(lines) != len(body):
            return None
        nothing = b' \t"' + self.separator.encode()
        return body[[bool(line.strip(nothing)) for line in lines]]

    def blank_lines(self) -> list[int]:
        """Return the numbers of the lines that have not even a separator."""
        numbered = enumerate(self.content.splitlines(), 1)
        return [row for row, line in numbered if not line.strip(b" ")]

    def _lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self.content), "utf-8", newline="")

    def _decimal_mark(self, after: int, numeric: Collection[int]) -> str:
        """Return a comma if one of the first rows has one that cannot mark thousands."""
        if self.separator == ",":
            return "."
        rows = (cells for row, cells in self.head.items() if row > after and "," in "".join(cells))
        cells = (row[place] for row in rows for place in numeric if place < len(row))
        settled = any("," in cell and not re.fullmatch(THOUSANDS, cell) for cell in cells)
        return "," if settled else "."

    def _parse(self, content: bytes, **options: Any) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(content),
            names=range(self.width),
            skip_blank_lines=False,
            **self._dialect,
            **options,
        )


def _as_utf8(path: Path) -> bytes:
    # A byte-order mark decides the encoding; without one it is the first of ENCODINGS that fits.
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=ENCODINGS)
    content = (decoded.unicode_markup or "").encode()
    if content and (decoded.contains_replacement_characters or b"\0" in content[:1000]):
        raise InputError(f"{path} is neither text nor a workbook. Save it as CSV (UTF-8) or .xlsx.")
    return content


def _separator(lines: list[str], wanted: Sequence[set[str]]) -> str:
    """Return the mark that reveals the most `wanted` headings, and then parts the most rows."""
    marks = [mark for mark in SEPARATORS if any(mark in line for line in lines)]
    if len(marks) < 2:
        return (marks or SEPARATORS)[0]
    # Beside a tab or semicolon, a comma between digits is no sign of a comma-separated file.
    plain = [re.sub(r"\d,(?=\d)", "", line) if {*line} & {"\t", ";"} else line for line in lines]
    return max(
        marks,
        key=lambda mark: (
            best_header(csv.reader(lines, delimiter=mark), wanted)[1],
            sum(len(row) > 1 for row in csv.reader(plain, delimiter=mark)),
        ),
    )


@contextmanager
def _regular(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # `typed` looks for itself
            yield
    except (csv.Error, pd.errors.ParserError, pd.errors.ParserWarning) as error:
        raise InputError(
            f"{path} is not a regular table ({str(error).strip()}). "
            "Look for a stray quote or separator."
        ) from error
