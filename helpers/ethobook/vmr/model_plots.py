"""Figures of feature selection, of the grid of classifiers, and of what a model relies on."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from ethobook import plotting, style
from ethobook.validation import classifiers
from ethobook.validation import plots as shared
from ethobook.validation.classifiers import NAMES
from ethobook.vmr import inference, plots, search
from ethobook.vmr.selectors import Combined, GiniSelector, RankSumFilter

KEPT = style.COLOURS[1]
PERIODS = {"speed_before": "Before", "speed_early": "First seconds", "speed_late": "Later"}
METRICS = ["auroc", "accuracy", "sensitivity", "specificity", "precision", "kappa"]


def effects(table: pd.DataFrame, activity: xr.DataArray) -> Figure:
    """Draw a table from `inference.effects`, one panel for each period."""
    tables = {PERIODS[outcome]: rows for outcome, rows in table.groupby("outcome", sort=False)}
    control, unit = activity.attrs["groups"][0], plots.unit(activity)
    label = f"Speed minus that of {control} ({unit}/s), with 95% interval"
    return shared.effects(tables, plots.colours(activity), label, len(tables), one_scale=True)


def volcano(selector: RankSumFilter, names: np.ndarray, ax: Axes | None = None) -> Axes:
    """Plot significance against fold change, with the limits, and name the strongest feature."""
    ax = plotting.axes(ax)
    change = np.nan_to_num(selector.log2_fold_changes_).clip(-6, 6)
    height, kept = -np.log10(selector.pvalues_.clip(1e-300)), selector.get_support()
    ax.scatter(change, height, s=9, lw=0, c=np.where(kept, KEPT, style.GREY), rasterized=True)
    limit, level = np.log2(selector.fold_change), -np.log10(selector.alpha)
    for line, at in ((ax.axvline, -limit), (ax.axvline, limit), (ax.axhline, level)):
        line(at, **plotting.DOTTED)
    if kept.any():
        top = np.where(kept, height, -1).argmax()
        at = (change[top], height[top])
        ax.annotate(names[top], at, (0, 4), textcoords="offset points", ha="center", fontsize=8)
    ax.margins(x=0.18, y=0.13)
    ax.set(xlabel="log₂ fold change", ylabel="−log₁₀ corrected p")
    return ax


def ranking(selector: GiniSelector, names: np.ndarray, ax: Axes | None = None) -> Axes:
    """Draw the ten most important features, with the cut-off."""
    ax = plotting.axes(ax)
    top = np.argsort(-selector.importances_, kind="stable")[:10]
    colours = np.where(selector.get_support()[top], KEPT, style.GREY)
    ax.barh(names[top], selector.importances_[top], color=colours)
    ax.axvline(selector.threshold_, **plotting.DOTTED)
    ax.invert_yaxis()
    ax.tick_params(labelsize=8)
    ax.locator_params(axis="x", nbins=3)
    ax.set_xlabel("Gini importance")
    return ax


def selections(fitted: dict[str, Combined], method: str) -> Figure:
    """Draw a `volcano` (method `filter`) or a `ranking` (`embedded`) for each matricization."""
    fig, axes = plotting.panels(len(fitted), 3, 2.5)
    for ax, (name, selector) in zip(axes, fitted.items(), strict=True):
        draw, part = (
            (volcano, selector.first_) if method == "filter" else (ranking, selector.second_)
        )
        draw(part, selector.feature_names_in_, ax).set_title(
            f"{name}: {part.get_support().sum()} kept"
        )
    return fig


def boundaries(activity: xr.DataArray) -> Figure:
    """Draw where each classifier calls each of two groups, given early and late speed."""
    table, palette = inference.summarise(activity), plots.colours(activity)
    X = table[["speed_early", "speed_late"]].rank(pct=True).to_numpy()
    y = pd.Index(palette).get_indexer(table["group"])
    plane = np.stack(np.meshgrid(*[np.linspace(0, 1, 120)] * 2), axis=-1)
    fig, axes = plt.subplots(2, 4, figsize=(7.5, 4.3), sharex=True, sharey=True)
    for ax, name in zip(axes.flat, NAMES, strict=False):
        model = classifiers.classifier(name, classifiers.grid(name, "quick")[0], X.shape)
        calls = classifiers.fit(model, X, y).predict(plane.reshape(-1, 2)).reshape(120, 120)
        shades = ListedColormap(list(palette.values()))
        ax.imshow(
            calls, cmap=shades, vmin=0, vmax=1, alpha=0.2, origin="lower", extent=(0, 1, 0, 1)
        )
        for code, (group, colour) in enumerate(palette.items()):
            ax.scatter(*X[y == code].T, s=7, lw=0, color=colour, marker="o^"[code], label=group)
        ax.set(title=name, xticks=[], yticks=[])
    axes[1, 3].set_axis_off()
    axes[1, 3].legend(*ax.get_legend_handles_labels(), loc="center", markerscale=3)
    fig.supxlabel("Speed in the first three seconds (rank)")
    fig.supylabel("Speed afterwards (rank)")
    return fig


def grid(table: pd.DataFrame) -> Figure:
    """Draw the paper's Table 3: cross-validated AUROC of each feature set and classifier."""
    rows = table[table["matricization"] != "CP"]
    wide = rows.set_index(search.KEYS)["cv_auroc"].unstack(sort=False)[list(NAMES)]
    wide.index = [f"{matrix}, {selection}" for matrix, selection in wide.index]
    fig, ax = plt.subplots(figsize=(7, 0.8 + 0.21 * len(wide)))
    shared.heatmap(wide, "Cross-validated AUROC", ax=ax)
    size = len(search.SELECTIONS)
    ax.hlines(np.arange(size, len(wide), size) - 0.5, -0.5, len(NAMES) - 0.5, color="white", lw=3)
    ax.xaxis.tick_top()
    ax.set_xticks(range(len(NAMES)), NAMES, rotation=0, ha="center")
    return fig


