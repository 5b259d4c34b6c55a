"""The study's one container, and the cutting of tracks into it.

`position(swim, sample, space)` is measured from the pool's centre in `attrs["unit"]`, with NaN
after a swim's end. `time(swim, sample)` counts seconds from release. Along `swim` lie the sheet's
columns as given, the `GEOMETRY` in the unit of the positions, and the `ARRIVAL` columns.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ethobook import coordinates
from ethobook.errors import InputError
from ethobook.provenance import Provenance

GEOMETRY = ["radius", "goal_x", "goal_y", "goal_radius"]  # of the pool, and of the platform
ARRIVAL = ["latency", "censored", "interpolated", "flags"]
MAX_SAMPLES = 20_000_000  # trials times the longest track
LEFT_PLATFORM = 0.15  # pool radii beyond the platform's edge that count as swimming on
BESIDE_PLATFORM = 0.06  # pool radii beyond its edge at which an early end counts as an arrival
MUCH_FILLED = 0.2
LATE_START = 3.0  # seconds
FLAGS = {
    "swam on": "reach the platform and swim on, so they were not cut, and their latency is that of "
    "the first touch. If they are probe trials, say so in the column `probe`",
    "ended beside platform": "stop early just short of the platform, which counts as an arrival",
    "ended early": "stop early away from the platform, so their latency is censored",
    "started on platform": "start on the platform, so their latency is that of the first return",
    "started late": f"first see the animal over {LATE_START:g} s after their first row, from which "
    "latency counts. If the recording began before the release, trim its first rows",
    "over time": "run past max_duration, and were cut there",
    "much interpolated": f"had over {MUCH_FILLED:.0%} of their samples filled in",
}


class Track(NamedTuple):
    """One cleaned track, with positions as x + iy from the pool's centre."""

    time: np.ndarray
    z: np.ndarray
    filled: np.ndarray


def trials(swims: xr.DataArray) -> pd.DataFrame:
    """Return what is known of each swim, one row each."""
    return coordinates.to_table(swims, "swim")


def has_tracks(swims: xr.DataArray) -> bool:
    """Say whether these are tracks, and not pictures of paths."""
    return "sample" in swims.dims


def points(swims: xr.DataArray) -> np.ndarray:
    """Return positions as x + iy, shaped (swim, sample) or (sample,)."""
    return swims.values[..., 0] + 1j * swims.values[..., 1]


def goals(swims: xr.DataArray) -> np.ndarray:
    """Return each platform's centre as x + iy."""
    return swims["goal_x"].values + 1j * swims["goal_y"].values


def entries(offset: np.ndarray, radius: np.ndarray | float) -> np.ndarray:
    """Return the fraction of each step at which it enters a disc, or NaN if it does not.

    `offset` (..., samples) is x + iy from the disc's centre. A step may pass right over the disc.
    """
    start, step = offset[..., :-1], np.diff(offset)
    outside = np.abs(start) ** 2 - radius**2
    towards = -(start * step.conj()).real
    with np.errstate(invalid="ignore", divide="ignore"):  # steps that miss, or stand still
        fraction = outside / (towards + np.sqrt(towards**2 - np.abs(step) ** 2 * outside))
    return np.where((outside > 0) & (fraction > 0) & (fraction <= 1 + 1e-9), fraction, np.nan)


def require_room(n_swims: int, longest: int) -> None:
    """Refuse an experiment that would not fit in memory."""
    if n_swims * longest > MAX_SAMPLES:
        raise InputError(
            f"{n_swims} trials of up to {longest} samples pass the limit of {MAX_SAMPLES:,} "
            "samples. Export at a lower rate (5 to 10 a second is enough), or split the sheet."
        )


def assemble(
    table: pd.DataFrame, tracks: Sequence[Track], unit: str, provenance: Provenance
) -> xr.DataArray:
    """Cut training trials where they reach the platform, and stack all tracks.

    `table` has a row for each track, with `GEOMETRY`, `probe` and `max_duration` (NaN if unknown).
    """
    ends = np.array([track.time[-1] for track in tracks])
    longest = ends[~table["probe"].to_numpy()].max(initial=0)
    rows = table[[*GEOMETRY, "probe", "max_duration"]].to_dict("records")
    cut = [_cut(track, longest, **row) for track, row in zip(tracks, rows, strict=True)]

    time = np.full((len(cut), max(len(track.time) for track, _ in cut)), np.nan)
    position = np.full((*time.shape, 2), np.nan)
    for row, (track, _) in enumerate(cut):
        time[row, : len(track.time)] = track.time
        position[row, : len(track.time)] = np.column_stack([track.z.real, track.z.imag])
    arrivals = pd.DataFrame([arrival for _, arrival in cut], table.index, ARRIVAL)
    for flag, meaning in FLAGS.items():
        if count := arrivals["flags"].str.contains(flag).sum():
            provenance.note(f"Flagged as {flag}: {count} of {len(cut)} tracks {meaning}.")
    coords = coordinates.from_table(table.join(arrivals), "swim")
    return xr.DataArray(
        position,
        dims=("swim", "sample", "space"),
        coords={"swim": table.index.to_numpy(), "space": ["x", "y"]}
        | {"time": (("swim", "sample"), time), **coords},
        name="position",
        attrs={"unit": unit, "provenance": provenance},
    )


def _cut(
    track: Track,
    longest: float,
    radius: float,
    goal_x: float,
    goal_y: float,
    goal_radius: float,
    probe: bool,
    max_duration: float,
) -> tuple[Track, tuple[float, bool, float, str]]:
    """Return the part of a track that is analysed, and its `ARRIVAL` values."""
    flags = ["started late"] * int(track.time[0] > LATE_START)
    if track.time[-1] > max_duration:
        flags += ["over time"] * int(track.time[-1] > max_duration + 1)
        track = _until(track, max_duration)
    offset = track.z - complex(goal_x, goal_y)
    beyond = (np.abs(offset) - goal_radius) / radius
    flags += ["started on platform"] * int(beyond[0] <= 0)
    fractions = entries(offset, goal_radius)
    steps = np.flatnonzero(np.isfinite(fractions))
    early = not probe and track.time[-1] < (longest if np.isnan(max_duration) else max_duration) - 1

    if len(steps):
        step, censored = steps[0], False
        latency = track.time[step] + fractions[step] * (track.time[step + 1] - track.time[step])
        if not probe and beyond[step + 1 :].max() > LEFT_PLATFORM:
            flags.append("swam on")
        elif not probe:
            track = _until(track, latency)
    elif early and beyond[-1] < BESIDE_PLATFORM:
        latency, censored = track.time[-1], False
        flags.append("ended beside platform")
    else:
        latency = track.time[-1] if probe or np.isnan(max_duration) else max_duration
        censored = True
        flags += ["ended early"] * int(early)
    flags += ["much interpolated"] * int(track.filled.mean() > MUCH_FILLED)
    return track, (latency, censored, track.filled.mean(), "; ".join(flags))


def _until(track: Track, end: float) -> Track:
    n = np.searchsorted(track.time, end)
    time = np.append(track.time[:n], end)
    return Track(time, np.interp(time, track.time, track.z), track.filled[: n + 1])
