"""One array of numbers from a file: NumPy, HDF5, MATLAB, a pickle of arrays, or a table."""

import math
import re
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ethobook.calcium import unpickle
from ethobook.errors import InputError, require_choice
from ethobook.tables import (
    MISSING,
    Grid,
    column_name,
    numbers,
    open_grid,
    refuse_lone_dashes,
    where,
)

MAX_VALUES = 500_000_000
HDF5 = (".h5", ".hdf5", ".hdf", ".nwb")
BINARY = (*HDF5, ".mat", ".npy", ".npz", ".pkl", ".pickle")
NUMBER = re.compile(r"[-+−]?([.,]?\d[\d.,eE+-]*|[Ii]nf)|#.+[!?]")  # or a calculation that failed
# Headings of columns that time or label the rows, and so are no trace.
CLOCK = re.compile(r"(t|frames?|samples?|seconds|time(stamps?)?)([_(\[/]\D*)?")
LABEL = re.compile(r"|unnamed:_0|index|(roi|cell)(_?(id|name|label|index|number|no\.?|#))?")


@dataclass
class Array:
    """Numbers, with whatever else their file says about them."""

    values: np.ndarray
    names: np.ndarray | None = None
    """Of the columns."""
    positions: np.ndarray | None = None
    time_axis: int | None = None
    rate: float | None = None
    start: float | None = None
    stamps: np.ndarray | None = None
    """The time or number of each sample, in any unit."""
    note: str = ""


def read_array(path: Path, key: str = "", part: str = "") -> Array:
    """Read the array called `key`, which may be empty if the file holds only one.

    In a table, `key` names a column and `part` a worksheet.
    """
    suffix = path.suffix.casefold()
    if suffix not in BINARY:
        return _table(path, key, part)
    try:
        if suffix == ".npy":
            values = np.load(path, mmap_mode="r")
        elif suffix == ".npz":
            values = _npz(path, key)
        elif suffix in (".pkl", ".pickle"):
            values = unpickle.read_pickle(path)
            if isinstance(values, dict):
                values = values[pick(path, key, [k for k in values if isinstance(k, str)])]
        else:
            values = _hdf5(path, key) if suffix in HDF5 else _matlab(path, key)
        values = np.asarray(values)
    except InputError:
        raise
    except (OSError, ValueError, EOFError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is no readable {suffix} file of plain numbers ({error}). Save it again."
        ) from error
    require_size(path, values.shape)
    if values.dtype.kind not in "biuf" or values.size < 2:
        raise InputError(f"{path}: {key or 'its content'} is no array of numbers. Check the key.")
    return Array(np.array(values).squeeze())


def pick(path: Path, key: str, names: Collection[str]) -> str:
    """Return `key` if the file has it, or the only name if no key is given."""
    if not key and len(names) != 1:
        raise InputError(
            f"{path} holds {len(names)} arrays ({', '.join(list(names)[:30])}). "
            "Name one in the sheet's key column for that file."
        )
    require_choice(f"key of {path}:", key or next(iter(names)), names)
    return key or next(iter(names))


def require_size(path: Path, shape: tuple[int, ...]) -> None:
    """Refuse an array that is too large, before it is read."""
    if math.prod(shape) > MAX_VALUES:
        raise InputError(
            f"{path}: {math.prod(shape):,} values are over the limit of {MAX_VALUES:,}. "
            "Save fewer ROIs, or a shorter stretch."
        )


