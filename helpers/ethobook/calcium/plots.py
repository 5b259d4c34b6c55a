"""Figures of recordings, epochs and maps."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy.special import expit

from ethobook import plotting, style
from ethobook.calcium import bouts, epochs, signals
from ethobook.calcium.epochs import Task
from ethobook.validation import plots as score_plots
from ethobook.validation.nulls import PermutationTest

PREPARATION, INERT, BOUT = style.COLOURS[1], style.COLOURS[0], style.COLOURS[6]
PALE = "#DDDDDD"
SHOWN = 90.0  # seconds of a recording
MANY_ROIS = 2000  # with more, outlines would hide the colours, and vector dots would be slow
LAG = "Time from onset (s)"


def layout(recording: xr.Dataset) -> np.ndarray:
    """Return each ROI's place on a map: its first two coordinates, or else a cell of a grid."""
    if "position" in recording:
        return recording["position"].values[:, :2]
    n = recording.sizes["roi"]
    return np.column_stack(np.divmod(np.arange(n), np.ceil(np.sqrt(2 * n))))[:, ::-1]


def panels(recording: xr.Dataset, n: int, columns: int = 2) -> tuple[Figure, list[Axes]]:
    """Return a figure with `n` axes shaped for maps of this recording."""
    width, height = np.ptp(layout(recording), axis=0) + 1e-9
    tall = min(6 / min(columns, n) * np.clip(height / width, 0.35, 1), 2.8) + 0.4
    return plotting.panels(n, columns, tall)


