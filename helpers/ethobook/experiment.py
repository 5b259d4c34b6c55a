"""A lab's folder: its experiment sheet, and the files that the sheet names."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Literal, NamedTuple

import pandas as pd

from ethobook.errors import InputError
from ethobook.problems import Problems
from ethobook.provenance import Provenance
from ethobook.tables import as_cell, is_number, name_key, read_table, where

SHEET_NAMES = ("experiment.csv", "experiment.xlsx")
MAX_ROWS = 100_000


@dataclass(frozen=True)
class Column:
    """A column of a study's sheet. The reader, the form and the manual all go by these.

    A `name` identifies an animal or a group, so two spellings of one are refused. A `clue` is
    a pattern in the names of a `file` column's files, by which a draft finds them. One such file
    may serve many rows if it is `shared`.
    """

    name: str
    help: str
    kind: Literal["text", "name", "number", "file"] = "text"
    required: bool = False
    clue: str = ""
    shared: bool = False


class Contents(NamedTuple):
    """What a study's `sheet.contents` says of loaded data, for checking a folder."""

    provenance: Provenance
    counts: str
    """How much was read, so that a wrong group or a lost animal shows before the run."""
    cautions: Sequence[str] = ()


def sheets_in(folder: Path) -> list[Path]:
    """Return the files called `experiment.csv` or `experiment.xlsx`, in any letter case."""
    return sorted(path for path in folder.iterdir() if path.name.casefold() in SHEET_NAMES)


def find_sheet(folder: Path) -> Path:
    """Return the folder's one experiment sheet."""
    sheets = sheets_in(folder)
    if not sheets:
        raise InputError(
            f"{folder} has no experiment.csv or experiment.xlsx. "
            "`ethobook check STUDY FOLDER` drafts one from the files there."
        )
    if len(sheets) > 1:
        raise InputError(f"{folder} has both {sheets[0].name} and {sheets[1].name}. Keep one.")
    return sheets[0]


def read_sheet(
    folder: Path, columns: Sequence[Column], problems: Problems
) -> tuple[pd.DataFrame, Provenance]:
    """Read a folder's experiment sheet as text, leaving out the rows noted in `problems`.

    Cells of `file` columns become absolute paths of existing files, which the provenance lists.
    """
    folder = folder.expanduser().resolve()
    path = find_sheet(folder)
    sheet = read_table(path, [column.name for column in columns if column.required])
    if len(sheet) > MAX_ROWS:
        raise InputError(f"{path} has over {MAX_ROWS:,} rows. Split the experiment.")
    provenance = Provenance(f"Your own data, from {folder}.", files=[path])
    _note_near_misses(sheet, columns, provenance)

    faulty = set()
    for column in (column for column in columns if column.name in sheet):
        cells = sheet[column.name].copy()
        faults = {}
        if column.kind == "number":
            faults = _not_numbers(cells)
        elif column.kind == "name":
            faults = _misspelt(cells)
        elif column.kind == "file":
            found = {cell: _locate(folder, cell) for cell in cells.unique() if cell}
            advice = "Give its path from the sheet's folder."
            faults = {c: f"{c!r} was not found. {advice}" for c, file in found.items() if not file}
            provenance.files += [file for file in found.values() if file]
            sheet[column.name] = [str(found.get(cell) or "") for cell in cells]
        if column.required:
            faults[""] = "is empty. Fill it in."
        for row, cell in cells[cells.isin(list(faults))].items():
            problems.add(f"{where(sheet, row)}: {column.name} {faults[cell]}")
            faulty.add(row)
    if len(faulty) == len(sheet):
        problems.stop_if_any()
    provenance.files = list(dict.fromkeys(provenance.files))
    return sheet.drop(index=list(faulty)), provenance


def twins(names: Iterable[str]) -> dict[str, str]:
    """Map each name to an earlier one that differs only in letter case, spaces or a dot."""
    first: dict[str, str] = {}
    return {
        name: other for name in names if (other := first.setdefault(name_key(name), name)) != name
    }


def new_folder(folder: Path) -> Path:
    """Create a folder to write into, refusing one that already holds something."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists and is not empty. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _note_near_misses(sheet: pd.DataFrame, columns: Sequence[Column], to: Provenance) -> None:
    known = [column.name for column in columns]
    absent = [name for name in known if name not in sheet]
    for heading in sheet.columns.difference(known):
        for near in difflib.get_close_matches(heading, absent, n=1, cutoff=0.85):
            to.note(f"The sheet's column {heading} is kept as metadata. Did you mean {near}?")


def _not_numbers(cells: pd.Series) -> dict[str, str]:
    advice = "which is not a number. Write it with no unit, and no mark for thousands."
    return {cell: f"is {cell!r}, {advice}" for cell in cells.unique() if not is_number(cell)}


def _misspelt(cells: pd.Series) -> dict[str, str]:
    commonest_first = cells.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    return {
        name: f"{name!r} differs from {other!r} only in letter case or spaces, or by a dot. "
        "Spell them alike if they are the same, or rename one."
        for name, other in twins(commonest_first.index).items()
    }


def _locate(folder: Path, cell: str) -> Path | None:
    """Find a file as Windows would: with either slash, and in any letter case if only one fits."""
    if (exact := folder / cell.replace("\\", "/")).exists():
        return exact
    path = folder
    for part in PureWindowsPath(cell).parts:
        if not (path / part).exists():
            entries = path.iterdir() if path.is_dir() else ()
            fits = [entry.name for entry in entries if _folded(entry.name) == _folded(part)]
            if len(fits) != 1:
                return None
            part = fits[0]
        path /= part
    return path


def _folded(name: str) -> str:
    return as_cell(name).casefold()
