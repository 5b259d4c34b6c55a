"""A diagram of the apparatus."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Ellipse, Polygon, Rectangle
from scipy.interpolate import CubicSpline

from ethobook.plotting import POINTER
from ethobook.style import COLOURS, DARK, GREY, WATER


def draw() -> Figure:
    """Draw the pool from the side, and from above with an early and a late swim."""
    figure, (side, top) = plt.subplots(1, 2, figsize=(7, 2.9))
    side.add_patch(Polygon([(3.5, 5.3), (0, 2.2), (7, 2.2)], color=GREY, alpha=0.1, lw=0))
    side.add_patch(Rectangle((2.9, 5.6), 1.2, 0.8, color=DARK))
    side.add_patch(Rectangle((3.25, 5.3), 0.5, 0.3, color=DARK))
    side.add_patch(Rectangle((0, 0), 7, 1.5, color=WATER, lw=0))
    side.plot([0, 0, 7, 7], [2.2, 0, 0, 2.2], color=GREY, lw=2)
    side.add_patch(Rectangle((4.7, 1.12), 0.9, 0.16, color=DARK))
    side.plot([5.15, 5.15], [0.05, 1.15], color=DARK, lw=2)
    side.add_patch(Ellipse((2, 1.47), 0.9, 0.36, color=DARK))
    side.add_patch(Ellipse((2.5, 1.63), 0.42, 0.25, angle=15, color=DARK))
    side.plot([1.6, 1.25, 0.85], [1.45, 1.32, 1.4], color=DARK, lw=1)
    side.plot(6.6, 4.2, "^", color=COLOURS[2], ms=12)
    side.annotate("camera", (4.1, 6), (7.5, 6), **POINTER)
    side.annotate("landmark", (6.9, 4.2), (7.5, 4.2), **POINTER)
    side.annotate("hidden\nplatform", (5.6, 1.2), (7.5, 1.9), **POINTER)
    side.annotate("cloudy water", (6.4, 0.4), (7.5, 0.4), **POINTER)
    side.set(xlim=(-0.2, 10.6), ylim=(-0.4, 6.7), title="From the side")

    top.add_patch(Circle((0, 0), 1, fc=WATER, ec=GREY, lw=2))
    top.plot([-1, 1, np.nan, 0, 0], [0, 0, np.nan, -1, 1], color=GREY, ls=":", lw=0.8)
    goal, wall = 0.38 + 0.38j, 0.9 * np.exp(-1j * np.radians(np.arange(135, 460, 27)))
    swims = {
        "first day": [*wall, -0.1 - 0.55j, 0.45 - 0.3j, 0.3 + 0.05j, goal],
        "fifth day": [wall[0], -0.35 - 0.25j, 0.05 + 0.2j, goal],
    }
    for (name, stops), colour in zip(swims.items(), COLOURS[1::-1], strict=True):
        z = CubicSpline(range(len(stops)), stops)(np.linspace(0, len(stops) - 1, 200))
        top.plot(z.real, z.imag, color=colour, lw=1.4, label=name)
    top.add_patch(Circle((goal.real, goal.imag), 0.09, color=DARK, zorder=3))
    top.plot(wall[0].real, wall[0].imag, "o", mfc="white", mec="black", ms=5)
    for x, y, shape in [(1.05, 0.75, "^"), (-1.05, 0.75, "s"), (1.05, -0.75, "*")]:
        top.plot(x, y, shape, color=COLOURS[2], ms=11)
    top.annotate("release", (-0.68, -0.66), (-1.45, -1), **POINTER)
    top.legend(loc="center left", bbox_to_anchor=(0.8, 0.5), handlelength=1.2)
    top.set(xlim=(-1.5, 1.8), ylim=(-1.1, 1.07), title="From above")
    for ax in (side, top):
        ax.set_aspect("equal")
        ax.set_axis_off()
    return figure
