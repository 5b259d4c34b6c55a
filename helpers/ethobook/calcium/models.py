"""The three models of the task `movement`, their features, and the controls beside them."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr
from scipy import optimize
from scipy.special import expit, logit
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from ethobook import validation
from ethobook.calcium import epochs, signals, spots
from ethobook.calcium.epochs import Task
from ethobook.validation.estimators import LikeliestClass
from ethobook.validation.nulls import PermutationTest

LAST = 0.5  # seconds: the end of an epoch, or the start of a bout
INNER_FOLDS = 4


def platt(decisions: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Return A and B of P(y) = 1 / (1 + exp(A f + B)), fitted to Platt's softened targets.

    A is kept negative, so that the probabilities rank epochs as the decisions do.
    """
    target = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((~y).sum() + 2))

    def loss(ab: np.ndarray) -> float:
        against = ab[0] * decisions + ab[1]
        return np.sum(np.logaddexp(0, against) - (1 - target) * against)

    slope, offset = optimize.minimize(loss, [-1.0, 0.0], bounds=[(None, -1e-3), (None, None)]).x
    return float(slope), float(offset)


class BestSpot(LikeliestClass, BaseEstimator):
    """The paper's searchlight as a predictor: the SVM of the spot that wins in inner folds.

    `X` is a DataFrame of epochs × ROIs whose index is time, and `y` is boolean or has two classes.
    Training is on balanced classes, and Platt's sigmoid is fitted to out-of-fold decisions.
    """

    def __init__(self, neighbours: np.ndarray, gap: float = 9.0, seed: int = 0) -> None:
        self.neighbours = neighbours
        self.gap = gap
        self.seed = seed

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        self.classes_ = np.unique(y)
        values, moves = X.to_numpy(), np.asarray(y) == self.classes_[1]
        inner = validation.block_folds(X.index, INNER_FOLDS, self.gap)
        inner = validation.balance_training(inner, moves, self.seed)
        inner = [(train, test) for train, test in inner if len(set(moves[train])) == 2] or inner
        scores = spots.searchlight(values, moves, self.neighbours, inner, standardise=True)
        self.spot_ = int(np.nan_to_num(scores).argmax())
        x = values[:, self.neighbours[self.spot_]]

        def svm(rows: np.ndarray) -> Pipeline:
            model = make_pipeline(StandardScaler(), spots.paper_svm(x.shape[1]))
            return model.fit(x[rows], moves[rows])

        self.svm_ = svm(validation.balanced_rows(moves, self.seed))
        self.platt_ = -1.0, -float(logit(moves.mean()))
        if np.isfinite(scores).any():
            held = np.concatenate([svm(train).decision_function(x[test]) for train, test in inner])
            self.platt_ = platt(held, np.concatenate([moves[test] for _, test in inner]))
        return self

    def decision_function(self, X: pd.DataFrame) -> np.ndarray:
        return self.svm_.decision_function(np.asarray(X)[:, self.neighbours[self.spot_]])

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return expit(np.outer(self.platt_[0] * self.decision_function(X) + self.platt_[1], [1, -1]))


