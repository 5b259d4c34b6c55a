"""Figures of tracks and endpoints."""

from collections.abc import Iterable

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from sklearn.decomposition import PCA

from ethobook import plotting, style
from ethobook.shoal import drawing, endpoints
from ethobook.shoal.geometry import frames, length, mean, steps, turns
from ethobook.shoal.shoals import Shoals
from ethobook.shoal.views import Match
from ethobook.validation import plots as score_plots

BINS = 20  # across a map of the tank


def in_words(names: Iterable[str]) -> list[str]:
    """Name endpoints as their panels do, but with no unit."""
    titles = (endpoints.label(name, "cm").partition(" (")[0] for name in names)
    return [title.replace("To ", "Distance to ").lower() for title in titles]


def recording(position: xr.DataArray, seconds: float = 20) -> Figure:
    """Draw the start of a recording: every path, and the speed of the best-tracked fish."""
    fig = plt.figure(figsize=(7, 3.1))
    start = position[: frames(position, seconds)]
    _paths(fig.add_subplot(121, **drawing.projection(position.sizes["space"])), start, position)
    fig.axes[0].set_title(f"The first {len(start) / position.attrs['fps']:.0f} s")
    ax, brief = fig.add_subplot(122), start[: frames(position, 8)]
    speed = length(steps(brief.values)) * position.attrs["fps"]
    fish = np.lexsort([np.nansum(speed, axis=0), np.isfinite(speed).sum(axis=0)])[-1]
    colour = [*style.palette(position["individual"].values).values()][fish]
    ax.plot(brief["time"][1:], speed[:, fish], color=colour)
    ax.set(xlabel="Time (s)", ylabel=f"Speed ({position.attrs['unit']}/s)", ylim=(0, None))
    ax.set_title(f"Fish {position['individual'].values[fish]}")
    return fig


def paths(shoals: Shoals, seconds: float = 30) -> Figure:
    """Draw the start of each group's first recording, with a colour for each fish."""
    kind = drawing.projection(shoals.first.sizes["space"])
    columns = 2 if len(shoals.groups) == 4 else 3
    fig, axes = plotting.panels(len(shoals.groups), columns, 2.8, widest=4, subplot_kw=kind)
    fig.set_layout_engine("constrained", wspace=0.12, rect=(0, 0, 0.96, 1))  # for labels of z
    for ax, (group, rows) in zip(
        axes, shoals.recordings.groupby("group", observed=True), strict=True
    ):
        position = shoals.positions[rows.index[0]]
        _paths(ax, position[: frames(position, seconds)], position)
        ax.set_title(group)
    return fig


def _paths(ax: Axes, part: xr.DataArray, whole: xr.DataArray) -> None:
    for fish, colour in enumerate(style.palette(part["individual"].values).values()):
        ax.plot(*part.values[:, fish].T, color=colour, lw=0.7)
    low, high = np.nanpercentile(whole.values, [0.05, 99.95], axis=(0, 1))
    if np.isfinite(whole.attrs["water"]):
        low[-1], high[-1] = 0, whole.attrs["water"]
    ax.set(**{f"{a}lim": (lo, hi + 1e-9) for a, lo, hi in zip("xyz", low, high, strict=False)})
    drawing.box(ax, [f"{name} ({whole.attrs['unit']})" for name in whole["space"].values])


def quality(shoals: Shoals, ax: Axes | None = None) -> Axes:
    """Draw each recording's share of missing positions, by group."""
    ax = plotting.axes(ax, height=2.4)
    drawing.by_group(ax, 100 * shoals.recordings["missing"], shoals.recordings)
    ax.set_xticks(range(len(shoals.groups)), drawing.wrapped(shoals.groups), fontsize=9)
    ax.set(ylabel="Positions missing (%)", ylim=(0, None))
    return ax


