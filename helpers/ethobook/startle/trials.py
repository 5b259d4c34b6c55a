"""The study's data: `waveforms(trial, time)`, with time in seconds from the sound's onset.

Each trial carries `animal, group, session`, its `number` in the session, its `type` (see `TYPES`),
`level` and `prepulse` (dB), `frequency` (kHz), `gap` (ms), a `label` (empty if nobody gave one),
`label_from`, `clipped`, and the sheet's further columns. If read from a file, it also has `file`,
`part` and its `place` there. `attrs` holds `rate` (Hz), `onset` (seconds into the trial),
`baseline_end` and `window` (seconds from the onset), `unit`, `groups` and `provenance`.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from ethobook import coordinates, groups
from ethobook.errors import InputError
from ethobook.provenance import Provenance

TYPES = ("pulse", "prepulse", "gap", "nogap", "none", "habituation", "other")
STARTLE, NON_STARTLE = "startle", "non-startle"
TYPED = "typed"  # a label that came with the lab's own files, and not from the labelling widget
SLOW_RATE = 500  # Hz; slower rigs get longer trials, so that a baseline has enough samples
MIN_SAMPLES = 5  # in the baseline, and in the response window
MAX_VALUES = 1_000_000_000  # 4 GB


@dataclass(frozen=True)
class Session:
    """One animal's recording: trial i has its sound at sample `onsets[i]` of `traces[i]`."""

    trials: pd.DataFrame
    traces: Sequence[np.ndarray]
    onsets: np.ndarray
    rate: float


def assemble(
    sessions: Sequence[Session],
    provenance: Provenance,
    before: float = 0.0,
    after: float = 0.0,
    window: float = 0.0,
    unit: str = "V",
) -> xr.DataArray:
    """Cut all trials to one length, and leave out the flat and the truncated ones."""
    rate = sessions[0].rate
    if min(before, after, window) < 0:
        raise InputError("before, after and window are lengths in seconds, and cannot be negative.")
    slow = rate < SLOW_RATE
    baseline_end = -0.05 if slow else 0.0  # a slow rig's timing is uncertain by a few samples
    wanted = [before or (0.5 if slow else 0.125), after or (1.0 if slow else 0.375)]
    n_before, n_after = _lengths(sessions, np.round(np.multiply(wanted, rate)), provenance)
    window = min(window or (0.25 if slow else 0.15), n_after / rate)
    if min(n_before + baseline_end * rate, window * rate) < MIN_SAMPLES:
        raise InputError(
            f"Trials have {n_before} samples before the sound and {n_after} after it: too few for "
            "a baseline and a response. Check `onset` and `rate` in the sheet, and the parameters "
            "before, after and window. The rig must start recording before the sound."
        )
    table = pd.concat([session.trials for session in sessions], ignore_index=True)
    table["label_from"] = np.where(table["label"] == "", "", TYPED)
    if len(table) * (n_before + n_after) > MAX_VALUES:
        raise InputError(f"The trials hold over {MAX_VALUES:,} samples. Shorten before and after.")

    cuts = [_cut(session, n_before, n_after) for session in sessions]
    _require_distinct(sessions, cuts)
    table["clipped"] = np.concatenate([_clipped(cut, rate) for cut in cuts])
    values, time = np.concatenate(cuts), np.arange(-n_before, n_after) / rate
    reason = np.select(
        [np.isnan(values).any(axis=1), np.ptp(values[:, time < baseline_end], axis=1) == 0],
        ["truncated: samples are missing", "flat: the signal is constant before the sound"],
        "",
    )
    kept = reason == ""
    named = table.loc[~kept, ["animal", "session", "number"]].astype(str)
    provenance.excluded += named.assign(reason=reason[~kept]).to_dict("records")
    if kept.sum() < 2:
        raise InputError(
            f"Two trials or more are needed, but of {len(kept)}, {(~kept).sum()} are flat or "
            "truncated. Check `onset`, `rate` and `part`."
        )
    if clipped := table["clipped"][kept].sum():
        provenance.note(
            f"Clipped trials: {clipped}. They are kept, since they are the largest responses, "
            "but their amplitudes are too low."
        )
    coords = coordinates.from_table(table[kept], "trial")
    attrs = {"rate": rate, "onset": n_before / rate, "baseline_end": baseline_end, "window": window}
    return xr.DataArray(
        values[kept],
        coords | {"trial": np.flatnonzero(kept), "time": time},
        ("trial", "time"),
        name="force",
        attrs=attrs | {"unit": unit, "provenance": provenance},
    )


