"""The searchlight: one small classifier for each spot of neighbouring ROIs."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.spatial import KDTree
from sklearn.base import clone
from sklearn.model_selection import check_cv
from sklearn.svm import SVC

from ethobook import parallel
from ethobook.errors import InputError
from ethobook.numeric import defined_mean, zscore
from ethobook.validation import Folds, auroc, max_statistic_test, rotations
from ethobook.validation.nulls import MapTest

COST = 1.0  # the SVM's C
RIDGE = 3.0  # the least-squares SVM's penalty
CHUNK = 128  # spots in one job
MAX_EPOCHS = 8000  # a kernel matrix has the square of this many values


def nearest(recording: xr.Dataset, k: int = 31) -> np.ndarray:
    """Return (ROIs, k) indices: each ROI, then its nearest neighbours.

    Without positions, the nearest are those whose traces correlate best with its own.
    """
    n = recording.sizes["roi"]
    if k < 1:
        raise InputError(f"A spot needs at least one ROI, not {k}.")
    k = min(k, n)
    if "position" in recording:
        positions = recording["position"].values
        found = KDTree(positions).query(positions, list(range(1, k + 1)))[1]
    else:
        z = zscore(recording["activity"].values)
        found = np.empty((n, k), int)
        for start in range(0, n, CHUNK):
            unlike = -(z[:, start : start + CHUNK].T @ z)
            top = np.argpartition(unlike, k - 1)[:, :k]
            order = np.take_along_axis(unlike, top, 1).argsort(axis=1)
            found[start : start + CHUNK] = np.take_along_axis(top, order, 1)
    # An ROI may tie with another at the same place, and must still lead its own spot.
    own = np.arange(n)[:, None]
    others = np.take_along_axis(found, np.argsort(found == own, axis=1, kind="stable"), 1)
    return np.hstack([own, others[:, :-1]])


def paper_svm(k: int = 31, degree: int = 2) -> SVC:
    """Return the classifier that `searchlight` fits by default, in scikit-learn's form."""
    return SVC(C=COST, kernel="poly", degree=degree, gamma=1 / k, coef0=1)


def searchlight(
    X: ArrayLike,
    y: ArrayLike,
    neighbours: ArrayLike,
    cv: Any,
    n_jobs: int = 1,
    *,
    estimator: Any = None,
    degree: int = 2,
    standardise: bool = False,
) -> np.ndarray:
    """Return each spot's AUROC, averaged over the folds that can be scored.

    Parameters
    ----------
    X, y
        (epochs, ROIs) features, and labels of two classes.
    neighbours
        (spots, k) column numbers of `X`, as from `nearest`.
    cv
        (training rows, test rows) pairs, or a scikit-learn splitter. For a time series, use
        `validation.block_folds`. A fold with one class on either side is left out.
    estimator
        Any scikit-learn classifier. The default is a fast equal of `paper_svm(k, degree)`, whose
        kernel is (x·x'/k + 1)^degree.
    standardise
        Z-score each ROI by each fold's training rows. Otherwise `X` is used as given, and the
        default kernel expects values of about unit size.
    """
    options = {"estimator": estimator, "degree": degree, "standardise": standardise}
    return defined_mean(fold_scores(X, y, neighbours, cv, n_jobs, **options))


def fold_scores(
    X: ArrayLike,
    y: ArrayLike,
    neighbours: ArrayLike,
    cv: Any,
    n_jobs: int = 1,
    *,
    estimator: Any = None,
    degree: Any = 2,
    standardise: Any = False,
) -> np.ndarray:
    """Return the (spots, folds) AUROCs behind `searchlight`, NaN where a fold has one class."""
    X, positive, neighbours, folds = _checked(X, y, neighbours, cv)
    usable = [all(0 < positive[rows].sum() < len(rows) for rows in fold) for fold in folds]
    kept = [fold for fold, use in zip(folds, usable, strict=True) if use]
    fit = partial(_svm, degree=degree) if estimator is None else partial(_fit, estimator=estimator)
    scores = np.full((len(neighbours), len(folds)), np.nan)
    if kept:
        job = partial(_score_chunk, fit=fit, y=positive, folds=kept, standardise=standardise)
        scores[:, usable] = _in_chunks(job, X, neighbours, n_jobs, threads=estimator is None)
    return scores


