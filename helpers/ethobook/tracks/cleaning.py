"""Remove a tracker's jumps, fill short gaps, and count both."""

import numpy as np
import xarray as xr
from scipy.ndimage import median_filter

from ethobook.errors import InputError
from ethobook.tracks.kinematics import DIMS

LONGEST_JUMP = 5  # samples


def clean(
    position: xr.DataArray, *, max_gap: float, max_speed: float | None = None
) -> xr.DataArray:
    """Return a copy of `position(time, individual, space)` without jumps or short gaps.

    A jump is a run of at most five samples that the track leaps to, and back from, faster than
    `max_speed`. A lone first or last sample needs only one such leap. A burst that goes somewhere
    is no jump, however fast.

    Parameters
    ----------
    max_gap
        The longest gap to fill, in seconds: two samples lost at 5 Hz are 0.4 s. Gaps are filled
        linearly in time. Longer ones, and the ends, stay NaN.
    max_speed
        In the file's units per second. The default is well above what the animals sustain.

    Both count in frames if `time` does. `attrs["max_speed"]` is the limit used.
    `attrs["cleaning"]` counts, over all individuals, the `samples`, those `missing` at first, the
    `jumps`, and how many of these two kinds were `filled` and left `unfilled`.
    """
    if not max_gap >= 0:
        raise InputError(f"max_gap is {max_gap}. Give a time of 0 seconds or more.")
    if max_speed is not None and not max_speed > 0:
        raise InputError(f"max_speed is {max_speed}. Give a speed above 0, or leave it out.")
    cleaned = position.transpose(*DIMS).astype(float, copy=True)
    time = cleaned["time"].to_numpy().astype(float)
    counts, limit = clean_in_place(time, cleaned.to_numpy(), max_gap, max_speed)
    return cleaned.assign_attrs(cleaning=counts, max_speed=limit)


def clean_in_place(
    time: np.ndarray, values: np.ndarray, max_gap: float, max_speed: float | None
) -> tuple[dict[str, int], float]:
    """Do `clean`'s work on values (time, individual, space). Return its counts and speed limit."""
    if not (np.diff(time) > 0).all():
        raise InputError("The track's times must rise from each sample to the next. Sort them.")

    seen = np.isfinite(values).all(axis=-1)
    values[~seen] = np.nan
    paths = [(time[found], values[found, animal]) for animal, found in enumerate(seen.T)]
    limit = _speed_limit(paths) if max_speed is None else max_speed
    jumps = 0
    for animal, path in enumerate(paths):
        wrong = np.flatnonzero(seen[:, animal])[_jumps(*path, limit)]
        values[wrong, animal] = np.nan
        jumps += len(wrong)
        _fill(time, values[:, animal], max_gap)

    missing, unfilled = int((~seen).sum()), int(np.isnan(values[..., 0]).sum())
    counts = {
        "samples": seen.size,
        "missing": missing,
        "jumps": jumps,
        "filled": missing + jumps - unfilled,
        "unfilled": unfilled,
    }
    return counts, float(limit)


def _lengths(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.diff(points, axis=0), axis=-1)


def _speed_limit(paths: list[tuple[np.ndarray, np.ndarray]]) -> float:
    """Return a speed well above both the animals' sustained motion and the tracker's jitter."""
    raw, sustained = [], []
    for time, points in paths:
        if len(time) > 2:
            # A running median erases jumps and keeps bursts.
            smooth = median_filter(points, (2 * LONGEST_JUMP + 1, 1), mode="nearest")
            raw.append(_lengths(points) / np.diff(time))
            sustained.append(_lengths(smooth) / np.diff(time))
    if not raw:
        return np.inf
    return max(
        3 * np.quantile(np.concatenate(sustained), 0.95, method="lower"),
        5 * np.quantile(np.concatenate(raw), 0.75, method="lower"),
    )


def _jumps(time: np.ndarray, points: np.ndarray, limit: float) -> np.ndarray:
    """Mark the jumps among one animal's valid samples. Step i leads from sample i to i + 1."""
    wrong = np.zeros(len(time), bool)
    if len(time) < 3:
        return wrong
    length = _lengths(points)
    fast = length > limit * np.diff(time)

    out = np.flatnonzero(fast)[:, None]
    back = np.minimum(out + np.arange(1, LONGEST_JUMP + 1), len(fast) - 1)
    bridge = np.linalg.norm(points[back + 1] - points[out], axis=-1)
    returns = (
        fast[back]
        & (bridge < np.minimum(length[out], length[back]))
        & (bridge <= limit * (time[back + 1] - time[out]))
    ) & (back > out)
    # Taken in order, so that the good samples between two jumps are not seen as a third.
    done = -1
    for row in np.flatnonzero(returns.any(axis=1)):
        if out[row, 0] > done:
            done = back[row, returns[row].argmax()]
            wrong[out[row, 0] + 1 : done + 1] = True

    wrong[0] = fast[0] and not fast[1] and not wrong[1]
    wrong[-1] = fast[-1] and not fast[-2] and not wrong[-2]
    return wrong


def _fill(time: np.ndarray, points: np.ndarray, max_gap: float) -> None:
    """Fill one animal's short gaps in place."""
    absent = np.isnan(points[:, 0])
    known, lost = np.flatnonzero(~absent), np.flatnonzero(absent)
    if len(known) < 2 or not len(lost):
        return
    lost = lost[(lost > known[0]) & (lost < known[-1])]
    following = np.searchsorted(known, lost)
    before, after = known[following - 1], known[following]
    # One ordinary step between the two good samples is not part of the gap.
    step = np.minimum(np.median(np.diff(time)), time[before + 1] - time[before])
    lost = lost[time[after] - time[before] - step <= max_gap * (1 + 1e-6)]
    for axis in points.T:
        axis[lost] = np.interp(time[lost], time[known], axis[known])