def brain(
    recording: xr.Dataset, values: np.ndarray, ax: Axes, width: float, **scale: Any
) -> PathCollection:
    """Draw each ROI as a dot, sized for axes `width` inches wide and coloured on a `scale`."""
    size = np.clip(900 * width**2 / recording.sizes["roi"], 0.3, 12 * width)
    many = recording.sizes["roi"] > MANY_ROIS
    outline: dict[str, Any] = {"edgecolors": "#BBBBBB", "linewidths": 0 if many else 0.2}
    x, y = layout(recording).T
    dots = ax.scatter(x, y, size, values, rasterized=many, **outline | scale)
    ax.set(aspect="equal", xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    if "position" not in recording:
        ax.set_xlabel("ROIs in file order", fontsize=7, color=style.GREY)
        ax.invert_yaxis()
    ax.margins(0.05)
    return dots


def maps(
    recording: xr.Dataset,
    values: Mapping[str, Any] | pd.DataFrame,
    label: str,
    centre: float | None = None,
    ringed: np.ndarray | None = None,
    columns: int = 2,
) -> Figure:
    """Draw named maps on one colour scale, which diverges from `centre` if one is given."""
    named = {str(name): np.asarray(values[name], dtype=float) for name in values}
    figure, axes = panels(recording, len(named), columns)
    reach = max(np.nanmax(np.abs(np.array([*named.values()]) - (centre or 0))), 1e-9)
    scale: dict[str, Any] = {"cmap": "Reds", "vmin": 0, "vmax": reach}
    if centre is not None:
        scale = {"cmap": "RdBu_r", "vmin": centre - reach, "vmax": centre + reach}
    for ax, (name, colours) in zip(axes, named.items(), strict=True):
        dots = brain(recording, colours, ax, 6 / min(columns, len(named)), **scale)
        if ringed is not None:
            x, y = layout(recording)[np.asarray(ringed)].T
            ax.scatter(x, y, dots.get_sizes(), fc="none", ec="black", lw=1.2)
        ax.set_title(name)
    if "region" in recording and len(named) == 1:
        places = pd.DataFrame(layout(recording)).groupby(recording["region"].values)
        above = 1.1 * layout(recording)[:, 1].max()
        line = {"arrowstyle": "-", "color": PALE, "shrinkB": 5}
        for region, x, y in places.agg({0: "mean", 1: "max"}).itertuples():
            ax.annotate(region, (x, y), (x, above), ha="center", color=style.GREY, arrowprops=line)
        ax.margins(y=0.12)
    figure.colorbar(dots, ax=axes, label=label, shrink=0.85)
    return figure


def members(recording: xr.Dataset, sets: np.ndarray, names: Sequence[str] | None = None) -> Figure:
    """Draw each row of a (sets, ROIs) membership array on its own map, up to twelve of them."""
    columns = 1 if len(sets) == 1 else 3 if len(sets) in (3, 5, 6, 9) else 4
    figure, axes = panels(recording, min(len(sets), 12), columns)
    scale = {"cmap": ListedColormap([PALE, PREPARATION]), "vmin": 0, "vmax": 1, "linewidths": 0}
    for number, (ax, row) in enumerate(zip(axes, sets, strict=False)):
        brain(recording, row, ax, 6.5 / min(columns, len(sets)), **scale)
        ax.set_title(
            f"{number + 1 if names is None else names[number]} ({row.sum()} ROIs)", fontsize=9
        )
    return figure


def _stretch(recording: xr.Dataset, start: float = 0.0, seconds: float = SHOWN) -> slice:
    return slice(start, min(start + seconds, float(recording["time"][-1])))


def _behaviour(recording: xr.Dataset, shown: slice, ax: Axes) -> None:
    if "behaviour" in recording:
        trace = recording["behaviour"].sel(clock=shown)
        ax.plot(trace["clock"], trace, color=BOUT, lw=0.6)
        ax.set_ylabel(trace.attrs.get("label", "Behaviour"))
    else:
        ax.set(yticks=[], ylabel="Bouts")
    spans = np.column_stack([recording["onset"], recording["offset"] - recording["onset"]])
    ax.broken_barh(
        spans.tolist(), (0, 1), transform=ax.get_xaxis_transform(), color="#BBBBBB", lw=0.5
    )
    ax.set_xlim(shown.start, shown.stop)


def _image(values: xr.DataArray, ax: Axes, **options: Any) -> Any:
    extent = (float(values["time"][0]), float(values["time"][-1]), values.sizes["roi"], 0)
    ax.set_ylabel("ROI")
    return ax.imshow(values.T, aspect="auto", extent=extent, **options)


def overview(recording: xr.Dataset) -> Figure:
    """Draw the start of a recording: every ROI's activity, over the behaviour."""
    shown, moves = _stretch(recording), "onset" in recording
    figure, axes = plt.subplots(
        1 + moves, figsize=(7, 4.2), sharex=True, squeeze=False, height_ratios=[3, 1][: 1 + moves]
    )
    activity = recording["activity"].sel(time=shown)
    low, high = np.percentile(activity, [10, 99.5])
    image = _image(activity, axes[0, 0], cmap="magma", vmin=low, vmax=high)
    figure.colorbar(image, ax=axes[0, 0], label=recording.attrs["unit"])
    if moves:
        _behaviour(recording, shown, axes[1, 0])
    axes[-1, 0].set_xlabel("Time (s)")
    return figure


def baselines(raw: np.ndarray, rate: float) -> Figure:
    """Draw one raw trace with both choices of F0, and the dF/F that each gives."""
    figure, (top, bottom) = plt.subplots(2, figsize=(7, 3.8), sharex=True)
    minutes, column = np.arange(len(raw)) / rate / 60, raw[:, None]
    top.plot(minutes, raw, color=style.GREY, lw=0.3)
    for method, colour in {"mean": PREPARATION, "running": INERT}.items():
        top.plot(
            minutes, signals.baseline(column, rate, method), color=colour, label=f"{method} F0"
        )
        smooth = pd.Series(signals.dff(column, rate, method)[:, 0]).rolling(round(rate)).mean()
        bottom.plot(minutes, smooth, color=colour, lw=0.5)
    top.set_ylabel("Fluorescence")
    top.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 0.95))
    bottom.axhline(0, **plotting.DOTTED)
    bottom.set(xlabel="Time (min)", ylabel="dF/F, 1 s means")
    return figure


