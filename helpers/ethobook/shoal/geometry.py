"""Steps and angles of paths. Arrays have time first and space last, and NaN where unknown."""

import numpy as np
import xarray as xr

from ethobook.numeric import defined_mean, ratio


def frames(position: xr.DataArray, seconds: float) -> int:
    """Return the whole number of frames, at least one, that is nearest to a duration."""
    return max(1, round(seconds * position.attrs["fps"]))


def steps(points: np.ndarray, lag: int = 1) -> np.ndarray:
    """Return the displacement over `lag` frames from each frame, NaN if it would cross a gap."""
    moved = points[lag:] - points[:-lag]
    if lag > 1:
        missing = np.isnan(points[..., 0]).cumsum(axis=0)
        moved[missing[lag:] > missing[:-lag]] = np.nan
    return moved


def length(vectors: np.ndarray) -> np.ndarray:
    """Return the length of each vector."""
    return np.sqrt(dot(vectors, vectors))


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the dot product of each pair of vectors."""
    return np.einsum("...i,...i->...", a, b)


def direction(vectors: np.ndarray) -> np.ndarray:
    """Scale vectors to length 1. A zero vector has no direction, and gives NaN."""
    return ratio(vectors, length(vectors)[..., None])


def turns(points: np.ndarray, lag: int = 1) -> np.ndarray:
    """Return the unsigned angle in radians between successive steps of `lag` frames."""
    heading = direction(steps(points, lag))
    return np.arccos(dot(heading[:-lag], heading[lag:]).clip(-1, 1))


def correlation(a: np.ndarray, b: np.ndarray) -> float:
    """Return Pearson's r over the entries that both arrays have, or NaN if there is none."""
    known = np.isfinite(a + b)
    if known.sum() < 3:
        return np.nan
    a, b = a[known] - a[known].mean(), b[known] - b[known].mean()
    return float(ratio(a @ b, np.sqrt((a @ a) * (b @ b))))


def mean(values: np.ndarray) -> float:
    """Return the mean of all known entries, or NaN if there is none."""
    return float(defined_mean(values.ravel()))


def level(position: xr.DataArray) -> np.ndarray:
    """Return the horizontal coordinates if the vertical of a 3D track is known, or else all."""
    return position.values[..., :2] if position.attrs["upright"] else position.values
