"""Figures of the tensor: recordings, response curves, corrections and CP factors."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ethobook import plotting, style
from ethobook.vmr.cp import CP
from ethobook.vmr.tensor import after, larvae, median_larva, total_distance

TIME = "Time from the light change (s)"


def colours(activity: xr.DataArray) -> dict[str, str]:
    """Return each group's colour."""
    return style.palette(activity.attrs["groups"])


def unit(activity: xr.DataArray) -> str:
    """Return the unit of distance."""
    return str(activity["unit"].values) or "file units"


def _edges(activity: xr.DataArray) -> np.ndarray:
    time = activity["time"].values
    return np.append(time, time[-1] + float(activity["bin_width"]))


def _per_bin(activity: xr.DataArray) -> str:
    return f"Distance ({unit(activity)} per {float(activity['bin_width']):g} s)"


def _shade_darkness(ax: Axes, activity: xr.DataArray) -> None:
    first, last = _edges(activity)[[0, -1]]
    dark = (0, last) if activity.attrs["stimulus"] == "off" else (first, 0)
    ax.axvspan(*dark, color="#ECECF1", lw=0, zorder=0)
    ax.set_xlim(first, last)


def recording(activity: xr.DataArray, larva: str) -> Figure:
    """Draw each measurement of one larva against time, with darkness shaded."""
    one = activity.sel(larva=larva)
    names = one["measurement"].values
    fig, axes = plotting.panels(len(names), 1, 0.42, 1.2, sharex=True)
    for ax, name, values in zip(axes, names, one.values, strict=True):
        speed = {"sml": 1, "lar": 2}.get(name[:3], 0)
        ax.stairs(values, _edges(one), fill=True, color=style.COLOURS[[5, 0, 6][speed]])
        kind = " (s)" if name.endswith("dur") else f" ({unit(one)})" if "dist" in name else ""
        ax.set_ylabel(name + kind, rotation=0, ha="right", va="center")
        ax.set_yticks([float(f"{values.max():.3g}")])
        ax.tick_params(axis="y", labelsize=8)
        _shade_darkness(ax, activity)
    axes[0].set_title(
        f"Plate {one['plate'].item()}, well {one['well'].item()}: {one['group'].item()}"
    )
    axes[-1].set_xlabel(TIME + "; darkness is shaded")
    fig.align_ylabels()
    return fig


def typical_larvae(activity: xr.DataArray) -> Figure:
    """Draw the distance of each group's median larva."""
    palette, distance = colours(activity), total_distance(activity)
    fig, axes = plotting.panels(len(palette), 1, 1.1, 0.7, sharex=True, sharey=True)
    for ax, (group, colour) in zip(axes, palette.items(), strict=True):
        one = distance.sel(larva=median_larva(activity, group))
        ax.stairs(one.values, _edges(activity), fill=True, color=colour)
        ax.set_title(group)
        _shade_darkness(ax, activity)
    axes[-1].set_xlabel(TIME + "; darkness is shaded")
    fig.supylabel(_per_bin(activity))
    return fig


def raster(activity: xr.DataArray) -> Figure:
    """Draw every larva's distance as a row of colour, one panel for each group."""
    groups = activity.attrs["groups"]
    distance, edges = total_distance(activity).values, _edges(activity)
    fig, axes = plotting.panels(len(groups), 1, 1.4, 1, sharex=True)
    limits = {"vmin": distance.min(), "vmax": np.quantile(distance, 0.995)}
    for ax, group in zip(axes, groups, strict=True):
        rows = distance[activity["group"].values == group]
        extent = (edges[0], edges[-1], len(rows), 0)
        image = ax.imshow(rows, aspect="auto", cmap="Greys", extent=extent, **limits)
        ax.set(title=f"{group} ({len(rows)} larvae, in order of plate)", yticks=[])
    axes[-1].set_xlabel(TIME)
    fig.colorbar(image, ax=axes, label=_per_bin(activity), extend="max", aspect=30)
    return fig


def response(activity: xr.DataArray, ax: Axes | None = None) -> Axes:
    """Draw each group's mean distance, with its standard error over plates.

    A group on fewer than three plates gets the standard error over larvae.
    """
    ax = plotting.axes(ax)
    distance, table = total_distance(activity).to_pandas(), larvae(activity)
    centres = activity["time"].values + float(activity["bin_width"]) / 2
    for group, colour in colours(activity).items():
        rows = distance[table["group"] == group]
        by_plate = rows.groupby(table["plate"]).mean()
        rows, over = (by_plate, "plates") if len(by_plate) >= 3 else (rows, "larvae")
        mean, error = rows.mean(), rows.sem()
        look = {"label": f"{group} ({len(rows)} {over})", "marker": "." * (len(centres) < 40)}
        plotting.band(ax, centres, mean - error, mean, mean + error, colour, lw=1.2, **look)
    _shade_darkness(ax, activity)
    ax.set(xlabel=TIME, ylabel=_per_bin(activity))
    return ax


def responses(activity: xr.DataArray) -> Figure:
    """Draw the whole response, and beside it the first seconds if the bins are fine enough."""
    close_up = activity.sel(time=slice(-4, 11.9))
    if close_up.sizes["time"] < 6 or activity.sizes["time"] < 40:
        fig, whole = plt.subplots()
    else:
        fig, (whole, early) = plt.subplots(1, 2, sharey=True, width_ratios=[5, 2])
        response(close_up, early).set(ylabel="", xlabel="Time (s)", title="The first seconds")
    title = f"Light-{activity.attrs['stimulus']}: mean ± s.e., darkness shaded"
    response(activity, whole).set_title(title)
    whole.legend()
    return fig


