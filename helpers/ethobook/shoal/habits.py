"""What no single second shows: the range and rhythm of speeds, and how long a course is held."""

import numpy as np
import xarray as xr

from ethobook.numeric import defined_mean, ratio
from ethobook.shoal.geometry import correlation, direction, dot, frames, length, mean, steps
from ethobook.shoal.motifs import STEP


def describe(position: xr.DataArray) -> dict[str, float]:
    """Return one recording's habits, pooled over its fish. Names end in the time lag, if any."""
    found = _course(position) | _rhythm(position)
    if np.isfinite(position.attrs["water"]):
        found["height"] = mean(position.values[..., -1]) / position.attrs["water"]
    return found


def _course(position: xr.DataArray) -> dict[str, float]:
    lag = frames(position, 0.5)
    moved = steps(position.values, lag)[::lag]
    speed, heading = length(moved) * position.attrs["fps"] / lag, direction(moved)
    if not np.isfinite(speed).any():
        return {}
    slow, median, fast = np.nanpercentile(speed, [10, 50, 90])
    found = {"speed_slow": slow, "speed_median": median, "speed_fast": fast}
    for seconds in (1, 3, 10):
        shift = max(1, round(frames(position, seconds) / lag))
        found[f"course_{seconds}s"] = mean(dot(heading[shift:], heading[:-shift]))
    if position.sizes["space"] - position.attrs["upright"] == 2:  # two horizontal axes
        x, y = heading[..., 0], heading[..., 1]
        left = x[:-1] * y[1:] - y[:-1] * x[1:]
        found["circling"] = abs(mean(left)) / (mean(abs(left)) or np.nan)
    return found


def _rhythm(position: xr.DataArray) -> dict[str, float]:
    lag = frames(position, STEP)
    pace = np.sqrt(length(steps(position.values, lag)[::lag]))
    change, half = np.diff(pace, axis=0), len(pace) // 2
    found = {}
    for name, values, lags in (
        ("speed_memory", pace, (0.13, 0.33, 1, 5)),
        ("beat", change, (0.07, 0.13, 0.27)),
    ):
        for seconds in lags:
            shift = max(1, round(seconds * position.attrs["fps"] / lag))
            found[f"{name}_{seconds}s"] = correlation(values[shift:], values[:-shift])
    by_fish = defined_mean(pace, axis=0) / (mean(pace) or np.nan)
    variance = ratio(np.nansum((by_fish - mean(by_fish)) ** 2), np.isfinite(by_fish).sum() - 1)
    return found | {
        "speeding_up": mean(np.heaviside(change, 0)),
        "speed_between_fish": float(np.sqrt(variance)),
        "speed_trend": (mean(pace[half:]) - mean(pace[:half])) / (mean(pace) or np.nan),
    }
