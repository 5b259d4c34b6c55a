"""Decoding at each lag before the onset: by assembly, with discriminants, and by size of bout."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from sklearn.base import clone

from ethobook.calcium import epochs, spots
from ethobook.calcium.epochs import MIN_EPOCHS, Task
from ethobook.numeric import defined_mean, zscore
from ethobook.validation import (
    Folds,
    auroc,
    balance_training,
    balanced_rows,
    max_statistic_test,
    rotations,
)

PAIRS = {"s1": ("big", "small"), "s2": ("big", "inert"), "s3": ("small", "inert")}
# By which of s1, s2 and s3 beat chance.
HYPOTHESES = {
    (False, False, False): "h1: nothing",
    (False, True, True): "h2: any movement",
    (True, True, False): "h3: big only",
    (True, False, True): "h4: small only",
    (True, True, True): "h5: all differ",
}


def rolling(tensor: xr.DataArray, width: float = 0.3, reach: float = 1.5) -> xr.DataArray:
    """Average over the `width` seconds up to each lag, at most 0.1 s apart and back to `reach`."""
    lags = tensor["lag"].values
    step = max(int(0.1 / np.diff(lags).mean() + 0.01), 1) if len(lags) > 1 else 1
    ends = lags[::-step][::-1]
    ends = ends[ends >= min(-reach - epochs.EPSILON, ends[-1])]
    means = np.stack([epochs.window_mean(tensor, width, end) for end in ends], axis=2)
    return xr.DataArray(means, {"epoch": tensor["epoch"], "roi": tensor["roi"], "lag": ends})


def _as_spots(windows: xr.DataArray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lay one assembly's lags side by side, so that each lag is a searchlight's spot."""
    X = windows.values[:, members].swapaxes(1, 2).reshape(len(windows), -1)
    return X, np.arange(X.shape[1]).reshape(windows.sizes["lag"], -1)


def _table(values: np.ndarray, windows: xr.DataArray) -> pd.DataFrame:
    return pd.DataFrame(
        values, pd.RangeIndex(1, len(values) + 1, name="assembly"), windows.indexes["lag"]
    )


def by_assembly(
    windows: xr.DataArray,
    y: np.ndarray,
    folds: Folds,
    members: np.ndarray,
    degree: int = 2,
    seed: int = 0,
) -> pd.DataFrame:
    """Return the SVM's AUROC as assemblies × lags. `members` is from `assemblies.by_fold`."""
    scores = np.full((*members.shape[:2], windows.sizes["lag"]), np.nan)
    folds = balance_training(folds, y, seed)
    for fold, assembly in np.argwhere(members.any(axis=2)):
        X, lags = _as_spots(windows, members[fold, assembly])
        scores[fold, assembly] = spots.searchlight(
            X, y, lags, [folds[fold]], degree=degree, standardise=True
        )
    return _table(defined_mean(scores, axis=0), windows)


def corrected_by_assembly(
    windows: xr.DataArray,
    y: np.ndarray,
    folds: Folds,
    members: np.ndarray,
    degree: int = 2,
    n_rotations: int = 200,
    seed: int = 0,
) -> pd.DataFrame:
    """Return p-values of the least-squares SVM, corrected over all assemblies and lags."""
    labels = np.vstack([y, rotations(y, n_rotations, seed=seed)])
    scores = np.full((len(folds), len(labels), members.shape[1], windows.sizes["lag"]), np.nan)
    for fold, assembly in np.argwhere(members.any(axis=2)):
        X, lags = _as_spots(windows, members[fold, assembly])
        scores[fold, :, assembly] = spots.least_squares_scores(
            X, labels, lags, [folds[fold]], degree=degree, standardise=True
        )
    return _table(max_statistic_test(defined_mean(scores, axis=0)).p, windows)


def first_lag(p: pd.DataFrame) -> pd.Series:
    """Return each row's earliest significant lag, or NaN if it has none."""
    significant = p <= 0.05
    return significant.idxmax(axis=1).where(significant.any(axis=1))