def _npz(path: Path, key: str) -> np.ndarray:
    with zipfile.ZipFile(path) as archive:
        name = pick(path, key, [name.removesuffix(".npy") for name in archive.namelist()])
        require_size(path, (archive.getinfo(f"{name}.npy").file_size // 8,))
        with archive.open(f"{name}.npy") as member:
            return np.lib.format.read_array(member)


def _hdf5(path: Path, key: str) -> np.ndarray:
    import h5py

    with h5py.File(path) as file:
        found: dict[str, Any] = {}

        def note(name: str, node: Any) -> None:
            if isinstance(node, h5py.Dataset):
                found[name] = node, ...
                if re.search(r"block\d+_items$", name):  # a pandas table, as Stytra writes
                    block = file[name.removesuffix("items") + "values"]
                    for column, heading in enumerate(node[()].astype(str)):
                        found[f"{node.parent.name[1:]}/{heading}"] = block, np.s_[:, column]
            elif {"data", "indices", "indptr"} <= set(node) and "dims" in file:
                found[name] = node, None

        file.visititems(note)
        node, selection = found[pick(path, key.strip("/"), found)]
        if selection is None:
            return _footprint_centres(node, file["dims"][()])
        require_size(path, node.shape or ())
        return node[selection]


def _footprint_centres(group: Any, dims: np.ndarray) -> np.ndarray:
    """Return (x, y) from CaImAn's sparse pixels × ROIs matrix, whose pixels run by column."""
    sizes = np.diff(group["indptr"][()])
    roi, weight = np.repeat(np.arange(len(sizes)), sizes), group["data"][()]
    y, x, *z = np.unravel_index(group["indices"][()], dims, order="F")
    total, *moments = (np.bincount(roi, weight * axis, len(sizes)) for axis in (1, x, y, *z))
    return np.column_stack(moments) / np.where(total > 0, total, np.nan)[:, None]


def _matlab(path: Path, key: str) -> np.ndarray:
    """Fields of a structure are named `outer/inner`, or with MATLAB's own dot."""
    import h5py
    from scipy import io

    key = key.replace(".", "/")
    if h5py.is_hdf5(path):  # version 7.3 stores arrays transposed
        return np.transpose(_hdf5(path, key))
    first, *fields = key.split("/")
    try:
        shapes = {name: shape for name, shape, _ in io.whosmat(path)}
    except (io.matlab.MatReadError, IndexError) as error:
        raise ValueError(error) from error
    name = pick(path, first, shapes)
    require_size(path, shapes[name])
    value = io.loadmat(path, variable_names=[name], simplify_cells=True)[name]
    while fields or isinstance(value, dict):
        inner = value if isinstance(value, dict) else {}
        value = inner[pick(path, fields.pop(0) if fields else "", inner)]
    return value


def _table(path: Path, key: str, part: str) -> Array:
    """Read a block of numbers, under an optional header and any title rows."""
    grid = open_grid(path, part).without_titles()
    top = np.array(grid.top, object)
    first = _first_data_row(top[:, (top != "").any(axis=0)], path)
    headings = top[first - 1] if first else np.full(top.shape[1], "")
    plain = np.array([column_name(heading) for heading in headings])
    clocks = np.array([bool(CLOCK.fullmatch(name)) for name in plain])
    kept = ~clocks & [not (first and LABEL.fullmatch(name)) for name in plain]
    if first and key:
        kept = plain == pick(path, column_name(key), [name for name in plain.tolist() if name])
    body = grid.body(first, np.flatnonzero(kept).tolist())
    used = grid.used_columns(body)
    if first and (headings[used][1:] == "").any():
        raise InputError(
            f"{where(body, grid.row_before(first))}: a column has no heading. Name every column, "
            "and if commas part the columns, write decimals with a point."
        )
    dropped = [] if key else [repr(heading) for heading in headings[used & ~kept]]
    places = np.flatnonzero(used & kept).tolist()
    names = headings[places].astype(str) if first else None

    body, stamps = _timed_rows(body, int(clocks.argmax())) if clocks.any() else (body, None)
    rows = body.index
    if stamps is None:
        rows = _with_lost_rows(grid, first, body)
        refuse_lone_dashes(grid, first, places)
    named = body[places].set_axis([f"column {place + 1}" for place in places], axis=1)
    values = numbers(named, named.columns, gaps=True).reindex(rows).to_numpy()
    if values.shape[1] > 1 and len(values) > 10 and _counts_rows(values[:, 0]):
        values, names = values[:, 1:], names if names is None else names[1:]
        dropped.append("one that rises evenly")
    note = f"columns of {path.name} taken as labels, not traces: {', '.join(dropped)}"
    values = values[:, 0] if values.shape[1] == 1 else values
    return Array(values, names, stamps=stamps, note=note * bool(dropped))


def _timed_rows(body: pd.DataFrame, clock: int) -> tuple[pd.DataFrame, np.ndarray | None]:
    """Return the rows that have a time, and those times. A clock not in numbers gives none."""
    stamps = pd.to_numeric(body[clock].astype(str).str.replace(",", "."), errors="coerce")
    timed = np.isfinite(stamps)
    if timed.mean() < 0.5:
        return body, None
    for row, *cells in body[~timed].itertuples(name=None):
        if any(NUMBER.fullmatch(str(cell)) for cell in cells):
            raise InputError(
                f"{where(body, row)} has values, but its time is {cells[clock]!r}. Correct that "
                "cell, or delete the row if it is no sample."
            )
    return body[timed], stamps[timed].to_numpy(float)


def _with_lost_rows(grid: Grid, first: int, body: pd.DataFrame) -> pd.Index:
    """Return the samples' rows. Lines of empty cells, as pandas writes for NaN, are among them."""
    rows = pd.RangeIndex(grid.rows[first - 1] + 1 if first else grid.rows[0], body.index[-1] + 1)
    blank = (
        rows.intersection(grid.blank_lines(body)) if grid.separator else rows.difference(body.index)
    )
    if len(inside := blank[blank > body.index[0]]):
        raise InputError(
            f"{where(body, inside[0])} is empty, which would shift the rows below it. "
            "Delete the row, or write NaN if it is a lost sample."
        )
    return rows.difference(blank)


def _first_data_row(top: np.ndarray, path: Path) -> int:
    worded, headed = [], False  # under a header, one spoilt cell of two is no heading
    for row in top:
        numeric = [cell for cell in row if NUMBER.fullmatch(cell)]
        words = sum(cell.casefold() not in MISSING for cell in row) - len(numeric)
        if len(numeric) + (headed and bool(numeric)) > words:
            break
        worded.append(words > 0)
        headed = words == len(row)
    else:
        raise InputError(f"{path} has no rows of numbers near its top. Check the file.")
    if worded:  # rows of lost samples may lie above
        return int(np.flatnonzero([True, *worded])[-1])
    # A header may itself be numbers: those of the columns, or their times.
    heads = [cell.replace(",", ".").replace("−", "-") for cell in numeric]
    values = pd.to_numeric(pd.Series(heads), errors="coerce").to_numpy()
    counted = heads == [str(n) for n in range(max(len(heads), 2))]
    return int(counted or (len(heads) > 5 and _counts_rows(values)))


def _counts_rows(values: np.ndarray) -> bool:
    """Say whether values rise in even steps, as row numbers and clocks do and traces do not."""
    steps = np.diff(values)
    return bool(steps.min() > 0 and np.ptp(steps) < 0.2 * steps.mean())
