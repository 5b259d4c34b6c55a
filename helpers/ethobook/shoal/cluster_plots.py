"""Figures of the paper's windows, representations and clusters."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from sklearn.decomposition import PCA

from ethobook import plotting, style
from ethobook.shoal import drawing
from ethobook.shoal.representations import Representations

SPACES = ("raw", "PCA 3", "PCA 8", "autoencoder", "sharpened")
COLOURS = dict(
    zip(SPACES, [style.GREY, style.COLOURS[5], *style.COLOURS[:2], style.COLOURS[3]], strict=True)
)


def window(cut: xr.DataArray, unit: str) -> Figure:
    """Draw each channel of the first window."""
    fig = _channels(cut, {"raw": cut.values[0]})
    units = {"speed": f"{unit}/frame", "acceleration": f"{unit}/frame²", "turn": "radians"}
    for ax, name in zip(fig.axes, cut["channel"].values, strict=True):
        ax.set_ylabel(units.get(name, unit), fontsize=8)
    return fig


def _channels(cut: xr.DataArray, versions: Mapping[str, np.ndarray], **options: bool) -> Figure:
    names = cut["channel"].values
    fig, axes = plotting.panels(len(names), 4, 1.6, 0.3, **options)
    for column, (ax, name) in enumerate(zip(axes, names, strict=True)):
        for version, values in versions.items():
            ax.plot(values[:, column], color=COLOURS[version], lw=1.2)
        ax.set(title=name, xlabel="Frame")
        ax.tick_params(labelsize=8)
    if len(versions) > 1:
        plotting.key(fig, {name: COLOURS[name] for name in versions})
    return fig


def rebuilt(cut: xr.DataArray, scaled: np.ndarray, row: int, fitted: Representations) -> Figure:
    """Draw one standardised window beside what eight numbers keep of it."""
    one = scaled[[row]]
    linear = fitted.pca.inverse_transform(fitted.pca.transform(one.reshape(1, -1)))
    versions = {"raw": one[0], "PCA 8": linear.reshape(one[0].shape)}
    versions["autoencoder"] = fitted.autoencoder.reconstruct(one)[0]
    fig = _channels(cut, versions, sharey=True)
    fig.supylabel("z-score")
    return fig


def scatters(points: np.ndarray, labels: Mapping[str, np.ndarray], names: list[str]) -> Figure:
    """Draw the same 2D or 3D points once for each clustering."""
    kind = drawing.projection(points.shape[1])
    fig, axes = plotting.panels(len(labels), 2, 2.7, subplot_kw=kind)
    for ax, (title, found) in zip(axes, labels.items(), strict=True):
        ax.scatter(*points.T, color=_colours(found), sizes=[6], lw=0, alpha=0.8, rasterized=True)
        ax.set_title(title)
        ax.margins(0)
        drawing.box(ax, names)
    return fig


def latent_scatters(latents: np.ndarray, labels: Mapping[str, np.ndarray]) -> Figure:
    """Draw clusterings of the latents on their first three principal components."""
    return scatters(PCA(3).fit_transform(latents), labels, ["PC 1", "PC 2", "PC 3"])


def place_and_speed(cut: xr.DataArray, labels: np.ndarray, unit: str, fps: float) -> Figure:
    """Draw where each cluster's windows lie, and how fast they are."""
    first, *others = (name for name in cut["channel"].values if name in ("x", "y", "z"))
    fig, (*maps, ax) = plotting.panels(len(others) + 1, 3, 3.4 - 0.4 * len(others))
    means = cut.mean("frame").to_pandas()
    for panel, name in zip(maps, others, strict=True):
        panel.scatter(means[first], means[name], c=_colours(labels), s=7, lw=0, alpha=0.8)
        panel.set(xlabel=f"{first} ({unit})", ylabel=f"{name} ({unit})")
        panel.set_aspect("equal", "datalim")
    maps[0].set_title("Where each window is")
    speed = means["speed"] * fps
    x = labels + 1 + np.random.default_rng(0).uniform(-0.3, 0.3, len(labels))
    ax.scatter(x, speed, c=_colours(labels), s=7, lw=0, alpha=0.8)
    ax.set(xticks=np.unique(labels) + 1, xlabel="Cluster", ylabel=f"Speed ({unit}/s)")
    ax.set_title("How fast it is")
    return fig


def training(fitted: Representations, held_out: np.ndarray) -> Figure:
    """Draw the autoencoder's learning curve, and each representation's final error."""
    fig, (left, right) = plotting.panels(2, 2, 2.8, sharey=True)
    history = fitted.autoencoder.history_
    left.plot(history["train"], "--", color=COLOURS["autoencoder"], label="training")
    left.plot(history["held_out"], color=COLOURS["autoencoder"], label="held out")
    left.set(xlabel="Epoch", ylabel="Mean squared error", title="The autoencoder learns")
    left.locator_params("x", integer=True)
    left.legend()
    _errors(right, fitted.errors, held_out)
    left.set_ylim(0, 1.35 * max(history.max(axis=None), fitted.errors[held_out].mean().max()))
    return fig


