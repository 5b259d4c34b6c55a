"""A diagram of the apparatus."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon, Rectangle

from ethobook.plotting import POINTER
from ethobook.style import COLOURS, DARK, GREY, WATER


def draw() -> Figure:
    """Draw the recording box from the side, and the plate from above."""
    figure, (side, top) = plt.subplots(1, 2, figsize=(7, 2.7))
    side.add_patch(Rectangle((0, 0), 6, 6, fill=False, color=GREY, lw=2))
    side.add_patch(Polygon([(3, 4.6), (0.8, 1.9), (5.2, 1.9)], color=GREY, alpha=0.12, lw=0))
    side.add_patch(Rectangle((2.4, 4.9), 1.2, 0.8, color=DARK))
    side.add_patch(Rectangle((2.75, 4.6), 0.5, 0.3, color=DARK))
    side.add_patch(Rectangle((0.6, 0.4), 4.8, 0.45, color=COLOURS[4], lw=0))
    for left in 0.8 + 0.55 * np.arange(8):
        side.add_patch(Rectangle((left, 1.3), 0.55, 0.6, fc=WATER, ec=GREY))
        side.plot([left + 0.17, left + 0.38], [1.55, 1.6], color=DARK, lw=1.5)
    parts = {5.3: "infrared camera", 3.6: "light-tight box", 1.6: "plate", 0.5: "light, on or off"}
    for (y, name), x in zip(parts.items(), (3.6, 6, 5.2, 5.4), strict=True):
        side.annotate(name, (x, y), (6.6, y), **POINTER)
    side.set(xlim=(-0.2, 10.6), ylim=(-0.2, 6.2), title="From the side")

    rng = np.random.default_rng(0)
    top.add_patch(Rectangle((-0.75, -0.75), 8.5, 6.5, fill=False, color=GREY, lw=2))
    for (row, column), group in zip(np.ndindex(6, 8), rng.permutation(48) % 2, strict=True):
        top.add_patch(Circle((column, row), 0.43, fc=WATER, ec=GREY, lw=0.6))
        body = column + 1j * row + np.array([0.2, -0.25]) * np.exp(2j * np.pi * rng.random())
        top.plot(body.real, body.imag, "o-", color=COLOURS[group], markevery=[0], ms=3.5, lw=1.3)
    top.set_title("From above: two groups, mixed")
    for ax in (side, top):
        ax.set_aspect("equal")
        ax.set_axis_off()
    return figure
