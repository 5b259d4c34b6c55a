"""The paper's convolutional network, as a scikit-learn classifier of pictures."""

from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from torch import nn

from ethobook import training
from ethobook.errors import require_choice
from ethobook.validation.estimators import LikeliestClass

KERNELS = {24: (5, 3), 48: (9, 5), 72: (13, 7)}  # picture size -> each convolution's width
SCHEDULES: dict[str, dict] = {
    "quick": {"epochs": 15, "batch_size": 50, "learning_rate": 4e-3, "one_cycle": True},
    "paper": {"epochs": 50, "batch_size": 100, "learning_rate": 1e-3},
}


def network(size: int, classes: int, pool_stride: int = 2) -> nn.Sequential:
    """Build the network for pictures `size` pixels wide.

    The paper gives a pooling stride of 1 and no window. We take 2 × 2 windows with a stride of 2,
    which halve all three sizes evenly; a stride of 1 gives 29 million weights at 48 pixels.
    """
    require_choice("picture size", str(size), [str(known) for known in KERNELS])
    layers: list[nn.Module] = []
    for maps_in, maps_out, kernel in zip((1, 20), (20, 50), KERNELS[size], strict=True):
        # Pooling before the ReLU gives the same numbers as after it, with less work.
        layers += [nn.Conv2d(maps_in, maps_out, kernel), nn.MaxPool2d(2, pool_stride), nn.ReLU()]
        size = (size - kernel - 1) // pool_stride + 1
    dense = [nn.Linear(50 * size**2, 500), nn.ReLU(), nn.Dropout(0.5), nn.Linear(500, classes)]
    return nn.Sequential(*layers, nn.Flatten(), *dense)


class PathCNN(LikeliestClass, BaseEstimator):
    """Classify (swim, size, size) pictures from `images.draw`, training by `SCHEDULES[effort]`."""

    def __init__(self, effort: str = "quick", seed: int = 0, pool_stride: int = 2) -> None:
        self.effort, self.seed, self.pool_stride = effort, seed, pool_stride

    def fit(self, X: np.ndarray, y: ArrayLike) -> Self:
        require_choice("effort", self.effort, SCHEDULES)
        self.classes_, codes = np.unique(y, return_inverse=True)
        torch.manual_seed(self.seed)
        self.network_ = network(X.shape[-1], len(self.classes_), self.pool_stride)
        self.network_.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # the order of sums would make results depend on n_jobs
        try:
            self.history_ = training.train(
                self.network_,
                lambda net, pictures, labels: nn.functional.cross_entropy(net(pictures), labels),
                [_tensor(X), torch.as_tensor(codes)],
                seed=self.seed,
                **SCHEDULES[self.effort],
            )
        finally:
            torch.set_num_threads(threads)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            logits = [self.network_(part.to(training.device())) for part in _tensor(X).split(256)]
        return torch.cat(logits).double().softmax(dim=1).cpu().numpy()


def occlusion(model: PathCNN, X: np.ndarray, y: np.ndarray, patches: int = 8) -> np.ndarray:
    """Erase each square of a grid in turn, and see how far the right class's probability falls.

    Returns (swim, patches, patches). A class that the model never saw gives zeros.
    """
    right, side = y[:, None] == model.classes_, X.shape[-1] // patches
    whole = (model.predict_proba(X) * right).sum(axis=1)
    falls = np.zeros((len(X), patches, patches))
    for row, column in np.ndindex(patches, patches):
        square = np.s_[:, row * side : (row + 1) * side, column * side : (column + 1) * side]
        if (inked := X[square].any(axis=(1, 2))).any():
            erased = X[inked]
            erased[square] = 0
            left = (model.predict_proba(erased) * right[inked]).sum(axis=1)
            falls[inked, row, column] = whole[inked] - left
    return falls


def _tensor(pictures: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(np.array(pictures, np.float32, order="C"))[:, None]
