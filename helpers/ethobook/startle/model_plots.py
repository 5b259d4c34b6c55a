"""Figures of the nine models and their stack."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ethobook import plotting, style
from ethobook.startle.stack import Stack
from ethobook.validation import auroc
from ethobook.validation import plots as score_plots


def roc(stack: Stack, ax: Axes | None = None) -> Axes:
    """Draw the members' out-of-fold ROC curves, closing in on the corner if all are near it."""
    ax = score_plots.roc(stack.y_, stack.out_of_fold_, ax)
    span = np.clip(15 * (1 - auroc(stack.y_, stack.out_of_fold_.T).mean()), 0.1, 1)
    ax.set(xlim=(-0.02 * span, span), ylim=(1 - span, 1 + 0.02 * span))
    return ax


def resampled(scores: pd.DataFrame) -> Figure:
    """Draw `Stack.resampled`: a dot for each fold, and a bar at their mean."""
    fig, axes = plt.subplots(1, 3, figsize=(7, 3.2), sharey=True)
    order = scores.groupby("model")["auroc"].mean().sort_values().index
    labels = {"auroc": "AUROC", "sensitivity": "Sensitivity", "specificity": "Specificity"}
    for ax, (metric, label) in zip(axes, labels.items(), strict=True):
        ax.plot(scores[metric], order.get_indexer(scores["model"]), "o", ms=4, mew=0, alpha=0.4)
        means = scores.groupby("model")[metric].mean()[order]
        ax.plot(means, range(len(order)), "|", color="black", ms=13, mew=2)
        ax.set_xlabel(label)
    axes[0].set_yticks(range(len(order)), order)
    return fig


def weights(stack: Stack, ax: Axes | None = None) -> Axes:
    """Draw each member's weight with its 95% Wald interval, and its weight after pruning."""
    ax = plotting.axes(ax, height=3.3)
    table = stack.weights_.drop("intercept")
    y, margin = np.arange(len(table)), 1.96 * table["error"].where(table["p"].notna())
    ax.errorbar(table["weight"], y, xerr=margin, fmt="o", color=style.GREY, label="all nine")
    ax.plot(table["pruned_weight"], y + 0.3, "D", color=style.COLOURS[1], label="after pruning")
    plotting.rows(ax, table.index, reference=0)
    ax.set_xlabel("Weight in the stack, with 95% interval")
    ax.legend(**plotting.BESIDE)
    return ax


def mistakes(scores: pd.DataFrame, positive: np.ndarray, ax: Axes | None = None) -> Axes:
    """Draw `Stack.test` as counts of wrong calls. `positive` marks the test set's startles."""
    ax = plotting.axes(ax, height=3.2)
    missed = ((1 - scores["sensitivity"]) * positive.sum()).fillna(0)
    alarms = ((1 - scores["specificity"]) * (~positive).sum()).fillna(0)
    ax.barh(scores.index, missed, label="missed")
    ax.barh(scores.index, alarms, left=missed, label="false alarms")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlim(0, (missed + alarms).max() + 1)
    ax.set(ylim=(len(scores) - 0.4, -0.6), xlabel=f"Wrong calls, in {len(positive)} test trials")
    ax.legend(**plotting.BESIDE)
    return ax
