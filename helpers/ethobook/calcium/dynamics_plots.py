"""Figures of components, assemblies and scores by lag."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ethobook import plotting, style
from ethobook.calcium.assemblies import Spectrum
from ethobook.calcium.plots import INERT, LAG, PREPARATION, brain

DIVERGING: dict[str, Any] = {"cmap": "RdBu_r", "vmin": 0.0, "vmax": 1.0}


def _signed(recording: xr.Dataset, values: np.ndarray, ax: Axes, width: float = 1.7) -> None:
    reach = np.abs(values).max() or 1
    brain(recording, values, ax, width, cmap="RdBu_r", vmin=-reach, vmax=reach)


def _both_classes(values: np.ndarray, y: np.ndarray, lags: xr.DataArray, ax: Axes) -> None:
    """Draw each class's mean over epochs (rows), with a band of one standard error."""
    for own, colour, name in (
        (values[y], PREPARATION, "preparation"),
        (values[~y], INERT, "inert"),
    ):
        mean, error = own.mean(axis=0), own.std(axis=0, ddof=1) / np.sqrt(len(own))
        plotting.band(ax, lags, mean - error, mean, mean + error, colour, label=name)


def principal(recording: xr.Dataset, pca: xr.Dataset) -> Figure:
    """Draw each component's map (red positive, blue negative) over its time course."""
    n = pca.sizes["component"]
    figure, axes = plt.subplots(2, n, figsize=(7, 3.2), squeeze=False)
    for number, (top, bottom) in enumerate(axes.T):
        _signed(recording, pca["map"].values[number], top)
        top.set_title(f"PC {number + 1}: {pca['explained'].values[number]:.0%}")
        bottom.plot(pca["lag"], pca["course"][number], color=PREPARATION)
        bottom.sharey(axes[1, 0])
        bottom.tick_params(labelleft=not number)
    axes[1, 0].set_ylabel("Mean score")
    figure.supxlabel(LAG)
    return figure


