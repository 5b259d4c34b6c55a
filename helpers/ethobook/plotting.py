"""Pieces that figures share: panels, legends, rows and bands."""

from collections.abc import Iterable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

PAGE = 7.0  # inches across
DOTTED: dict[str, Any] = {"color": "black", "ls": ":", "lw": 1}  # a line to compare with
ABOVE: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1)}  # places for a legend
BESIDE: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
POINTER: dict[str, Any] = {"va": "center", "arrowprops": {"arrowstyle": "-", "lw": 0.7}}


def axes(ax: Axes | None, height: float = 3.4) -> Axes:
    """Return `ax`, or the axes of a new figure as wide as the page and `height` inches tall."""
    return plt.subplots(figsize=(PAGE, height))[1] if ax is None else ax


def panels(
    n: int, columns: int, height: float, margin: float = 0, widest: float = PAGE, **options: Any
) -> tuple[Figure, list[Axes]]:
    """Return a figure of `n` panels, in up to `columns` columns. `options` go to `subplots`.

    In inches, each panel is `height` tall and at most `widest` across, and `margin` is the height
    added for a legend or a shared label.
    """
    columns = min(n, columns)
    rows = -(-n // columns)
    size = (min(PAGE, columns * widest), margin + rows * height)
    fig, grid = plt.subplots(rows, columns, figsize=size, squeeze=False, **options)
    for ax in grid.flat[n:]:
        ax.remove()
    return fig, list(grid.flat[:n])


def key(fig: Figure, marks: Mapping[str, Any] | None = None) -> None:
    """Put a legend above a figure, in as many rows as it needs.

    `marks` maps names to colours or artists. By default they are all that its panels label.
    """
    if marks is None:
        found = (zip(*ax.get_legend_handles_labels(), strict=True) for ax in fig.axes)
        marks = {name: handle for pairs in found for handle, name in pairs}
    handles = [
        Line2D([], [], color=mark, marker="o", ms=7, ls="") if isinstance(mark, str) else mark
        for mark in marks.values()
    ]
    look: dict[str, Any] = {"loc": "outside upper center", "handletextpad": 0.4, "columnspacing": 1}
    for lines in range(1, len(marks) + 1):
        legend = fig.legend(handles, list(marks), ncols=-(-len(marks) // lines), **look)
        if legend.get_window_extent().width < 0.98 * fig.bbox.width or lines == len(marks):
            break
        legend.remove()


def rows(ax: Axes, names: Iterable[str], reference: float | None = None) -> None:
    """Name the rows y = 0, 1, … from the top down, and draw a dotted line at x = `reference`."""
    names = list(names)
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.5, -0.5)
    if reference is not None:
        ax.axvline(reference, **DOTTED)


def band(ax: Axes, x: Any, low: Any, middle: Any, high: Any, colour: str, **look: Any) -> None:
    """Draw a line with the given `look`, over a pale band from `low` to `high`."""
    ax.fill_between(x, low, high, color=colour, alpha=0.2, lw=0)
    ax.plot(x, middle, color=colour, **look)


def offsets(n: int, width: float) -> np.ndarray:
    """Return the centres of `n` equal slots that fill `width` around zero."""
    return width * ((np.arange(n) + 0.5) / max(n, 1) - 0.5)


def spread(items: ArrayLike, most: int) -> np.ndarray:
    """Pick up to `most` evenly spaced items, from the first to the last."""
    items = np.asarray(items)
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]
