"""F3LA's endpoints, with neighbour distance and polarisation.

Each is computed over the time that a fish was tracked. The findings page lists where a definition
departs from F3LA's.
"""

from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import entr

from ethobook import parallel
from ethobook.numeric import defined_mean, ratio
from ethobook.shoal import social
from ethobook.shoal.geometry import frames, length, level, steps, turns
from ethobook.shoal.shoals import Shoals

FREEZING, RAPID = 1.0, 10.0  # cm/s
FAST_TURN = 90.0  # degrees a second
TURN_STEP, ENTROPY_STEP = 1.0, 0.2  # s
FRACTAL_STEPS = (0.2, 0.4, 0.8, 1.6, 3.2)  # s
ENTRY_MARGIN = 0.02  # of the water column, by which a fish must leave the top before re-entering

OF_FISH = {
    "speed": "Speed (cm/s)",
    "freezing": "Freezing (%)",
    "swimming": "Swimming (%)",
    "rapid": "Rapid movement (%)",
    "angular_velocity": "Turning (°/s)",
    "fast_turning": "Fast turning (%)",
    "meandering": "Meandering (°/m)",
    "centre_distance": "To the centre (cm)",
    "top_distance": "Path in top (cm/min)",
    "top_entries": "Top entries (/min)",
    "top": "Top third (%)",
    "middle": "Middle third (%)",
    "bottom": "Bottom third (%)",
    "fractal_dimension": "Fractal dimension",
    "entropy": "Entropy (bits)",
}
OF_SHOAL = {
    "shoal_volume": "Shoal volume (cm³)",
    "shoal_area": "Shoal area (cm²)",
    "neighbour_distance": "To neighbour (cm)",
    "polarisation": "Polarisation",
}
NEEDS = {
    "the scale (`px_per_cm`)": ["freezing", "swimming", "rapid", "meandering"],
    "the water column (`depth_axis`, `surface`, `floor`)": [
        "top_distance",
        "top_entries",
        "top",
        "middle",
        "bottom",
    ],
    "the tank's centre (`centre_x`, `centre_y`), and in 3D the water column": ["centre_distance"],
    "3D tracks of four fish at once": ["shoal_volume"],
    "three fish at once, and in 3D a known vertical": ["shoal_area"],
    "two fish at once": ["neighbour_distance", "polarisation"],
}


def label(name: str, unit: str) -> str:
    """Return an endpoint's name for a figure, with its unit."""
    return (OF_FISH | OF_SHOAL)[name].replace("cm", unit)


