"""Remove the effects of light, batch and baseline activity, without looking at the groups."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import xarray as xr
from sklearn.linear_model import PoissonRegressor

from ethobook.errors import require_choice
from ethobook.groups import as_list
from ethobook.numeric import zscore
from ethobook.vmr.tensor import after, before

EFFECTS = ("light", "batch", "baseline")
MAX_GAIN = 5.0


def removable(activity: xr.DataArray, effects: str | Sequence[str] = EFFECTS) -> list[str]:
    """Return those of `effects` that the data can support.

    Light needs a light map for every plate, batch needs two plates, and baseline needs bins
    before the light change.
    """
    possible = {
        "light": "light" in activity.coords and np.isfinite(activity["light"].values).all(),
        "batch": len(set(activity["plate"].values)) > 1,
        "baseline": before(activity).sizes["time"] > 0,
    }
    for effect in as_list(effects):
        require_choice("effect to remove", effect, EFFECTS)
    return [effect for effect in EFFECTS if effect in as_list(effects) and possible[effect]]


def remove_effects(activity: xr.DataArray, effects: str | Sequence[str] = EFFECTS) -> xr.DataArray:
    """Divide each larva's response by the gain expected from its light, plate and baseline.

    For each measurement, a log-linear regression predicts the larvae's mean activity after the
    light change; a larva's gain is its prediction over the average one. Dividing leaves a second
    of rest as it is, where subtracting would stamp a constant on each larva. Bins
    before the change stay as recorded.
    """
    effects = removable(activity, effects)
    if not effects:
        return activity
    # In a whole-well export, a resting larva's inadur is the whole bin, not zero.
    width = float(activity["bin_width"])
    rest = np.zeros((activity.sizes["measurement"], 1))
    for position in np.flatnonzero(activity["measurement"].values == "inadur"):
        rest[position] = width * (np.median(activity.values[:, position]) > 0.5 * width)
    moving = activity - rest
    response = abs(after(moving)).values.mean(axis=2)

    gains = np.ones_like(response)
    for position in np.flatnonzero(response.any(axis=0)):
        columns = []
        if "light" in effects:
            columns.append(zscore(activity["light"].values.astype(float)))
        if "batch" in effects:
            columns.append(pd.get_dummies(activity["plate"].values, dtype=float).to_numpy())
        if "baseline" in effects:
            columns.append(zscore(np.sqrt(abs(before(moving).values[:, position]).mean(axis=1))))
        design, level = (
            np.column_stack(columns),
            response[:, position] / response[:, position].mean(),
        )
        gain = PoissonRegressor(alpha=1e-4, solver="newton-cholesky").fit(design, level)
        gains[:, position] = gain.predict(design).clip(1 / MAX_GAIN, MAX_GAIN)
    corrected = moving.values / gains[:, :, None] + rest
    return activity.copy(data=np.where(activity["time"] < 0, activity, corrected))


def light_follows_group(activity: xr.DataArray) -> bool:
    """Say whether group explains over a fifth of the variance in light between wells."""
    if not removable(activity, ["light"]):
        return False
    light = pd.Series(activity["light"].values, dtype=float)
    return light.groupby(activity["group"].values).transform("mean").var() > light.var() / 5
