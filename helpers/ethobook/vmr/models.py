"""The three models that the study compares."""

from typing import Any, Self

import numpy as np
import xarray as xr
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from ethobook.validation import auroc, classifiers
from ethobook.vmr import search
from ethobook.vmr.design import MAX_SEARCHED, plate_folds, some_plates
from ethobook.vmr.selectors import paper_selector
from ethobook.vmr.tensor import bins_between, total_distance

EARLY_SPANS = ((0, 1), (0, 3), (1, 3))  # s; the paper found second 1 (on) and seconds 2 to 3 (off)
SCREENERS = ("NB", "KNN", "SVM")
MAX_SVM_LARVAE = 5000


class EarlyDistance(ClassifierMixin, BaseEstimator):
    """The baseline: a threshold on the distance swum just after the light change.

    It takes the tensor. `span_` is that of `EARLY_SPANS` which parts the training larvae best.
    Logistic regression on this one number places the threshold, and keeps the larvae's order.
    """

    def fit(self, X: xr.DataArray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        members = np.asarray(y) == self.classes_[:, None]
        self.span_ = max(
            EARLY_SPANS, key=lambda span: abs(auroc(members, _distance(X, span).T) - 0.5).mean()
        )
        self.model_ = make_pipeline(StandardScaler(), LogisticRegression())
        self.model_.fit(_distance(X, self.span_), y)
        return self

    def predict_proba(self, X: xr.DataArray) -> np.ndarray:
        return self.model_.predict_proba(_distance(X, self.span_))

    def predict(self, X: xr.DataArray) -> np.ndarray:
        return self.model_.predict(_distance(X, self.span_))


def _distance(activity: xr.DataArray, span: tuple[float, float]) -> np.ndarray:
    distance = total_distance(activity.isel(time=bins_between(activity, *span)))
    return np.sqrt(abs(distance.values.sum(axis=1, keepdims=True).round(12)))


class PaperWorkflow(ClassifierMixin, BaseEstimator):
    """The workflow of Wang et al., with every choice made inside the training data.

    It takes the tensor. Inner folds of whole plates (3, or up to 10 with `effort="paper"`) screen
    all feature sets with the three cheap classifiers; the other four are then tried on the best
    two sets. This search sees up to `MAX_SEARCHED` larvae. The winner, `chosen_`, is fitted on
    all, or on `MAX_SVM_LARVAE` if it is an SVM.
    """

    def __init__(self, stimulus: str = "off", effort: str = "quick", seed: int = 0) -> None:
        self.stimulus = stimulus
        self.effort = effort
        self.seed = seed

    def fit(self, X: xr.DataArray, y: np.ndarray) -> Self:
        selector = paper_selector(self.stimulus, self.effort, self.seed)
        plates, n_folds = X["plate"].values, 10 if self.effort == "paper" else 3
        seen = some_plates(plates, y, MAX_SEARCHED, self.seed)
        folds = [
            (seen[a], seen[b]) for a, b in plate_folds(plates[seen], y[seen], n_folds, self.seed)
        ]
        trainers = [search.Trainer(X[train], y[train], selector, self.seed) for train, _ in folds]

        def best(recipes: list[search.Candidate]) -> Any:
            scores = [
                trainer.score(recipes, X[test], y[test])
                for trainer, (_, test) in zip(trainers, folds, strict=True)
            ]
            return search.best_settings(scores).sort_values("auroc", ascending=False, kind="stable")

        screened = best(search.candidates(search.feature_sets(X), self.effort, SCREENERS))
        finalists = screened[["matricization", "selection"]].drop_duplicates().head(2).to_numpy()
        others = [name for name in classifiers.NAMES if name not in SCREENERS]
        tried = best(search.candidates(map(tuple, finalists), self.effort, others))
        winner = tried if tried["auroc"].iloc[0] > screened["auroc"].iloc[0] else screened
        self.chosen_ = search.recipes_of(winner)[0]

        if self.chosen_.classifier == "SVM":
            kept = some_plates(plates, y, MAX_SVM_LARVAE, self.seed)
            X, y = X[kept], y[kept]
        trainer = search.Trainer(X, y, selector, self.seed)
        self.classes_ = trainer.classes
        self.transformer_, _, masks = trainer.matrix(self.chosen_.matricization)
        self.mask_ = masks[self.chosen_.selection]
        model, matrix = trainer.model(self.chosen_)
        if isinstance(model, Pipeline):  # an SVM: Platt's sigmoid turns distances into chances
            everything = [(np.arange(len(y)),) * 2]
            n_folds = min(3, np.bincount(trainer.codes).min())
            model = CalibratedClassifierCV(
                model, cv=n_folds if n_folds > 1 else everything, ensemble=False
            )
        self.model_ = classifiers.fit(model, matrix, trainer.codes)
        return self

    def predict_proba(self, X: xr.DataArray) -> np.ndarray:
        return self.model_.predict_proba(self.transformer_.transform(X).to_numpy()[:, self.mask_])

    def predict(self, X: xr.DataArray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def recommended(seed: int = 0) -> VotingClassifier:
    """Return the mean of a ridge logistic regression and extra trees, for `windows.features`."""
    linear = make_pipeline(StandardScaler(), LogisticRegression(C=0.02))
    trees = ExtraTreesClassifier(200, min_samples_leaf=3, random_state=seed)
    return VotingClassifier([("linear", linear), ("trees", trees)], voting="soft")