def _errors(ax: Axes, errors: pd.DataFrame, held_out: np.ndarray) -> None:
    x, colours = np.arange(errors.shape[1]), [COLOURS[name] for name in errors]
    ax.bar(x - 0.2, errors[~held_out].mean(), 0.38, color=colours, alpha=0.4)
    ax.bar(x + 0.2, errors[held_out].mean(), 0.38, color=colours)
    ax.set_xticks(x, errors.columns, fontsize=8)
    ax.set_title("Training (pale) and held out")


def bars(scores: pd.DataFrame, titles: Mapping[str, str]) -> Figure:
    """Draw the named columns of `clustering.scores`, with a bar for every clustering."""
    fig, axes = plotting.panels(len(titles), 4, 2.8)
    spaces, methods = (scores.index.unique(level) for level in (0, 1))
    for ax, (name, title) in zip(axes, titles.items(), strict=True):
        for offset, space in zip(plotting.offsets(len(spaces), 0.8), spaces, strict=True):
            x = np.arange(len(methods)) + offset
            ax.bar(x, scores.loc[space, name], 0.8 / len(spaces), color=COLOURS[space])
        ax.set_xticks(range(len(methods)), methods, fontsize=7.5 if len(titles) > 2 else 9)
        ax.set_title(title)
    plotting.key(fig, {space: COLOURS[space] for space in spaces})
    return fig


def compactness(scores: pd.DataFrame) -> Figure:
    """Draw the internal scores, with both silhouettes on one scale."""
    titles = {
        "silhouette": "Silhouette, own space",
        "silhouette_raw": "Silhouette, raw space",
        "davies_bouldin": "Davies-Bouldin",
    }
    fig = bars(scores, titles)
    fig.axes[1].sharey(fig.axes[0])
    fig.axes[1].autoscale()
    return fig


def sharpening(spaces: Mapping[str, np.ndarray], labels: Mapping[str, np.ndarray]) -> Figure:
    """Draw latent spaces on their first two principal components, coloured by their clusters."""
    fig, axes = plotting.panels(len(labels), 4, 3)
    for ax, (name, found) in zip(axes, labels.items(), strict=True):
        x, y = PCA(2).fit_transform(spaces[name]).T
        ax.scatter(x, y, c=_colours(found), s=7, lw=0)
        ax.set(title=name, xlabel="PC 1", ylabel="PC 2")
    return fig


def robustness(elbows: Mapping[str, pd.Series], by_length: pd.DataFrame) -> Figure:
    """Draw the elbow curves, and k-means' scores against the length of the windows."""
    names = {"silhouette": "Silhouette", "ari": "ARI with the groups"}
    shown = [name for name in names if name in by_length]
    fig, (first, *others) = plotting.panels(1 + len(shown), 3, 2.8)
    for space, curve in elbows.items():
        first.plot(curve, "o-", color=COLOURS[space], ms=3)
    first.set(xlabel="Clusters, k", ylabel="Spread left within clusters", xticks=[1, 4, 7, 10])
    first.set_ylim(0, 1.05)
    for ax, name in zip(others, shown, strict=True):
        for space, curve in by_length[name].unstack().items():
            ax.plot(curve.index.astype(str), curve, "o-", color=COLOURS[space], ms=4)
        ax.set(xlabel="Frames in a window", ylabel=names[name])
        ax.update_datalim([(0, 0)])
        ax.autoscale_view()
    plotting.key(fig, {space: COLOURS[space] for space in elbows})
    return fig


def method_trees(by_group: pd.DataFrame) -> Figure:
    """Join the methods whose scores, group by group, are most alike (the paper's Figure S1)."""
    fig, axes = plotting.panels(2, 2, 1.9)
    titles = {"silhouette": "Silhouette", "davies_bouldin": "Davies-Bouldin"}
    for ax, (name, title) in zip(axes, titles.items(), strict=True):
        profile = by_group[name].unstack("group")
        tree = hierarchy.linkage(profile.fillna(profile.mean()).fillna(0), "average")
        look = {"orientation": "right", "leaf_font_size": 9, "link_color_func": lambda _: "black"}
        hierarchy.dendrogram(
            tree + np.array([0, 0, 1e-9, 0]), labels=[*profile.index], ax=ax, **look
        )
        ax.set(title=title, xlabel="Distance between profiles")
    return fig


def _colours(labels: np.ndarray) -> np.ndarray:
    return np.array([*style.palette(map(str, range(labels.max() + 1))).values()])[labels]
