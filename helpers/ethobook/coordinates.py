"""A table with a row for each larva, swim or trial, kept as coordinates along one dimension."""

import pandas as pd
import xarray as xr


def from_table(table: pd.DataFrame, dim: str) -> dict:
    """Return each column as a coordinate along `dim`. The index is left out."""
    return {name: (dim, column.to_numpy()) for name, column in table.items()}


def to_table(array: xr.DataArray, dim: str) -> pd.DataFrame:
    """Return the coordinates along `dim` as columns, indexed by `dim`."""
    columns = {name: c.values for name, c in array.coords.items() if c.dims == (dim,)}
    return pd.DataFrame(columns).set_index(dim)
