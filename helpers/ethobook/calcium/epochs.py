"""Preparation and inert epochs, and the task of telling them apart."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

from ethobook.calcium import signals
from ethobook.errors import InputError
from ethobook.numeric import runs
from ethobook.validation import Folds, block_folds

MIN_EPOCHS, MIN_BLOCKS = 10, 3  # of each class; blocks that hold both classes
LONGEST_GAP = 0.1  # seconds of lost tracking in which no bout could hide
EPSILON = 1e-6


@dataclass(frozen=True)
class Timing:
    """Every duration, in seconds. The paper's rule has these values but no `lead_in` or `purge`."""

    window: float = 3.0
    """An epoch starts this long before its onset."""
    margin: float = 0.1
    """Its last frame ends at least this long before the onset."""
    lead_in: float = 6.0
    """The stillness needed before a preparation epoch starts."""
    rest_after: float = 6.0
    """An inert epoch starts at least this long after a bout."""
    rest_before: float = 6.0
    """It ends at least this long before the next preparation epoch would start."""
    average: float = 1.5
    """Features are means over this much of an epoch's end."""
    purge: float = 6.0
    """The time kept clear between training epochs and a test block."""

    def __post_init__(self) -> None:
        valid = all(0 <= value < np.inf for value in asdict(self).values())
        if not valid or self.window <= self.margin or not self.average:
            raise InputError(
                f"{self} is impossible. No duration may be negative, average must be above 0, "
                "and window must be longer than margin."
            )

    @property
    def gap(self) -> float:
        """The least time between the onsets of a training epoch and a test epoch."""
        return self.window + self.purge

    @classmethod
    def of(cls, recording: xr.Dataset, **durations: float) -> "Timing":
        """Return the defaults, or a public set's own, changed by any duration that is not -1."""
        given = {name: value for name, value in durations.items() if value != -1}
        return cls(**recording.attrs.get("timing", {}) | given)


SHORT = Timing(window=1.5, lead_in=2, rest_after=2, rest_before=0)


