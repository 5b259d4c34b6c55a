"""One look for every figure, in colours that colour-blind readers can tell apart."""

from collections.abc import Iterable

import matplotlib as mpl
from cycler import cycler

# Okabe and Ito's palette, with its pale yellow last.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333", "#F0E442"]
GREY, DARK, WATER = "#8A8A8A", COLOURS[6], "#DCEEF9"
MODEL_COLOURS = {"baseline": GREY, "paper": COLOURS[4], "recommended": COLOURS[2]}


def use() -> None:
    """Apply the book's style to the figures made from now on."""
    mpl.rcParams.update(
        {
            "figure.figsize": (7.0, 3.4),
            "figure.constrained_layout.use": True,
            "figure.labelsize": 10,
            "font.size": 10,
            "axes.titlesize": 10.5,
            "axes.titlelocation": "left",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.prop_cycle": cycler(color=COLOURS),
            "legend.frameon": False,
            "legend.fontsize": 9,
            "image.cmap": "viridis",
            "pdf.fonttype": 42,
            "text.parse_math": False,  # a $ in a user's group name is text
        }
    )


def palette(names: Iterable[str]) -> dict[str, str]:
    """Give each name a colour, in order."""
    names = list(names)
    if len(names) <= len(COLOURS):
        return dict(zip(names, COLOURS, strict=False))
    ramp = mpl.colormaps["cividis"].resampled(len(names))
    return {name: mpl.colors.to_hex(ramp(i)) for i, name in enumerate(names)}
