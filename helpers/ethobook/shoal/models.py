"""The three models that predict a recording's group. They differ only in what they are shown.

An input is a table with one row per recording. Its column `rows`, if any, holds an array of that
recording's windows or snippets, which are clustered inside each training fold.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline, make_pipeline

from ethobook import validation
from ethobook.numeric import defined_mean
from ethobook.shoal import design, habits, motifs, social
from ethobook.shoal.shoals import Shoals
from ethobook.validation.estimators import LikeliestClass
from ethobook.validation.nulls import PermutationTest


class Shares(TransformerMixin, BaseEstimator):
    """Replace the column `rows` by the square root of each recording's share of each cluster."""

    def __init__(self, n_clusters: int = 8, seed: int = 0) -> None:
        self.n_clusters, self.seed = n_clusters, seed

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        clusters = motifs.Motifs(self.n_clusters, self.seed)
        self.motifs_ = clusters.fit(np.vstack(X["rows"])) if "rows" in X else None
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        if self.motifs_ is None:
            return X.to_numpy(float)
        count = len(self.motifs_.centres_)
        shares = [
            np.bincount(self.motifs_.predict(rows), minlength=count) / (len(rows) or np.nan)
            for rows in X["rows"]
        ]
        return np.hstack([np.sqrt(shares), X.drop(columns="rows").to_numpy(float)])


class NearestGroup(LikeliestClass, BaseEstimator):
    """Choose the group whose mean is nearest, in a space where correlated features count once.

    This is linear discriminant analysis with equal priors, on the total covariance of z-scores
    plus `ridge`. That space needs no labels, so thousands of shuffles can share it. A missing
    value counts as average.
    """

    def __init__(self, ridge: float = 0.5) -> None:
        self.ridge = ridge

    def fit(self, X: Any, y: Any) -> Self:
        X = np.asarray(X, dtype=float)
        self.mean_ = defined_mean(X, axis=0)
        scale = np.sqrt(defined_mean((X - self.mean_) ** 2, axis=0))
        self.scale_ = np.where(scale > 1e-12, scale, np.inf)
        z = np.nan_to_num((X - self.mean_) / self.scale_)
        variances, axes = np.linalg.eigh(z.T @ z / len(z))
        self.whitening_ = axes / np.sqrt(variances + self.ridge)
        self.points_ = z @ self.whitening_
        self.classes_, self.codes_ = np.unique(y, return_inverse=True)
        return self

    def distances(self, X: Any, codes: np.ndarray, n_groups: int) -> np.ndarray:
        """Return squared distances (..., samples, groups), had the training labels been `codes`."""
        z = np.nan_to_num((np.asarray(X, dtype=float) - self.mean_) / self.scale_)
        members = codes[..., None, :] == np.arange(n_groups)[:, None]
        sizes = members.sum(axis=-1)
        means = members @ self.points_ / np.maximum(sizes, 1)[..., None]
        squares = ((z @ self.whitening_)[:, None] - means[..., None, :, :]) ** 2
        return np.where(sizes[..., None, :] > 0, squares.sum(axis=-1), np.inf)

    def predict_proba(self, X: Any) -> np.ndarray:
        return softmax(-self.distances(X, self.codes_, len(self.classes_)) / 2, axis=1)


def model(n_clusters: int = 8, seed: int = 0) -> Pipeline:
    """Return the classifier that all three models use."""
    return make_pipeline(Shares(n_clusters, seed), NearestGroup())


def by_recording(rows: Any, recording: Any, shoals: Shoals) -> pd.DataFrame:
    """Gather windows or snippets, one to a row, into a model's input."""
    rows, names = np.asarray(rows), shoals.recordings.index
    number = names.get_indexer(recording)
    return pd.Series([rows[number == i] for i in range(len(names))], names).to_frame("rows")


def measures(shoals: Shoals) -> pd.DataFrame:
    """Return each recording's habits and social measures."""
    rows = {name: habits.describe(p) | social.pairwise(p) for name, p in shoals.positions.items()}
    table = pd.DataFrame(rows.values(), [*rows]).reindex(shoals.recordings.index)
    return table.dropna(axis=1, how="all")


def recommended_input(shoals: Shoals, snippets: pd.DataFrame | None = None) -> pd.DataFrame:
    """Return each recording's snippets, habits and social measures."""
    snippets = motifs.snippets(shoals) if snippets is None else snippets
    recording = snippets.index.get_level_values("recording")
    return by_recording(snippets, recording, shoals).join(measures(shoals))


def fit(
    pipeline: Pipeline, X: pd.DataFrame, recordings: pd.DataFrame, n_jobs: int = 1
) -> list[Pipeline]:
    """Fit a model once for each of `design.folds`."""
    labels = recordings["group"].to_numpy(object)
    return validation.fit_folds(pipeline, X, labels, design.folds(recordings), n_jobs)


def predict(
    name: str, fitted: list[Pipeline], X: pd.DataFrame, recordings: pd.DataFrame
) -> pd.DataFrame:
    """Return the table of out-of-fold predictions, one for each recording."""
    labels, folds = recordings["group"].to_numpy(object), design.folds(recordings)
    return validation.predict_folds(
        {name: fitted}, X, labels, recordings["shoal"], folds, recordings.index
    )


def accuracy_test(
    fitted: list[Pipeline], X: pd.DataFrame, recordings: pd.DataFrame, shuffled: np.ndarray
) -> PermutationTest:
    """Test held-out accuracy by refitting, in every fold, all that sees labels to each shuffle."""
    group = recordings["group"].cat
    codes = np.vstack([group.codes, shuffled])
    by_name = np.argsort(group.categories)  # `predict` gives a tie to the first name
    right = np.zeros(len(codes))
    for pipeline, (train, test) in zip(fitted, design.folds(recordings), strict=True):
        features = pipeline[:-1].transform(X.iloc[test])
        distances = pipeline[-1].distances(features, codes[:, train], len(by_name))
        right += (by_name[distances[..., by_name].argmin(axis=-1)] == codes[:, test]).sum(axis=1)
    score, *null = right / len(X)
    return PermutationTest(float(score), np.array(null), validation.p_value(score, null))