def rasters(task: Task) -> Figure:
    """Draw one ROI's trace with its threshold, and the analog and binary rasters."""
    shown = _stretch(task.recording)
    raster, unit = task.raster.sel(time=shown), task.recording.attrs["unit"]
    roi = int(np.argsort((raster.values > 0).sum(axis=0))[int(0.85 * raster.sizes["roi"])])
    trace = task.recording["activity"].isel(roi=[roi])
    centre, sigma = signals.noise(trace.values)
    figure, axes = plt.subplots(3, figsize=(7, 5), sharex=True)
    axes[0].plot(raster["time"], trace.sel(time=shown) - centre, color=style.GREY, lw=0.6)
    axes[0].plot(raster["time"], raster[:, roi], color=PREPARATION, lw=0.9)
    axes[0].axhline(task.threshold * sigma[0], **plotting.DOTTED)
    axes[0].set(title=f"ROI {trace['roi'].item()}, before and after the threshold", ylabel=unit)
    image = _image(raster, axes[1], cmap="Greys", vmin=0, vmax=np.percentile(raster, 99.7) or 1)
    figure.colorbar(image, ax=axes[1], label=unit)
    _image(raster > 0, axes[2], cmap="Greys", vmin=0, vmax=1)
    axes[1].set_title("Analog raster")
    axes[2].set(title="Binary raster", xlabel="Time (s)")
    return figure


