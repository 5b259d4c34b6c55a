"""A diagram of the apparatus."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle

from ethobook.style import COLOURS, DARK, GREY, WATER

OUTLINE = np.array([5, 3 + 1.3j, 1.3j, -3 + 0.3j, -5 + 1.4j]) / 9  # of a fish's upper half
X, Y, Z = np.array([[0.2, 0.5, 0.8], [0.75, 0.25, 0.55], [0.25, 0.45, 0.78]])  # shares of the tank


def draw() -> Figure:
    """Draw the camera, tank and mirror from the side, and the two views in the camera's picture."""
    figure, (rig, picture) = plt.subplots(1, 2, figsize=(7, 3), width_ratios=[5, 3])
    _tank(rig, 0, 3, X, Z)
    rig.plot([0, 4], [8, 4], color=GREY, lw=4, solid_capstyle="butt")
    rig.add_patch(Rectangle((-8.2, 3.3), 1.5, 1.1, color=DARK))
    rig.add_patch(Rectangle((-6.7, 3.55), 0.5, 0.6, color=DARK))
    rig.plot([-6.1, 2, 2], [4, 6, 3], "--", [-6.1, 0], [3.7, 1.5], "--", color=GREY, lw=1)
    names = {"camera": (-7.3, 4.9), "mirror": (3.4, 6.5), "tank, 20 cm": (2, -0.7)}
    for name, place in names.items():
        rig.annotate(name, place, ha="center", va="center")
    rig.set(xlim=(-8.6, 5), ylim=(-1.2, 8.4), title="One camera and a mirror")

    _tank(picture, 4.2, 4, Y, X)
    _tank(picture, 0, 3, Y, Z)
    for name, height in {"from above:\ny and x": 6.2, "from the side:\ny and z": 1.5}.items():
        picture.annotate(name, (4.3, height), va="center")
    picture.set(xlim=(-0.2, 8), ylim=(-1.2, 8.4), title="What it sees")
    for ax in (rig, picture):
        ax.set_aspect("equal")
        ax.set_axis_off()
    return figure


def _tank(ax: Axes, bottom: float, height: float, across: np.ndarray, up: np.ndarray) -> None:
    ax.add_patch(Rectangle((0, bottom), 4, height, fc=WATER, ec=GREY, lw=1.5))
    for place, colour in zip(4 * across + 1j * (bottom + height * up), COLOURS, strict=False):
        fish = place + np.r_[OUTLINE, OUTLINE[::-1].conj()]
        ax.add_patch(Polygon(np.c_[fish.real, fish.imag], color=colour, lw=0))
