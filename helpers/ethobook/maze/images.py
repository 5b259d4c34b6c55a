"""Pictures of paths, which are all that the paper's network sees."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from PIL import Image, ImageDraw, ImageOps

from ethobook import coordinates
from ethobook.errors import InputError
from ethobook.maze.swims import has_tracks, points
from ethobook.problems import Problems
from ethobook.provenance import Provenance
from ethobook.tables import where

CANVAS = 144  # pixels; every size of the paper divides it
MARGIN = 1.05  # pool radii from the centre to the picture's edge
ENDINGS = (".png", ".bmp", ".jpg", ".jpeg", ".tif", ".tiff", ".gif")
MAX_PIXELS = 25_000_000


def draw(swims: xr.DataArray, size: int = 24) -> np.ndarray:
    """Return (swim, size, size) pictures, with the path near 1 on a background of 0."""
    if has_tracks(swims):
        paths = points(swims).conj() / swims["radius"].values[:, None]  # rows count downwards
        canvases = (_line(path[np.isfinite(path)]) for path in paths)
    else:
        canvases = (Image.fromarray(picture) for picture in swims.values)
    shrunk = [np.asarray(canvas.resize((size, size), Image.Resampling.BOX)) for canvas in canvases]
    return np.array(shrunk, np.float32) / 255


def _line(path: np.ndarray) -> Image.Image:
    canvas = Image.new("L", (CANVAS, CANVAS))
    pixels = (path / MARGIN + 1 + 1j) * CANVAS / 2
    ImageDraw.Draw(canvas).line(pixels.view(float).tolist(), fill=255, width=2)
    return canvas


def from_files(
    table: pd.DataFrame, folder: Path, provenance: Provenance, problems: Problems
) -> xr.DataArray:
    """Read a picture for each row of the table, as `image(swim, row, column)` of bytes."""
    pictures = []
    for row, file in table["file"].items():
        with problems.at(where(table, row)):
            pictures.append(_read(folder / file))
    problems.stop_if_any()
    provenance.note(
        f"The files are pictures. Each was made grey and square, {CANVAS} pixels wide, "
        "with a dark background."
    )
    return xr.DataArray(
        np.array(pictures),
        dims=("swim", "row", "column"),
        coords={"swim": np.arange(len(table))} | coordinates.from_table(table, "swim"),
        name="image",
        attrs={"unit": "", "provenance": provenance},
    )


def _read(file: Path) -> np.ndarray:
    try:
        with Image.open(file, formats=["PNG", "BMP", "JPEG", "TIFF", "GIF"]) as picture:
            if picture.width * picture.height > MAX_PIXELS or picture.mode[0] in "IF":
                raise ValueError(f"it is over {MAX_PIXELS:,} pixels, or 8 bits a channel")
            colour = picture.convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(
            f"{file} is no usable picture ({error}). Save it as a small PNG."
        ) from error
    on_paper = Image.alpha_composite(Image.new("RGBA", colour.size, "white"), colour)
    grey = on_paper.convert("L").resize((CANVAS, CANVAS), Image.Resampling.BOX)
    return np.asarray(ImageOps.invert(grey) if np.median(np.asarray(grey)) > 127 else grey)
