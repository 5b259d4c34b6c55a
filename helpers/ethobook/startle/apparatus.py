"""A diagram of the apparatus and of the four types of trial."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Arc, Circle, Ellipse, Polygon, Rectangle

from ethobook.plotting import POINTER
from ethobook.style import COLOURS, DARK, GREY

FUR = "#A58B74"


def draw() -> Figure:
    """Draw a mouse on its platform, and what it hears in each type of trial."""
    figure, (side, sounds) = plt.subplots(1, 2, figsize=(7, 2.7), width_ratios=(1.15, 1))
    _chamber(side)
    sounds.set(xlim=(-3.2, 10), ylim=(-3.6, 1.05), title="What it hears")
    rows: dict[str, list[tuple[float, float, float]]] = {  # each sound's start, length and height
        "pulse": [(7, 1, 0.7)],
        "prepulse": [(3, 1, 0.22), (7, 1, 0.7)],
        "gap": [(0, 3, 0.15), (4.7, 5.3, 0.15), (7, 1, 0.7)],
        "no sound": [],
    }
    for row, (name, played) in enumerate(rows.items()):
        sounds.plot([0, 10], [-row, -row], color=GREY, lw=0.8)
        sounds.text(-0.3, -row, name, ha="right")
        for start, length, height in played:
            colour = COLOURS[1] if height > 0.5 else COLOURS[0]
            sounds.add_patch(Rectangle((start, -row), length, height, color=colour, lw=0))
    for x, y, words in [(8.2, 0.3, "loud"), (2.7, -0.68, "soft"), (0, -1.75, "noise")]:
        sounds.text(x, y, words, fontsize=9, color=DARK)
    sounds.text(10, -3.4, "time →", ha="right", fontsize=9, color=DARK)
    sounds.set_axis_off()
    return figure


def _chamber(ax: Axes) -> None:
    ax.add_patch(Rectangle((0, 0), 6, 6, fill=False, color=GREY, lw=2))
    ax.add_patch(Polygon([(2.7, 5.8), (3.3, 5.8), (3.7, 5.1), (2.3, 5.1)], color=DARK))
    for size in (1.4, 2.2, 3.0):
        ax.add_patch(Arc((3, 5.3), size, size, theta1=235, theta2=305, color=COLOURS[1], lw=1.3))
    ax.add_patch(Rectangle((0.9, 1.3), 4.2, 1.9, fill=False, color=GREY, ls="--"))
    ax.add_patch(Rectangle((0.6, 1.0), 4.8, 0.3, color=GREY, lw=0))
    ax.add_patch(Rectangle((2.4, 0.05), 1.2, 0.95, color=COLOURS[0], lw=0))
    ax.add_patch(Ellipse((2.9, 1.9), 1.9, 1.15, color=FUR))
    ax.add_patch(Ellipse((3.95, 2.0), 1.15, 0.65, angle=-20, color=FUR))
    ax.add_patch(Circle((3.7, 2.45), 0.22, color=FUR))
    ax.add_patch(Circle((4.1, 2.07), 0.05, color=DARK))
    tail = np.linspace(0, 1, 20)
    ax.plot(2.05 - tail, 1.6 + 0.7 * tail**3 - 0.15 * np.sin(np.pi * tail), color=FUR, lw=1.5)
    parts = {
        5.4: "loudspeaker",
        4.1: "quiet box",
        2.6: "cage",
        1.2: "platform",
        0.3: "force sensor",
    }
    for (y, name), x in zip(parts.items(), (3.5, 6, 5.1, 5.4, 3.6), strict=True):
        ax.annotate(name, (x, y), (6.6, y), **POINTER)
    ax.set(xlim=(-0.2, 9.8), ylim=(-0.2, 6.2), title="From the side", aspect="equal")
    ax.set_axis_off()