def _lengths(sessions: Sequence[Session], wanted: np.ndarray, provenance: Provenance) -> np.ndarray:
    """Return the samples to keep before and after the sound: what a usual trial can supply."""
    usual = [
        np.median([s.onsets, [len(trace) for trace in s.traces] - s.onsets], axis=1)
        for s in sessions
    ]
    lengths = np.min([*usual, wanted], axis=0).astype(int)
    if (lengths < wanted).any():
        start, stop = 1000 * lengths / sessions[0].rate
        provenance.note(f"The recordings allow trials from -{start:.0f} to {stop:.0f} ms only.")
    return lengths


def _cut(session: Session, n_before: int, n_after: int) -> np.ndarray:
    """Return (trials, samples), with NaN where a trace does not reach."""
    cut = np.full((len(session.traces), n_before + n_after), np.nan, np.float32)
    for row, trace, onset in zip(cut, session.traces, session.onsets, strict=True):
        start = onset - n_before
        held = trace[max(start, 0) : max(onset + n_after, 0)]
        row[max(-start, 0) :][: len(held)] = held
    return cut


def _require_distinct(sessions: Sequence[Session], cuts: Sequence[np.ndarray]) -> None:
    """A recording entered twice would count twice, and sit on both sides of a fold."""
    seen: dict[bytes, Session] = {}
    for session, cut in zip(sessions, cuts, strict=True):
        first = seen.setdefault(hashlib.sha256(cut.data).digest(), session)
        if first is not session and (np.ptp(cut, axis=1) > 0).any():
            names = " and ".join(repr(s.trials["animal"].iloc[0]) for s in (first, session))
            raise InputError(
                f"The sheet's rows for {names} give the very same waveforms. "
                "Check their `file` and `part`."
            )


def _clipped(cut: np.ndarray, rate: float) -> np.ndarray:
    """Flag trials that sit at the session's extreme for three samples and 1 ms, or longer."""
    extremes = np.array([np.fmax.reduce(cut, axis=None), np.fmin.reduce(cut, axis=None)])
    reach = np.abs(extremes - pd.Series(cut[:, 0]).dropna().median())
    limits = extremes[~(reach < 0.2 * reach.max())]  # a rectified signal rests at its minimum
    return np.max([(cut == x).sum(axis=1) for x in limits], axis=0) >= max(3, rate / 1000)


def with_groups(
    waveforms: xr.DataArray,
    group_by: str | Sequence[str] = "group",
    control: str = "",
    exclude_groups: str | Sequence[str] = (),
) -> xr.DataArray:
    """Set each trial's group, drop animals that have none, and list the groups, control first."""
    table = trial_table(waveforms)
    group = groups.assign(table, group_by, control, exclude_groups)
    kept = group.notna().to_numpy()
    mixed = group[kept].groupby(table["animal"]).nunique() > 1
    if mixed.any():
        raise InputError(
            f"Animal {mixed.idxmax()!r} is in several groups, but groups are compared between "
            "animals. Give different animals different names, or keep one of its groups with "
            "exclude_groups."
        )
    waveforms.attrs["provenance"].excluded += [
        {"animal": animal, "session": "", "number": "all", "reason": "in no analysed group"}
        for animal in table["animal"][~kept].unique()
    ]
    return groups.attach(waveforms, group)


def trial_table(waveforms: xr.DataArray) -> pd.DataFrame:
    """Return what is known of each trial, one row each."""
    return coordinates.to_table(waveforms, "trial")


def baseline(waveforms: xr.DataArray) -> np.ndarray:
    """Return the (trials, samples) recorded before the sound."""
    return waveforms.values[:, : np.searchsorted(waveforms["time"], waveforms.baseline_end)]


def response(waveforms: xr.DataArray) -> np.ndarray:
    """Return the (trials, samples) of the response window, less each trial's baseline mean."""
    held = waveforms.sel(time=slice(0, waveforms.window)).values
    return held - baseline(waveforms).mean(axis=1, keepdims=True)


def amplitude(waveforms: xr.DataArray) -> np.ndarray:
    """Return each trial's raw peak: its largest distance from the baseline mean in the window."""
    peak = np.abs(response(waveforms)).max(axis=1).astype(float)
    return np.maximum(peak, 1e-3 * baseline(waveforms).std(axis=1))  # so that it has a logarithm


def loud(table: pd.DataFrame) -> pd.Series:
    """Mark each animal's loudest pulse-alone trials, or all of them if no level is given.

    No-gap trials, which have a background noise, serve only an animal that has no others.
    """
    alone = table["type"].isin(["pulse", "habituation"])
    alone |= (table["type"] == "nogap") & ~alone.groupby(table["animal"]).transform("any")
    level = table["level"].fillna(0).where(alone)
    return level == level.groupby(table["animal"]).transform("max")