def occupancy(shoals: Shoals) -> Figure:
    """Map where each group spends its time, weighting recordings equally. 3D gives two views."""
    names = list(shoals.first["space"].values)
    views = [[0, 1], [0, 2]][: len(names) - 1]
    points = {n: p.values[np.isfinite(p.values[..., 0])] for n, p in shoals.positions.items()}
    some = np.vstack([p[:: 1 + len(p) // 5000] for p in points.values()])
    limits = np.percentile(some, [0.05, 99.95], axis=0).T + np.array([0, 1e-9])
    shares = {
        (tuple(view), group): np.mean(
            [
                np.histogramdd(points[n][:, view], BINS, limits[view])[0] / len(points[n])
                for n in rows.index
            ],
            axis=0,
        )
        for view in views
        for group, rows in shoals.recordings.groupby("group", observed=True)
    }
    columns = min(len(shoals.groups), 5) if len(shoals.groups) > 1 else 2
    fig, axes = plotting.panels(len(shares), columns, min(2.7, 0.5 + 5 / columns), widest=4)
    top = 100 * np.percentile([*shares.values()], 99.5)
    for ax, ((view, group), share) in zip(axes, shares.items(), strict=True):
        extent = limits[[*view]].ravel()
        image = ax.imshow(100 * share.T, origin="lower", extent=extent, vmin=0, vmax=top)
        drawing.box(ax, [f"{names[axis]} ({shoals.unit})" for axis in view])
        ax.set_title(drawing.wrapped([group])[0], fontsize=9)
    fig.colorbar(image, ax=axes, label="Time (%)", shrink=0.8, extend="max")
    return fig


def matching(match: Match, ax: Axes | None = None) -> Axes:
    """Draw the correlation of each top fish with each side fish, framing the chosen pairs."""
    ax = score_plots.heatmap(match.correlation, "Correlation", (-1, 1), cmap="RdBu", ax=ax)
    for row, column in enumerate(match.correlation.columns.get_indexer(match.pairs["side"])):
        ax.add_patch(
            plt.Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, lw=2, clip_on=False)
        )
    ax.set_xticks(range(len(match.pairs)), match.correlation.columns, rotation=0, ha="center")
    ax.set(xlabel="Fish in the side view", ylabel="Fish in the top view")
    return ax


def two_views(top: xr.DataArray, side: xr.DataArray) -> Figure:
    """Draw y against time in both views, coloured by each view's own numbering."""
    fig, axes = plotting.panels(2, 2, 2.5)
    for ax, view, title in zip(axes, (top, side), ("From above", "From the side"), strict=True):
        ax.plot(view["time"], view.sel(space="y"), lw=1)
        ax.set(title=title, xlabel="Time (s)", ylabel="y (px)")
    plotting.key(fig, style.palette(f"fish {name}" for name in top["individual"].values))
    return fig


def step_size(position: xr.DataArray) -> Figure:
    """Show how the turning of one path depends on the step with which it is measured."""
    fig, (left, right) = plotting.panels(2, 2, 2.9)
    fps, flat = position.attrs["fps"], position.values[..., :2]
    span = frames(position, 4)
    second = span // 4
    unlike = abs(length(steps(flat, second)) - 0.15)  # cm in a second: slow, but not still
    worst = np.max([unlike[n * second :][: len(flat) - span] for n in range(4)], axis=0)
    start, fish = np.unravel_index(np.nanargmin(worst), worst.shape)
    path = flat[start : start + span + 1, fish]
    left.plot(*path.T, color=style.GREY, lw=0.7, label="every frame")
    left.plot(
        *path[:: frames(position, 1)].T, "o-", color=style.COLOURS[1], lw=1, label="1 s steps"
    )
    left.set(xlabel="x (cm)", ylabel="y (cm)", title="A slow fish for 4 s")
    left.set_aspect("equal", "datalim")
    left.legend()
    lags = np.unique(np.geomspace(1, 2 * fps, 12).round().astype(int))
    right.loglog(lags / fps, [np.degrees(mean(turns(flat, lag))) * fps / lag for lag in lags], "o-")
    right.set(xlabel="Step (s)", ylabel="Turning (°/s)", title="The same shoal at every step")
    return fig


def p_values(p: dict[str, np.ndarray]) -> Figure:
    """Draw a histogram for each named set of p-values."""
    fig, axes = plotting.panels(len(p), 4, 2.4, sharey=True)
    for ax, (name, values) in zip(axes, p.items(), strict=True):
        ax.hist(values, 20, range=(0, 1), color=style.GREY)
        ax.patches[0].set_color(style.COLOURS[1])
        ax.set(xlabel="p", title=f"{name}: {(values < 0.05).mean():.0%} below 0.05")
    axes[0].set_ylabel("Experiments")
    return fig


def endpoint_panels(fish: pd.DataFrame, table: pd.DataFrame, shoals: Shoals) -> Figure:
    """Draw every endpoint: fish in grey, recordings in colour, and the groups' medians."""
    fig, axes = plotting.panels(table.shape[1], 4, 1.6, 0.3, widest=4)
    for ax, name in zip(axes, table, strict=True):
        drawing.by_group(ax, table[name], shoals.recordings, fish.get(name))
        ax.set_title(endpoints.label(name, shoals.unit), fontsize=9)
    plotting.key(fig, style.palette(shoals.groups))
    return fig


def effects(found: pd.DataFrame, units: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the effects on all endpoints, in standard deviations between shoals of one group."""
    names, groups = list(found["outcome"].unique()), list(units["group"].cat.categories)
    ax = plotting.axes(ax, height=1.1 + len(names) * (0.12 + 0.05 * len(groups)))
    spread = units.groupby("group", observed=True)[names].var().mean().replace(0, np.nan) ** 0.5
    colours = style.palette(groups)
    for offset, group in zip(plotting.offsets(len(groups) - 1, 0.6), groups[1:], strict=True):
        rows = found[found["group"] == group].set_index("outcome").reindex(names)
        low, effect, high = (rows[column] / spread for column in ("low", "effect", "high"))
        y = np.arange(len(names)) + offset
        ax.hlines(y, low, high, colours[group], lw=1.3)
        ax.plot(effect, y, "o", color=colours[group], ms=4, label=f" {group}")
    plotting.rows(ax, in_words(names), reference=0)
    ax.set_xlabel(f"Difference from {groups[0]} (SD between shoals)")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    return ax


def components(pca: PCA, z: pd.DataFrame, shoals: Shoals) -> Figure:
    """Draw the recordings on two principal components, and the endpoints' weights in each."""
    fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3.8), width_ratios=[3, 1])
    colours, scores = style.palette(shoals.groups), pca.transform(z)
    left.scatter(*scores.T, c=[colours[group] for group in shoals.recordings["group"]])
    x, y = (f"PC {n} ({share:.0%})" for n, share in enumerate(pca.explained_variance_ratio_, 1))
    left.set(xlabel=x, ylabel=y)
    weights = pd.DataFrame(pca.components_.T, in_words(z.columns), ["PC 1", "PC 2"])
    score_plots.heatmap(weights, limits=(-0.6, 0.6), colourbar=False, cmap="RdBu_r", ax=right)
    right.tick_params(labelsize=8)
    plotting.key(fig, colours)
    return fig


def clustered(z: pd.DataFrame, shoals: Shoals) -> Figure:
    """Draw recordings x endpoints as a heat map, each sorted by an average-linkage tree."""
    fig, axes = plt.subplot_mosaic(
        [["above", ".", "."], ["map", "beside", "scale"]],
        figsize=(7, 2 + 0.17 * z.shape[1]),
        width_ratios=[24, 3, 0.7],
        height_ratios=[1, 5],
    )
    orders = []
    for name, values, side in (("above", z, "top"), ("beside", z.T, "right")):
        tree = hierarchy.linkage(values, "average")
        look = {"orientation": side, "no_labels": True, "link_color_func": lambda _: "black"}
        with plt.rc_context({"lines.linewidth": 0.8}):
            orders.append(hierarchy.dendrogram(tree, ax=axes[name], **look)["leaves"])
        axes[name].set_axis_off()
    shown, ax, colours = z.iloc[orders[0], orders[1]], axes["map"], style.palette(shoals.groups)
    image = ax.imshow(shown.T, "RdBu_r", vmin=-2.5, vmax=2.5, aspect="auto", origin="lower")
    ax.set_yticks(range(z.shape[1]), in_words(shown.columns), fontsize=8)
    tints = [colours[group] for group in shoals.recordings["group"][shown.index]]
    ax.imshow(to_rgba_array(tints)[None], aspect="auto", extent=(-0.5, len(z) - 0.5, -1.7, -0.8))
    ax.set(xticks=[], xlabel="Recordings, with their groups", ylim=(-1.7, z.shape[1] - 0.5))
    ax.spines[:].set_visible(False)
    axes["beside"].set_ylim(10 * np.array(ax.get_ylim()) + 5)  # a tree's leaves are 10 apart
    ax.tick_params(length=0)
    fig.colorbar(image, cax=axes["scale"], label="z-score")
    plotting.key(fig, colours)
    return fig
