"""Small array operations that stay quiet, and give NaN or zero, where a result is undefined."""

import numpy as np


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Divide by a quantity that cannot be negative, giving NaN where it is zero."""
    return top / np.where(bottom > 0, bottom, np.nan)


def defined_mean(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """Return the mean of the values that are not NaN, or NaN if there are none."""
    return ratio(np.nansum(values, axis=axis), np.isfinite(values).sum(axis=axis))


def zscore(values: np.ndarray, reference: np.ndarray | None = None) -> np.ndarray:
    """Centre and scale each column by the rows of `reference`, which default to its own.

    A column that is constant there becomes zero.
    """
    reference = values if reference is None else reference
    varies = np.ptp(reference, axis=0) > 0
    return (values - reference.mean(axis=0)) / np.where(varies, reference.std(axis=0), np.inf)


def runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first sample of each run of true values, and the sample after its last."""
    edges = np.diff(mask.astype(np.int8), prepend=0, append=0)
    return np.flatnonzero(edges == 1), np.flatnonzero(edges == -1)
