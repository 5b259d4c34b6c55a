"""Draft an experiment sheet from the files in a folder."""

import importlib
import itertools
import os
import re
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

import pandas as pd

from ethobook import labels, parallel
from ethobook.book.folders import RECORD
from ethobook.errors import InputError
from ethobook.experiment import MAX_ROWS, Column, sheets_in
from ethobook.tables import natural_order, write_table

NAMED_AFTER_FILE = ("plate", "recording")  # never `animal`, which several files may share
SMALL = 200_000  # bytes; a smaller file may be a list or a note, and is opened to find out


def layout(study: str) -> ModuleType:
    """Return a study's `sheet` module, with its `COLUMNS`, `ENDINGS`, `LIMITS` and `contents`.

    It may add `open_recording(path)`, which refuses any other file; `rows(folder, files)`, if a
    file is not always a row; and `USUAL`, sets of optional columns of which one is mostly needed.
    """
    return importlib.import_module(f"ethobook.{study}.sheet")


def find_files(study: str, folder: Path) -> list[str]:
    """List the files under a folder that the study might read, in natural order."""
    endings, found, seen = tuple(layout(study).ENDINGS), [], 0
    for parent, folders, names in os.walk(folder):
        if RECORD in names:  # an earlier run
            folders[:] = names[:] = []
        folders[:] = [name for name in folders if not name.startswith(".")]
        if (seen := seen + len(folders) + len(names)) > MAX_ROWS:
            raise InputError(f"{folder} holds over {MAX_ROWS:,} files. Choose one experiment's.")
        found += [
            Path(parent, name).relative_to(folder).as_posix()
            for name in names
            if name.casefold().endswith(endings)
            and not name.casefold().startswith((".", "~$", "experiment.", labels.FILE_NAME))
        ]
    return sorted(found, key=natural_order)


def draft(study: str, folder: Path, files: Sequence[str] | None = None) -> pd.DataFrame:
    """Return a sheet with a row for each recording, and whatever else the files' names give away.

    `files` are paths from the folder, by default all of `find_files`. Those that are neither a
    recording nor paired with one are listed in `attrs["unused"]`.
    """
    module = layout(study)
    rest = list(find_files(study, folder) if files is None else files)
    companions = {}
    for column in (column for column in module.COLUMNS if column.clue):
        named = [name for name in rest if _is_named(name, column.clue)]
        if len(named) < len(rest):
            companions[column] = named
            rest = [name for name in rest if name not in named]
    if not rest:
        raise InputError(f"{folder} has no file that ends in {', '.join(module.ENDINGS)}.")

    opened = parallel.progress(rest, "Opening files", len(rest))
    found = [name for name in opened if _is_recording(module, folder / name)] or rest
    unused = set(rest) - set(found)
    rows = module.rows(folder, found) if hasattr(module, "rows") else ({"file": f} for f in found)
    sheet = pd.DataFrame(rows, columns=[c.name for c in module.COLUMNS], dtype=object)
    sheet = sheet.fillna("").astype(str)
    for column, named in companions.items():
        anyones = column.shared or len(sheet) == 1
        sheet[column.name] = [_companion(file, named, column, anyones) for file in sheet["file"]]
        unused |= set(named) - set(sheet[column.name])
    for name in sheet.columns.intersection(NAMED_AFTER_FILE):
        sheet[name] = _short_names(sheet["file"])
    sheet.attrs["unused"] = sorted(unused)
    return sheet


def advice(study: str, sheet: pd.DataFrame) -> list[str]:
    """Return sentences on what a draft leaves out, and on what is still to be filled in."""
    module, unused = layout(study), sheet.attrs["unused"]
    needs = [(c.name,) for c in module.COLUMNS if c.required] + [*getattr(module, "USUAL", ())]
    empty = [" or ".join(names) for names in needs if (sheet[[*names]] == "").all(axis=1).any()]
    listed = ", ".join(unused[:10]) + f" and {len(unused) - 10} more" * (len(unused) > 10)
    return [
        *[f"Not used, as neither read as a recording nor paired with one: {listed}."]
        * bool(unused),
        f"Fill in the draft{': ' * bool(empty)}{', '.join(empty)}. Check what it has guessed.",
    ]


def save(sheet: pd.DataFrame, folder: Path) -> list[Path]:
    """Write `experiment.csv`. An earlier sheet is kept under a new name, which is returned."""
    unfinished = folder / ".experiment.unfinished"
    write_table(sheet, unfinished)
    kept = []
    for old in sheets_in(folder):
        if old.read_bytes() != unfinished.read_bytes():
            names = (old.with_stem(f"experiment.old{number}") for number in itertools.count(1))
            kept.append(old.rename(next(name for name in names if not name.exists())))
    unfinished.replace(folder / "experiment.csv")
    return kept


def _is_named(file: str, clue: str) -> bool:
    """Look for a clue in a file's name, or in that of its folder."""
    return any(re.search(clue, name, re.I) for name in (Path(file).stem, Path(file).parent.name))


def _is_recording(module: ModuleType, path: Path) -> bool:
    if hasattr(module, "open_recording") and path.is_file() and path.stat().st_size < SMALL:
        try:
            module.open_recording(path)
        except InputError:
            return False
    return True


def _short_names(files: pd.Series) -> pd.Series:
    """Name recordings after their files, or else their folders, whichever tells them apart."""
    paths = files.map(Path)
    options = (paths.map(lambda path: path.stem), paths.map(lambda path: path.parent.name))
    return next((names for names in options if names.is_unique and names.all()), files)


def _companion(file: str, candidates: Sequence[str], column: Column, anyones: bool) -> str:
    """Return the one candidate whose numbers are the first ones in the recording's path, if any.

    Where numbers do not settle it, the candidate's other words must all be in that path. One with
    no number is taken unseen only if it may be `anyones`.
    """

    def words(name: str) -> set[str]:
        found = re.findall(r"[^\W\d_]+|\d+", str(Path(name).with_suffix("")).casefold())
        return {word for word in found if not re.search(column.clue, word)}

    def numbers(name: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", str(Path(name).with_suffix("")))]

    own = numbers(file)
    fits = [name for name in candidates if numbers(name) == own[: len(numbers(name))]]
    if len(fits) > 1 or (fits and not numbers(fits[0]) and not anyones):
        stem = str(Path(file).with_suffix(""))
        fits = [name for name in fits if name.startswith(stem) or words(name) <= words(file)]
    return fits[0] if len(fits) == 1 else ""
