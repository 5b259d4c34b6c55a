"""Assemblies of ROIs that fire together, by PCA and a promax rotation (Romano et al. 2015)."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import linalg, sparse, stats
from scipy.sparse.linalg import LinearOperator, eigsh

from ethobook import parallel
from ethobook.calcium import bouts, components
from ethobook.calcium.epochs import Task
from ethobook.errors import InputError, require_choice
from ethobook.numeric import zscore

MAX_SIDE = 6000  # of the correlation matrix: the fewer of ROIs and frames
MERGE = 0.6  # assemblies whose vectors overlap more than this are one
WINDOW, STEP, MIN_PEAK = 4, 3, 2 / 3  # frames, frames, share of members
RANDOM_SETS, PROMAX_POWER = 100, 4


@dataclass(frozen=True)
class Spectrum:
    """The top eigenvalues of the ROIs' correlations, and two bounds on what noise can give."""

    eigenvalues: np.ndarray
    analytic: float
    shifted: float

    @property
    def count(self) -> int:
        """The number of components that beat the shift null."""
        return int((self.eigenvalues > self.shifted).sum())

    @property
    def analytic_count(self) -> int:
        """The number that pass the Marchenko-Pastur bound, which assumes independent frames."""
        return int((self.eigenvalues >= self.analytic).sum())


def frames(task: Task, source: str = "still", fold: int | None = None) -> np.ndarray:
    """Return the analog raster's `still` frames, or those of `preparation` epochs, × ROIs.

    With a `fold`, its test block and the purge around it are left out.
    """
    require_choice("assembly_frames", source, ("still", "preparation"))
    if source == "preparation":
        if not task:
            return task.raster.values[:0]
        rows = np.arange(len(task.y)) if fold is None else task.folds[fold][0]
        return components.stacked(task.analog[rows[task.y[rows]]])
    kept = bouts.still(task.recording)
    if fold is not None:
        first, last = task.onsets[task.folds[fold][1][[0, -1]]]
        time, timing = task.recording["time"].values, task.timing
        kept &= (time < first - timing.gap) | (time > last + timing.purge)
    return task.raster.values[kept]


def why_not(raster: np.ndarray) -> str:
    """Say why a (frames, ROIs) raster cannot give assemblies, or return an empty string."""
    if min(raster.shape) > MAX_SIDE:
        return (
            f"Assemblies need at most {MAX_SIDE} ROIs or at most {MAX_SIDE} frames. "
            "Analyse one region at a time."
        )
    if len(raster) < 20 or (np.ptp(raster, axis=0) > 0).sum() < 2:
        return "Too few frames are active. Check threshold, bout_threshold and assembly_frames."
    return ""


def shifted(raster: np.ndarray, seed: int = 0) -> np.ndarray:
    """Rotate each ROI in time by its own amount. This keeps its dynamics and ends all synchrony."""
    shifts = _shifts(raster.shape, seed)
    return np.array([np.roll(*pair) for pair in zip(raster.T, shifts, strict=True)]).T


def shifted_tops(raster: np.ndarray, seeds: np.ndarray, n_jobs: int = 1) -> np.ndarray:
    """Return the largest eigenvalue of the correlations in each seed's `shifted` copy.

    A raster is mostly zeros, so Lanczos's method on its other values takes time in step with the
    ROIs, where forming the correlations takes their square. Every ROI must vary.
    """
    n_frames, n_rois = raster.shape
    scaled = sparse.csc_array(raster).astype(float)
    counts, variances = np.diff(scaled.indptr), (scaled**2).mean(axis=0) - scaled.mean(axis=0) ** 2
    scaled.data /= np.sqrt(variances).repeat(counts)
    means = scaled.mean(axis=0)

    def top(seed: int) -> float:
        moved = scaled.indices + _shifts(raster.shape, seed).repeat(counts)
        copy = sparse.csc_array((scaled.data, moved % n_frames, scaled.indptr), raster.shape)
        turned = copy.T

        def correlate(weights: np.ndarray) -> np.ndarray:
            return turned @ (copy @ weights) / n_frames - means * (means @ weights)

        correlations = LinearOperator((n_rois, n_rois), correlate, dtype=float)
        start = np.random.default_rng(seed).normal(size=n_rois)
        return eigsh(correlations, 1, v0=start, tol=1e-4, return_eigenvectors=False)[0]

    return np.array(parallel.each(top, seeds, n_jobs, "Shifted copies", threads=True))


