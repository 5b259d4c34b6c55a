"""Three ways of dropping useless features, after R's caret, as scikit-learn transformers."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import scale
from sklearn.utils.validation import check_is_fitted, validate_data

MAX_RATIO, FEW_UNIQUE = 19.0, 10.0  # of the commonest value to the next; percent
MAX_CORRELATION, TOLERANCE = 0.9, 1e-7


def variability(table: Any) -> pd.DataFrame:
    """Return each column's commonest count over its next, and its distinct values as a percent."""
    rows = {}
    for name, column in pd.DataFrame(table).items():
        counts = column.value_counts().to_numpy()
        ratio = counts[0] / counts[1] if len(counts) > 1 else np.inf
        rows[name] = {"frequency_ratio": ratio, "percent_unique": 100 * len(counts) / len(column)}
    return pd.DataFrame(rows).T.rename_axis("feature")


class _Screen(SelectorMixin, BaseEstimator):
    def fit(self, X: Any, y: Any = None) -> Self:
        self.support_ = self._keep(validate_data(self, X, dtype=float, ensure_min_samples=2))
        return self

    def _keep(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_


class NearZeroVariance(_Screen):
    """Drop a feature that is constant, or has few distinct values of which one dominates."""

    def _keep(self, X: np.ndarray) -> np.ndarray:
        ratio, unique = variability(X).to_numpy().T
        return np.isfinite(ratio) & ~((ratio > MAX_RATIO) & (unique <= FEW_UNIQUE))


class CorrelationFilter(_Screen):
    """Of each pair with |r| above 0.9, drop the one more correlated with the other features.

    caret's `findCorrelation` describes this rule, but compares with the whole matrix's mean.
    """

    def _keep(self, X: np.ndarray) -> np.ndarray:
        z = scale(X)
        r = np.abs(z.T @ z) / len(z)
        np.fill_diagonal(r, 0)
        order, alive = np.argsort(-r.sum(axis=1), kind="stable"), np.ones(len(r), bool)
        for i, j in order[np.argwhere(np.triu(r[np.ix_(order, order)] > MAX_CORRELATION))]:
            if alive[i] and alive[j]:
                alive[i if r[i, alive].sum() > r[j, alive].sum() + 1e-12 else j] = False
        return alive


class LinearCombinations(_Screen):
    """Drop a feature that is a weighted sum of those to its left, plus a constant."""

    def _keep(self, X: np.ndarray) -> np.ndarray:
        z, kept = scale(X) / np.sqrt(len(X)), np.zeros(X.shape[1], bool)
        for j, column in enumerate(z.T):
            residual = column - z[:, kept] @ np.linalg.lstsq(z[:, kept], column)[0]
            kept[j] = np.linalg.norm(residual) > TOLERANCE
        return kept


def screen() -> Pipeline:
    """Return the three screens in the paper's order."""
    return Pipeline(
        [
            ("near-zero variance", NearZeroVariance()),
            ("correlation", CorrelationFilter()),
            ("linear combination", LinearCombinations()),
        ]
    )


def dropped_by(table: pd.DataFrame) -> pd.Series:
    """Name the screen that drops each feature, or give an empty text if it is kept."""
    reasons = pd.Series("", index=table.columns, name="dropped_by")
    for name, step in screen().steps:
        kept = step.fit(table).get_support()
        reasons[table.columns[~kept]] = name
        table = table.loc[:, kept]
    return reasons
