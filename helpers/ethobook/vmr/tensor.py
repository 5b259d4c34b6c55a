"""The activity tensor, and the few views of it that everything else uses.

`activity(larva, measurement, time)` holds what each larva did in each time bin. `time` is the
start of a bin in seconds from the light change. Each larva has the coordinates `plate`, `well`
and `group`, and any others that the sheet or the plate map gave. The scalar coordinates are
`bin_width` in seconds and `unit`, that of distances. `attrs["groups"]` lists the groups, control
first, and `attrs["provenance"]` says what was done to the data.
"""

import numpy as np
import pandas as pd
import xarray as xr

from ethobook import coordinates

# ZebraLab's count, duration and distance at each of three speeds: inactive, small, large.
MEASUREMENTS = [speed + kind for speed in ("ina", "sml", "lar") for kind in ("ct", "dur", "dist")]
DISTANCES = ["inadist", "smldist", "lardist"]


def before(activity: xr.DataArray) -> xr.DataArray:
    """Return the bins before the light change."""
    return activity.isel(time=slice(None, int((activity["time"].values < 0).sum())))


def after(activity: xr.DataArray) -> xr.DataArray:
    """Return the bins from the light change on."""
    return activity.isel(time=slice(int((activity["time"].values < 0).sum()), None))


def distance_names(activity: xr.DataArray) -> list[str]:
    """Return the measurements that add up to the distance swum."""
    return ["distance"] if "distance" in activity["measurement"].values else DISTANCES


def total_distance(activity: xr.DataArray) -> xr.DataArray:
    """Return the distance swum at any speed, as (larva, time)."""
    parts = activity.sel(measurement=distance_names(activity))
    # Rounding keeps ties: in floating point, 0.1 + 0.2 would outrank 0.3.
    return parts.sum("measurement", skipna=False).round(12).rename("distance")


def bins_between(activity: xr.DataArray, start: float, stop: float) -> np.ndarray:
    """Mark the time bins that overlap the span from `start` to `stop` seconds."""
    time = activity["time"].values
    return (time < stop - 1e-9) & (time + float(activity["bin_width"]) > start + 1e-9)


def larvae(activity: xr.DataArray) -> pd.DataFrame:
    """Return one row per larva with its plate, well, group and other metadata."""
    return coordinates.to_table(activity, "larva")


def median_larva(activity: xr.DataArray, group: str) -> str:
    """Return the larva of a group whose total distance is the median."""
    swum = total_distance(activity[activity["group"] == group]).sum("time").to_series()
    return swum.sort_values(kind="stable").index[len(swum) // 2]


def unlabelled(activity: xr.DataArray) -> xr.DataArray:
    """Return the tensor as models see it: of each larva, they know the plate alone."""
    return activity.drop_vars([name for name in larvae(activity) if name != "plate"]).drop_attrs()
