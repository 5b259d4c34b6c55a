"""The experiment sheet: one row for each recording."""

import xarray as xr

from ethobook import groups
from ethobook.experiment import Column, Contents
from ethobook.startle.formats import read_recording
from ethobook.startle.trials import MAX_VALUES

MAX_RECORDINGS = 20_000
LIMITS = f"{MAX_RECORDINGS:,} recordings, with {MAX_VALUES:,} samples in all their trials"
ENDINGS = (".csv", ".txt", ".tsv", ".xls", ".xlsx", ".npy", ".pasta")
COLUMNS = (
    Column("file", "The waveforms", "file", True),
    Column("animal", "The animal's name; it may have several rows, but one group", "name", True),
    Column("rate", "Samples a second, the same in every row", "number", True),
    Column(
        "onset",
        "Seconds from a trial's first sample to the pulse; not needed for a continuous record, "
        "or if the file's times are negative before the pulse",
        "number",
    ),
    Column("group", "The animal's treatment or genotype", "name"),
    Column(
        "trials",
        "A table of what was played",
        "file",
        clue="trials$|schedule|protocol",
        shared=True,
    ),
    Column("session", "An animal's rows with one session continue one another; others stand alone"),
    Column("part", "The worksheet, or else the column with this animal's signal, such as `Encl 2`"),
    Column("mass", "The animal's mass, for `per_mass`", "number"),
    Column("unit", "The signal's unit"),
)


USUAL = (("onset", "trials"), ("group",))
open_recording = read_recording


def contents(waveforms: xr.DataArray) -> Contents:
    return Contents(waveforms.attrs["provenance"], groups.describe(waveforms))