def one_bout(recording: xr.Dataset) -> Figure:
    """Draw the bout of median amplitude, with the vigour that found it."""
    bout = recording.isel(
        bout=recording["amplitude"].values.argsort()[recording.sizes["bout"] // 2]
    )
    onset, length = float(bout["onset"]), float(bout["offset"] - bout["onset"])
    shown = slice(onset - length, onset + 2 * length)
    figure, (top, bottom) = plt.subplots(2, figsize=(7, 3), sharex=True)
    _behaviour(recording, shown, top)
    trace = recording["behaviour"].sel(clock=shown)
    bottom.plot(trace["clock"], bouts.vigour(trace.values, trace.attrs["rate"]), color=INERT)
    bottom.axhline(recording.attrs["bout_threshold"], label="threshold", **plotting.DOTTED)
    bottom.set(xlabel="Time (s)", ylabel="Vigour")
    bottom.legend()
    return figure


def timeline(task: Task) -> Figure:
    """Draw the epochs around the first preparation epoch, and all of them by block of time."""
    figure, (top, bottom) = plt.subplots(2, figsize=(7, 4), height_ratios=[1, 1.1])
    shown = _stretch(task.recording, max(task.onsets[task.y][0] - 30, 0), 40 * task.timing.window)
    _behaviour(task.recording, shown, top)
    length = task.timing.window - task.timing.margin
    for chosen, colour in ((task.y, PREPARATION), (~task.y, INERT)):
        spans = [(onset - task.timing.window, length) for onset in task.onsets[chosen]]
        top.broken_barh(
            spans, (0, 1), transform=top.get_xaxis_transform(), fc=colour, ec="white", alpha=0.5
        )
    top.set_xlabel("Time (s)")
    names = {"preparation": PREPARATION, "inert": INERT, "bout": "#BBBBBB"}
    handles = [Patch(color=colour, alpha=0.6, label=name) for name, colour in names.items()]
    top.legend(handles=handles, ncols=3, loc="lower right", bbox_to_anchor=(1, 0.97))
    for fold, (train, test) in enumerate(task.folds, 1):
        bottom.vlines(task.onsets[train] / 60, fold - 0.3, fold + 0.3, color="#BBBBBB", lw=0.8)
        colours = np.where(task.y[test], PREPARATION, INERT).tolist()
        bottom.vlines(task.onsets[test] / 60, fold - 0.4, fold + 0.4, colors=colours, lw=0.8)
    bottom.set(title="Each fold trains on the grey epochs, and tests on the coloured ones")
    bottom.set(xlabel="Time (min)", ylabel="Fold", yticks=range(1, len(task.folds) + 1))
    bottom.invert_yaxis()
    return figure


def around_onset(task: Task) -> Figure:
    """Draw each ROI's mean activity around the onsets, less its mean in inert epochs."""
    rate, after = task.recording.attrs["rate"], task.timing.window / 2
    timing = epochs.Timing(task.timing.window + after, margin=0)
    around = epochs.cut(task.recording["activity"], task.onsets[task.y] + after, rate, timing)
    excess = around.values.mean(axis=0) - task.activity.values[~task.y].mean(axis=(0, 2))[:, None]
    order = np.argsort(-excess[:, around["lag"].values <= -after].mean(axis=1))
    figure, ax = plt.subplots()
    reach, extent = np.percentile(np.abs(excess), 98), (-task.timing.window, after, len(excess), 0)
    image = ax.imshow(
        excess[order], aspect="auto", extent=extent, cmap="RdBu_r", vmin=-reach, vmax=reach
    )
    ax.axvline(0, color="black", lw=1)
    ax.set(xlabel=LAG, ylabel="ROI, sorted by activity before onset")
    figure.colorbar(image, label=f"Minus inert ({task.recording.attrs['unit']})")
    return figure


def null(test: PermutationTest, label: str, ax: Axes | None = None) -> Axes:
    """Draw the scores under rotated labels, and the real one."""
    return score_plots.null(test, label, ax, words=("rotated labels", "Rotations"))


def fold_counts(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a table from `choices.fold_counts`."""
    ax = plotting.axes(ax, height=2.8)
    for scheme, rows in table.groupby("scheme"):
        ax.errorbar(
            rows["folds"], rows["auroc"], 2 * rows["error"], fmt="o-", capsize=3, label=scheme
        )
    ax.set(xscale="log", xlabel="Folds", ylabel="AUROC ± 2 standard errors")
    ax.legend(ncols=2, **plotting.ABOVE)
    return ax


def boundaries(X: np.ndarray, y: np.ndarray, fitted: Mapping[str, Any]) -> Figure:
    """Draw two ROIs' values with each fitted classifier's boundary."""
    figure, axes = plt.subplots(1, len(fitted), figsize=(7, 2.8), sharey=True)
    grid = np.meshgrid(*np.linspace(X.min(axis=0) - 0.2, X.max(axis=0) + 0.2, 80).T)
    for ax, (name, model) in zip(axes, fitted.items(), strict=True):
        f = model.decision_function(np.reshape(grid, (2, -1)).T).reshape(80, 80)
        ax.contourf(*grid, f, [-1e9, 0, 1e9], colors=[INERT, PREPARATION], alpha=0.15)
        ax.scatter(*X.T, c=np.where(y, PREPARATION, INERT), s=10, linewidths=0)
        ax.set(title=name, xlabel="First ROI")
    axes[0].set_ylabel("Second ROI")
    return figure


def sigmoid(
    decisions: np.ndarray, y: np.ndarray, ab: tuple[float, float], ax: Axes | None = None
) -> Axes:
    """Draw epochs by their decision value, with Platt's curve through them."""
    ax = plotting.axes(ax, height=2.8)
    low, high = np.percentile(decisions, [2, 98])  # outliers are drawn at the ends
    f = np.linspace(low, high, 200)
    ax.scatter(
        decisions.clip(f[0], f[-1]), y, c=np.where(y, PREPARATION, INERT), marker="|", alpha=0.6
    )
    ax.plot(f, expit(-(ab[0] * f + ab[1])), color="black", label="Platt's curve")
    fifths = np.array_split(np.argsort(decisions), 5)
    shares = np.array([(np.median(decisions[rows]), y[rows].mean()) for rows in fifths])
    ax.plot(*shares.T, "o", color=style.COLOURS[2], label="share in each fifth of the epochs")
    ax.set(xlabel="Decision value f of a held-out epoch", ylabel="P(preparation)")
    ax.legend(ncols=2, **plotting.ABOVE)
    return ax


def scores(values: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw AUROCs as dots: a line for each column of the table, a colour for each row."""
    ax = plotting.axes(ax, height=1.1 + 0.35 * values.shape[1])
    offsets = plotting.offsets(len(values), 0.4)
    colours = style.palette(values.index)
    for offset, (name, row) in zip(offsets, values.iterrows(), strict=True):
        places = np.arange(len(row)) + offset
        ax.plot(row.to_numpy(float), places, "o", color=colours[name], label=name, clip_on=False)
    plotting.rows(ax, [name.replace("_", " ") for name in values.columns], reference=0.5)
    ax.set_xlabel("AUROC (chance is dotted)")
    ax.set_xlim(min(0.4, values.min(axis=None) - 0.03), 1)
    ax.grid(axis="y", color="#EEEEEE")
    if 1 < len(values) <= 12:
        ax.legend(**plotting.BESIDE)
    return ax