def find(recording: xr.Dataset, timing: Timing) -> tuple[pd.DataFrame, pd.Series]:
    """Return the epochs in time order, and a count of what became of each bout and pause.

    The columns are `onset` (for an inert epoch, the moment at which nothing happened), `moves`,
    the coming bout's `amplitude`, and `since`, the seconds of stillness before the onset.
    """
    start, stop = observed(recording)
    busy = pd.concat(
        [
            recording[["onset", "offset", "amplitude"]].to_dataframe().assign(bout=True),
            _untracked(recording).assign(bout=False),
            # Nothing is known beyond either end, so each counts as a movement.
            pd.DataFrame({"onset": [-np.inf, stop], "offset": [start, np.inf], "bout": False}),
        ]
    ).sort_values("onset", kind="stable", ignore_index=True)
    busy["calm_from"] = busy["offset"].cummax().shift()

    moved = busy[busy["bout"]]
    outside = (moved["onset"] - timing.window < start - EPSILON) | (moved["onset"] >= stop)
    needed = timing.window + timing.lead_in - EPSILON
    restless = ~outside & (moved["onset"] - moved["calm_from"] < needed)
    preparation = moved[~outside & ~restless].assign(moves=True)

    pauses = busy[busy["onset"] > busy["calm_from"]]
    room = pauses["onset"] - pauses["calm_from"] - timing.rest_after - timing.rest_before
    tiles = ((room + EPSILON) // timing.window - 1).clip(lower=0).astype(int)
    inert = pauses.loc[pauses.index.repeat(tiles), ["calm_from"]].assign(moves=False)
    place = inert.groupby(level=0).cumcount().to_numpy() + 1
    inert["onset"] = inert["calm_from"] + timing.rest_after + timing.window * place

    epochs = pd.concat([preparation, inert]).sort_values("onset", ignore_index=True)
    epochs["since"] = epochs["onset"] - epochs["calm_from"]
    counts = {
        "bouts": len(moved),
        "lost: epoch outside the recording": outside.sum(),
        "lost: no quiet lead-in": restless.sum(),
        "preparation epochs": len(preparation),
        "pauses": len(pauses),
        "lost: pause too short": (tiles == 0).sum(),
        "inert epochs": len(inert),
    }
    table = epochs[["onset", "moves", "amplitude", "since"]].astype({"moves": bool})
    return table, pd.Series(counts, name="count").rename_axis("what")


def observed(recording: xr.Dataset) -> tuple[float, float]:
    """Return the seconds between which both the brain and the behaviour were recorded."""
    start, stop = 0.0, recording.sizes["time"] / recording.attrs["rate"]
    first, last = recording.attrs.get("watched", (start, stop))
    return max(start, first), min(stop, last)


def _untracked(recording: xr.Dataset) -> pd.DataFrame:
    if "behaviour" not in recording:
        return pd.DataFrame({"onset": [], "offset": []})
    trace = recording["behaviour"]
    edges = np.array(runs(np.isnan(trace.values))) / trace.attrs["rate"]
    onset, offset = edges[:, edges[1] - edges[0] > LONGEST_GAP] + float(trace["clock"][0])
    return pd.DataFrame({"onset": onset, "offset": offset})


def cut(values: xr.DataArray, onsets: np.ndarray, rate: float, timing: Timing) -> xr.DataArray:
    """Return (epoch, roi, lag): the whole frames that end at least `margin` before each onset.

    A frame's `lag` is the latest that it can end, in seconds from the onset, so it is negative.
    """
    length = max(round((timing.window - timing.margin) * rate), 1)
    back = np.arange(length)[::-1]
    last = np.floor((onsets - timing.margin) * rate + EPSILON).astype(int) - 1
    frames = (last[:, None] - back).clip(0, len(values) - 1)
    lags = (-timing.margin - back / rate).round(6)
    coords = {"epoch": onsets, "roi": values["roi"].values, "lag": lags}
    return xr.DataArray(values.values[frames].swapaxes(1, 2), coords)


def window_mean(tensor: xr.DataArray, seconds: float, end: float = 0.0) -> pd.DataFrame:
    """Average the frames in the `seconds` up to the lag `end`: epochs × ROIs, indexed by onset."""
    lags = tensor["lag"].values
    last = lags[lags <= end + EPSILON][-1]
    inside = (lags <= last) & (lags > last - seconds + EPSILON)
    means = tensor.values[:, :, inside].mean(axis=2, dtype=float)
    return pd.DataFrame(means, tensor.indexes["epoch"], tensor.indexes["roi"])


@dataclass(frozen=True)
class Task:
    """One animal's epochs and folds. If it cannot be scored it is false, and has a `why_not`."""

    recording: xr.Dataset
    timing: Timing
    threshold: float
    epochs: pd.DataFrame
    counts: pd.Series
    folds: Folds
    why_not: str

    def __bool__(self) -> bool:
        return not self.why_not

    @property
    def y(self) -> np.ndarray:
        """True for a preparation epoch, and false for an inert one."""
        return self.epochs["moves"].to_numpy()

    @property
    def onsets(self) -> np.ndarray:
        return self.epochs["onset"].to_numpy()

    @property
    def blocks(self) -> np.ndarray:
        """Each epoch's block of time, counted from 1."""
        return np.repeat(np.arange(len(self.folds)) + 1, [len(test) for _, test in self.folds])

    @cached_property
    def raster(self) -> xr.DataArray:
        """The whole recording's analog raster."""
        return signals.analog(self.recording, self.threshold)

    @cached_property
    def activity(self) -> xr.DataArray:
        """The epochs' traces, as (epoch, roi, lag)."""
        return cut(self.recording["activity"], self.onsets, self.recording.rate, self.timing)

    @cached_property
    def analog(self) -> xr.DataArray:
        """The epochs' analog raster, as (epoch, roi, lag)."""
        return cut(self.raster, self.onsets, self.recording.rate, self.timing)

    @cached_property
    def means(self) -> pd.DataFrame:
        """The paper's features: the analog raster's mean over the end of each epoch."""
        return window_mean(self.analog, self.timing.average)


def movement_task(
    recording: xr.Dataset, timing: Timing | None = None, n_folds: int = 5, threshold: float = 3.0
) -> Task:
    """Find the epochs, and split them into purged blocks of time."""
    timing = timing or Timing.of(recording)
    if n_folds < MIN_BLOCKS:
        raise InputError(f"n_folds is {n_folds}. An interval needs at least {MIN_BLOCKS} blocks.")
    if "onset" not in recording:
        reason = "The recording has no behaviour. Name a trace or a table of bouts in the sheet."
        return Task(recording, timing, threshold, pd.DataFrame(), pd.Series(), [], reason)
    epochs, counts = find(recording, timing)
    y = epochs["moves"].to_numpy()
    if min(y.sum(), (~y).sum()) < MIN_EPOCHS:
        return Task(recording, timing, threshold, epochs, counts, [], _advice(recording, timing))
    folds = block_folds(epochs["onset"], n_folds, timing.gap)
    trainable = all(min(y[train].sum(), (~y[train]).sum()) >= 3 for train, _ in folds)
    reason = ""
    if not trainable or sum(0 < y[test].mean() < 1 for _, test in folds) < MIN_BLOCKS:
        reason = (
            "Preparation and inert epochs fall in different parts of the recording, so movement "
            "cannot be told from drift. Record for longer, or shorten purge, lead_in and the rests."
        )
    return Task(recording, timing, threshold, epochs, counts, folds, reason)


def _advice(recording: xr.Dataset, timing: Timing) -> str:
    def tally(rule: Timing) -> tuple[int, int]:
        counts = find(recording, rule)[1]
        return counts["preparation epochs"], counts["inert epochs"]

    shorter = tally(replace(SHORT, margin=min(timing.margin, SHORT.window / 2)))
    remedy = "Shorter epochs would not be enough. Check the bouts, or record for longer."
    if min(shorter) >= MIN_EPOCHS:
        remedy = (
            f"With window {SHORT.window:g}, lead_in {SHORT.lead_in:g}, rest_after "
            f"{SHORT.rest_after:g} and rest_before {SHORT.rest_before:g} there would be "
            f"{shorter[0]} and {shorter[1]}, though more of the last bout's glow would remain."
        )
    found = "There are {} preparation and {} inert epochs".format(*tally(timing))
    return f"{found}, and a score needs {MIN_EPOCHS} of each. {remedy}"
