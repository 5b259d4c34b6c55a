"""From fluorescence to dF/F, and on to the analog raster. Arrays are frames × ROIs."""

import numpy as np
import pandas as pd
import xarray as xr

from ethobook.errors import InputError, require_choice

BLOCK_SECONDS, BLOCKS, PERCENTILE = 15, 5, 20


def baseline(raw: np.ndarray, rate: float, method: str = "running") -> np.ndarray:
    """Return F0 for every frame: each trace's `mean`, or a `running` low percentile.

    The running baseline is the median, over the last five 15 s blocks, of each block's 20th
    percentile. After the first block it uses past frames only, so no movement can leak backwards.
    """
    require_choice("baseline", method, ("running", "mean"))
    if method == "mean":
        return np.broadcast_to(raw.mean(axis=0), raw.shape)
    size = max(round(BLOCK_SECONDS * rate), 2)
    starts = range(0, len(raw), size)
    lows = np.array([np.percentile(raw[i : i + size], PERCENTILE, axis=0) for i in starts])
    resting = np.empty_like(raw)
    level, glide = lows[0], np.linspace(0, 1, size)[:, None]
    for block, start in enumerate(starts):
        target = np.median(lows[max(block - BLOCKS, 0) : max(block, 1)], axis=0)
        resting[start : start + size] = (level + glide * (target - level))[: len(raw) - start]
        level = target
    return resting


def dff(raw: np.ndarray, rate: float, method: str = "running") -> np.ndarray:
    """Return (F - F0) / F0. An ROI whose F0 ever reaches zero or less is NaN throughout."""
    resting = baseline(raw, rate, method)
    positive = resting.min(axis=0) > 0
    return np.divide(raw - resting, resting, out=np.full_like(raw, np.nan), where=positive)


def noise(activity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the centre and the standard deviation of each ROI's resting noise.

    Calcium transients only go upwards, so the values left of the density's peak are pure noise,
    and half a Gaussian is fitted to them. The peak is the middle of the narrowest range that holds
    a third of the values.
    """
    ordered = np.sort(activity.T, axis=1)
    third, rois = max(len(activity) // 3, 1), np.arange(len(ordered))
    first = (ordered[:, third:] - ordered[:, :-third]).argmin(axis=1)
    centre = ordered[rois, first + third // 2]
    # Half of the left flank lies within 0.6745 standard deviations of the centre.
    return centre, (centre - ordered[rois, (first + third // 2) // 2]) / np.float32(0.6745)


def analog(recording: xr.Dataset, threshold: float = 3.0) -> xr.DataArray:
    """Return the activity above rest where it exceeds `threshold` noise deviations, and else 0."""
    if threshold < 0:
        raise InputError(f"threshold is {threshold:g}. Give 0 or more noise deviations.")
    activity = recording["activity"]
    centre, sigma = noise(activity.values)
    raised = activity.values - centre
    raised[raised <= threshold * sigma] = 0
    return activity.copy(data=raised)


def hold_gaps(values: np.ndarray) -> np.ndarray:
    """Fill each missing value with the last one seen, so that nothing comes from the future."""
    return pd.DataFrame(values).ffill().bfill().to_numpy(copy=True).reshape(values.shape)
