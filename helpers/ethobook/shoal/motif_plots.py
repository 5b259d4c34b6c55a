"""Figures of motifs, of the behaviours that differ, and of predictions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ethobook import plotting, style
from ethobook.shoal import drawing
from ethobook.shoal.shoals import Shoals
from ethobook.validation import plots as score_plots


def profiles(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw each motif's centre."""
    ax = plotting.axes(ax, height=1 + 0.27 * len(table))
    return score_plots.heatmap(table, "z-score", (-2.5, 2.5), 1, cmap="RdBu_r", ax=ax)


def examples(paths: Mapping[str, list], shoals: Shoals) -> Figure:
    """Draw typical paths of each motif from one start, turned to set off rightwards."""
    fig, axes = plotting.panels(len(paths), 4, 1.8, sharex=True, sharey=True)
    for ax, (motif, found) in zip(axes, paths.items(), strict=True):
        for path in found:
            flat = (path[:, :2] - path[0, :2]) @ [1, 1j]
            flat = flat * np.exp(-1j * np.angle(flat[len(flat) // 4]))
            (line,) = ax.plot(flat.real, flat.imag, lw=1)
            ax.plot(flat.real[-1], flat.imag[-1], ".", color=line.get_color(), ms=5)
        ax.set_title(motif, fontsize=9)
        ax.set_aspect("equal")
        ax.tick_params(labelsize=8)
    fig.supxlabel(f"Forward ({shoals.unit}); a dot marks the end")
    fig.supylabel(f"Sideways ({shoals.unit})")
    return fig


def by_group(table: pd.DataFrame, shoals: Shoals, label: str = "") -> Figure:
    """Draw each column of a recordings x measures table, with a dot for each recording.

    Columns that share a `label` are amounts, and are drawn from zero.
    """
    one_scale = bool(label) and len(shoals.groups) == 1  # only the columns are left to compare
    fig, axes = plotting.panels(table.shape[1], 4, 1.7, 0.3, widest=4, sharey=one_scale)
    for ax, name in zip(axes, table, strict=True):
        drawing.by_group(ax, table[name].reindex(shoals.recordings.index), shoals.recordings)
        ax.set_title(drawing.wrapped([name.replace("_", " ")], 20)[0], fontsize=9)
    if label:
        for ax in axes[:1] if one_scale else axes:
            ax.set_ylim(0, 1.1 * ax.get_ylim()[1])
        fig.supylabel(label)
    plotting.key(fig, style.palette(shoals.groups))
    return fig


def transitions(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw the control's transitions, and how each other group's differ from them."""
    (control, usual), *others = tables.items()
    fig, axes = plotting.panels(len(tables), 2 if len(tables) == 4 else 3, 2.5, widest=4)
    changes = {f"{name},\nminus {control}": table - usual for name, table in others}
    limit = max([0.01, *(abs(change).fillna(0).max(axis=None) for change in changes.values())])
    for ax, (title, table) in zip(axes, ({control: usual} | changes).items(), strict=True):
        look = {"cmap": "RdBu_r", "vmin": -100 * limit, "vmax": 100 * limit}
        image = ax.imshow(100 * table, **({"cmap": "Greys"} if table is usual else look))
        numbers = [str(number + 1) for number in range(len(table))]
        ax.set_xticks(range(len(table)), numbers, fontsize=7)
        ax.set_yticks(range(len(table)), numbers, fontsize=7)
        ax.set(xlabel="To motif", ylabel="From motif")
        ax.set_title(title, fontsize=9)
        fig.colorbar(image, ax=ax, shrink=0.55, format="%g%%").ax.tick_params(labelsize=7)
    return fig


def confusion(predictions: pd.DataFrame, groups: list[str], ax: Axes | None = None) -> Axes:
    """Count one model's calls for each true group."""
    ax = plotting.axes(ax, height=1.4 + 0.35 * len(groups))
    counts = pd.crosstab(predictions["label"], predictions["predicted"])
    counts = counts.reindex(index=groups, columns=groups, fill_value=0)
    score_plots.heatmap(counts, "Recordings", (0, counts.sum(axis=1).max()), 0, False, ax=ax)
    ax.set(xlabel="Predicted", ylabel="True group")
    return ax
