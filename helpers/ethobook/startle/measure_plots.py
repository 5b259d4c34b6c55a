"""Figures of the published measures. `colours` maps each group to its colour, control first."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ethobook import plotting, style
from ethobook.startle import curves, measures, trials


def _means(ax: Axes, x: pd.Series, rows: pd.DataFrame, **look: Any) -> None:
    """Draw rows from `measures.summarise`."""
    arms = [rows["mean"] - rows["low"], rows["high"] - rows["mean"]]
    look = {"fmt": "o-", "ms": 5, **look}
    ax.errorbar(x, rows["mean"], np.array(arms, float), **look)


def amplitudes(table: pd.DataFrame, unit: str, ax: Axes | None = None) -> Axes:
    """Draw each trial's amplitude by type, coloured by its call."""
    ax = plotting.axes(ax, height=3)
    kind = table["type"].mask(table["type"] == "pulse", "softer pulse")
    kind = kind.mask(trials.loud(table), "loud pulse").replace(
        {"none": "no sound", "nogap": "no gap"}
    )
    order = table["amplitude"].groupby(kind).median().sort_values().index
    y = order.get_indexer(kind) + np.random.default_rng(0).uniform(-0.33, 0.33, len(table))
    for name, chosen in {"startle": table["startled"], "non-startle": ~table["startled"]}.items():
        ax.semilogx(table["amplitude"][chosen], y[chosen], ".", ms=4, mew=0, alpha=0.6, label=name)
    shares = table["startled"].groupby(kind).mean()
    ax.set_yticks(range(len(order)), [f"{name} ({shares[name]:.0%})" for name in order])
    ax.set_xlabel(f"Amplitude ({unit})")
    ax.legend(loc="lower right", markerscale=3)
    return ax


def input_output(
    table: pd.DataFrame, units: pd.DataFrame, colours: dict[str, str], unit: str
) -> Figure:
    """Draw one animal's sigmoid, all the animals' sigmoids, and the groups' chance of a startle.

    At least one animal in `units` must have a threshold.
    """
    fig, (one, every, chance) = plt.subplots(1, 3, figsize=(7, 2.9), sharex=True)
    series, fitted = measures.level_series(table), units.dropna(subset="threshold")
    series = series[np.isfinite(series["level"])]
    x = np.linspace(series["level"].min(), series["level"].max(), 100)
    floor, rise, threshold, width = (
        fitted[[name]].to_numpy(float) for name in ("floor", "rise", "threshold", "width")
    )
    y = np.exp(floor + rise * curves.sigmoid(x, threshold, width))  # animal, level
    lines, tints = np.stack(np.broadcast_arrays(x, y), -1), [colours[g] for g in fitted["group"]]
    every.set_yscale("log")
    every.add_collection(LineCollection(list(lines), colors=tints, lw=1, alpha=0.8))
    every.autoscale_view()
    fit = fitted.iloc[0]
    own = series[series["animal"] == fit.name]
    one.axvspan(fit["threshold_low"], fit["threshold_high"], color=style.GREY, alpha=0.2)
    one.axvline(fit["threshold"], **plotting.DOTTED)
    one.semilogy(own["level"], own["amplitude"], ".", x, y[0], color=tints[0])
    one.set(title=f"Animal {fit.name}", ylabel=f"Amplitude ({unit})")
    shares = series.groupby(["group", "level", "animal"]).agg(probability=("startled", "mean"))
    summary = measures.summarise(shares.reset_index(), ["probability"], ["level"])
    for group, rows in summary.groupby("group"):
        _means(chance, rows["level"], rows, color=colours[group], ms=3)
    every.set(title="Every animal", xlabel="Pulse level (dB)")
    chance.set(title="Response probability", ylim=(-0.03, 1.03))
    plotting.key(fig, colours)
    return fig


