"""The baseline and the recommended model. The paper's network is in `cnn`."""

from typing import Self

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ethobook.maze.metrics import measure
from ethobook.validation.estimators import LikeliestClass


def wall_swimming(swims: xr.DataArray) -> pd.DataFrame:
    """Return the baseline's one feature: the distance swum by the wall, in pool radii."""
    return (measure(swims)["wall_distance"] / swims["radius"].values).to_frame()


class Threshold(LikeliestClass, BaseEstimator):
    """The one cut on one feature that is right most often, with the commonest class each side."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        values, levels = np.unique(np.ravel(X), return_inverse=True)
        counts = np.zeros((len(values), len(self.classes_)))
        np.add.at(counts, (levels, codes), 1)
        below = counts.cumsum(axis=0)
        above = below[-1] - below
        cut = (below.max(axis=1) + above.max(axis=1)).argmax()
        self.threshold_ = values[cut : cut + 2].mean()
        sides = np.array([below[cut], above[cut] if above[cut].any() else below[cut]])
        self.shares_ = sides / sides.sum(axis=1, keepdims=True)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return self.shares_[(np.ravel(X) > self.threshold_).astype(int)]


def recommended(seed: int = 0) -> VotingClassifier:
    """Return extra-random trees and a logistic regression, for `geometry.features`."""
    trees = ExtraTreesClassifier(150, min_samples_leaf=2, max_features=0.2, random_state=seed)
    linear = make_pipeline(StandardScaler(), LogisticRegression(C=0.05, max_iter=1000))
    return VotingClassifier([("trees", trees), ("linear", linear)], voting="soft", weights=[2, 1])


def segment_model(seed: int = 0) -> ExtraTreesClassifier:
    """Return a model for segments. Large leaves average out those unlike their trial's label."""
    return ExtraTreesClassifier(40, min_samples_leaf=8, random_state=seed)
