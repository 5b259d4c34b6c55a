"""Decompositions of the epochs: PCA in two orders, ICA, and non-negative Tucker."""

import itertools
import warnings

import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats
from scipy.optimize import linear_sum_assignment
from sklearn.decomposition import NMF, PCA, FastICA
from sklearn.exceptions import ConvergenceWarning

from ethobook.calcium import univariate
from ethobook.errors import InputError
from ethobook.validation import Folds, balanced_rows

CONTRASTS = ("logcosh", "exp", "cube")
CONFUSION_AXES, ICA_STARTS, TUCKER_COURSES = 20, 3, 3


def stacked(tensor: xr.DataArray) -> np.ndarray:
    """Lay (epoch, roi, lag) end to end, as (frames, ROIs)."""
    return tensor.values.swapaxes(1, 2).reshape(-1, tensor.sizes["roi"]).astype(float)


def _pca(frames: np.ndarray, n: int) -> PCA:
    if n < 1:
        raise InputError(f"n_components is {n}. Ask for at least one.")
    solver = "covariance_eigh" if frames.shape[1] <= min(len(frames), 1000) else "auto"
    return PCA(min(n, *frames.shape), svd_solver=solver, random_state=0).fit(frames)


def method_a(tensor: xr.DataArray, n: int = 4) -> xr.Dataset:
    """PCA of all frames, then the mean over epochs: each component's `map` and `course`."""
    pca = _pca(stacked(tensor), n)
    course = pca.transform(tensor.values.mean(axis=0).T).T
    variables = {
        "map": (("component", "roi"), pca.components_),
        "course": (("component", "lag"), course),
        "explained": ("component", pca.explained_variance_ratio_),
    }
    return xr.Dataset(variables, {"roi": tensor["roi"], "lag": tensor["lag"]})


def method_b(tensor: xr.DataArray, n: int = 4) -> xr.Dataset:
    """The mean over epochs, then PCA, laid out as `method_a` is."""
    return method_a(tensor.mean("epoch").expand_dims("epoch"), n)


def staggered_ramps() -> xr.DataArray:
    """Return one epoch in which every ROI makes the same rise, each at its own time."""
    rois, lag = 60, np.linspace(-3, -0.1, 30)
    rises = 1 / (1 + np.exp(-(lag - np.linspace(-2.8, -0.3, rois)[:, None]) / 0.1))
    return xr.DataArray(rises[None], {"epoch": [0], "roi": np.arange(rois), "lag": lag})


def held_out_scores(tensor: xr.DataArray, y: np.ndarray, folds: Folds, n: int = 2) -> xr.DataArray:
    """Project each epoch on components of *other* blocks' preparation epochs.

    A fold's components are put in the order, and given the signs, of `method_a` on all blocks.
    Returns (epoch, component, lag).
    """
    reference = method_a(tensor[y], n)["map"].values
    scores = np.zeros((len(y), len(reference), tensor.sizes["lag"]))
    for train, test in folds:
        axes = _pca(stacked(tensor[train[y[train]]]), n + 2).components_
        likeness = reference @ axes.T
        rows, match = linear_sum_assignment(np.abs(likeness), maximize=True)
        axes = axes[match] * np.sign(likeness[rows, match])[:, None]
        scores[np.ix_(test, rows)] = axes @ (
            tensor.values[test] - tensor.values[train].mean((0, 2))[:, None]
        )
    coords = {
        "epoch": tensor["epoch"],
        "component": np.arange(len(reference)) + 1,
        "lag": tensor["lag"],
    }
    return xr.DataArray(scores, coords)


def tests_by_lag(scores: xr.DataArray, y: np.ndarray, seed: int = 0) -> pd.DataFrame:
    """Compare the classes of (epoch, component, lag) scores, corrected over all the cells."""
    cells = scores.stack(cell=("component", "lag")).to_pandas()
    return univariate.corrected(pd.DataFrame(cells), y, seed=seed)


def confusion(
    axes_from: np.ndarray, variance_of: np.ndarray, n: int = CONFUSION_AXES
) -> np.ndarray:
    """Return the share of one set of frames' variance along each principal axis of another."""
    return _shares(_pca(axes_from, n).components_, variance_of)


def _shares(axes: np.ndarray, frames: np.ndarray) -> np.ndarray:
    return (frames @ axes.T).var(axis=0) / max(frames.var(axis=0).sum(), 1e-30)


def confusion_table(tensor: xr.DataArray, y: np.ndarray, folds: Folds) -> pd.DataFrame:
    """Return confusion coefficients by component, for columns (protocol, variance of, axes from).

    `in sample` is the paper's protocol. `held out` takes the axes from equally many training
    epochs of each class, and the variance from the test block.
    """
    classes = {"preparation": y, "inert": ~y}
    everything = np.arange(len(y))
    columns: dict[tuple, list[pd.Series]] = {}
    for protocol, splits in {"in sample": [(everything, everything)], "held out": folds}.items():
        for train, test in splits:
            if protocol == "held out":
                train = train[balanced_rows(y[train])]
            for source, chosen in classes.items():
                axes = _pca(stacked(tensor[train[chosen[train]]]), CONFUSION_AXES).components_
                for target, wanted in classes.items():
                    if wanted[test].any():
                        shares = _shares(axes, stacked(tensor[test[wanted[test]]]))
                        columns.setdefault((protocol, target, source), []).append(pd.Series(shares))
    table = pd.DataFrame({key: pd.DataFrame(parts).mean() for key, parts in columns.items()})
    return (
        table.dropna().rename(index=lambda row: row + 1).rename_axis("component").sort_index(axis=1)
    )


