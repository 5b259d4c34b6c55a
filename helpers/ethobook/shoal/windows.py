"""The paper's inputs: single frames, and overlapping windows of seven channels."""

import numpy as np
import pandas as pd
import xarray as xr
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.preprocessing import scale

from ethobook import tracks
from ethobook.errors import InputError
from ethobook.numeric import ratio
from ethobook.shoal import design
from ethobook.shoal.shoals import Shoals

LENGTHS = (25, 50, 100, 200)
MIN_LENGTH, MAX_LENGTH, MIN_WINDOWS = 10, 1000, 30
MAX_VALUES = 200_000_000  # windows x frames x channels: 0.8 GB
OUTLIER = 3.0  # standard deviations


def single_frames(shoals: Shoals, n: int = 3000, seed: int = 0) -> xr.DataArray:
    """Return up to `n` random positions as z-scores (window, channel), without the outliers.

    The coordinate `place` keeps the positions, and `attrs["outliers"]` counts those dropped.
    """
    rng, quota = np.random.default_rng(seed), -(-n // len(shoals.positions))
    parts = {}
    for name, position in shoals.positions.items():
        points = position.values[np.isfinite(position.values[..., 0])]
        parts[name] = points[rng.choice(len(points), min(quota, len(points)), replace=False)]
    points = np.vstack([*parts.values()])
    recording = np.repeat([*parts], [len(part) for part in parts.values()])
    kept = (abs(scale(points)) < OUTLIER).all(axis=1)
    dims = ("window", "channel")
    coords = {"channel": shoals.first["space"].values, "place": (dims, points[kept])}
    coords |= _about(shoals, recording[kept])
    return xr.DataArray(scale(points[kept]), coords, dims, attrs={"outliers": int((~kept).sum())})


def channels(position: xr.DataArray) -> xr.DataArray:
    """Return (time, individual, channel): position, speed, acceleration, turn and any dz.

    As in F3DCA, all are per frame, and a value that needs an earlier frame starts at 0.
    """
    points = position.values
    step = tracks.speed(position).values / position.attrs["fps"]
    derived = {
        "speed": step,
        "acceleration": np.diff(np.nan_to_num(step), axis=0, prepend=0) + 0 * step,
        "turn": tracks.turn(position).values,
    }
    if "z" in position["space"]:
        derived["dz"] = np.diff(points[..., -1], axis=0, prepend=np.nan)
    values = np.dstack([points, *map(np.nan_to_num, derived.values())])
    values[np.isnan(points[..., 0])] = np.nan
    coords = {name: position[name].values for name in ("time", "individual")}
    coords["channel"] = np.array([*position["space"].values, *derived])
    return xr.DataArray(values.astype(np.float32), coords, [*coords])


def cut(shoals: Shoals, length: int = 100, most: int | None = None, seed: int = 0) -> xr.DataArray:
    """Return (window, frame, channel), overlapping by half. No window holds or spans a gap.

    `most` limits their number, by sampling each recording equally. The coordinates are `recording,
    shoal, group, individual` and the first frame, `start`; `attrs["gapped"]` is the share lost.
    """
    if not MIN_LENGTH <= length <= MAX_LENGTH:
        raise InputError(f"window is {length} frames. Give {MIN_LENGTH} to {MAX_LENGTH}.")
    rng, stride = np.random.default_rng(seed), length // 2
    quota = most and -(-most // len(shoals.positions))
    rows: list[tuple] = []
    values, whole, total = [], 0, 0
    for name, position in shoals.positions.items():
        series = channels(position)
        if len(series) < length:
            continue
        view = sliding_window_view(series.values, length, axis=0)[::stride]
        found = np.argwhere(np.isfinite(view[:, :, 0]).all(axis=-1))
        whole, total = whole + len(found), total + view.shape[0] * view.shape[1]
        start, fish = found[np.sort(rng.permutation(len(found))[:quota])].T
        values.append(view[start, fish].swapaxes(1, 2))
        if sum(part.size for part in values) > MAX_VALUES:
            raise InputError('There are too many windows to hold. Use effort="quick", or `stop`.')
        individuals = position["individual"].values[fish]
        rows += zip([name] * len(fish), individuals, start * stride, strict=True)
    index = pd.DataFrame(rows, columns=["recording", "individual", "start"])
    coords: dict = {name: ("window", index[name].to_numpy()) for name in ("individual", "start")}
    coords |= _about(shoals, index["recording"].to_numpy(object))
    coords["channel"] = series["channel"].values
    stacked = np.concatenate([np.empty((0, length, series.shape[-1]), np.float32), *values])
    attrs = {"gapped": 1 - whole / total if total else 0.0}
    return xr.DataArray(stacked, coords, ("window", "frame", "channel"), attrs=attrs)


def cut_enough(shoals: Shoals, length: int, most: int | None, seed: int = 0) -> xr.DataArray:
    """Like `cut`, but halve the length until there are enough windows to cluster."""
    while len(windows := cut(shoals, length, most, seed)) < max(
        MIN_WINDOWS, 2 * len(shoals.groups)
    ):
        if length == MIN_LENGTH:
            raise InputError(
                f"The tracks hold only {len(windows)} stretches of {length} frames without a gap. "
                "Record for longer, or raise max_gap."
            )
        length = max(length // 2, MIN_LENGTH)
    return windows


def hold_out(windows: xr.DataArray, seed: int = 0, share: float = 0.2) -> tuple[np.ndarray, str]:
    """Mark the windows of a `share` of each group's shoals, and say what kind of unit that was.

    If no group has two shoals, fish are held out instead; with one fish, its last windows.
    """
    if not 0 < share < 1:
        raise InputError(f"validation_share is {share:g}. Give a share between 0 and 1.")
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({name: windows[name].values for name in ("shoal", "group", "individual")})
    table["fish"] = table.groupby(["shoal", "individual"]).ngroup()
    pools = np.zeros(len(table)) if design.is_repeated(table) else table["group"]
    for unit, plural in (("shoal", "shoals"), ("fish", "fish")):
        chosen: list = []
        for names in table.groupby(pools)[unit].unique():
            count = min(max(1, round(len(names) * share)), len(names) - 1)
            chosen += [*rng.permutation(np.asarray(names))[:count]]
        if chosen:
            return table[unit].isin(chosen).to_numpy(), plural
    start = windows["start"].values
    return start >= np.quantile(start, 1 - share).clip(min=start.min() + 1), "time"


def standardise(windows: xr.DataArray, held_out: np.ndarray) -> np.ndarray:
    """Return the windows as z-scores of each channel, by the training windows' mean and spread."""
    train = windows.values[~held_out]
    mean, spread = train.mean(axis=(0, 1), dtype=float), train.std(axis=(0, 1), dtype=float)
    factor = np.nan_to_num(ratio(np.ones_like(spread), spread))
    return (windows.values - mean.astype(np.float32)) * factor.astype(np.float32)


def places(windows: xr.DataArray) -> np.ndarray:
    """Return each window's mean position, as (window, space)."""
    return windows.values[..., np.isin(windows["channel"], [*"xyz"])].mean(axis=1)


def true_states(windows: xr.DataArray, shoals: Shoals) -> np.ndarray:
    """Return the number of the state that a simulated fish was in for most of each window."""
    states = {name: position["state"].to_pandas() for name, position in shoals.positions.items()}
    rows = zip(
        *(windows[name].values for name in ("recording", "individual", "start")), strict=True
    )
    length = windows.sizes["frame"]
    spans = (states[name][fish].to_numpy()[start : start + length] for name, fish, start in rows)
    return np.array([np.bincount(span).argmax() for span in spans])


def _about(shoals: Shoals, recording: np.ndarray) -> dict:
    rows = shoals.recordings.loc[recording]
    columns = {"recording": rows.index, "shoal": rows["shoal"], "group": rows["group"]}
    return {name: ("window", np.asarray(values, dtype=object)) for name, values in columns.items()}
