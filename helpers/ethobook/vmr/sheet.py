"""The experiment sheet: one row for each plate."""

import xarray as xr

from ethobook import groups
from ethobook.experiment import Column, Contents
from ethobook.vmr.exports import MAX_WELL_BINS, read_export

MAX_PLATES = 1000
LIMITS = f"{MAX_PLATES:,} plates, each with {MAX_WELL_BINS:,} time bins over all its wells"
ENDINGS = (".xls", ".xlsx", ".csv", ".txt", ".tsv")
COLUMNS = (
    Column("file", "The recording; files that continue one clock take a row each", "file", True),
    Column("plate", "The plate's name", "name", True),
    Column(
        "plate_map",
        "Which group is in which well, unless the recording says",
        "file",
        clue="^(?!.*light).*(map|plan|layout)",
        shared=True,
    ),
    Column("onset", "The second at which the light changed, if it did so once", "number"),
    Column(
        "events",
        "Instead of `onset`, a table of each change's `time` and `light`",
        "file",
        clue="event|transition",
        shared=True,
    ),
    Column("stimulus", "`on` or `off`, if the sheet has an `onset` for both"),
    Column("part", "The worksheet, plate or box (1, 2), where a file holds several"),
    Column(
        "light_map",
        "Each well's light intensity, laid out like a plate map",
        "file",
        clue="^light$|light.?map",
        shared=True,
    ),
    Column("area", "The ZebraLab area to read; the default is the whole well"),
    Column("exclude_wells", "Wells to leave out, such as `A1 B7`"),
    Column("unit", "The unit of distance, if the recording does not name it"),
)


USUAL = (("plate_map",), ("onset", "events"))
open_recording = read_export


def contents(activity: xr.DataArray) -> Contents:
    return Contents(activity.attrs["provenance"], groups.describe(activity, "larva"))