def holdout(table: pd.DataFrame) -> Figure:
    """Draw the paper's Table 4: holdout AUROC by strategy, selection and classifier."""
    best = search.winners(table[table["strategy"] != "CP"], ["strategy", "selection", "classifier"])
    strategies = best["strategy"].unique()
    fig, axes = plotting.panels(len(strategies), len(strategies), 3.2, sharey=True)
    for ax, strategy in zip(axes, strategies, strict=True):
        wide = best[best["strategy"] == strategy].pivot(
            index="classifier", columns="selection", values="auroc"
        )
        wide = wide.reindex(index=NAMES, columns=search.SELECTIONS)
        shared.heatmap(wide, "Holdout AUROC", colourbar=ax is axes[-1], ax=ax)
        ax.set_title(strategy.capitalize())
    return fig


def metrics(best: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the paper's Table 5: each classifier's holdout metrics on its best feature set."""
    names = best["classifier"] + " on " + best["matricization"] + ", " + best["selection"]
    wide = best[METRICS].set_axis(names).rename(columns={"auroc": "AUROC"})
    return shared.heatmap(wide, "Holdout score", limits=(0, 1), ax=ax)


def cp_comparison(table: pd.DataFrame) -> Figure:
    """Compare CP scores with the unselected matrices, in cross-validation and on the holdout."""
    full = table[table["selection"] == "full"].set_index(["classifier", "matricization"])
    fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.3))
    for ax, column, title in zip(
        axes, ("cv_auroc", "auroc"), ("Cross-validation", "Holdout"), strict=True
    ):
        shared.heatmap(full[column].unstack(sort=False), colourbar=ax is axes[1], ax=ax)
        ax.set_title(title)
    return fig


def separation(table: pd.DataFrame, group: str, ax: Axes | None = None) -> Axes:
    """Draw a table from `windows.separation`."""
    ax = plotting.axes(ax, height=1.4 + 0.26 * len(table))
    shared.heatmap(table, f"AUROC for {group}", limits=(0.1, 0.9), cmap="PuOr", ax=ax)
    return ax


def importance(table: pd.DataFrame) -> Figure:
    """Draw a table from `windows.importance`."""
    fig, axes = plt.subplots(1, 2, sharex=True)
    for ax, (kind, rows) in zip(axes, table.groupby("kind"), strict=True):
        ax.barh(rows["name"], rows["drop"], color=style.MODEL_COLOURS["recommended"])
        ax.axvline(0, color="black", lw=0.8)
        ax.invert_yaxis()
        ax.set(title=f"By {kind}", xlabel="Fall in AUROC when shuffled")
    return fig
