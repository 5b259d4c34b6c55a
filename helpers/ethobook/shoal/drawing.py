"""Pieces that the study's figures share."""

import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ethobook import style
from ethobook.shoal import design


def wrapped(names: Iterable[str], width: int = 14) -> list[str]:
    return [textwrap.fill(str(name), width) for name in names]


def box(ax: Any, names: Iterable[str]) -> None:
    """Label the axes of a small 2D or 3D panel."""
    for axis, name in zip("xyz", names, strict=False):
        getattr(ax, f"set_{axis}label")(name, fontsize=8, labelpad=-5 if ax.name == "3d" else 2)
    ax.tick_params(labelsize=7, pad=-3 if ax.name == "3d" else 2)
    ax.locator_params(nbins=3, integer=True)
    if ax.name == "3d":
        ax.set_box_aspect((4, 4, 3), zoom=0.92)
    else:
        ax.set_aspect("equal")


def projection(dimensions: int) -> dict[str, str]:
    return {"projection": "3d"} if dimensions == 3 else {}


def by_group(
    ax: Axes, values: pd.Series, table: pd.DataFrame, small: pd.Series | None = None
) -> None:
    """Draw a dot for each row of `table` and a bar at each group's median.

    `small` holds values of fish, indexed by recording and individual. Lines join repeated measures.
    """
    group = table["group"]
    colours = style.palette(group.cat.categories)
    within = group.groupby(group, observed=True)
    x = group.cat.codes + 0.6 * ((within.cumcount() + 0.5) / within.transform("size") - 0.5)
    if small is not None:
        where = x[small.index.get_level_values("recording")]
        ax.plot(where, small, ".", color=style.GREY, ms=1.5 if len(table) > 6 else 4, alpha=0.6)
    if design.is_repeated(table):
        points = pd.DataFrame({"x": x, "y": values[x.index]}).sort_values("x")
        lines = [rows.to_numpy() for _, rows in points.groupby(table["shoal"])]
        ax.add_collection(LineCollection(lines, colors=style.GREY, lw=0.5))
    ax.scatter(x, values[x.index], 13, [colours[name] for name in group], lw=0, zorder=3)
    medians, middle = values.groupby(group, observed=False).median(), np.arange(len(colours))
    ax.hlines(medians, middle - 0.38, middle + 0.38, "black", lw=1, zorder=4)
    ax.set(xticks=[], xlim=(-0.6, len(colours) - 0.4))
    ax.tick_params(labelsize=8)