def ica(tensor: xr.DataArray, n: int = 8, seed: int = 0) -> xr.Dataset:
    """Run FastICA with each contrast, from `ICA_STARTS` random starts.

    `map` and `source` are from the first start, most peaked first. `stability` is the mean
    absolute correlation of matched sources between starts, and `one_epoch` the share of a source's
    variance that lies in its strongest epoch.
    """
    frames = stacked(tensor)
    pca = _pca(frames, n)
    spread = np.sqrt(pca.explained_variance_)
    real = spread > 1e-6 * spread[0]
    white = pca.transform(frames)[:, real] / spread[real]
    results = []
    for contrast in CONTRASTS:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # reported as `converged`
            fits = [
                FastICA(whiten=False, fun=contrast, random_state=seed + start).fit(white)
                for start in range(ICA_STARTS)
            ]
        likeness = [
            np.abs(a.components_ @ b.components_.T) for a, b in itertools.combinations(fits, 2)
        ]
        sources = fits[0].components_ @ white.T
        order = np.argsort(-stats.kurtosis(sources, axis=1))
        unmixing = (fits[0].components_ * np.sign(stats.skew(sources, axis=1))[:, None])[order]
        sources = unmixing @ white.T
        energy = (sources**2).reshape(len(sources), len(tensor), -1).sum(axis=2)
        variables = {
            "map": (("component", "roi"), unmixing * spread[real] @ pca.components_[real]),
            "source": (("component", "frame"), sources),
            "kurtosis": np.median(stats.kurtosis(sources, axis=1)),
            "one_epoch": np.median(energy.max(axis=1) / energy.sum(axis=1)),
            "stability": np.mean(
                [m[linear_sum_assignment(m, maximize=True)].mean() for m in likeness]
            ),
            "converged": all(fit.n_iter_ < fit.max_iter for fit in fits),
        }
        results.append(xr.Dataset(variables))
    return xr.concat(results, pd.Index(CONTRASTS, name="contrast"))


def tucker(tensor: xr.DataArray, rank: int = 8) -> xr.Dataset:
    """Fit a non-negative Tucker model to (epoch, roi, lag), with `rank` maps and no labels.

    Returns `map(component, roi)`, `course(shape, lag)`, `error` (the residual's norm over the
    data's), and `strength(epoch, component, lag)`, each map's fitted activity.
    """
    from tensorly.decomposition import non_negative_tucker_hals
    from tensorly.tenalg import multi_mode_dot
    from tensorly.tucker_tensor import TuckerTensor

    values = tensor.values.astype(float)
    n_epochs, n_rois, n_lags = values.shape
    rank, n_courses = min(rank, n_rois), min(TUCKER_COURSES, n_lags)
    ranks = [min(rank * n_courses, n_epochs), rank, n_courses]
    core, factors = non_negative_tucker_hals(
        values, ranks, n_iter_max=60, init=TuckerTensor(_tucker_start(values, ranks)), tol=1e-5
    )
    strength = multi_mode_dot(core, factors[::2], modes=[0, 2])
    maps, courses = factors[1].T, factors[2].T
    error = np.linalg.norm(values - maps.T @ strength) / np.linalg.norm(values)
    size = np.maximum(maps.max(axis=1), 1e-12)
    variables = {
        "map": (("component", "roi"), maps / size[:, None]),
        "course": (
            ("shape", "lag"),
            courses / np.maximum(courses.max(axis=1, keepdims=True), 1e-12),
        ),
        "strength": (("epoch", "component", "lag"), strength * size[:, None]),
        "error": error,
    }
    return xr.Dataset(variables, {**tensor.coords, "component": np.arange(rank) + 1})


def _tucker_start(values: np.ndarray, ranks: list[int]) -> tuple[np.ndarray, list[np.ndarray]]:
    """Start from a non-negative factorisation of the frames and from bumps in time.

    From tensorly's own starts, the maps come out mixed unless it runs for far longer.
    """
    n_epochs, n_rois, n_lags = values.shape
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # only a start
        nmf = NMF(ranks[1], init="nndsvd", max_iter=40, random_state=0)
        activity = nmf.fit_transform(values.swapaxes(1, 2).reshape(-1, n_rois))
    centres = np.linspace(0, 1, ranks[2])
    bumps = np.exp(-((ranks[2] * (np.linspace(0, 1, n_lags)[:, None] - centres)) ** 2))
    weights = activity.reshape(n_epochs, n_lags, -1).swapaxes(1, 2) @ (bumps / bumps.sum(axis=0))
    core = np.eye(ranks[0], ranks[1] * ranks[2]).reshape(ranks)
    factors = [weights.reshape(n_epochs, -1)[:, : ranks[0]], nmf.components_.T, bumps]
    return core + 1e-4, [factor + 1e-4 for factor in factors]