def artefact(ramps: xr.DataArray, pca: xr.Dataset) -> Figure:
    """Draw staggered ramps beside the waves that PCA makes of them."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(7, 2.8))
    left.plot(ramps["lag"], ramps[0, ::6].T, color=style.GREY, lw=1)
    left.set(title="What the ROIs do", xlabel=LAG, ylabel="Activity")
    for number, course in enumerate(pca["course"].values):
        right.plot(pca["lag"], course / np.abs(course).max() - 2.2 * number)
    names = [f"PC {number + 1}" for number in range(pca.sizes["component"])]
    right.set_yticks(-2.2 * np.arange(len(names)), names)
    right.set(title="What method B reports", xlabel=LAG)
    return figure


def projections(scores: xr.DataArray, y: np.ndarray, tests: pd.DataFrame) -> Figure:
    """Draw both classes' held-out scores, over each lag's corrected p-value."""
    n = scores.sizes["component"]
    figure, axes = plt.subplots(
        2, n, figsize=(7, 3.8), sharex=True, sharey="row", squeeze=False, height_ratios=[2, 1]
    )
    for component, (top, bottom) in zip(scores["component"].values, axes.T, strict=True):
        _both_classes(scores.sel(component=component).values, y, scores["lag"], top)
        top.set_title(f"PC {component}")
        bottom.semilogy(tests.loc[component, "p"], ".-", color="black", lw=0.8)
        bottom.axhline(0.05, **plotting.DOTTED)
    axes[0, 0].set_ylabel("Score ± standard error")
    axes[1, 0].set(ylabel="Corrected p", ylim=(min(tests["p"].min(), 0.01) / 1.5, 1.5))
    plotting.key(figure)
    figure.supxlabel(LAG)
    return figure


def confusion(table: pd.DataFrame) -> Figure:
    """Draw a `confusion_table` by component, and cumulated."""
    figure, axes = plt.subplots(2, 2, figsize=(7, 4.4), sharex=True, sharey="row")
    colours = {"preparation": PREPARATION, "inert": INERT}
    for (top, bottom), target in zip(axes.T, colours, strict=True):
        for protocol, dashes in {"in sample": ":", "held out": "-"}.items():
            for source, colour in colours.items():
                shares = table[protocol, target, source]
                top.plot(shares, dashes, color=colour, label=f"{source} axes, {protocol}")
                bottom.plot(shares.cumsum(), dashes, color=colour)
        top.set_title(f"Variance of {target} epochs")
        bottom.set_xlabel("Component")
        bottom.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes[0, 0].set_ylabel("Share")
    axes[1, 0].set_ylabel("Cumulative share")
    plotting.key(figure)
    return figure


def spectra(real: Spectrum, shifted: Spectrum, ax: Axes | None = None) -> Axes:
    """Draw the top eigenvalues of a raster and of its shifted copy, with both bounds."""
    ax = plotting.axes(ax, height=3)
    n = max(30, 2 * real.count)
    for spectrum, colour, name in (
        (real, PREPARATION, "recorded"),
        (shifted, style.GREY, "ROIs shifted"),
    ):
        top = spectrum.eigenvalues[spectrum.eigenvalues > 0.01][:n]
        ax.semilogy(np.arange(len(top)) + 1, top, "o", ms=4, color=colour, label=name)
    ax.axhline(real.shifted, color="black", lw=1, label="shift null")
    ax.axhline(real.analytic, label="Marchenko-Pastur", **plotting.DOTTED)
    low, high = ax.get_ylim()
    ticks = np.outer(10.0 ** np.arange(-2, 5), [1, 2, 5]).ravel()
    ax.set(xlabel="Component", ylabel="Eigenvalue", yticks=ticks[(ticks >= low) & (ticks <= high)])
    ax.legend(ncols=4, **plotting.ABOVE)
    return ax


def rotation(before: np.ndarray, after: np.ndarray, groups: np.ndarray) -> Figure:
    """Draw each ROI's loadings on two axes, before and after promax."""
    figure, axes = plt.subplots(1, 2, figsize=(7, 3))
    colours = np.array([style.GREY, INERT, PREPARATION])[groups]
    for ax, loadings, title in zip(axes, (before, after), ("PCA", "After promax"), strict=True):
        ax.axhline(0, color="black", lw=0.5)
        ax.axvline(0, color="black", lw=0.5)
        ax.scatter(*loadings.T, c=colours, s=18, linewidths=0)
        ax.set(title=title, xlabel="Loading on axis 1", ylabel="Loading on axis 2")
    return figure


def activations(
    time: np.ndarray, overlap: np.ndarray, p: np.ndarray, ax: Axes | None = None
) -> Axes:
    """Draw each assembly's activation, in colour where p is below 0.001."""
    n = min(overlap.shape[1], 20)
    ax = plotting.axes(ax, height=1.2 + 0.28 * n)
    for number in range(n):
        line = number + 1 - 0.9 * overlap[:, number]
        ax.plot(time, line, color=style.GREY, lw=0.5)
        ax.fill_between(time, number + 1, line, p[:, number] < 0.001, color=PREPARATION, lw=0.6)
    ax.set(xlabel="Time (s)", ylabel="Assembly", yticks=range(1, n + 1), ylim=(n + 0.2, 0))
    return ax


