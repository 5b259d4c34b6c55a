"""Figures for the opening chapter."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ethobook import plotting, style
from ethobook.validation import plots
from ethobook.validation.open_field import RADIUS

GROUP_COLOURS = style.palette(["control", "treated"])


def arenas(clips: pd.DataFrame, paths: np.ndarray, mice: Sequence[int]) -> Figure:
    """Draw the first two clips of each mouse in its arena."""
    fig, axes = plt.subplots(1, len(mice), figsize=(7, 2.2))
    for ax, mouse in zip(axes, mice, strict=True):
        rows = np.flatnonzero(clips["mouse"] == mouse)[:2]
        group = clips["group"].iloc[rows[0]]
        ax.add_patch(plt.Circle((0, 0), RADIUS + 1, fill=False, color=style.GREY))
        ax.plot(*paths[rows].transpose(2, 1, 0), color=GROUP_COLOURS[group], lw=0.9)
        ax.set(aspect="equal", title=f"Mouse {mouse}, {group}")
        ax.set_axis_off()
    fig.supxlabel(f"The arena is {2 * RADIUS:g} cm across", fontsize=9)
    return fig


def clouds(clips: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Scatter the clips by speed and turning, and join each to its mouse's number."""
    ax = plotting.axes(ax)
    for (group, rows), marker in zip(clips.groupby("group"), "o^", strict=True):
        options = {"s": 12, "alpha": 0.55, "lw": 0, "marker": marker, "label": group}
        ax.scatter(rows["speed"], rows["turning"], color=GROUP_COLOURS[group], **options)
    for (mouse, group), rows in clips.groupby(["mouse", "group"]):
        own, colour = rows[["speed", "turning"]].to_numpy(), GROUP_COLOURS[group]
        centre = np.median(own, axis=0)
        ax.plot(*np.stack(np.broadcast_arrays(centre, own)).transpose(2, 0, 1), c=colour, lw=0.4)
        disc = {"boxstyle": "circle,pad=0.15", "fc": "white", "ec": colour}
        ax.annotate(str(mouse), tuple(centre), ha="center", va="center", fontsize=8, bbox=disc)
    ax.set(xlabel="Speed while moving (cm/s)", ylabel="Turning (degrees per step)")
    ax.legend(markerscale=2)
    return ax


def repeats(scores: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a row of dots for each column, one dot per experiment; the last is the honest one."""
    ax = plotting.axes(ax, height=0.9 + 0.65 * scores.shape[1])
    for y, (name, values) in enumerate(scores.items()):
        colour = style.COLOURS[2 if name == scores.columns[-1] else 1]
        ax.plot(values, y + plotting.offsets(len(values), 0.4), "o", color=colour, ms=4, alpha=0.7)
        ax.vlines(values.mean(), y - 0.32, y + 0.32, color="black", lw=2)
    plotting.rows(ax, scores.columns, reference=0.5)
    ax.set(xlabel="Accuracy (bar: mean; dotted: chance)", xlim=(0, 1.02))
    return ax


def winners_curse(first: np.ndarray, second: np.ndarray, ax: Axes | None = None) -> Axes:
    """Plot models' accuracies on two test sets, and mark the winner of the first."""
    ax = plotting.axes(ax)
    jitter = np.random.default_rng(0).uniform(-0.01, 0.01, (2, len(first)))
    ax.plot(first + jitter[0], second + jitter[1], ".", color=style.GREY, label="one model")
    best = first.argmax()
    ax.plot(first[best], second[best], "*", ms=16, color=style.COLOURS[1], label="the winner")
    ax.axhline(0.5, **plotting.DOTTED)
    ax.axvline(0.5, **plotting.DOTTED)
    ax.set(xlabel="Accuracy on the test mice", ylabel="Accuracy on fresh mice", ylim=(0.2, 0.8))
    ax.legend(loc="upper left")
    return ax


def ranking(
    members: np.ndarray, scores: np.ndarray, names: Sequence[str], threshold: float
) -> Figure:
    """Draw the scores of a class and of the rest, and their ROC curve, with a threshold on both."""
    fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3), width_ratios=[3, 2])
    bins = np.linspace(scores.min(), scores.max(), 30).tolist()
    for name, rows in zip(names, (~members, members), strict=True):
        left.hist(scores[rows], bins, alpha=0.75, label=name)
    left.axvline(threshold, color="black", lw=1, label="threshold")
    left.set(xlabel="Score", ylabel="Clips")
    left.legend()
    plots.roc(members, pd.DataFrame({"score": scores}), right).lines[0].set_color("black")
    at = (scores[~members] > threshold).mean(), (scores[members] > threshold).mean()
    right.plot(*at, "o", color="black")
    right.annotate("threshold", at, (6, -10), textcoords="offset points", fontsize=9)
    right.set_aspect("equal")
    right.get_legend().remove()
    return fig


def two_nulls(observed: float, nulls: dict[str, np.ndarray], ax: Axes | None = None) -> Axes:
    """Overlay null distributions of a difference in speed; the last is the honest one."""
    ax = plotting.axes(ax)
    bins = np.linspace(0, max(observed, *(null.max() for null in nulls.values())), 50).tolist()
    for (name, null), colour in zip(nulls.items(), style.COLOURS[1:], strict=False):
        ax.hist(null, bins, color=colour, alpha=0.7, label=name)
    ax.axvline(observed, color="black", lw=2, label="real labels")
    ax.set(xlabel="Gap between the groups' mean speeds (cm/s)", ylabel="Shuffles")
    ax.legend(ncols=3, **plotting.ABOVE)
    return ax
