"""A diagram of the apparatus."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, Polygon, Rectangle, Wedge

from ethobook.plotting import POINTER
from ethobook.style import COLOURS, DARK, GREY, WATER

SKIN = "#C9C2B4"
CENTRED = POINTER | {"ha": "center"}


def draw() -> Figure:
    """Draw the microscope from the side, and the head-fixed larva from above."""
    figure, (side, top) = plt.subplots(1, 2, figsize=(7, 2.8))
    side.add_patch(Wedge((3, 2.4), 1.3, 0, 180, fc=WATER, ec=GREY))
    side.plot([0.3, 7.5], [2.4, 2.4], color=GREY, lw=2)
    side.add_patch(Polygon([(3.3, 2.7), (6.8, 2.9), (3.3, 3.1)], color=SKIN))
    side.add_patch(Ellipse((3, 2.9), 1.5, 0.65, color=SKIN))
    side.plot([0, 3.7], [3.02, 3.02], color=COLOURS[0], lw=2)
    side.add_patch(Polygon([(3, 3.05), (2.6, 4.6), (3.4, 4.6)], color=COLOURS[2], alpha=0.4, lw=0))
    side.add_patch(Polygon([(2.6, 4.6), (3.4, 4.6), (3.7, 5.8), (2.3, 5.8)], color=DARK))
    side.add_patch(Polygon([(5.4, 1.1), (4.2, 2.35), (6.8, 2.35)], color=GREY, alpha=0.15, lw=0))
    side.add_patch(Rectangle((4.9, 0.3), 1, 0.8, color=DARK))
    side.annotate("brain camera,\n10 frames a second", (3.6, 5.2), (6.6, 5.2), **CENTRED)
    side.annotate("tail camera,\n200 a second", (4.9, 0.7), (2.2, 0.7), **CENTRED)
    side.annotate("sheet\nof light", (0.8, 3.05), (0.8, 4.2), **CENTRED)
    side.set_title("From the side")

    top.add_patch(Ellipse((2.2, 3), 4, 3.4, fc=WATER, ec=GREY))
    along = np.linspace(0, 1, 30)
    for bend, alpha in ((1.3, 0.35), (-1.3, 0.35), (0, 1)):
        spine, half = 3 + bend * (along - 0.2).clip(min=0) ** 2 / 0.64, 0.4 * (1.05 - along)
        top.fill_between(3 + 5.5 * along, spine - half, spine + half, fc=SKIN, alpha=alpha)
    top.add_patch(Ellipse((2.2, 3), 2.8, 1.5, color=SKIN))
    for y in (2.4, 3.6):
        top.add_patch(Ellipse((1.45, y), 0.7, 0.42, color=DARK))
    cells = np.random.default_rng(0).uniform((1.5, 2.7), (3.3, 3.3), (45, 2))
    top.scatter(*cells.T, s=5, color=COLOURS[2], linewidths=0, zorder=3)
    top.annotate("head held in gel", (2.2, 4.4), (2.2, 5.5), **CENTRED)
    top.annotate("glowing neurons", (2.6, 2.8), (2.6, 0.5), **CENTRED)
    top.annotate("free tail", (7.3, 3.7), (6.6, 5.2), **CENTRED)
    top.set_title("From above")
    for ax in (side, top):
        ax.set(aspect="equal", xlim=(-0.2, 9), ylim=(0, 6))
        ax.set_axis_off()
    return figure