def cues(task: Task) -> dict[str, pd.DataFrame]:
    """Return what could foretell a movement with no look at the brain, by kind of cue."""
    recording, index = task.recording, pd.Index(task.onsets)
    # Inert epochs lie on a grid after each bout, so a finer count would give them away.
    rested = task.epochs["since"].to_numpy() - task.timing.rest_after + epochs.EPSILON
    windows = (rested // task.timing.window).clip(min=0)
    found = {
        "time since the last bout": pd.DataFrame({"since": np.log1p(windows)}),
        "clock time": pd.DataFrame({"clock": task.onsets}),
    }
    if "behaviour" in recording:
        trace = recording["behaviour"]
        column = xr.DataArray(signals.hold_gaps(trace.values)[:, None], dims=("time", "roi"))
        onsets = task.onsets - float(trace["clock"][0])
        before = epochs.cut(column, onsets, trace.attrs["rate"], task.timing)
        mean = epochs.window_mean(before, task.timing.average)[0].to_numpy()
        last = epochs.window_mean(before, LAST)[0].to_numpy()
        spread = before.values[:, 0].std(axis=1)
        found["behaviour trace"] = pd.DataFrame({"mean": mean, "last": last, "spread": spread})
    if "stimulus" in recording:
        start, end = recording["stimulus"].values.T
        seen = task.onsets[:, None] - task.timing.margin
        on = ((start <= seen) & (seen < end)).any(axis=1)
        elapsed = seen[:, 0] - np.where(start <= seen, start, 0).max(axis=1)
        found["stimulus"] = pd.DataFrame({"on": on.astype(float), "elapsed": elapsed})
    return {name: table.set_axis(index) for name, table in found.items()}


def baseline() -> Pipeline:
    """Return a logistic regression, for the `cues`."""
    return make_pipeline(StandardScaler(), LogisticRegression())


def cue_scores(task: Task) -> pd.Series:
    """Return the mean AUROC over blocks of each kind of cue, used alone."""
    return pd.Series({name: _score(baseline(), X, task) for name, X in cues(task).items()})


def features(task: Task) -> pd.DataFrame:
    """Return three numbers for each ROI, unthresholded: its mean, its last level and its rise."""
    last = epochs.window_mean(task.activity, LAST)
    parts = {
        "mean": epochs.window_mean(task.activity, task.timing.average),
        "last": last,
        "rise": last - epochs.window_mean(task.activity, np.inf),
    }
    return pd.concat([part.add_prefix(f"{name} ") for name, part in parts.items()], axis=1)


def recommended(n_features: int, seed: int = 0) -> VotingClassifier:
    """Return the mean of a strongly penalised logistic regression and extra-random trees.

    The regression gathers weak evidence from many ROIs, and the trees find a few strong ones.
    """
    linear = LogisticRegression(C=4 / n_features, class_weight="balanced")
    trees = ExtraTreesClassifier(
        100, min_samples_leaf=2, class_weight="balanced", random_state=seed
    )
    members = [("linear", make_pipeline(StandardScaler(), linear)), ("trees", trees)]
    return VotingClassifier(members, voting="soft")


def predictions(task: Task, neighbours: np.ndarray, seed: int = 0, n_jobs: int = 1) -> pd.DataFrame:
    """Return the three models' out-of-fold predictions, with a block of time as the unit."""
    neural = features(task)
    known = pd.concat([X for name, X in cues(task).items() if name != "stimulus"], axis=1)
    contestants = {
        "baseline": (baseline(), known),
        "paper": (BestSpot(neighbours, task.timing.gap, seed), task.means),
        "recommended": (recommended(neural.shape[1], seed), neural),
    }
    animal = task.recording.attrs["animal"]
    labels = np.where(task.y, "preparation", "inert")
    units = [f"{animal}, block {block}" for block in task.blocks]
    samples = [f"{animal}, {onset:.2f} s" for onset in task.onsets]
    return pd.concat(
        validation.out_of_fold({name: model}, X, labels, units, task.folds, samples, n_jobs)
        for name, (model, X) in contestants.items()
    )


def brain_test(task: Task, seed: int = 0) -> PermutationTest:
    """Test whether all ROIs together foretell a movement: a ridge classifier, against rotations."""
    rotated = validation.rotations(task.y, seed=seed)
    return validation.ridge_permutation_test(features(task), task.y, task.folds, rotated)


def after_onset(task: Task) -> float:
    """Return the AUROC for the half second *after* the onset: a positive control.

    The recommended model gets each ROI's mean. A slow camera gets its first two frames.
    """
    rate, activity = task.recording.attrs["rate"], task.recording["activity"]
    span = max(LAST, 2 / rate)
    timing = replace(task.timing, window=span, margin=0)
    after = epochs.cut(activity, task.onsets + span + 1 / rate, rate, timing)
    means = epochs.window_mean(after, np.inf).to_numpy()
    return _score(recommended(means.shape[1]), means, task)


def _score(model: Any, X: Any, task: Task) -> float:
    table = validation.out_of_fold({"model": model}, X, task.y, task.blocks, task.folds)
    return float(validation.unit_scores(table)["model"].mean())