def corrected_searchlight(
    X: ArrayLike,
    y: ArrayLike,
    neighbours: ArrayLike,
    cv: Any,
    n_jobs: int = 1,
    *,
    n_rotations: int = 200,
    degree: int = 2,
    standardise: bool = False,
    seed: int = 0,
) -> MapTest:
    """Map a least-squares SVM, with p-values corrected for having looked at every spot.

    Epochs must be in time order: the null rotates their labels, and refits the whole map.
    """
    labels = np.vstack([y, rotations(y, n_rotations, seed=seed)])
    scores = least_squares_scores(X, labels, neighbours, cv, n_jobs, degree, standardise)
    return max_statistic_test(scores)


def least_squares_scores(
    X: ArrayLike,
    labels: np.ndarray,
    neighbours: ArrayLike,
    cv: Any,
    n_jobs: int = 1,
    degree: int = 2,
    standardise: bool = False,
) -> np.ndarray:
    """Return the (labellings, spots) mean AUROCs of a least-squares SVM, for many labellings."""
    X, _, neighbours, folds = _checked(X, labels[0], neighbours, cv)
    positive = labels == np.unique(labels[0])[1]
    job = partial(_rotate_chunk, y=positive, folds=folds, degree=degree, standardise=standardise)
    return _in_chunks(job, X, neighbours, n_jobs, threads=True).T


def _checked(
    X: ArrayLike, y: ArrayLike, neighbours: ArrayLike, cv: Any
) -> tuple[np.ndarray, np.ndarray, np.ndarray, Folds]:
    X, y, neighbours = np.asarray(X), np.asarray(y), np.asarray(neighbours)
    if X.ndim != 2 or y.shape != X.shape[:1]:
        raise InputError(f"X must be epochs × ROIs with one label each: got {X.shape}, {y.shape}.")
    if len(X) > MAX_EPOCHS:
        raise InputError(f"The searchlight takes up to {MAX_EPOCHS} epochs. Thin out the {len(X)}.")
    if not np.isfinite(X).all():
        raise InputError("X holds missing or infinite values. Fill them, or drop those ROIs.")
    classes = np.unique(y)
    if len(classes) != 2:
        raise InputError(f"The searchlight needs two classes, but y has {len(classes)}.")
    indices = neighbours.ndim == 2 and neighbours.size and neighbours.dtype.kind in "iu"
    if not indices or neighbours.min() < 0 or neighbours.max() >= X.shape[1]:
        raise InputError(f"neighbours must be spots × k whole numbers from 0 to {X.shape[1] - 1}.")
    rows = np.arange(len(X))
    folds = [(rows[a], rows[b]) for a, b in check_cv(cv, y, classifier=True).split(X, y)]
    if not folds or any(np.bincount(np.r_[fold], minlength=1).max() > 1 for fold in folds):
        raise InputError("cv must give at least one fold, and no fold may use a row twice.")
    return X, y == classes[1], neighbours, folds


def _in_chunks(
    job: Callable, X: np.ndarray, neighbours: np.ndarray, n_jobs: int, threads: bool
) -> np.ndarray:
    """Copy out a few spots' values at a time, as (spots, epochs, k), to keep memory flat."""
    chunks = [neighbours[start : start + CHUNK] for start in range(0, len(neighbours), CHUNK)]
    results = parallel.each(partial(_on_spots, job, X), chunks, n_jobs, "Searchlight", threads)
    return np.concatenate(results)


def _on_spots(job: Callable, X: np.ndarray, chunk: np.ndarray) -> np.ndarray:
    return job(X[:, chunk].swapaxes(0, 1))


def _views(x: np.ndarray, folds: Folds, standardise: bool) -> Iterator[tuple[np.ndarray, Folds]]:
    """Yield a spot's values with the folds that may share them."""
    x = x.astype(float)
    if standardise:
        yield from ((zscore(x, x[train]), [(train, test)]) for train, test in folds)
    else:
        yield x, folds


