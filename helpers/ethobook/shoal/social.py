"""How the fish of a recording relate to one another."""

import numpy as np
import xarray as xr

from ethobook.numeric import defined_mean
from ethobook.shoal import spread
from ethobook.shoal.geometry import correlation, direction, dot, frames, length, level, mean, steps

HEADING = 0.2  # s over which a fish's direction is measured
MAX_PAIRS = 400_000  # frames x pairs; longer recordings are sampled evenly


def whole_shoal(position: xr.DataArray, size: int) -> dict[str, float]:
    """Return the mean neighbour distance, polarisation, and area and volume of the convex hull.

    All four change with the number of fish. So each frame uses `size` fish, drawn at random, and
    counts only if all of those were tracked. What cannot be measured is left out.
    """
    if not 2 <= size <= position.sizes["individual"]:
        return {}
    lag = frames(position, HEADING)
    lots = np.random.default_rng(0).random(position.shape[:2])
    drawn = lots.argsort(axis=1)[:, :size] + np.arange(0, lots.size, lots.shape[1])[:, None]

    def of_drawn(values: np.ndarray) -> np.ndarray:
        return values.reshape(-1, values.shape[-1]).take(drawn[: len(values)], axis=0)

    points, heading = of_drawn(position.values), direction(of_drawn(steps(position.values, lag)))
    flat = points[..., : level(position).shape[-1]]
    measures = {
        "neighbour_distance": defined_mean(spread.neighbour_distances(points)),
        "polarisation": defined_mean(length(heading.mean(axis=1))),
    }
    if flat.shape[-1] == 2 and size > 2:
        measures["shoal_area"] = defined_mean(spread.hull_sizes(flat))
    if points.shape[-1] == 3 and size > 3:
        measures["shoal_volume"] = defined_mean(spread.hull_sizes(points))
    return {name: float(value) for name, value in measures.items()}


def pairwise(position: xr.DataArray) -> dict[str, float]:
    """Describe a typical pair of fish. Unlike a nearest neighbour, this does not count them.

    A pair is *near* when it is closer than the recording's median.
    """
    me, you = np.nonzero(~np.eye(position.sizes["individual"], dtype=bool))
    lag = frames(position, HEADING)
    moved = steps(position.values, lag)
    rows = np.arange(0, len(moved), max(lag, moved[..., 0].size * moved.shape[1] // MAX_PAIRS))
    heading, pace = direction(moved), np.sqrt(length(moved))

    def later(values: np.ndarray, seconds: float) -> np.ndarray:
        shifted = rows + frames(position, seconds)
        found = values[shifted.clip(max=len(values) - 1)]
        found[shifted >= len(values)] = np.nan
        return found

    def log_spacing(points: np.ndarray) -> np.ndarray:
        distance = length(points[:, you] - points[:, me])
        return np.log(np.where(distance > 0, distance, np.nan))

    points = position.values[rows]
    spacing, bearing = log_spacing(points), direction(points[:, you] - points[:, me])
    if np.isfinite(spacing).sum() < 10:
        return {}
    close, median, wide = np.nanpercentile(spacing, [10, 50, 90])
    near, far = spacing <= median, spacing >= median
    mine, yours, next_second = heading[rows][:, me], heading[rows][:, you], later(heading, 1)[:, me]
    alignment, ahead = dot(mine, yours), dot(mine, bearing)
    attraction, following = dot(next_second - mine, bearing), dot(next_second, yours)
    by_pair, half = defined_mean(spacing, axis=0), len(spacing) // 2
    return {
        "spacing_close": np.exp(close),
        "spacing_median": np.exp(median),
        "spacing_wide": np.exp(wide),
        "spacing_memory_2s": correlation(spacing, log_spacing(later(position.values, 2))),
        "spacing_memory_20s": correlation(spacing, log_spacing(later(position.values, 20))),
        "spacing_and_speed": correlation(spacing, pace[rows][:, me]),
        "spacing_trend": mean(spacing[half:]) - mean(spacing[:half]),
        "cliques": np.sqrt(mean((by_pair - mean(by_pair)) ** 2)),
        "alignment_near": mean(alignment[near]),
        "alignment_far": mean(alignment[far]),
        "attraction_near": mean(attraction[near]),
        "attraction_far": mean(attraction[far]),
        "following": mean(following[near]),
        "following_ahead": mean(following[near & (ahead > 0)]),
        "following_behind": mean(following[near & (ahead < 0)]),
        "single_file": mean(abs(ahead[near])),
        "speed_coupling": correlation(pace[rows][:, me], pace[rows][:, you]),
    }
