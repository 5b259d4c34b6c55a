"""Recognise a tracker's export by its content, and give one part of it as a position array."""

import math
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import xarray as xr

from ethobook import tables
from ethobook.errors import InputError, require_choice
from ethobook.tracks import arrays, columns, layouts
from ethobook.tracks.track import Track, position, shoal

MIN_CONFIDENCE = 0.6  # DeepLabCut's own default cut-off
READERS = (layouts.deeplabcut, layouts.actimetrics, columns.read, layouts.headerless)


def read(
    path: str | Path,
    part: str = "",
    *,
    fps: float | None = None,
    bodypart: str = "",
    min_confidence: float = MIN_CONFIDENCE,
) -> xr.DataArray:
    """Read a tracker's export as `position(time, individual, space)`, with NaN for lost samples.

    Positions keep the file's units and orientation. An empty track has no valid sample.

    Parameters
    ----------
    path
        A file, or a folder with a CSV for each fish.
    part
        The trial, worksheet or arena, if there are several: see `parts`. The fish of an F3DCA
        workbook or of a folder become individuals, unless one is named.
    fps
        Frames per second, for a file with no time column. It overrides a stored frame rate.
    bodypart
        The point that stands for the animal, or several with commas between them for their mean.
        The default is the only point, or the body's centre.
    min_confidence
        A point with a lower likelihood or score counts as lost.

    Returns
    -------
    `attrs` holds `format`, `unit` (or ""), `time_unit` ("s", or "frames" if no rate is known),
    `metadata` (the file's header, as text), the `bodypart` used, the `skipped_sheets` that hold no
    track, and the counts of samples dropped for `low_confidence` and rows for `repeated_times`.
    """
    path = Path(path)
    if fps is not None and not 0 < fps < math.inf:
        raise InputError(f"The frame rate of {path} is given as {fps}. It must be above 0.")
    tracks = _load(path)
    if part:
        if list(tracks) == [""]:
            raise InputError(f"{path} holds one track and no part {part!r}. Leave `part` empty.")
        require_choice(f"part of {path}:", part, tracks)
        track = tracks[part]
    elif path.is_dir() or all(track.format == "F3DCA" for track in tracks.values()):
        track = shoal(tracks, path)
    elif len(tracks) == 1:
        (track,) = tracks.values()
    else:
        raise InputError(f"{path} has several parts ({', '.join(tracks)}). Name one as `part`.")
    return position(track, path, fps, bodypart, min_confidence)


def parts(path: str | Path) -> list[str]:
    """List the names that `read` takes as `part`. A file of one unnamed track gives `[""]`."""
    return list(_load(Path(path)))


def headers(path: str | Path) -> dict[str, dict[str, str]]:
    """Return the keys and values in the header of each of a file's `parts`."""
    return {part: dict(track.metadata) for part, track in _load(Path(path)).items()}


def _load(path: Path) -> dict[str, Track]:
    if path.is_dir():
        return _folder(path)
    tables.require_file(path)
    status = path.stat()
    return _parse(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=2)
def _parse(path: Path, version: tuple[int, ...]) -> dict[str, Track]:
    """Read all parts at once. `version` makes the cache miss when the file has changed."""
    if track := arrays.read(path):
        return {"": track}
    tracks, skipped = {}, []
    for sheet, grid in tables.open_grids(path).items():
        trials = _recognise(grid, in_workbook=bool(sheet))
        skipped += [] if trials else [sheet]
        for trial, track in trials.items():
            if track.format == "F3DCA":
                track = replace(track, individuals=[sheet])
            tracks["/".join(filter(None, (sheet, trial)))] = track
    if not tracks:
        raise InputError(
            f"{path} is no track in a known format. A table needs a header row with the columns "
            "x and y, and time or frame."
        )
    return {name: replace(track, skipped_sheets=skipped) for name, track in tracks.items()}


def _recognise(grid: tables.Grid, in_workbook: bool) -> dict[str, Track]:
    if len(grid.top[0]) > 1:
        for reader in (*READERS, *[layouts.f3dca] * in_workbook):
            if tracks := reader(grid):
                return tracks
    return {}


def _folder(path: Path) -> dict[str, Track]:
    """Read F3LA's CSV for each fish, with `Fish 2` before `Fish 10`."""
    files = [file for file in path.iterdir() if file.suffix.lower() == ".csv"]
    files = [file for file in files if not file.name.startswith((".", "~"))]
    files.sort(key=lambda file: tables.natural_order(file.stem))
    if not files:
        raise InputError(f"{path} is a folder with no CSV files. Name the tracker's file itself.")
    fish: dict[str, Track] = {}
    for file in files:
        track, *others = _load(file).values()
        axes = next(iter(fish.values()), track).points.shape[-1]
        if others or track.clocked or track.points.shape[1:] != (1, 1, axes):
            raise InputError(
                f"{file} does not fit a folder of one CSV for each fish, all with the columns "
                "X, Y and perhaps Z, and no time. Name one file in place of the folder."
            )
        fish[file.stem] = replace(track, individuals=[file.stem])
    return fish
