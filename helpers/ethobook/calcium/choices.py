"""How the searchlight's scores depend on its kernel and its folds."""

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit

from ethobook.calcium import spots
from ethobook.calcium.epochs import Task
from ethobook.validation import balance_training, balanced_rows, block_folds

KERNELS = {"linear": 1, "quadratic": 2, "cubic": 3}


def kernel_maps(task: Task, neighbours: np.ndarray, seed: int = 0, n_jobs: int = 1) -> pd.DataFrame:
    """Return each spot's AUROC with each kernel, training on balanced classes as the paper does."""
    folds = balance_training(task.folds, task.y, seed)
    maps = {
        name: spots.searchlight(
            task.means, task.y, neighbours, folds, n_jobs, degree=degree, standardise=True
        )
        for name, degree in KERNELS.items()
    }
    return pd.DataFrame(maps, task.means.columns)


def fold_counts(task: Task, spot: np.ndarray, seed: int = 0) -> pd.DataFrame:
    """Score one spot with the paper's random splits of six test epochs, and with blocks of time.

    `error` is the standard error that each scheme claims, from the spread of its folds.
    """

    def scores(rows: np.ndarray, folds: object) -> pd.Series:
        X, y = task.means.to_numpy()[rows], task.y[rows]
        return pd.Series(spots.fold_scores(X, y, spot[None], folds, standardise=True)[0])

    splits = StratifiedShuffleSplit(400, test_size=6, random_state=seed)
    random = scores(balanced_rows(task.y, seed), splits)
    found = {("random splits", n): random[:n] for n in (5, 10, 20, 60, 150, 400)}
    for n in (3, 5, 10):
        folds = block_folds(task.onsets, n, task.timing.gap)
        found["blocks of time", n] = scores(
            np.arange(len(task.y)), balance_training(folds, task.y, seed)
        )
    rows = [(*key, values.mean(), values.sem()) for key, values in found.items()]
    return pd.DataFrame(rows, columns=["scheme", "folds", "auroc", "error"])
