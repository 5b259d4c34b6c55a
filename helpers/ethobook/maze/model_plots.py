"""Figures of what the classifiers see, and of what they answer."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ethobook import plotting, style
from ethobook.maze import geometry, holdout, images, plots, strategies
from ethobook.validation import plots as score_plots


def pictures(swims: xr.DataArray) -> Figure:
    """Show a longish swim of each label, or the first few swims, at each of the paper's sizes."""
    labels, by_ink = swims["label"].values, np.argsort(images.draw(swims).sum(axis=(1, 2)))
    ranked = [by_ink[labels[by_ink] == name] for name in strategies.ordered(labels)[:6]]
    rows = [own[3 * len(own) // 4] for own in ranked] or list(range(min(6, len(swims))))
    fig, axes = plt.subplots(3, len(rows), figsize=(7, 3.7), squeeze=False)
    for line, size in zip(axes, (72, 48, 24), strict=True):
        for ax, picture in zip(line, images.draw(swims[rows], size), strict=True):
            ax.imshow(picture, cmap="gray_r", vmin=0)
            _frame(ax)
        line[0].set_ylabel(f"{size} pixels")
    for ax, row in zip(axes[0], rows, strict=True):
        ax.set_title(labels[row], loc="center", fontsize=9)
    return fig


def convolution(picture: np.ndarray, kernel: np.ndarray, response: np.ndarray) -> Figure:
    """Show one kernel's passage through a convolution, a ReLU and pooling."""
    kept = response.clip(min=0)
    pooled = kept.reshape(len(kept) // 2, 2, -1, 2).max(axis=(1, 3))
    steps = {"Picture": picture, "Kernel": kernel, "Convolved": response, "ReLU": kept}
    fig, axes = plt.subplots(1, 5, figsize=(7, 1.8))
    for ax, (name, values) in zip(axes, (steps | {"Pooled": pooled}).items(), strict=True):
        limit = np.abs(values).max()
        ax.imshow(values, cmap="RdBu_r", vmin=-limit, vmax=limit)
        _frame(ax).set(title=name, xlabel="{} × {}".format(*values.shape))
    return fig


def attention(X: np.ndarray, y: np.ndarray, falls: np.ndarray) -> Figure:
    """Show each class's mean picture, over its mean map from `cnn.occlusion`."""
    names = strategies.ordered(y)
    maps = [falls[y == name].mean(axis=0) for name in names]
    limit = np.abs(maps).max()
    fig, axes = plt.subplots(2, len(names), figsize=(7, 2.6), squeeze=False)
    for (top, bottom), name, values in zip(axes.T, names, maps, strict=True):
        top.imshow(X[y == name].mean(axis=0), cmap="gray_r")
        image = bottom.imshow(values, cmap="RdBu_r", vmin=-limit, vmax=limit)
        _frame(top).set_title(name, loc="center", fontsize=9)
        _frame(bottom)
    axes[0, 0].set_ylabel("Mean path")
    axes[1, 0].set_ylabel("If erased")
    fig.colorbar(image, ax=axes, label="Fall in probability", shrink=0.9)
    return fig


def sliding(swim: xr.DataArray, segments: pd.DataFrame) -> Figure:
    """Pick out one segment of a swim, beside three features of all its segments."""
    own, length = segments.loc[swim["swim"].item()].reset_index(), geometry.SEGMENT_LENGTHS[1]
    centre = own["distance"].iloc[len(own) // 2]
    limits = centre - length / 2, centre + length / 2
    start, stop = np.interp(limits, own["distance"], own["time"])
    fig, (left, right) = plt.subplots(1, 2, figsize=(7, 2.9), width_ratios=[1, 1.6])
    plots.path(swim, style.GREY, left)
    time = swim["time"].values
    left.plot(*swim.values[(time >= start) & (time <= stop)].T, color=style.COLOURS[4], lw=2.5)
    for name in ("radius", "straightness", "elongation"):
        right.plot(own["distance"], own[f"{name}_{length:g}"], label=name)
    right.axvspan(*limits, color=style.COLOURS[4], alpha=0.25, lw=0)
    right.set(xlabel="Distance swum (pool radii)", ylabel="Feature of the segment", ylim=(0, 1.05))
    right.legend(ncols=3, **plotting.ABOVE)
    return fig


def feature_space(features: pd.DataFrame, names: pd.Series, ax: Axes | None = None) -> Axes:
    """Place each swim by its length and its mean distance from the centre."""
    ax = plotting.axes(ax)
    for name, colour in plots.strategy_colours(names).items():
        own = features.loc[names.index[names == name]]
        ax.plot(np.exp(own["length"]), own["radius"], ".", color=colour, alpha=0.7, label=name)
    ax.set(
        xscale="log", xlabel="Path length (pool radii)", ylabel="Mean distance from centre (radii)"
    )
    ax.legend(markerscale=2, **plotting.BESIDE)
    return ax


def comparisons(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw a table from `validation.compare` for each task."""
    fig, axes = plotting.panels(len(tables), 2, 2.9, sharey=True)
    for ax, (task, table) in zip(axes, tables.items(), strict=True):
        score_plots.comparison(table, ax=ax).set_title(task.capitalize())
    return fig


def confusions(predictions: pd.DataFrame) -> Figure:
    """Count labels against calls, for the network and the recommended model."""
    shown = predictions[predictions["model"] != "baseline"].groupby("model")
    fig, axes = plotting.panels(shown.ngroups, 2, 3.7, sharey=True)
    for ax, (model, rows) in zip(axes, shown, strict=True):
        counts = holdout.confusion(rows)
        limits = (0, rows["label"].value_counts().max() / 2)
        score_plots.heatmap(counts, limits=limits, digits=0, colourbar=False, ax=ax)
        ax.set(title=model, xlabel="Call")
    axes[0].set_ylabel("Label")
    return fig


def marks(swims: xr.DataArray, bouts: pd.DataFrame, names: pd.Series) -> Figure:
    """Colour the bouts along eight swims, from long to middling, above their `names`."""
    by_length = bouts.groupby("swim")["stop"].max().sort_values(ascending=False).index
    chosen = by_length[np.unique(np.linspace(0, 0.6 * len(by_length), 8).astype(int))]
    colours = plots.strategy_colours(bouts["strategy"])
    fig, axes = plt.subplots(2, 4, figsize=(7, 4.2))
    for ax in axes.flat:
        ax.set_axis_off()
    for ax, name in zip(axes.flat, chosen, strict=False):
        swim, own = swims.sel(swim=name), bouts[bouts["swim"] == name]
        bout = np.searchsorted(own["start"], swim["time"].dropna("sample")[:-1], "right") - 1
        plots.path(swim, list(own["strategy"].iloc[bout].map(colours)), ax)
        ax.text(0.5, 0, names[name], transform=ax.transAxes, ha="center", va="top", fontsize=9)
    plotting.key(fig, colours)
    return fig


def roc(predictions: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw each model's ROC curve for thigmotaxis, from `calls.transfer`."""
    trials = dict(list(predictions.groupby("model")))
    scores = pd.DataFrame({name: rows["p_thigmotaxis"].to_numpy() for name, rows in trials.items()})
    ax = score_plots.roc(trials["baseline"]["label"] == "thigmotaxis", scores, ax)
    ax.set(xlabel="Share of other trials called", ylabel="Share of thigmotaxis found", aspect=1)
    return ax


def _frame(ax: Axes) -> Axes:
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="#CCCCCC")
    return ax
