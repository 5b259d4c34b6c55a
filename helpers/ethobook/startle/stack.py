"""The paper's ensemble: a logistic regression on nine models' out-of-fold probabilities."""

import warnings
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ethobook import parallel
from ethobook.startle import learners, screening
from ethobook.validation import auroc, class_metrics, classifiers, unit_folds
from ethobook.validation.estimators import LikeliestClass

RIDGE = 1e-4  # too weak to move a weight that the data fix, but keeps the others finite
MAX_SVM_TRIALS = 5000  # of each class, since an SVM's time grows with their square


def weigh(probabilities: pd.DataFrame, y: np.ndarray) -> pd.DataFrame:
    """Fit a logistic regression, and return each term's `weight`, `error` and Wald `p`.

    If the classes are perfectly separated, the test means nothing and `p` is NaN.
    """
    model = LogisticRegression(C=1 / RIDGE, solver="newton-cholesky", tol=1e-8)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # on collinear members it changes solver, and says so
        model.fit(probabilities.to_numpy(), y)
    design = np.column_stack([np.ones(len(y)), probabilities])
    weight = np.r_[model.intercept_, model.coef_[0]]
    fitted = expit(design @ weight)
    information = (design.T * fitted * (1 - fitted)) @ design + RIDGE * np.eye(len(weight))
    error = np.sqrt(np.diag(np.linalg.inv(information)))
    p = np.nan if auroc(y, fitted) == 1 else 2 * stats.norm.sf(np.abs(weight) / error)
    terms = pd.Index(["intercept", *probabilities], name="model")
    return pd.DataFrame({"weight": weight, "error": error, "p": p}, terms)


class Stack(LikeliestClass, BaseEstimator):
    """Screen, scale, tune nine models, weigh them, prune, and weigh again.

    `X` is a table of features **indexed by animal**, so that the inner folds hold out whole
    animals. The second of two classes is the positive one. Members whose weight has p above
    `alpha` are pruned, unless that would leave none.

    Attributes
    ----------
    out_of_fold_
        (rows, models) probabilities, each model at its best setting.
    weights_
        From `weigh`, with `pruned_weight` for the members that were kept.
    """

    def __init__(
        self,
        effort: str = "quick",
        n_folds: int = 10,
        alpha: float = 0.05,
        seed: int = 0,
        n_jobs: int = 1,
    ) -> None:
        self.effort, self.n_folds, self.alpha = effort, n_folds, alpha
        self.seed, self.n_jobs = seed, n_jobs

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        self.classes_, self.y_ = np.unique(y, return_inverse=True)
        values = X.to_numpy(float)
        self.folds_ = unit_folds(X.index, self.y_, self.n_folds, self.seed)
        tried = [(n, s) for n in learners.NAMES for s in learners.grid(n, self.effort)]
        try_all = partial(_try_all, tried, values, self.y_, self.seed)
        parts = parallel.each(try_all, self.folds_, self.n_jobs, "Fitting the nine models")
        p = np.empty((len(tried), len(X)))
        for (_, test), part in zip(self.folds_, parts, strict=True):
            p[:, test] = part
        # caret's choice: the best mean AUROC over folds. A fold with one class has none.
        by_fold = pd.DataFrame([auroc(self.y_[test], p[:, test]) for _, test in self.folds_])
        best = by_fold.mean().fillna(0).groupby([name for name, _ in tried], sort=False).idxmax()
        self.settings_ = dict(tried[i] for i in best)
        self.out_of_fold_ = pd.DataFrame(p[best].T, columns=best.index)

        self.weights_ = weigh(self.out_of_fold_, self.y_)
        significant = self.weights_["p"].drop("intercept") <= self.alpha
        self.kept_ = list(significant.index[significant]) or list(learners.NAMES)
        self.weights_["pruned_weight"] = weigh(self.out_of_fold_[self.kept_], self.y_)["weight"]
        self.prepare_, models = _fit_all(list(self.settings_.items()), values, self.y_, self.seed)
        self.members_ = dict(zip(self.settings_, models, strict=True))
        return self

    def member_probabilities(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return each of the nine models' probability of the positive class."""
        z = self.prepare_.transform(X.to_numpy(float))
        return pd.DataFrame({name: m.predict_proba(z)[:, 1] for name, m in self.members_.items()})

    def combine(self, members: pd.DataFrame, pruned: bool = True) -> np.ndarray:
        """Turn `member_probabilities` into the stack's."""
        weight = self.weights_["pruned_weight" if pruned else "weight"].fillna(0)
        return expit(weight["intercept"] + members.to_numpy(float) @ weight[members.columns].values)

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        p = self.combine(self.member_probabilities(X))
        return np.column_stack([1 - p, p])

    def resampled(self) -> pd.DataFrame:
        """Return each model's scores in each inner fold."""
        return pd.concat(
            _scores(self.out_of_fold_.iloc[test], self.y_[test]).assign(fold=fold)
            for fold, (_, test) in enumerate(self.folds_)
        ).reset_index()

    def test(self, X: pd.DataFrame, y: Any) -> pd.DataFrame:
        """Score the nine models and the stack, whole and pruned, on new rows."""
        members = self.member_probabilities(X)
        stacks = {"stack": self.combine(members, False), "pruned stack": self.combine(members)}
        return _scores(members.assign(**stacks), np.asarray(y) == self.classes_[1])


def _scores(probabilities: pd.DataFrame, y: np.ndarray) -> pd.DataFrame:
    y = y.astype(bool)
    rows = {
        name: {"auroc": float(auroc(y, p)), **class_metrics(y, p > 0.5, True).iloc[:3]}
        for name, p in probabilities.items()
    }
    return pd.DataFrame(rows).T.rename_axis("model")


def _fit_all(tried: list, X: np.ndarray, y: np.ndarray, seed: int) -> tuple[Any, list]:
    """Screen and scale once, for all the models."""
    prepare = make_pipeline(screening.screen(), StandardScaler())
    z = prepare.fit_transform(X)
    shuffled = pd.Series(y).sample(frac=1, random_state=seed)
    some = np.sort(shuffled.groupby(shuffled).head(MAX_SVM_TRIALS).index)

    def fit(name: str, settings: dict[str, Any]) -> Any:
        rows = some if name.startswith("svm") else slice(None)
        return classifiers.fit(learners.learner(name, settings, z, seed), z[rows], y[rows])

    return prepare, [fit(*one) for one in tried]


def _try_all(tried: list, X: np.ndarray, y: np.ndarray, seed: int, fold: tuple) -> np.ndarray:
    train, test = fold
    prepare, models = _fit_all(tried, X[train], y[train], seed)
    z = prepare.transform(X[test])
    return np.array([model.predict_proba(z)[:, 1] for model in models])
