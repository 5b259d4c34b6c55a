"""Two linear discriminants for more ROIs than epochs, as scikit-learn classifiers."""

from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from ethobook.errors import InputError

FLOOR = 1e-10


class _Discriminant(ClassifierMixin, BaseEstimator):
    """Projects two classes on an axis `coef_`, and cuts halfway between their means."""

    def _axis(self, difference: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        X = np.asarray(X, dtype=float)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise InputError(f"A discriminant needs two classes, not {len(self.classes_)}.")
        means = np.array([X[codes == code].mean(axis=0) for code in (0, 1)])
        self.coef_ = self._axis(means[1] - means[0], X - means[codes])
        self.intercept_ = -means.mean(axis=0) @ self.coef_
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        return np.asarray(X, dtype=float) @ self.coef_ + self.intercept_

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return probabilities that take both classes to be equally common."""
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[(self.decision_function(X) > 0).astype(int)]


class DirectLDA(_Discriminant):
    """Direct LDA (Yu and Yang 2001): keep the between-class directions, then sphere the noise.

    Two classes have one such direction, the difference of their means, so the noise can only
    rescale it.
    """

    def _axis(self, difference: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        within = np.mean((residuals @ difference) ** 2)
        return difference * (difference @ difference) / max(within, FLOOR)


class ShrinkageLDA(_Discriminant):
    """Fisher's LDA, with the noise covariance shrunk towards a sphere.

    The shrinkage is Ledoit and Wolf's (2004) estimate. The work is done on the smaller of the
    ROIs × ROIs and epochs × epochs matrices.
    """

    def _axis(self, difference: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        n, p = residuals.shape
        gram = (residuals @ residuals.T if n < p else residuals.T @ residuals) / n
        variance, squares = np.trace(gram) / p, np.sum(gram**2)
        error = (np.mean(np.sum(residuals**2, axis=1) ** 2) - squares) / n
        self.shrinkage_ = min(error / max(squares - p * variance**2, FLOOR), 1)
        ridge, kept = max(self.shrinkage_ * variance, FLOOR), 1 - self.shrinkage_
        shrunk = kept * gram + ridge * np.eye(len(gram))
        if n >= p:
            return np.linalg.solve(shrunk, difference)
        explained = residuals.T @ np.linalg.solve(shrunk, residuals @ difference)
        return (difference - kept * explained / n) / ridge  # Woodbury's identity
