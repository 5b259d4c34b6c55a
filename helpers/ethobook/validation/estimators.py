"""What the studies' own scikit-learn classifiers have in common."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin


class LikeliestClass(ClassifierMixin):
    """Gives `predict` to a classifier with `predict_proba`. A tie goes to the first class."""

    classes_: np.ndarray
    predict_proba: Callable[..., np.ndarray]

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(
            axis=1
        )  # first, so that it can refuse an unfitted model
        return self.classes_[best]