def spectrum(raster: np.ndarray, n_shifts: int = 39, seed: int = 0, n_jobs: int = 1) -> Spectrum:
    """Compare a (frames, ROIs) raster's eigenvalues with the largest of each `shifted` copy.

    The bound is the value that a copy exceeds one time in twenty.
    """
    if reason := why_not(raster):
        raise InputError(reason)
    z = _standard(raster)
    seeds = np.random.default_rng(seed).integers(2**32, size=n_shifts)
    tops = np.sort(shifted_tops(raster[:, np.ptp(raster, axis=0) > 0], seeds, n_jobs))
    n_frames, n_rois = z.shape
    analytic = (1 + np.sqrt(n_rois / n_frames)) ** 2 + n_rois ** (-2 / 3)
    bound = tops[-max((n_shifts + 1) // 20, 1)]
    return Spectrum(linalg.eigvalsh(_gram(z))[::-1], analytic, float(bound))


def control(raster: np.ndarray, real: Spectrum, seed: int = 0) -> tuple[np.ndarray, Spectrum]:
    """Return one more `shifted` copy, in which the true count is zero, and its spectrum.

    Shifting a shifted copy gives the same null, so the bounds are those of the `real` spectrum.
    """
    copy = shifted(raster, seed)
    return copy, replace(real, eigenvalues=linalg.eigvalsh(_gram(_standard(copy)))[::-1])


def _shifts(shape: tuple[int, ...], seed: int) -> np.ndarray:
    return np.random.default_rng(seed).integers(shape[0], size=shape[1:])


def _standard(raster: np.ndarray) -> np.ndarray:
    return np.asfortranarray(zscore(raster[:, np.ptp(raster, axis=0) > 0]), np.float32)


def _gram(z: np.ndarray) -> np.ndarray:
    """Return the correlation matrix, or the smaller matrix that has the same eigenvalues."""
    return (z.T @ z if z.shape[1] <= len(z) else z @ z.T) / len(z)


def varimax(loadings: np.ndarray) -> np.ndarray:
    """Rotate rigidly, so that each column's squares vary most.

    Rows longer than average count alike, as in Kaiser's normalisation. Shorter ones are not
    stretched to match, since the many ROIs outside any assembly would then steer the rotation.
    """
    length = np.linalg.norm(loadings, axis=1, keepdims=True)
    length = length.clip(min=np.sqrt(np.mean(length**2)))
    rows, rotation, score = loadings / length, np.eye(loadings.shape[1]), 0.0
    for _ in range(500):
        turned = rows @ rotation
        u, s, vt = np.linalg.svd(rows.T @ (turned * (turned**2 - (turned**2).mean(axis=0))))
        rotation, previous, score = u @ vt, score, s.sum()
        if score - previous < 1e-10 * score:
            break
    return loadings @ rotation


def promax(loadings: np.ndarray) -> np.ndarray:
    """Tilt the varimax axes towards a sparser target. Columns get length 1 and a positive peak."""
    rigid = varimax(loadings)
    target = np.sign(rigid) * np.abs(rigid / np.abs(rigid).max(axis=0)) ** PROMAX_POWER
    tilted = rigid @ np.linalg.lstsq(rigid, target)[0]
    peaks = tilted[np.abs(tilted).argmax(axis=0), np.arange(tilted.shape[1])]
    return tilted * np.sign(peaks) / np.linalg.norm(tilted, axis=0)


def find(raster: np.ndarray, n_components: int, z_max: float = 2.0, seed: int = 0) -> np.ndarray:
    """Return (assemblies, ROIs) membership, from the top components of a (frames, ROIs) raster.

    Members have a loading `z_max` standard deviations above the mean. Near copies are merged, and
    sets that are no more synchronous than random sets of their size are dropped.
    """
    active = np.ptp(raster, axis=0) > 0
    n_components = min(n_components, active.sum(), len(raster) - 1)
    if n_components < 1:
        return np.zeros((0, raster.shape[1]), bool)
    z = zscore(raster[:, active])
    side = min(z.shape)
    vectors = linalg.eigh(_gram(z), subset_by_index=(side - n_components, side - 1))[1][:, ::-1]
    if z.shape[1] > len(z):
        vectors = z.T @ vectors
    found = _merged(promax(vectors / np.linalg.norm(vectors, axis=0).astype(float)), z_max)
    found = found[_synchronous(raster[:, active] > 0, found, seed)]
    members = np.zeros((len(found), raster.shape[1]), bool)
    members[:, active] = found
    return members[np.argsort(members @ np.arange(len(active)) / members.sum(axis=1))]


def _merged(loadings: np.ndarray, z_max: float) -> np.ndarray:
    while True:
        loadings = loadings[:, (zscore(loadings) >= z_max).sum(axis=0) >= 2]
        members = zscore(loadings) >= z_max
        vectors = loadings * members / np.linalg.norm(loadings * members, axis=0)
        overlap = np.triu(vectors.T @ vectors, 1)
        if not (overlap > MERGE).any():
            return members.T
        pair = list(np.unravel_index(overlap.argmax(), overlap.shape))
        joined = loadings[:, pair].sum(axis=1)
        loadings = np.column_stack([np.delete(loadings, pair, 1), joined / np.linalg.norm(joined)])


def _synchronous(binary: np.ndarray, members: np.ndarray, seed: int) -> np.ndarray:
    """Hold each set's mean correlation, and its peak share of active members, against chance."""
    rng = np.random.default_rng(seed)
    z = np.ascontiguousarray(zscore(binary.astype(np.float32)).T)
    windows = np.lib.stride_tricks.sliding_window_view(binary, WINDOW, axis=0)[::STEP].any(axis=2)
    windows = np.ascontiguousarray(windows.T, np.float32)
    kept = np.zeros(len(members), bool)
    for number, own in enumerate(members):
        others = rng.permuted(np.tile(own, (RANDOM_SETS, 1)), axis=1)
        sets = sparse.csr_array(np.vstack([own, others]), dtype=np.float32)
        sums = sets @ z  # at a given size, their variance rises with the mean correlation
        together, peak = np.einsum("st,st->s", sums, sums), (sets @ windows).max(axis=1)
        enough = max(np.percentile(peak[1:], 95), MIN_PEAK * own.sum())
        kept[number] = together[0] >= np.percentile(together[1:], 95) and peak[0] >= enough
    return kept


def jaccard(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return shared members over all members, for each pair of rows of two membership arrays."""
    shared = first.astype(int) @ second.T
    return shared / np.maximum(first.sum(axis=1)[:, None] + second.sum(axis=1) - shared, 1)


def by_fold(
    task: Task, members: np.ndarray, n_components: int, source: str = "still", z_max: float = 2.0
) -> np.ndarray:
    """Find the assemblies again without each test block: (folds, assemblies, ROIs).

    `members` only names the rows. One that a fold does not find again, with a Jaccard index of a
    third or more, is empty there.
    """
    refitted = np.zeros((len(task.folds), *members.shape), bool)
    for fold in range(len(task.folds)):
        found = find(frames(task, source, fold), n_components, z_max)
        if len(found):
            likeness = jaccard(members, found)
            refitted[fold] = (
                found[likeness.argmax(axis=1)] & (likeness.max(axis=1) >= 1 / 3)[:, None]
            )
    return refitted


def activation(binary: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (frames, assemblies) overlaps between members and active ROIs, and their p-values.

    The overlap is twice the active members over members plus active ROIs. The p-value is the chance
    of as many hits or more, had the active ROIs been drawn at random; it is not corrected.
    """
    hits = (binary.astype(np.float32) @ members.T.astype(np.float32)).astype(int)
    active, sizes = np.broadcast_arrays(binary.sum(axis=1)[:, None], members.sum(axis=1))
    cases, index = np.unique(
        [hits.ravel(), sizes.ravel(), active.ravel()], axis=1, return_inverse=True
    )
    p = stats.hypergeom.sf(cases[0] - 1, binary.shape[1], cases[1], cases[2])
    return 2 * hits / (sizes + active), p[index].reshape(hits.shape)


def listing(members: np.ndarray, rois: np.ndarray) -> pd.DataFrame:
    """Return one row for each member of each assembly, which are numbered from 1."""
    assembly, roi = np.nonzero(members)
    return pd.DataFrame({"assembly": assembly + 1, "roi": rois[roi]})
