"""The raw peak, and the older rules for calling a startle: threshold, RMS and template."""

from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from ethobook.startle import energies
from ethobook.startle.trials import amplitude, baseline, response
from ethobook.validation.estimators import LikeliestClass

MAX_LAG = 0.015  # seconds by which a startle may be ahead of the template, or behind it


def scores(waveforms: xr.DataArray) -> pd.DataFrame:
    """Return each trial's raw `peak`, and two ratios that call a startle when they exceed 1.

    `threshold` is the peak over the mean plus two SDs of the animal's peaks before the sound.
    `rms` is the RMS of the response window over that before the sound, each about its own mean.
    Both look back as long as the response window, or as long as the trial allows.
    """
    after, rest = response(waveforms), baseline(waveforms)
    before = (rest - rest.mean(axis=1, keepdims=True))[:, -after.shape[1] :]
    resting = pd.Series(np.abs(before).max(axis=1)).groupby(waveforms["animal"].values)
    limit = resting.transform("mean") + 2 * resting.transform("std").fillna(0)
    peak = amplitude(waveforms)
    energy = np.maximum(before.var(axis=1), 1e-6 * rest.var(axis=1))
    ratios = {"threshold": peak / limit.to_numpy(), "rms": np.sqrt(after.var(axis=1) / energy)}
    return pd.DataFrame({"peak": peak, **ratios}, index=waveforms.get_index("trial"))


def peak_model() -> Pipeline:
    """Return the baseline: one cut-off on a column of raw peaks, learnt on a log scale."""
    return make_pipeline(FunctionTransformer(np.log), StandardScaler(), LogisticRegression())


class RatioRule(LikeliestClass, BaseEstimator):
    """Call the second class when a column of ratios exceeds 1. Nothing is learnt."""

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        ratio = np.asarray(X, float).ravel()
        return np.column_stack([1 / (1 + ratio), ratio / (1 + ratio)])


def lagged_shapes(waveforms: xr.DataArray) -> np.ndarray:
    """Return the response window at each lag, centred and of length 1: (trials, lags, samples)."""
    slow = energies.coarse(waveforms)
    inside = np.flatnonzero((slow["time"] >= 0) & (slow["time"] <= slow.window))
    reach = max(round(MAX_LAG * slow.rate), 1)
    samples = (inside + np.arange(-reach, reach + 1)[:, None]).clip(0, slow.shape[1] - 1)
    return _unit(slow.values[:, samples].astype(np.float32))


def _unit(shapes: np.ndarray) -> np.ndarray:
    centred = shapes - shapes.mean(axis=-1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-30)


class TemplateRule(LikeliestClass, BaseEstimator):
    """Correlate `lagged_shapes` with the mean startle (the second class), at the best lag.

    This stands in for the three-peak template of Grimsley et al. (2015), whose time windows
    belong to one rig.
    """

    def fit(self, X: np.ndarray, y: Any) -> Self:
        self.classes_ = np.unique(y)
        startles = X[np.asarray(y) == self.classes_[1]]
        rough = startles[:, X.shape[1] // 2].mean(axis=0)
        aligned = startles[np.arange(len(startles)), (startles @ rough).argmax(axis=1)]
        self.template_ = _unit(aligned.mean(axis=0))
        self.cutoff_ = make_pipeline(StandardScaler(), LogisticRegression()).fit(self._match(X), y)
        return self

    def _match(self, X: np.ndarray) -> np.ndarray:
        return (X @ self.template_).max(axis=1, keepdims=True)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.cutoff_.predict_proba(self._match(X))