def by_lag(tables: Mapping[str, pd.DataFrame], p: pd.DataFrame | None = None) -> Figure:
    """Draw assemblies × lags tables of AUROC, with a dot where `p` is at most 0.05."""
    first = next(iter(tables.values()))
    size = (7, min(1.4 + 0.25 * len(first), 7))
    figure, axes = plt.subplots(1, len(tables), figsize=size, sharey=True, squeeze=False)
    for ax, (title, table) in zip(axes[0], tables.items(), strict=True):
        image = ax.pcolormesh(table.columns, table.index, table, shading="nearest", **DIVERGING)
        ax.set(title=title, facecolor=style.GREY)
        if p is not None:
            rows, columns = np.nonzero(p.to_numpy() <= 0.05)
            ax.plot(p.columns[columns], p.index[rows], "o", color="black", mec="white", ms=5)
    axes[0, 0].set(ylabel="Assembly", yticks=first.index[:: len(first) // 25 + 1])
    axes[0, 0].invert_yaxis()
    figure.supxlabel(LAG)
    figure.colorbar(image, ax=axes[0], label="AUROC")
    return figure


def ramps(fits: Mapping[int, xr.Dataset], ax: Axes | None = None) -> Axes:
    """Draw each assembly's difference from inert epochs, with the fit and start of `lags.ramp`."""
    ax = plotting.axes(ax, height=2.8)
    for number, fit in fits.items():
        (line,) = ax.plot(fit["lag"], fit["fitted"], label=f"assembly {number}")
        ax.plot(fit["lag"], fit["difference"], ".", color=line.get_color())
        ax.axvline(fit["start"].item(), color=line.get_color(), ls=":")
    ax.set(xlabel=LAG, ylabel="Preparation minus inert")
    ax.legend(ncols=4, **plotting.ABOVE)
    return ax


def curves(results: Mapping[str, xr.Dataset], ax: Axes | None = None) -> Axes:
    """Draw each model's AUROC by lag, from `lags.generalise`."""
    ax = plotting.axes(ax, height=2.8)
    for name, result in results.items():
        ax.plot(result["lag"], result["score"], ".-", label=name)
    ax.axhline(0.5, **plotting.DOTTED)
    ax.set(xlabel=LAG, ylabel="AUROC (chance is dotted)")
    ax.set_ylim(top=1)
    ax.legend(ncols=2, **plotting.ABOVE)
    return ax


def generalisation(result: xr.Dataset, ax: Axes | None = None) -> Axes:
    """Draw AUROC by the lag of training and the lag of testing."""
    ax = plotting.axes(ax, height=3.8)
    image = ax.pcolormesh(
        result["test"], result["train"], result["auroc"], shading="nearest", **DIVERGING
    )
    ax.axline((-1, -1), slope=1, color="black", lw=0.5)
    ax.set(aspect="equal", xlabel="Tested at (s from onset)", ylabel="Trained at (s from onset)")
    ax.figure.colorbar(image, cax=ax.inset_axes((1.05, 0, 0.05, 1)), label="AUROC")
    return ax


def independent(recording: xr.Dataset, ica: xr.Dataset) -> Figure:
    """Draw each contrast's most peaked source with its map, and its least peaked one."""
    figure, axes = plt.subplots(ica.sizes["contrast"], 4, figsize=(7, 4.2))
    for row, contrast in zip(axes, ica["contrast"].values, strict=True):
        for (left, right), number in zip(row.reshape(2, 2), (0, -1), strict=True):
            part = ica.sel(contrast=contrast).isel(component=number)
            _signed(recording, part["map"].values, left, 1.5)
            right.plot(part["source"], color=style.COLOURS[6], lw=0.5)
            right.tick_params(labelsize=8)
        row[0].set_ylabel(contrast)
    for ax, title in zip(axes[0, ::2], ("Most peaked", "Least peaked"), strict=True):
        ax.set_title(title)
    for ax in axes[-1, 1::2]:
        ax.set_xlabel("Frame")
    return figure


def tucker(recording: xr.Dataset, model: xr.Dataset, y: np.ndarray) -> Figure:
    """Draw each Tucker map over its fitted activity in both classes."""
    n = model.sizes["component"]
    rows = -(-n // 4)
    figure, axes = plt.subplots(2 * rows, 4, figsize=(7, 2.6 * rows + 0.5))
    pairs = axes.reshape(rows, 2, 4).swapaxes(1, 2).reshape(-1, 2)
    for number, (top, bottom) in enumerate(pairs[:n]):
        _signed(recording, model["map"].values[number], top)
        top.set_title(f"Map {number + 1}")
        _both_classes(model["strength"].values[:, number], y, model["lag"], bottom)
        bottom.sharey(pairs[0, 1])
        bottom.tick_params(labelleft=not number % 4)
        bottom.set_ylabel("" if number % 4 else "Strength")
    for ax in pairs[n:].flat:
        ax.remove()
    plotting.key(figure)
    figure.supxlabel(LAG)
    return figure
