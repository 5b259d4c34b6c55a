"""The numbers that a hearing lab publishes: for each trial, each animal, and then each group."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from ethobook import groups, intervals
from ethobook.errors import InputError
from ethobook.startle import curves, trials
from ethobook.startle.schedule import STIMULUS
from ethobook.tables import numbers
from ethobook.validation import auroc

OUTCOMES = {
    "probability": "Response probability",
    "magnitude": "Amplitude, all loud trials",
    "amplitude": "Amplitude, startles only",
    "latency": "Latency (ms)",
    "threshold": "Threshold (dB)",
    "ppi": "Prepulse inhibition (%)",
    "gap_inhibition": "Gap inhibition (%)",
    "habituation": "Habituation (%)",
}
LATENCY_SDS = 4
PER_TRIAL = ["session", "number", "type", "label", "clipped", "p_startle", "startled", *STIMULUS]
PER_TRIAL += ["amplitude", "latency", "peak_time", "label_from", "file", "part", "place"]


def per_trial(waveforms: xr.DataArray, startled: ArrayLike, per_mass: bool = False) -> pd.DataFrame:
    """Add `startled`, `amplitude`, and for startles `latency` and `peak_time` in ms, to the trials.

    Latency is the first moment at which the signal leaves the baseline by four SDs and by a tenth
    of its peak. `per_mass` divides amplitudes by the sheet's `mass`.
    """
    table = trials.trial_table(waveforms).assign(
        startled=np.asarray(startled, bool), amplitude=trials.amplitude(waveforms)
    )
    size = np.abs(trials.response(waveforms))
    noise = LATENCY_SDS * trials.baseline(waveforms).std(axis=1, ddof=1)
    above = size > np.maximum(noise, 0.1 * size.max(axis=1))[:, None]
    in_ms = np.where(table["startled"], 1000 / waveforms.rate, np.nan)
    table["latency"] = np.where(above.any(axis=1), above.argmax(axis=1) * in_ms, np.nan)
    table["peak_time"] = size.argmax(axis=1) * in_ms
    if per_mass:
        text = table.reindex(columns=["mass"], fill_value="").set_axis(table["animal"])
        text.attrs["path"] = "The experiment sheet"
        mass = numbers(text, ["mass"], gaps=True)["mass"]
        if not (mass > 0).all():
            raise InputError(f"per_mass needs a `mass` for {(mass > 0).idxmin()!r} in the sheet.")
        table["amplitude"] /= mass.to_numpy()
    return table


def inhibition(cued: ArrayLike, alone: ArrayLike, geometric: bool = False) -> np.ndarray:
    """Return 100 (1 - cued mean / alone mean) and its 95% interval, as (value, low, high).

    The interval is Welch's, on the log of the ratio. `geometric` uses geometric means.
    """
    samples = [np.asarray(x, float) for x in (cued, alone)]
    n = np.array([len(x) for x in samples])
    if n.min() == 0:
        return np.full(3, np.nan)
    logs = [np.log(x).mean() if geometric else np.log(x.mean()) for x in samples]
    margin = np.nan
    if n.min() > 1:
        parts = [(np.log(x) if geometric else x / x.mean()).var(ddof=1) for x in samples] / n
        margin = intervals.margin(np.sqrt(parts.sum()), intervals.welch_freedom(parts, n))
    return _percent_fall(logs[0] - logs[1], margin)


def _percent_fall(log_ratio: float, margin: float) -> np.ndarray:
    return 100 * (1 - np.exp(log_ratio + np.array([0, margin, -margin])))


def _inhibition(cued: pd.DataFrame, own: pd.DataFrame, name: str) -> dict[str, float]:
    """Compare an animal's cued trials with its `own` pulses of the same level and sessions."""
    alike = own[own["level"].isin(cued["level"]) & own["session"].isin(cued["session"])]
    is_gap = bool((cued["type"] == "gap").any())
    reference = "nogap" if is_gap and (alike["type"] == "nogap").any() else "pulse"
    alone = alike[alike["type"] == reference]
    if is_gap and (same_carrier := alone["frequency"].isin(cued["frequency"])).any():
        alone = alone[same_carrier]
    sizes = [rows["amplitude"].to_numpy() for rows in (cued, alone)]
    startles = [
        x[rows["startled"].to_numpy()] for x, rows in zip(sizes, (cued, alone), strict=True)
    ]
    found = zip(
        (name, f"{name}_low", f"{name}_high"), inhibition(sizes[0], sizes[1], is_gap), strict=True
    )
    return {**dict(found), f"{name}_startles_only": inhibition(startles[0], startles[1], is_gap)[0]}


def by_condition(table: pd.DataFrame) -> pd.DataFrame:
    """Return each animal's `inhibition` for each prepulse or gap. Gaps use geometric means."""
    keys, rows = ["animal", "group", "type", *STIMULUS], []
    for key, cued in table[table["type"].isin(["prepulse", "gap"])].groupby(keys, dropna=False):
        found = _inhibition(cued, table[table["animal"] == key[0]], "inhibition")
        rows.append(dict(zip(keys, key, strict=True)) | {"trials": len(cued)} | found)
    return pd.DataFrame(rows, columns=None if rows else [*keys, "inhibition"])


