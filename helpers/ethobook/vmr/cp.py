"""CP decomposition: the tensor as a sum of larva x measurement x time patterns."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr
from sklearn.base import BaseEstimator, TransformerMixin
from tensorly.random import random_cp
from tensorly.tenalg import khatri_rao

from ethobook.errors import InputError
from ethobook.vmr.tensor import after

TOLERANCE = 1e-6  # the least change in the relative error that is worth another round
RIDGE = 1e-9  # keeps the steps solvable when a small tensor needs fewer components


class CP(TransformerMixin, BaseEstimator):
    """Fit `rank` components to the bins after the light change, and score larvae on them.

    Each measurement is first divided by its standard deviation, or the one with the largest
    numbers would be all that is fitted. After `fit`, `measurement_factors_` and `time_factors_`
    have one column of unit length for each component, strongest first, and `error_` is the
    relative reconstruction error.
    """

    def __init__(self, rank: int = 3, max_iter: int = 50, random_state: int = 0) -> None:
        self.rank = rank
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: xr.DataArray, y: Any = None) -> Self:
        if self.rank < 1:
            raise InputError(f"The CP rank must be 1 or more, not {self.rank}.")
        X = after(X)
        spread = X.values.std(axis=(0, 2), keepdims=True)
        self.scale_ = np.where(spread > 0, spread, 1.0)
        tensor = np.divide(X.values, self.scale_, order="C")
        larva, measurement, time = factorise(tensor, self.rank, self.max_iter, self.random_state)
        lengths = [np.linalg.norm(factor, axis=0) for factor in (larva, measurement, time)]
        order = np.argsort(-np.prod(lengths, axis=0))
        names = [f"component {number + 1}" for number in range(self.rank)]

        def tidy(factor: np.ndarray, length: np.ndarray, dim: str) -> pd.DataFrame:
            signed = factor * np.where(factor.sum(axis=0) < 0, -1, 1) / np.maximum(length, 1e-300)
            return pd.DataFrame(signed[:, order], X[dim].to_index(), names)

        self.measurement_factors_ = tidy(measurement, lengths[1], "measurement")
        self.time_factors_ = tidy(time, lengths[2], "time")
        residual = tensor.reshape(len(X), -1) - self.transform(X).to_numpy() @ self.patterns().T
        self.error_ = float(np.linalg.norm(residual) / np.linalg.norm(tensor))
        return self

    def patterns(self) -> np.ndarray:
        """Return each component's measurement x time pattern as a column (a Khatri-Rao product)."""
        return khatri_rao([self.measurement_factors_.to_numpy(), self.time_factors_.to_numpy()])

    def transform(self, X: xr.DataArray) -> pd.DataFrame:
        """Score any larvae, new ones too, through the pseudoinverse of the patterns."""
        unfolded = (after(X).values / self.scale_).reshape(len(X), -1)
        scores = unfolded @ np.linalg.pinv(self.patterns()).T
        return pd.DataFrame(scores, X["larva"].to_index(), self.time_factors_.columns)


def factorise(tensor: np.ndarray, rank: int, max_iter: int, seed: int) -> list[np.ndarray]:
    """Return a (length, rank) factor for each of three axes, by alternating least squares.

    These are the steps of TensorLy's `parafac`. Here the first two axes share one product with
    the tensor, which is never copied.
    """

    def solve(products: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        gram = (first.T @ first) * (second.T @ second) + RIDGE * np.eye(rank)
        return np.linalg.solve(gram, products.T).T

    a, b, c = random_cp(tensor.shape, rank, normalise_factors=False, random_state=seed).factors
    rows, total, before = tensor.reshape(-1, len(c)), np.vdot(tensor, tensor), np.inf
    for _ in range(max_iter):
        shared = (rows @ c).reshape(len(a), len(b), rank)
        a = solve(np.einsum("ijr,jr->ir", shared, b), b, c)
        b = solve(np.einsum("ijr,ir->jr", shared, a), a, c)
        products = (khatri_rao([a, b]).T @ rows).T
        c = solve(products, a, b)
        fitted = ((a.T @ a) * (b.T @ b) * (c.T @ c)).sum()
        error = np.sqrt(abs(total + fitted - 2 * np.vdot(products, c)) / total)
        if abs(before - error) < TOLERANCE:
            break
        before = error
    return [a, b, c]


def scree(activity: xr.DataArray, ranks: Iterable[int], seed: int = 0) -> pd.Series:
    """Return the relative reconstruction error at each rank."""
    errors = {rank: CP(rank, random_state=seed).fit(activity).error_ for rank in ranks}
    return pd.Series(errors, name="error").rename_axis("rank")