def _by_plate(ax: Axes, activity: xr.DataArray, values: np.ndarray, **look: Any) -> None:
    """Draw a dot for each larva, with the groups side by side on each plate."""
    plate, names = pd.factorize(activity["plate"].values)
    palette = colours(activity)
    for offset, group in zip(plotting.offsets(len(palette), 0.8), palette, strict=True):
        own = activity["group"].values == group
        ax.plot(plate[own] + offset, values[own], "o", color=palette[group], mew=0, **look)
    named = np.arange(0, len(names), -(-len(names) // 16))
    crowded = sum(len(str(name)) + 1 for name in names[named]) > 36
    ax.set_xticks(named, names[named], rotation=90 * crowded)


def plate_levels(before_correction: xr.DataArray, corrected: xr.DataArray) -> Figure:
    """Draw each larva's mean distance by plate, before and after `remove_effects`."""
    fig, axes = plt.subplots(1, 2, sharey=True)
    for ax, data, title in zip(
        axes, (before_correction, corrected), ("As recorded", "Corrected"), strict=True
    ):
        levels = total_distance(after(data)).values.mean(axis=1)
        _by_plate(ax, data, levels, ms=3, alpha=0.7)
        means = pd.Series(levels).groupby(data["plate"].values, sort=False).mean()
        x = np.arange(len(means))
        ax.hlines(means, x - 0.42, x + 0.42, "black", lw=2, zorder=3)
        ax.set(title=title, xlabel="Plate (bar: its mean)")
    axes[0].set_ylabel(_per_bin(corrected))
    plotting.key(fig, colours(corrected))
    return fig


def resting_values(activity: xr.DataArray, ax: Axes | None = None) -> Axes:
    """Draw each larva's lowest distance before the light change, plate by plate."""
    ax = plotting.axes(ax)
    lowest = total_distance(activity.sel(time=slice(None, -1e-9))).values.min(axis=1)
    _by_plate(ax, activity, lowest, ms=7, alpha=0.5)
    ax.set(xlabel="Plate", ylabel=f"Distance in a second of rest ({unit(activity)})")
    ax.legend(ax.lines, list(colours(activity)), **plotting.BESIDE)
    return ax


def unfolding() -> Figure:
    """Draw a small tensor, and the two ways to flatten it."""
    values = np.random.default_rng(3).uniform(0.25, 0.9, (3, 5, 4))  # measurement, larva, time
    tinted = np.array(
        [
            plt.get_cmap(name)(v)
            for name, v in zip(["Blues", "Oranges", "Greens"], values, strict=True)
        ]
    )
    fig, (cube, index, sheet) = plt.subplots(1, 3, figsize=(7, 2.3), width_ratios=[6, 4, 12])
    for depth in (2, 1, 0):
        shift = 0.9 * depth
        cube.imshow(tinted[depth], extent=(shift, shift + 4, shift, shift + 5))
    cube.set(xlim=(0, 5.8), ylim=(0, 6.8), title="Tensor", xlabel="time", ylabel="larvae")
    cube.annotate("measurements", (4.9, 0.45), rotation=45, ha="center", va="center", fontsize=8)
    index.imshow(values.mean(axis=0), cmap="Greys", vmin=0.1, vmax=1)
    index.set(title="Index", xlabel="time", ylabel="larvae")
    sheet.imshow(tinted.transpose(1, 2, 0, 3).reshape(5, 12, 4))
    sheet.vlines([2.5, 5.5, 8.5], -0.5, 4.5, color="white", lw=3)
    sheet.set(title="Concatenation", xlabel="second 1, second 2, …", ylabel="larvae")
    for ax in (cube, index, sheet):
        ax.set(xticks=[], yticks=[])
        ax.spines[:].set_visible(False)
    return fig


def scree(errors: pd.Series, rank: int, ax: Axes | None = None) -> Axes:
    """Draw reconstruction error against rank, and mark the rank in use."""
    ax = plotting.axes(ax, height=2.6)
    ax.plot(errors.index, errors, "o-", color=style.COLOURS[0], ms=4)
    ax.axvline(rank, color=style.GREY, ls=":", label="rank used below")
    ax.set(xlabel="Rank (number of components)", ylabel="Relative error")
    ax.locator_params(axis="x", integer=True)
    ax.legend()
    return ax


def factors(model: CP, activity: xr.DataArray) -> Figure:
    """Draw each component as a row: its measurements, its time course and the larvae's scores."""
    scores = model.transform(activity).assign(group=activity["group"].values)
    palette, names = colours(activity), model.time_factors_.columns
    fig, axes = plt.subplots(
        len(names), 3, figsize=(7.5, 1.3 + 1.25 * len(names)), sharex="col", squeeze=False,
        width_ratios=[3, 4, 2.5],
    )  # fmt: skip
    for (left, middle, right), name in zip(axes, names, strict=True):
        left.bar(
            model.measurement_factors_.index, model.measurement_factors_[name], color=style.GREY
        )
        left.set_ylabel(name.capitalize())
        left.tick_params(axis="x", rotation=90, labelsize=8)
        middle.plot(model.time_factors_[name], color="black", lw=0.9)
        sns.boxplot(
            scores, x="group", y=name, hue="group", order=palette, palette=palette, fliersize=1.5,
            ax=right,
        )  # fmt: skip
        right.set(xlabel="", ylabel="")
        right.tick_params(axis="x", rotation=45 if len(palette) > 2 else 0)
    for ax, title in zip(
        axes[0], ("Measurement weights", "Time weights", "Larva scores"), strict=True
    ):
        ax.set_title(title)
    axes[-1, 1].set_xlabel(TIME)
    return fig
