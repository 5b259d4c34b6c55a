"""The paper's feature selection, as scikit-learn selectors. Any of them may select nothing."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ethobook.errors import require_choice
from ethobook.validation import holm

FOLD_CHANGES = {"off": 1.5, "on": 1.3}  # the paper's limits for each stimulus
CORRECTIONS: dict[str, Any] = {"holm": holm, "bh": stats.false_discovery_control}
COMBINATIONS = {"intersection": np.logical_and, "union": np.logical_or}
BLOCK = 256  # features ranked at once, since SciPy makes many copies


class RankSumFilter(SelectorMixin, BaseEstimator):
    """Keep features whose corrected p is under `alpha` and whose means differ by `fold_change`.

    Two groups get the two-sided rank-sum test, and the fold change of `reference` (by default
    the first) over the other. More get the Kruskal-Wallis test, and the largest mean over the
    smallest. `correction` is `holm` as in the paper, or `bh` (Benjamini-Hochberg) as in
    its code. After `fit`, `pvalues_` (corrected) and `log2_fold_changes_` describe each feature.
    """

    def __init__(
        self,
        alpha: float = 0.01,
        fold_change: float = 1.5,
        correction: str = "holm",
        reference: Any = None,
    ) -> None:
        self.alpha = alpha
        self.fold_change = fold_change
        self.correction = correction
        self.reference = reference

    def fit(self, X: Any, y: Any) -> Self:
        require_choice("correction", self.correction, CORRECTIONS)
        X, y = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        classes = sorted(np.unique(y), key=lambda name: name != self.reference)
        members = [X[y == name] for name in classes]
        means = np.array([rows.mean(axis=0) for rows in members])
        two = len(classes) == 2
        top, bottom = means if two else (means.max(axis=0), means.min(axis=0))
        test = partial(stats.mannwhitneyu, method="asymptotic") if two else stats.kruskal
        varying, p = np.flatnonzero(np.ptp(X, axis=0) > 0), np.ones(X.shape[1])
        for start in range(0, len(varying) if len(classes) > 1 else 0, BLOCK):
            block = varying[start : start + BLOCK]
            p[block] = test(*(rows.T[block] for rows in members), axis=1).pvalue
        with np.errstate(divide="ignore", invalid="ignore"):  # a group may never move
            self.log2_fold_changes_ = np.log2(top / bottom)
        self.pvalues_ = CORRECTIONS[self.correction](p)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        large = np.abs(self.log2_fold_changes_) > np.log2(self.fold_change)
        return large & (self.pvalues_ < self.alpha)


class GiniSelector(SelectorMixin, BaseEstimator):
    """Keep features whose Gini importance in a forest lies `n_sd` deviations above the mean.

    The authors set each cut-off by hand; this rule needs no eye, so it can run inside folds. With
    `tune`, the features per split are halved and doubled for as long as the out-of-bag error falls
    by 5%, as they did. After `fit`, see `importances_` and `threshold_`.
    """

    def __init__(
        self, n_trees: int = 500, n_sd: float = 3.0, tune: bool = False, random_state: int = 0
    ) -> None:
        self.n_trees = n_trees
        self.n_sd = n_sd
        self.tune = tune
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y)

        def grow(per_split: int) -> RandomForestClassifier:
            options = {"max_features": per_split, "random_state": self.random_state}
            return RandomForestClassifier(self.n_trees, oob_score=self.tune, **options).fit(X, y)

        start = best = grow(int(np.sqrt(X.shape[1])))
        for factor in (0.5, 2) if self.tune else ():
            per_split = start.max_features
            while 1 <= (per_split := int(per_split * factor)) <= X.shape[1]:
                forest = grow(per_split)
                if 1 - forest.oob_score_ >= 0.95 * (1 - best.oob_score_):
                    break
                best = forest
        self.importances_ = best.feature_importances_
        self.threshold_ = self.importances_.mean() + self.n_sd * self.importances_.std()
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.importances_ > self.threshold_


class Combined(SelectorMixin, BaseEstimator):
    """Keep the `intersection` or the `union` of what two selectors keep."""

    def __init__(self, first: Any, second: Any, how: str = "union") -> None:
        self.first = first
        self.second = second
        self.how = how

    def fit(self, X: Any, y: Any) -> Self:
        require_choice("combination", self.how, COMBINATIONS)
        X, y = validate_data(self, X, y)
        self.first_, self.second_ = clone(self.first).fit(X, y), clone(self.second).fit(X, y)
        return self

    def masks(self) -> dict[str, np.ndarray]:
        """Return the paper's five selections from one fit, as masks over the features."""
        check_is_fitted(self)
        first, second = self.first_.get_support(), self.second_.get_support()
        both = {name: combine(first, second) for name, combine in COMBINATIONS.items()}
        return {"full": np.ones_like(first), "filter": first, "embedded": second, **both}

    def _get_support_mask(self) -> np.ndarray:
        return self.masks()[self.how]


def paper_selector(stimulus: str, effort: str, seed: int = 0, control: Any = None) -> Combined:
    """Return the filter and the forest with the paper's settings; `quick` grows 60 trees of 500."""
    require_choice("effort", effort, ("quick", "paper"))
    forest = GiniSelector(
        500 if effort == "paper" else 60, tune=effort == "paper", random_state=seed
    )
    return Combined(RankSumFilter(fold_change=FOLD_CHANGES[stimulus], reference=control), forest)


def selected_features(fitted: dict[str, Combined]) -> pd.DataFrame:
    """List each feature that either method keeps, for selectors fitted on named DataFrames."""
    tables = {
        matrix: pd.DataFrame(
            {
                "log2_fold_change": selector.first_.log2_fold_changes_,
                "p_corrected": selector.first_.pvalues_,
                "importance": selector.second_.importances_,
                "filter": selector.masks()["filter"],
                "embedded": selector.masks()["embedded"],
            },
            index=selector.feature_names_in_,
        )[selector.masks()["union"]]
        for matrix, selector in fitted.items()
    }
    return pd.concat(tables, names=["matricization", "feature"])
