"""Bouts of movement, as a table of `onset` and `offset` in seconds, and `amplitude`."""

import numpy as np
import pandas as pd
import xarray as xr

from ethobook.calcium.signals import hold_gaps
from ethobook.numeric import runs

SMOOTHING, JOIN, SHORTEST = 0.05, 0.1, 0.06  # seconds


def vigour(trace: np.ndarray, rate: float) -> np.ndarray:
    """Return the trace's standard deviation in a sliding window, of at least three samples.

    The window is centred, which can only make an onset early: the safe side for a prediction.
    """
    window = max(round(SMOOTHING * rate), 3)
    rolling = pd.Series(hold_gaps(trace)).rolling(window, center=True, min_periods=2)
    return rolling.std().to_numpy()


def usual_threshold(strength: np.ndarray) -> float:
    """Return five times the resting vigour, or a twentieth of the strongest if that is more."""
    return float(max(5 * np.median(strength), np.percentile(strength, 99.9) / 20))


def detect(trace: np.ndarray, rate: float, threshold: float = 0.0) -> pd.DataFrame:
    """Find where vigour exceeds `threshold` (0 takes `usual_threshold`), in the trace's unit.

    Pauses under `JOIN` seconds are bridged, and then bouts under `SHORTEST` are dropped; `attrs`
    holds their number and the threshold.
    """
    strength = vigour(trace, rate)
    threshold = threshold or usual_threshold(strength)
    start, stop = runs(strength > threshold)
    bridged = np.flatnonzero(start[1:] - stop[:-1] < JOIN * rate)
    start, stop = np.delete(start, bridged + 1), np.delete(stop, bridged)
    long = stop - start >= SHORTEST * rate
    table = pd.DataFrame({"onset": start[long] / rate, "offset": stop[long] / rate})
    table["amplitude"] = amplitudes(table, trace, rate)
    table.attrs = {"threshold": threshold, "too_short": int((~long).sum())}
    return table


def from_flags(flags: np.ndarray, rate: float) -> pd.DataFrame:
    """Turn a 0 or 1 for each sample into bouts.

    A bout began at some time after the last 0, so that sample is taken as its onset.
    """
    start, stop = runs(flags > 0)
    onset = np.maximum(start - 1, 0) / rate
    return pd.DataFrame({"onset": onset, "offset": stop / rate, "amplitude": np.nan})


def amplitudes(table: pd.DataFrame, trace: np.ndarray, rate: float) -> np.ndarray:
    """Return each bout's furthest swing from rest, and NaN if the trace does not cover it."""
    swing = np.abs(trace - np.nanmedian(trace))
    samples = (table[["onset", "offset"]].to_numpy() * rate).round().astype(int).clip(min=0)
    return np.array([np.fmax.reduce(swing[a:b], initial=np.nan) for a, b in samples])


def still(recording: xr.Dataset) -> np.ndarray:
    """Say of each frame whether its exposure overlaps no bout."""
    time, mask = recording["time"].values, np.ones(recording.sizes["time"], bool)
    if "onset" in recording:
        first = np.searchsorted(time + 1 / recording.attrs["rate"], recording["onset"], "right")
        for start, stop in zip(first, np.searchsorted(time, recording["offset"]), strict=True):
            mask[start:stop] = False
    return mask