def _kernel(x: np.ndarray, degree: int) -> np.ndarray:
    scaled = np.hstack([x / x.shape[1] ** 0.5, np.ones((len(x), 1), x.dtype)])
    kernel = scaled @ scaled.T.copy()  # the copy avoids a slower routine for symmetric products
    kernel **= degree
    return kernel


def _score_chunk(
    spots: np.ndarray, fit: Callable, y: np.ndarray, folds: Folds, standardise: bool
) -> np.ndarray:
    decisions = [
        [
            values
            for view, shared in _views(x, folds, standardise)
            for values in fit(view, y, shared)
        ]
        for x in spots
    ]
    by_fold = zip(folds, zip(*decisions, strict=True), strict=True)
    return np.column_stack([auroc(y[test], np.array(values)) for (_, test), values in by_fold])


def _svm(x: np.ndarray, y: np.ndarray, folds: Folds, degree: int) -> Iterator[np.ndarray]:
    from ethobook.calcium import smo

    kernel, sign = _kernel(x.astype(np.float32), degree), np.where(y, 1, -1).astype(np.float32)
    for train, test in folds:
        cost = np.zeros(len(y), np.float32)
        cost[train] = COST
        weights, converged = smo.solve(kernel, sign, cost)
        if not converged:
            raise InputError("The SVM did not converge. Z-score X, or pass standardise=True.")
        yield _ties_kept(kernel[test] @ weights)


def _fit(x: np.ndarray, y: np.ndarray, folds: Folds, estimator: Any) -> Iterator[np.ndarray]:
    for train, test in folds:
        model = clone(estimator).fit(x[train], y[train])
        if hasattr(model, "decision_function"):
            yield model.decision_function(x[test])
        else:
            yield model.predict_proba(x[test])[:, 1]


def _rotate_chunk(
    spots: np.ndarray, y: np.ndarray, folds: Folds, degree: int, standardise: bool
) -> np.ndarray:
    folds = [fold for fold in folds if len(fold[0])]
    sign = np.where(y, 1.0, -1.0)
    one_class = np.array([np.ptp(sign[:, train], axis=1) == 0 for train, _ in folds])
    means = np.full((len(spots), len(y)), np.nan)
    for spot, x in enumerate(spots if folds else ()):
        scores = [
            auroc(y[:, test], values)
            for view, shared in _views(x, folds, standardise)
            for (_, test), values in zip(
                shared, _least_squares(_kernel(view, degree), sign, shared), strict=True
            )
        ]
        means[spot] = defined_mean(np.where(one_class, np.nan, scores), axis=0)
    return means


def _least_squares(kernel: np.ndarray, sign: np.ndarray, folds: Folds) -> Iterator[np.ndarray]:
    """Yield each fold's (labellings, test rows) predictions, all from one matrix inverse.

    With H the inverse of the penalised kernel matrix, less its part along the intercept, refitting
    without the rows b predicts y_b - inv(H_bb) (H y)_b for them.
    """
    n = len(kernel)
    kernel.flat[:: n + 1] += RIDGE
    factor, failed = linalg.lapack.dpotrf(kernel.T, lower=True, overwrite_a=True)
    if failed:
        raise InputError("The values of X are too large. Z-score X, or pass standardise=True.")
    half = linalg.lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    inverse = half + half.T
    inverse.flat[:: n + 1] /= 2
    total = inverse.sum(axis=0)
    for train, test in folds:
        purged = np.ones(n, bool)
        purged[train] = purged[test] = False
        out = np.r_[test, np.flatnonzero(purged)]
        rows = inverse[out] - np.outer(total[out] / total.sum(), total)
        smoother = -np.linalg.inv(rows[:, out])[: len(test)] @ rows
        smoother[:, out] = 0  # these labels cancel, so no rounding error may carry them
        yield _ties_kept(sign @ smoother.T)


def _ties_kept(decisions: np.ndarray) -> np.ndarray:
    """Round, so that identical epochs tie instead of being ranked by rounding error."""
    return decisions.round(9)