def ramp(tensor: xr.DataArray, y: np.ndarray, members: np.ndarray) -> xr.Dataset:
    """Estimate when an assembly's mean activity leaves that of inert epochs.

    The `difference(lag)` is fitted by a curve that is flat until `start`, and then rises or falls
    towards a new level. `low` and `high` hold 95% of the starts of resampled epochs.
    """
    activity, lags = tensor.values[:, members].mean(axis=1, dtype=float), tensor["lag"].values
    lags = lags - (lags[1] - lags[0])  # on average, a frame's middle is one frame before its lag
    starts, spans = np.meshgrid(np.linspace(lags[0], lags[-2], 100), [0.5, 1, 2, 4, 100])
    shapes = 1 - np.exp(-(lags - starts.reshape(-1, 1)).clip(min=0) / spans.reshape(-1, 1))
    steps = np.diff(shapes)  # calcium's noise is slow, but its steps are nearly independent
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)

    rng = np.random.default_rng(0)
    means = [
        np.vstack([rows.mean(axis=0), rng.choice(rows, (200, len(rows))).mean(axis=1)])
        for rows in (activity[y], activity[~y])
    ]
    differences = means[0] - means[1]
    best = np.abs(np.diff(differences) @ steps.T).argmax(axis=1)
    fitted = np.polyval(np.polyfit(shapes[best[0]], differences[0], 1), shapes[best[0]])
    low, high = np.percentile(starts.flat[best[1:]], [2.5, 97.5])
    variables = {"difference": ("lag", differences[0]), "fitted": ("lag", fitted)}
    return xr.Dataset(
        {**variables, "start": starts.flat[best[0]], "low": low, "high": high}, {"lag": lags}
    )


def generalise(model: Any, tensor: xr.DataArray, y: np.ndarray, folds: Folds) -> xr.Dataset:
    """Train a linear model at each lag, and test it at every lag of the held-out block.

    Returns `auroc(train, test)`, its diagonal `score(lag)`, and `weight(lag, roi)`, the mean over
    folds of the weights on z-scored ROIs.
    """
    lags, values = tensor["lag"].values, tensor.values
    scores, weights = [], []
    for train, test in folds:
        fitted, decisions = [], []
        for lag in range(len(lags)):
            seen = values[train, :, lag]
            axis = np.ravel(clone(model).fit(zscore(seen), y[train]).coef_)
            spread = np.where(np.ptp(seen, axis=0) > 0, seen.std(axis=0), np.inf)
            fitted.append(axis)
            decisions.append((axis / spread @ values[test]).T)
        scores.append(auroc(y[test], np.array(decisions)))
        weights.append(fitted)
    matrix = defined_mean(np.array(scores), axis=0)
    variables = {
        "auroc": (("train", "test"), matrix),
        "score": ("lag", np.diag(matrix)),
        "weight": (("lag", "roi"), np.mean(weights, axis=0)),
    }
    return xr.Dataset(variables, {"train": lags, "test": lags, "lag": lags, "roi": tensor["roi"]})


def sizes(task: Task, amplitude: float = 0.0) -> tuple[np.ndarray, float]:
    """Label each epoch big, small or inert, and return the amplitude that divides the first two.

    With `amplitude` 0 that is the median. A bout of unknown amplitude gets an empty label.
    """
    known = task.epochs["amplitude"].to_numpy()
    if not amplitude and np.isfinite(known).any():
        amplitude = float(np.nanmedian(known))
    kinds = np.select(
        [~task.y, known > amplitude, known <= amplitude], ["inert", "big", "small"], ""
    )
    return kinds, amplitude


def why_no_sizes(kinds: np.ndarray) -> str:
    """Say why big and small bouts cannot be compared, or return an empty string."""
    big, small = (kinds == "big").sum(), (kinds == "small").sum()
    if not big + small:
        return "The bouts have no amplitude. Add that column to their table, or name a trace."
    if min(big, small) < MIN_EPOCHS:
        return f"There are {big} big and {small} small bouts, and each kind needs {MIN_EPOCHS}."
    return ""


@dataclass(frozen=True)
class SizeScores:
    """Each pair's assemblies × lags AUROC, and each assembly's p-values and hypothesis."""

    scores: dict[str, pd.DataFrame]
    verdicts: pd.DataFrame


def by_size(
    windows: xr.DataArray, kinds: np.ndarray, folds: Folds, members: np.ndarray, seed: int = 0
) -> SizeScores:
    """Score big against small against inert with linear SVMs, on equally many epochs of each.

    The hypothesis is read at the last lag, from p-values corrected over the assemblies.
    """
    known = np.flatnonzero(kinds != "")
    even = known[balanced_rows(kinds[known], seed)]
    scores, p = {}, {}
    for name, pair in PAIRS.items():
        rows = even[np.isin(kinds[even], pair)]
        y = kinds[rows] == pair[0]
        splits = [
            (np.flatnonzero(np.isin(rows, train)), np.flatnonzero(np.isin(rows, test)))
            for train, test in folds
        ]
        scores[name] = by_assembly(windows[rows], y, splits, members, 1, seed)
        last = windows[rows].isel(lag=[-1])
        p[f"p_{name}"] = corrected_by_assembly(last, y, splits, members, 1, seed=seed).iloc[:, 0]
    verdicts = pd.DataFrame({name: table.iloc[:, -1] for name, table in scores.items()} | p)
    passed = pd.DataFrame(p).to_numpy() <= 0.05
    verdicts["hypothesis"] = [HYPOTHESES.get(tuple(row), "undetermined") for row in passed]
    return SizeScores(scores, verdicts)