def measure(shoals: Shoals, n_jobs: int = 1) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the endpoints of each fish, and of each recording: its fish's mean and the shoal's.

    Endpoints that no recording supports are left out. Only the fish's table has the totals,
    `distance` and `total_turn`, which grow with the time tracked.
    """
    counts = shoals.recordings["fish"]
    size = int(counts[counts > 1].min()) if (counts > 1).any() else 0
    positions = shoals.positions
    each = parallel.each(of_fish, positions.values(), n_jobs, "Measuring fish", threads=True)
    fish = pd.concat(each, keys=[*positions], names=["recording", "individual"])
    fish = fish.dropna(axis=1, how="all")
    of_shoal = partial(social.whole_shoal, size=size)
    whole = parallel.each(of_shoal, positions.values(), n_jobs, "Measuring shoals", threads=True)
    together = pd.DataFrame(whole, [*positions])
    table = fish.groupby("recording").mean().join(together).reindex(shoals.recordings.index)
    return fish, table.reindex(columns=[*OF_FISH, *OF_SHOAL]).dropna(axis=1, how="all")


def speeds(shoals: Shoals) -> pd.DataFrame:
    """Return the one column `speed` of `measure`, without the cost of the others."""
    means = {n: defined_mean(_mean(length(steps(p.values)))) for n, p in shoals.positions.items()}
    return (pd.Series(means, dtype=float) * shoals.fps).to_frame("speed")


def unsupported(table: pd.DataFrame) -> dict[str, str]:
    """Map the endpoints that are absent from a table to what they need."""
    absent = {need: [name for name in names if name not in table] for need, names in NEEDS.items()}
    return {", ".join(names): need for need, names in absent.items() if names}


def z_scores(table: pd.DataFrame) -> pd.DataFrame:
    """Standardise the endpoints that vary. A missing value counts as average."""
    varied = table.loc[:, table.std() > 1e-12]
    return ((varied - varied.mean()) / varied.std()).fillna(0)


def of_fish(position: xr.DataArray) -> pd.DataFrame:
    """Return one recording's endpoints, as fish x endpoint."""
    fps, points = position.attrs["fps"], position.values
    step = length(steps(points))
    speed, lag = step * fps, frames(position, TURN_STEP)
    turn = np.degrees(turns(level(position), lag))
    columns = {
        "distance": np.nansum(step, axis=0),
        "total_turn": np.nansum(turn, axis=0) / lag,
        "speed": _mean(speed),
        "angular_velocity": _mean(turn) * fps / lag,
        "fast_turning": _percent(turn * fps / lag > FAST_TURN, turn),
        "fractal_dimension": fractal_dimension(position),
        "entropy": entropy(position),
    }
    if position.attrs["unit"] == "cm":
        columns |= {
            "freezing": _percent(speed < FREEZING, speed),
            "swimming": _percent((speed >= FREEZING) & (speed < RAPID), speed),
            "rapid": _percent(speed >= RAPID, speed),
            "meandering": 100 * ratio(columns["angular_velocity"], columns["speed"]),
        }
    if np.isfinite(water := position.attrs["water"]):
        height = points[..., -1] / water
        top, bottom = height > 2 / 3, height < 1 / 3
        columns |= {
            "top_distance": 60 * _mean(speed * top[:-1]),
            "top_entries": ratio(_entries(height), np.isfinite(height).sum(axis=0) / fps / 60),
            "top": _percent(top, height),
            "middle": _percent(~top & ~bottom, height),
            "bottom": _percent(bottom, height),
        }
    centre = dict(zip("xyz", [*position.attrs["centre"], water / 2], strict=True))
    columns["centre_distance"] = _mean(length(points - [centre[a] for a in position.space.values]))
    return pd.DataFrame(columns, position["individual"].values)


def fractal_dimension(position: xr.DataArray) -> np.ndarray:
    """Return 1/H, where a fish's mean displacement grows as time to the power H.

    It is 1 for a straight path and 2 for a random walk, whatever the unit of length. A fish that
    gets nowhere has no dimension; values are capped at 3, which fills space.
    """
    lags = np.unique([frames(position, seconds) for seconds in FRACTAL_STEPS])
    reach = np.array([_mean(length(steps(position.values, lag))) for lag in lags])
    log_lag = np.log(lags) - np.log(lags).mean()
    slope = ratio(log_lag @ np.log(np.where(reach > 0, reach, np.nan)), log_lag @ log_lag)
    return 1 / slope.clip(min=1 / 3)


def entropy(position: xr.DataArray, seconds: float = ENTROPY_STEP) -> np.ndarray:
    """Return the bits of doubt about whether a fish's next turn is of 90 degrees or more."""
    angle = turns(position.values, frames(position, seconds))
    sharp = _percent(angle >= np.pi / 2, angle) / 100
    return (entr(sharp) + entr(1 - sharp)) / np.log(2)


def _entries(height: np.ndarray) -> np.ndarray:
    """Count rises into the top third, ignoring jitter on the line."""
    zone = np.select([height > 2 / 3, height < 2 / 3 - ENTRY_MARGIN], [1, 0], np.nan)
    return (pd.DataFrame(zone).ffill().diff() == 1).sum().to_numpy()


def _mean(values: np.ndarray) -> np.ndarray:
    return defined_mean(values, axis=0)


def _percent(condition: np.ndarray, known: np.ndarray) -> np.ndarray:
    return 100 * _mean(np.where(np.isnan(known), np.nan, condition))