def inhibition(conditions: pd.DataFrame, colours: dict[str, str], kind: str = "prepulse") -> Figure:
    """Draw the groups' inhibition against prepulse level, or for gaps against the noise's pitch."""
    outcome_name, along, x_label, split, split_unit = {
        "prepulse": ("ppi", "prepulse", "Prepulse level (dB)", "frequency", "kHz"),
        "gap": ("gap_inhibition", "frequency", "Background noise (kHz)", "gap", "ms gap"),
    }[kind]
    both, by = ["inhibition", "inhibition_startles_only"], [split, "level", along]
    summary = measures.summarise(conditions[conditions["type"] == kind], both, by)
    levels = pd.Index(summary[along].drop_duplicates().sort_values())
    panels = summary.groupby([split, "level"], dropna=False)
    fig, axes = plotting.panels(panels.ngroups, 4, 2.4, 0.9, sharey=True)
    legend = {}
    for ax, ((cue, dB), panel) in zip(axes, panels, strict=True):
        for (group, outcome), rows in panel.groupby(["group", "outcome"]):
            rows, kept = rows.sort_values(along), outcome == "inhibition"
            slot = 2 * list(colours).index(group) + (not kept) - len(colours) + 0.5
            x = levels.get_indexer(rows[along]) + slot * 0.2 / len(colours)
            look = {} if kept else {"fmt": "o--", "mfc": "white", "lw": 0.8}
            _means(ax, x, rows, color=colours[group], **look)
            legend[f"{group}, {'all trials' if kept else 'startles only'}"] = ax.containers[-1]
        ax.set_xticks(range(len(levels)), [f"{x:g}" if x == x else "not given" for x in levels])
        title = [f"{cue:g} {split_unit}"] * (cue == cue) + [f"{dB:g} dB pulse"] * (dB == dB)
        ax.set(title=", ".join(title), xlabel=x_label, xlim=(-0.4, len(levels) - 0.6))
    for ax in axes[::4]:
        ax.set_ylabel(measures.OUTCOMES[outcome_name])
    plotting.key(fig, legend)
    return fig


def habituation(table: pd.DataFrame, colours: dict[str, str], ax: Axes | None = None) -> Axes:
    """Draw each group's loud responses in order, relative to each session's geometric mean."""
    ax = plotting.axes(ax, height=2.8)
    loud = table[trials.loud(table)]
    logs = np.log(loud["amplitude"]).groupby([loud["animal"], loud["session"]])
    loud = loud.assign(order=logs.cumcount() + 1, size=logs.transform(lambda x: x - x.mean()))
    by_animal = loud.groupby(["group", "order", "animal"])["size"].mean().reset_index()
    for group, rows in measures.summarise(by_animal, ["size"], ["order"]).groupby("group"):
        mean, low, high = (100 * np.exp(rows[name]) for name in ("mean", "low", "high"))
        look = {"marker": "o", "ms": 4, "label": group}
        plotting.band(ax, rows["order"], low, mean, high, colours[group], **look)
    ax.axhline(100, **plotting.DOTTED)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Loud pulse, in order", ylabel="Amplitude (% of session mean)")
    ax.legend()
    return ax


def outcomes(units: pd.DataFrame, colours: dict[str, str], unit: str) -> Figure:
    """Draw every animal's measures, with each group's mean and 95% interval."""
    names = measures.available(units)
    fig, axes = plotting.panels(len(names), 3, 1.9, widest=2.4)
    summary = measures.summarise(units, names)
    for ax, name in zip(axes, names, strict=True):
        for x, (group, colour) in enumerate(colours.items()):
            values = units.loc[units["group"] == group, name]
            places = x + np.linspace(-0.25, 0, len(values))
            ax.plot(places, values, ".", color=colour, alpha=0.6, mew=0)
            rows = summary[(summary["group"] == group) & (summary["outcome"] == name)]
            _means(ax, np.full(len(rows), x + 0.17), rows, color=colour, lw=2)
        ax.set_xticks(range(len(colours)), colours, rotation=45 * (len(colours) > 2))
        ax.set_xlim(-0.5, len(colours) - 0.5)
        ax.set_title(measures.OUTCOMES[name], fontsize=9.5)
        if name in ("magnitude", "amplitude"):
            ax.set_ylabel(unit)
        if name == "probability":
            ax.set_ylim(0, 1.05)
    return fig
