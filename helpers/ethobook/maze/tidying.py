"""From a tracker's positions to clean tracks around the pool's centre."""

from collections import Counter

import numpy as np
import xarray as xr

from ethobook.maze.swims import Track
from ethobook.provenance import Provenance
from ethobook.tracks.cleaning import clean_in_place

MAX_SPEED = 4.0  # pool radii a second, several times a rat's sprint
OUTSIDE = 1.25  # pool radii beyond which the tracker must be following something else


def tidy(position: xr.DataArray, centre: complex, radius: float) -> tuple[list[Track], Counter]:
    """Return a track for each individual, and counts of the faults that were mended.

    Time counts from the first row. Gaps are bridged with straight lines, and lost ends dropped.
    """
    xy = position.values[..., :2] - (centre.real, centre.imag)
    outside = np.hypot(xy[..., 0], xy[..., 1]) > OUTSIDE * radius
    cleaned, clock = np.where(outside[..., None], np.nan, xy), position.get_index("time").values
    mended, _ = clean_in_place(clock, cleaned, max_gap=np.inf, max_speed=MAX_SPEED * radius)
    time, z, filled = clock - clock[:1], cleaned @ (1, 1j), (cleaned != xy).any(axis=-1)
    found = np.isfinite(z)
    counts = Counter(
        samples=int(found.sum()),
        filled=int(filled[found].sum()),
        jumps=mended["jumps"],
        outside=int(outside.sum()),
        repeated=position.attrs.get("repeated_times", 0),
    )
    return [Track(time[k], z[k, i], filled[k, i]) for i, k in enumerate(found.T)], counts


def describe_cleaning(counts: Counter, provenance: Provenance) -> None:
    """Say what `tidy` did to all the tracks of an experiment."""
    provenance.note(
        f"Of {counts['samples']:,} samples, {counts['filled']:,} were lost or wrong, and were "
        f"filled in along straight lines. Removed as wrong: {counts['jumps']:,} in jumps and "
        f"{counts['outside']:,} far outside the pool."
    )
    if counts["trimmed"]:
        provenance.note(f"{counts['trimmed']:,} lost samples at the ends of tracks were dropped.")
    if counts["repeated"]:
        provenance.note(f"{counts['repeated']:,} rows that repeat a time were dropped.")
