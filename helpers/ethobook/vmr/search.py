"""The paper's grid of matricizations, selections, classifiers and their settings.

Each fold's matrices and selections are made once and shared by all classifiers, and selections
that keep the same features share their fits.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import sklearn
import xarray as xr
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline

from ethobook import parallel
from ethobook.validation import Folds, class_metrics, classifiers
from ethobook.validation.scores import mean_auroc
from ethobook.vmr.cp import CP
from ethobook.vmr.matrices import INDICES, Matricize, methods
from ethobook.vmr.selectors import Combined

SELECTIONS = ("full", "filter", "embedded", "intersection", "union")
KEYS = ["matricization", "selection", "classifier"]


class Candidate(NamedTuple):
    """One complete recipe. `settings` is JSON, so that it can be a table's cell."""

    matricization: str
    selection: str
    classifier: str
    settings: str


def feature_sets(activity: xr.DataArray) -> list[tuple[str, str]]:
    """Return every pair of a matricization and a selection."""
    return [(method, selection) for method in methods(activity) for selection in SELECTIONS]


def candidates(
    sets: Iterable[tuple[str, str]], effort: str, names: Sequence[str] = classifiers.NAMES
) -> list[Candidate]:
    """Cross feature sets with the named classifiers' grids. `("CP", "full")` is a set too."""
    return [
        Candidate(*feature_set, name, json.dumps(settings))
        for feature_set in sets
        for name in names
        for settings in classifiers.grid(name, effort)
    ]


class Trainer:
    """Fits candidates on one training set, keeping its matrices and selections for reuse."""

    def __init__(
        self, X: xr.DataArray, y: np.ndarray, selector: Combined, seed: int = 0, cp_rank: int = 3
    ) -> None:
        self.X, self.selector, self.seed, self.cp_rank = X, selector, seed, cp_rank
        self.classes, self.codes = np.unique(y, return_inverse=True)
        self._matrices: dict[str, tuple[Any, np.ndarray, dict[str, np.ndarray]]] = {}

    def matrix(self, name: str) -> tuple[Any, np.ndarray, dict[str, np.ndarray]]:
        """Return the fitted transformer, the training matrix and each selection's mask."""
        if name not in self._matrices:
            transformer = CP(self.cp_rank, 25, self.seed) if name == "CP" else Matricize(name)
            matrix = transformer.fit_transform(self.X).to_numpy()
            masks = {"full": np.ones(matrix.shape[1], bool)}
            if name != "CP":
                masks = clone(self.selector).fit(matrix, self.codes).masks()
            self._matrices[name] = transformer, matrix, masks
        return self._matrices[name]

    def model(self, candidate: Candidate) -> tuple[Any, np.ndarray]:
        """Return a candidate's unfitted classifier and its training matrix.

        With one group, or no feature that varies, the classifier predicts the groups' shares.
        """
        _, matrix, masks = self.matrix(candidate.matricization)
        matrix = matrix[:, masks[candidate.selection]]
        if len(self.classes) < 2 or not np.ptp(matrix, axis=0).any():
            return DummyClassifier(), matrix
        settings = json.loads(candidate.settings)
        return classifiers.classifier(
            candidate.classifier, settings, matrix.shape, self.seed
        ), matrix

    def score(
        self, recipes: Iterable[Candidate], X: xr.DataArray, y: np.ndarray, positive: Any = None
    ) -> pd.DataFrame:
        """Fit each candidate and score it on other larvae: its `features` and `auroc`.

        With a `positive` group, the table also has the `class_metrics`.
        """
        tests: dict[str, np.ndarray] = {}
        done: dict[tuple, dict[str, float]] = {}
        rows = []
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            for recipe in recipes:
                transformer, _, masks = self.matrix(recipe.matricization)
                if recipe.matricization not in tests:
                    tests[recipe.matricization] = transformer.transform(X).to_numpy()
                mask = masks[recipe.selection]
                key = recipe._replace(selection=mask.tobytes().hex())
                if key not in done:
                    model, matrix = self.model(recipe)
                    model = classifiers.fit(model, matrix, self.codes)
                    done[key] = self._test(model, tests[recipe.matricization][:, mask], y, positive)
                rows.append(recipe._asdict() | {"features": mask.sum()} | done[key])
        return pd.DataFrame(rows)

    def _test(self, model: Any, X: np.ndarray, y: np.ndarray, positive: Any) -> dict[str, float]:
        # An SVM ranks larvae by their distance from its boundary; it needs no probabilities.
        scores = (
            model.decision_function(X) if isinstance(model, Pipeline) else model.predict_proba(X)
        )
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        result = {"auroc": float(mean_auroc(pd.Index(self.classes).get_indexer(y), scores))}
        if positive is not None:
            positive = positive if len(self.classes) == 2 else None
            result |= class_metrics(y, self.classes[model.predict(X)], positive).to_dict()
        return result


def cross_validate(
    X: xr.DataArray,
    y: np.ndarray,
    folds: Folds,
    recipes: Sequence[Candidate],
    n_jobs: int = 1,
    **trainer: Any,
) -> pd.DataFrame:
    """Return `best_settings` over folds, selecting features inside each. See `Trainer`."""

    def score(job: tuple[np.ndarray, np.ndarray, str]) -> pd.DataFrame:
        train, test, matricization = job
        own = [recipe for recipe in recipes if recipe.matricization == matricization]
        return Trainer(X[train], y[train], **trainer).score(own, X[test], y[test])

    # Matricizations share nothing, so each can go to a worker of its own.
    names = dict.fromkeys(recipe.matricization for recipe in recipes)
    jobs = [(train, test, name) for train, test in folds for name in names]
    return best_settings(parallel.each(score, jobs, n_jobs, "Searching matrices in folds"))


def best_settings(folds: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Average folds' scores, and keep the best settings of each set and classifier.

    A fold that selects nothing scores 0.5. Where no fold selects anything, `auroc` is NaN.
    """
    means = pd.concat(folds).groupby([*KEYS, "settings"], sort=False).mean().reset_index()
    best = means.loc[
        means["auroc"].fillna(0).groupby([means[k] for k in KEYS], sort=False).idxmax()
    ]
    return best.assign(auroc=best["auroc"].where(best["features"] > 0)).reset_index(drop=True)


def recipes_of(table: pd.DataFrame) -> list[Candidate]:
    """Return the candidates in a table's rows."""
    return [Candidate(*row) for row in table[list(Candidate._fields)].to_numpy()]


def with_holdout(validated: pd.DataFrame, tested: pd.DataFrame) -> pd.DataFrame:
    """Join `cross_validate`'s table (as `cv_auroc`) with the same candidates' holdout scores."""
    table = tested.assign(cv_auroc=validated["auroc"].to_numpy())
    scores = table.columns.difference([*Candidate._fields, "features"])
    table.loc[table["features"] == 0, scores] = np.nan
    strategies: Mapping[str, str] = dict.fromkeys(INDICES, "index") | {"CP": "CP"}
    table.insert(0, "strategy", table["matricization"].map(strategies).fillna("concatenation"))
    return table


def winners(table: pd.DataFrame, by: str | list[str]) -> pd.DataFrame:
    """Keep the row with the best `cv_auroc` in each group: the holdout has no say."""
    scored = table.dropna(subset="cv_auroc")
    return scored.loc[scored.groupby(by, sort=False)["cv_auroc"].idxmax()]
