"""Do the tracks fit the pool and the platform that the sheet states?"""

import numpy as np
import pandas as pd
import xarray as xr

from ethobook.errors import InputError
from ethobook.maze.swims import goals, points
from ethobook.tables import where

BEYOND_WALL, MAX_SHARE_BEYOND = 1.15, 0.2  # pool radii, and the share of a track allowed there
NEAR_WALL = 0.8
MAX_SECONDS = 1800  # a trial lasts a minute or two
USUAL_SPEEDS = (0.05, 1.0)  # pool radii a second; rats and mice swim at about 0.3


def require_seconds(position: xr.DataArray, file: str) -> None:
    """Raise `InputError` if a track lasts far longer than an animal can swim."""
    time = position.get_index("time")
    if len(time) and time[-1] - time[0] > MAX_SECONDS:
        raise InputError(
            f"{file} lasts {time[-1] - time[0]:,.0f} s, and the limit is {MAX_SECONDS:,} s. "
            "If it counts milliseconds or frames, head that column `time (ms)` or `frame`."
        )


def require_inside(position: xr.DataArray, centre: complex, radius: float, file: str) -> None:
    """Raise `InputError` if much of a track lies outside the pool, and suggest why."""
    z = position.values[:, 0, :2] @ (1, 1j)
    z = z[np.isfinite(z)]

    def share_outside(moved: np.ndarray) -> float:
        return (np.abs(moved - centre) > BEYOND_WALL * radius).sum() / max(len(moved), 1)

    if share_outside(z) <= MAX_SHARE_BEYOND:
        return
    guesses = {
        "y is flipped": z.conj(),
        "x is flipped": -z.conj(),
        "x and y are swapped": 1j * z.conj(),
    }
    fits = [name for name, moved in guesses.items() if share_outside(moved) == 0]
    unit = position.attrs["unit"]
    raise InputError(
        f"{share_outside(z):.0%} of {file} lies outside the pool, which is stated as radius "
        f"{radius:g} around ({centre.real:g}, {centre.imag:g}). The track spans x "
        f"{z.real.min():.4g} to {z.real.max():.4g} and y {z.imag.min():.4g} to {z.imag.max():.4g}. "
        f"Give the pool in the file's own units ({unit or 'pixels or cm?'}), "
        "and look for a flipped axis" + (f": it would fit if {fits[0]}." if fits else ".")
    )


def common_unit(table: pd.DataFrame, units: pd.Series) -> str:
    """Return the unit of length that all tracks share. `units` is empty where a file names none."""
    named = units[units != ""]
    other = named != named.iloc[:1].max()
    if not other.any() and len(named):  # a pool of quite another size betrays an unnamed unit
        other = (units == "") & ~(table["radius"] / table["radius"][named.index].median()).between(
            0.8, 1.25
        )
    if other.any():
        raise InputError(
            f"{where(table, other.idxmax())}: this track is in other units than the rest, which "
            f"are in {named.iloc[0]}. Fill in `px_per_cm`, the file's units to a cm, on every row."
        )
    return named.iloc[0] if len(named) else "file units"


def cautions(swims: xr.DataArray) -> list[str]:
    """Return a sentence for each sign that the pool, the platform or the clock is wrong."""
    z, radius, goal = points(swims), swims["radius"].values, goals(swims)
    found = []
    reach = np.nanquantile(np.abs(z) / radius[:, None], 0.99, axis=1).max()
    if reach < NEAR_WALL:
        found.append(
            f"No track comes near the stated wall: the furthest stays within {reach:.0%} of the "
            "radius. Is pool_radius a diameter, or in other units? Until it is right, wall time "
            "and strategies mean nothing."
        )
    if radius.max() > 1.25 * radius.min():
        found.append(
            f"The pool's radius runs from {radius.min():.4g} to {radius.max():.4g}. If the camera "
            "moved, fill in `px_per_cm`, or lengths and speeds cannot be compared."
        )
    seconds = np.nanmax(swims["time"].values, axis=1) - swims["time"].values[:, 0]
    speed = np.median(np.nansum(np.abs(np.diff(z)), axis=1) / seconds / radius)
    if not USUAL_SPEEDS[0] < speed < USUAL_SPEEDS[1]:
        found.append(
            f"The animals swim {speed:.2g} pool radii a second, where about 0.3 is usual. Check "
            "fps, the unit of time and pool_radius."
        )
    stray = np.char.find(swims["flags"].values.astype(str), "ended early") >= 0
    if stray.sum() > max(1, (~swims["censored"].values).sum() / 4):
        ends = z[np.arange(len(z)), np.isfinite(z).sum(axis=1) - 1][stray]
        mirrored = {"y": goal[stray].conj(), "x": -goal[stray].conj()}
        axes = [a for a, g in mirrored.items() if np.median(np.abs(ends - g) / radius[stray]) < 0.2]
        found.append(
            f"{stray.sum()} of {len(z)} tracks stop early, away from the stated platform. "
            + (
                f"They end at its mirror image, so the {axes[0]} axis is probably flipped."
                if axes
                else "Check the platform's place on each day, and max_duration."
            )
        )
    return found
