"""Figures of scores, nulls, folds and effects, shared by all studies."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import ArrayLike
from sklearn.metrics import roc_curve

from ethobook import plotting, style
from ethobook.validation.folds import Folds
from ethobook.validation.nulls import PermutationTest
from ethobook.validation.scores import auroc


def comparison(
    table: pd.DataFrame,
    per_unit: pd.DataFrame | None = None,
    ax: Axes | None = None,
    *,
    zoom: bool = False,
) -> Axes:
    """Draw a table from `compare`, with `unit_scores` as small dots.

    `zoom` suits scores near 1: it shows a third digit, and names chance instead of drawing it.
    """
    ax = plotting.axes(ax, height=0.9 + 0.6 * len(table))
    for y, (model, row) in enumerate(table.iterrows()):
        colour = style.MODEL_COLOURS.get(model, style.COLOURS[0])
        if per_unit is not None:
            offsets = y + np.linspace(0.16, 0.32, len(per_unit))
            ax.plot(per_unit[model], offsets, ".", color=colour, alpha=0.6, clip_on=False)
        ax.plot([row["low"], row["high"]], [y, y], color=colour, lw=2.5)
        ax.plot(row["score"], y, "o", color=colour, ms=9, mec="white", clip_on=False)
        ax.annotate(f"{row['score']:.{3 if zoom else 2}f}", (row["score"], y - 0.14), ha="center")
    chance = table["chance"].iloc[0]
    label = table.attrs["metric"] + ", with 95% interval" * bool(table["low"].notna().any())
    if zoom:
        label += f" (chance is {chance:.2f})"
    else:
        ax.axvline(chance, **plotting.DOTTED)
        top = ("data", "axes fraction")
        ax.annotate(" chance", (chance, 1), xycoords=top, va="top", fontsize=9)
    plotting.rows(ax, table.index)
    ax.set(ylim=(len(table) - 0.45, -0.6), xlabel=label[0].upper() + label[1:])
    ax.set_xlim(right=1)
    return ax


def roc(members: ArrayLike, scores: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a ROC curve for each column of scores. `members` marks the class to find."""
    ax = plotting.axes(ax)
    colours = style.COLOURS[:-1]  # the last is too pale for a thin line
    for i, (name, score) in enumerate(scores.items()):
        ax.plot(
            *roc_curve(members, score)[:2],
            color=style.MODEL_COLOURS.get(name, colours[i % len(colours)]),
            ls="-" if i < len(colours) else "--",
            lw=1.3,
            label=f"{name} ({auroc(members, score):.3f})",
        )
    ax.plot([0, 1], [0, 1], **plotting.DOTTED)
    ax.set(xlabel="False alarms (1 − specificity)", ylabel="Hits (sensitivity)")
    ax.legend(title="AUROC", **plotting.BESIDE)
    return ax


def null(
    test: PermutationTest,
    label: str = "AUROC",
    ax: Axes | None = None,
    *,
    words: tuple[str, str] = ("shuffled labels", "Shuffles"),
) -> Axes:
    """Draw the scores of a null, which `words` name and count, and the observed score."""
    ax = plotting.axes(ax, height=2.6)
    ax.hist(test.null, bins=30, color=style.GREY, label=words[0])
    ax.axvline(test.score, color=style.COLOURS[1], lw=2, label=f"real labels (p = {test.p:.3f})")
    ax.set(xlabel=label, ylabel=words[1])
    ax.legend(ncols=2, **plotting.ABOVE)
    return ax


def folds(splits: Folds, units: ArrayLike, unit: str = "animal", ax: Axes | None = None) -> Axes:
    """Show which rows each fold trains and tests on. Rows must be sorted by unit."""
    ax = plotting.axes(ax)
    codes = pd.factorize(np.asarray(units))[0]
    tested = np.zeros((len(splits), len(codes)))
    for fold, (_, test) in enumerate(splits):
        tested[fold, test] = 1
    colours = ["#DCE6EE", style.COLOURS[1]]
    ax.imshow(tested, aspect="auto", cmap=ListedColormap(colours), interpolation="nearest")
    ax.vlines(np.flatnonzero(np.diff(codes)) + 0.5, -0.5, len(splits) - 0.5, color="black", lw=0.7)
    ax.set_yticks(range(len(splits)), [str(fold + 1) for fold in range(len(splits))])
    ax.set(xlabel=f"Rows, with a line after each {unit}", ylabel="Fold", xticks=[])
    handles = [Patch(color=colours[0], label="train"), Patch(color=colours[1], label="test")]
    ax.legend(handles=handles, **plotting.BESIDE)
    return ax


def effects(
    tables: Mapping[str, pd.DataFrame],
    colours: Mapping[str, str],
    label: str,
    columns: int,
    one_scale: bool = False,
) -> Figure:
    """Draw titled panels, each of one outcome's rows from `groups.effects`.

    `colours` has every group, in order. Unless on `one_scale`, each panel is centred on zero.
    """
    shown = {group for table in tables.values() for group in table["group"]}
    groups = [group for group in colours if group in shown]
    height = 0.75 + 0.25 * len(groups)
    fig, axes = plotting.panels(len(tables), columns, height, 0.5, sharex=one_scale, sharey=True)
    y, tints = range(len(groups)), [colours[group] for group in groups]
    for ax, (title, table) in zip(axes, tables.items(), strict=True):
        rows = table.set_index("group").reindex(groups)
        ax.hlines(y, rows["low"], rows["high"], tints, lw=2.5)
        ax.scatter(rows["effect"].astype(float), y, 64, tints, edgecolors="white", zorder=3)
        plotting.rows(ax, groups, reference=0)
        ax.set_title(title)
        ax.locator_params(axis="x", nbins=8 if columns == 1 else 5)
        if not one_scale:
            reach = np.abs(ax.get_xlim()).max()
            ax.set_xlim(-reach, reach)
    fig.supxlabel(label)
    return fig


def heatmap(
    table: pd.DataFrame,
    label: str = "AUROC",
    limits: tuple[float, float] = (0.5, 1.0),
    digits: int = 2,
    colourbar: bool = True,
    cmap: str = "Blues",
    ax: Axes | None = None,
) -> Axes:
    """Draw a table of scores as coloured cells with their values; a dash marks a missing one."""
    ax = plotting.axes(ax)
    values = table.to_numpy(float)
    image = ax.imshow(values, aspect="auto", cmap=cmap, vmin=limits[0], vmax=limits[1])
    for (row, column), value in np.ndenumerate(values):
        text = "–" if np.isnan(value) else f"{value:.{digits}f}"
        red, green, blue, opacity = image.cmap(image.norm(value))
        colour = "white" if opacity and 0.3 * red + 0.59 * green + 0.11 * blue < 0.53 else "black"
        ax.text(
            column, row, text, ha="center", va="center", fontsize=8, color=colour, in_layout=False
        )
    ax.set_xticks(range(table.shape[1]), table.columns, rotation=35, ha="right")
    ax.set_yticks(range(len(table)), table.index)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    if colourbar:
        ax.figure.colorbar(image, ax=ax, label=label)
    return ax
