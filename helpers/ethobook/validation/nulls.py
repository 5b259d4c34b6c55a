"""Null distributions that shuffle labels at the level where they were assigned."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.preprocessing import StandardScaler

from ethobook import parallel
from ethobook.errors import InputError
from ethobook.validation.folds import Folds
from ethobook.validation.scores import defined_mean, mean_auroc


def permutations(
    labels: ArrayLike,
    n: int = 999,
    *,
    within: ArrayLike | None = None,
    across: ArrayLike | None = None,
    seed: int = 0,
) -> np.ndarray:
    """Return `n` shuffled copies of the labels, as (n, samples).

    `within` names each sample's block (a plate): labels move only inside a block. `across` names
    each sample's unit (an animal with many rows): whole units swap labels. The two combine.
    """
    labels = np.asarray(labels)
    unit = np.arange(len(labels)) if across is None else pd.factorize(np.asarray(across))[0]
    first = np.unique(unit, return_index=True)[1]
    if (labels != labels[first][unit]).any():
        raise InputError("A unit in `across` has several labels. Shuffle `within` such units.")
    block = np.zeros(len(first)) if within is None else pd.factorize(np.asarray(within))[0][first]
    keys = block + np.random.default_rng(seed).random((n, len(first)))
    donors = np.empty((n, len(first)), dtype=int)
    donors[:, np.argsort(block, kind="stable")] = np.argsort(keys, axis=1)
    return labels[first][donors][:, unit]


def rotations(labels: ArrayLike, n: int = 999, *, seed: int = 0) -> np.ndarray:
    """Return up to `n` distinct rotations of labels in time order, as (rotations, samples).

    Unlike a shuffle, a rotation keeps the runs and the slow drift of a time series.
    """
    labels = np.asarray(labels)
    shifts = np.random.default_rng(seed).permutation(np.arange(1, len(labels)))[:n]
    return labels[(np.arange(len(labels)) + shifts[:, None]) % len(labels)]


def p_value(observed: float, null: ArrayLike) -> float:
    """Return the share of null scores that reach the observed one, which counts among them."""
    null = np.asarray(null)
    return float((1 + (~(null < observed - 1e-12)).sum()) / (1 + len(null)))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Correct a list of p-values by Holm's method, leaving NaN as it is.

    statsmodels gives the same values, but collects garbage on each call, which is slow in folds.
    """
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)[: np.isfinite(p).sum()]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected


@dataclass(frozen=True)
class PermutationTest:
    """A score, the scores under shuffled labels, and the p-value."""

    score: float
    null: np.ndarray
    p: float


@dataclass(frozen=True)
class MapTest:
    """Many scores, the largest of them under each shuffle, and each score's corrected p-value."""

    scores: np.ndarray
    null: np.ndarray
    p: np.ndarray

    @property
    def best(self) -> PermutationTest:
        """The test of whether any score at all stands out."""
        return PermutationTest(float(np.nanmax(self.scores)), self.null, float(self.p.min()))


def max_statistic_test(scores: ArrayLike) -> MapTest:
    """Correct a map by holding each score against the *largest* score of every shuffled map.

    `scores` is (1 + shuffles, ...), with the real labels' map first. NaN gets a p-value of 1.
    """
    maps = np.asarray(scores, dtype=float)
    null = np.fmax.reduce(maps[1:].reshape(len(maps) - 1, -1), axis=1)
    p = [p_value(score, null) for score in maps[0].ravel()]
    return MapTest(maps[0], null, np.reshape(p, maps[0].shape))


def ridge_permutation_test(
    X: ArrayLike,
    y: ArrayLike,
    folds: Folds,
    shuffled: np.ndarray,
    penalty: float = 1.0,
    n_jobs: int = 1,
) -> PermutationTest:
    """Test whether features tell classes apart, refitting a classifier for every shuffle.

    The score is the mean AUROC over folds of a ridge classifier on standardised features, with
    `penalty` per training row. Its predictions are a fixed matrix times the training labels, so
    all refits of a fold are one matrix product. `shuffled` is (n, samples), from `permutations`
    or `rotations`. Test folds must hold two classes to be scored.
    """
    values = np.asarray(X, dtype=float)
    classes = pd.Index(np.unique(y))
    codes = classes.get_indexer(np.vstack([y, shuffled]).ravel()).reshape(-1, len(values))

    def refit(fold: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        train, test = fold
        z = StandardScaler().fit(values[train]).transform(values)
        u, s, vt = np.linalg.svd(z[train], full_matrices=False)
        smoother = u * (s / (s**2 + penalty * len(train))) @ (vt @ z[test].T)
        predicted = [(codes[:, train] == code) @ smoother for code in range(len(classes))]
        return mean_auroc(codes[:, test], np.stack(predicted, axis=-1))

    scores = parallel.each(refit, folds, n_jobs, "Shuffling folds", threads=True)
    score, *null = defined_mean(np.array(scores), axis=0)
    return PermutationTest(float(score), np.array(null), p_value(score, null))