def habituation(loud: pd.DataFrame) -> np.ndarray:
    """Return the percent fall from a session's first loud pulse to its last, with its interval.

    It is read from a straight line through the log amplitudes, each session about its own mean.
    """
    number, sessions = loud["number"].groupby(loud["session"]), loud["session"].nunique()
    x = (loud["number"] - number.transform("mean")) / number.transform(np.ptp).clip(lower=1)
    y = np.log(loud["amplitude"])
    y -= y.groupby(loud["session"]).transform("mean")
    if (freedom := len(loud) - sessions - 1) < 1:
        return np.full(3, np.nan)
    slope = x @ y / (x @ x)
    error = np.sqrt(((y - slope * x) ** 2).sum() / freedom / (x @ x))
    return _percent_fall(slope, intervals.margin(error, freedom))


def level_series(table: pd.DataFrame) -> pd.DataFrame:
    """Return the pulses that have a level, and the no-sound trials at a level of minus infinity."""
    series = table[table["type"].isin(["pulse", "none"])]
    series = series.assign(level=series["level"].mask(series["type"] == "none", -np.inf))
    return series.dropna(subset="level")


def per_animal(table: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Return one row per animal, from `per_trial`. What the protocol cannot give is NaN.

    Probability, amplitudes, latency and habituation describe the loudest pulses. `ppi` and
    `gap_inhibition` pool the cues at the commonest pulse level, and keep non-startles.
    """
    rows = {}
    for animal, own in table.groupby("animal", sort=False):
        about = own.drop(columns=["animal", *PER_TRIAL], errors="ignore")
        loud = own[trials.loud(own)]
        startles, series = loud[loud["startled"]], level_series(own)
        row = {name: _pooled(cells) for name, cells in about.items()} | {
            "trials": len(own),
            "probability": loud["startled"].mean(),
            "magnitude": loud["amplitude"].mean(),
            "amplitude": startles["amplitude"].mean(),
            "latency": startles["latency"].dropna().median(),
            "peak_time": startles["peak_time"].median(),
            **curves.fit(series["level"], np.log(series["amplitude"]), seed),
        }
        for kind, name in {"prepulse": "ppi", "gap": "gap_inhibition"}.items():
            cued = own[own["type"] == kind]
            usual = cued["level"].mode(dropna=False).tail(1)
            row |= _inhibition(cued[cued["level"].isin(usual)], own, name)
        names = ("habituation", "habituation_low", "habituation_high")
        rows[animal] = row | dict(zip(names, habituation(loud), strict=True))
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("animal")


def _pooled(cells: pd.Series) -> object:
    """Describe an animal whose rows of the sheet may differ: by their mean, or by all of them."""
    distinct = pd.Series(cells[cells != ""].unique())
    if len(distinct) < 2:
        return cells.max()
    values = pd.to_numeric(distinct.astype(str).str.replace(",", "."), errors="coerce")
    return values.mean() if values.notna().all() else " + ".join(sorted(distinct.astype(str)))


def per_session(table: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Return `per_animal` for each session by itself, indexed by session and animal."""
    sessions = table.groupby("session", sort=False)
    return pd.concat({name: per_animal(rows, seed) for name, rows in sessions}, names=["session"])


def doubtful(table: pd.DataFrame, units: pd.DataFrame) -> pd.Series:
    """Mark thresholds whose curve was not seen at both ends: near its floor and its ceiling."""
    softest = table[table["type"] == "pulse"].groupby("animal")["level"].min().reindex(units.index)
    return (units["saturation"] < 0.8) | (units["threshold"] < softest)


def available(units: pd.DataFrame) -> list[str]:
    """List the `OUTCOMES` that some animal has."""
    return [name for name in OUTCOMES if units[name].notna().any()]


def summarise(rows: pd.DataFrame, outcomes: Sequence[str], by: Sequence[str] = ()) -> pd.DataFrame:
    """Return each group's mean with Student's 95% interval, from one row per animal and `by`."""
    keys = ["group", *by]
    long = rows[[*keys, *outcomes]].melt(keys, var_name="outcome").dropna(subset="value")
    values = long.groupby(["outcome", *keys], dropna=False, sort=False)["value"]
    table = values.agg(animals="size", mean="mean")
    margin = intervals.margin(values.sem(), table["animals"] - 1)
    table = table.assign(low=table["mean"] - margin, high=table["mean"] + margin).reset_index()
    shares = table["outcome"] == "probability"
    table.loc[shares, ["low", "high"]] = table.loc[shares, ["low", "high"]].clip(0, 1)
    return table


def effects(
    units: pd.DataFrame, control: str, covariates: str | Sequence[str] = ()
) -> pd.DataFrame:
    """Return each group's difference from the control, in each outcome that varies."""
    outcomes = [name for name in available(units) if units[name].nunique() > 1]
    table = groups.effects(units, outcomes, control, covariates).drop(columns="interval_over")
    return table.round({"effect": 12})


def blocked(table: pd.DataFrame) -> bool:
    """Say whether prepulse trials mostly come after, or before, their pulse-alone trials."""
    prepulse = table["type"] == "prepulse"
    used = prepulse | (table["type"] == "pulse") & table["level"].isin(table["level"][prepulse])
    return bool(abs(auroc(prepulse[used], table["number"][used]) - 0.5) > 0.3)
