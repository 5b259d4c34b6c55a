"""Merge a top and a side view into three dimensions, by finding which fish is which."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr
from scipy.optimize import linear_sum_assignment

from ethobook.errors import InputError

MIN_CORRELATION = 0.5  # of the pairs' median; below it, the views do not show the same fish
MIN_MARGIN = 0.1  # by which a pair must beat its nearest rival to be beyond doubt


@dataclass(frozen=True)
class Match:
    """How the fish of two views correspond."""

    correlation: pd.DataFrame
    """Top fish x side fish, along the axis that both cameras see."""
    pairs: pd.DataFrame
    """One row for each top fish: `top`, `side`, their `r`, and the best `rival`'s."""

    @property
    def doubtful(self) -> list[str]:
        """The top fish whose partner is in doubt."""
        weak = self.pairs["r"] < np.maximum(self.pairs["rival"] + MIN_MARGIN, MIN_CORRELATION)
        return list(self.pairs["top"][weak])


def match(top: xr.DataArray, side: xr.DataArray, depth_axis: str) -> Match:
    """Pair fish so that their positions along the shared axis correlate most in total.

    `depth_axis` is the side view's vertical one. Its other axis is tried against both of the top
    view's, either way round, since a mirror reverses it.
    """
    if top.sizes["individual"] != side.sizes["individual"]:
        raise InputError(
            f"The top view has {top.sizes['individual']} fish and the side view "
            f"{side.sizes['individual']}. Track the same fish in both."
        )
    n, count = min(len(top), len(side)), top.sizes["individual"]
    across = side.drop_sel(space=depth_axis).values[:n, :, 0]
    found = []
    for axis in top["space"].values:
        both = pd.DataFrame(np.hstack([top.sel(space=axis).values[:n], across]))
        r = both.corr(min_periods=10).fillna(0).to_numpy()[:count, count:]
        for signed in (r, -r):
            rows, partners = linear_sum_assignment(signed, maximize=True)
            found.append((signed[rows, partners], signed, partners))
    paired, r, partners = max(found, key=lambda option: option[0].sum())
    if np.median(paired) < MIN_CORRELATION:
        raise InputError(
            f"The views do not match: paired fish correlate at only {np.median(paired):.2f}. "
            "Check `depth_axis`, and that both files start at the same frame of one recording."
        )
    names, side_names = top["individual"].values, side["individual"].values
    rival = np.where(np.arange(count) == partners[:, None], -1, r).max(axis=1)
    pairs = pd.DataFrame({"top": names, "side": side_names[partners], "r": paired, "rival": rival})
    return Match(pd.DataFrame(r, names, side_names), pairs)


def merge(top: xr.DataArray, side: xr.DataArray, depth_axis: str, pairing: Match) -> xr.DataArray:
    """Return x and y from the top view and z from the side view, each in its own pixels."""
    n = min(len(top), len(side))
    depth = side.sel(space=depth_axis, individual=pairing.pairs["side"].to_numpy()).values
    values = np.dstack([top.values[:n], depth[:n]])
    values[np.isnan(values).any(axis=-1)] = np.nan
    coords = {"time": top["time"][:n], "individual": top["individual"], "space": ["x", "y", "z"]}
    return xr.DataArray(values, coords, top.dims, "position", top.attrs)
