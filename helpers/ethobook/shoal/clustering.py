"""The paper's four clustering methods, and its scores of their clusters."""

import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr
from sklearn import metrics
from sklearn.cluster import Birch, KMeans, SpectralClustering
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import StandardScaler

from ethobook import parallel, validation
from ethobook.errors import InputError
from ethobook.numeric import ratio
from ethobook.shoal import design, windows
from ethobook.shoal.shoals import Shoals
from ethobook.validation.nulls import PermutationTest

METHODS = ("k-means", "BIRCH", "GMM", "spectral")
MAX_CLUSTERS = 20
SAMPLE = {"quick": 1000, "paper": 3000}  # windows clustered

Labels = dict[tuple[str, str], np.ndarray]  # by representation and method


def count(shoals: Shoals, asked: int = 0) -> int:
    """Return the number of clusters: as asked, or else one for each group, or 3 for one group."""
    if asked and not 2 <= asked <= MAX_CLUSTERS:
        raise InputError(f"clusters is {asked}. Give 2 to {MAX_CLUSTERS}, or 0 for one per group.")
    return asked or (len(shoals.groups) if len(shoals.groups) > 1 else 3)


def cluster(
    points: np.ndarray,
    method: str,
    k: int,
    effort: str = "quick",
    seed: int = 0,
    *,
    single_frames: bool = False,
) -> np.ndarray:
    """Return each point's cluster, with F3DCA's settings for windows or for single frames."""
    paper, seed = effort == "paper", 55 + seed
    model = {
        "k-means": KMeans(k, n_init=10 if paper else 3, random_state=seed),
        "BIRCH": Birch(n_clusters=k, threshold=0.01 if single_frames else 0.5),
        "GMM": GaussianMixture(k, n_init=5 if paper else 1, random_state=seed),
        "spectral": SpectralClustering(
            k,
            affinity="rbf" if single_frames else "nearest_neighbors",
            n_neighbors=15,
            random_state=seed,
        ),
    }[method]
    with warnings.catch_warnings():
        # A graph in pieces, or BIRCH with fewer than k clumps, still gives clusters.
        warnings.filterwarnings("ignore", "Graph is not fully connected")
        warnings.simplefilter("ignore", ConvergenceWarning)
        return model.fit_predict(points.astype(float))


def sample(n: int, effort: str = "quick", seed: int = 0) -> np.ndarray:
    """Return the rows of the windows to cluster."""
    return np.sort(np.random.default_rng(seed).permutation(n)[: SAMPLE[effort]])


def cluster_all(
    spaces: Mapping[str, np.ndarray], k: int, effort: str = "quick", seed: int = 0, **options: bool
) -> Labels:
    """Cluster every representation by every method."""
    keys = [(name, method) for name in spaces for method in METHODS]
    return {
        (name, method): cluster(spaces[name], method, k, effort, seed, **options)
        for name, method in parallel.progress(keys, "Clustering", len(keys))
    }


def by_method(labels: Labels, representation: str) -> dict[str, np.ndarray]:
    """Pick out one representation's clusterings."""
    return {method: labels[representation, method] for method in METHODS}


def ari_test(
    clusters: np.ndarray, recording: np.ndarray, recordings: pd.DataFrame, shuffled: np.ndarray
) -> PermutationTest:
    """Test the adjusted Rand index of clusters and groups, with `design.shuffles` as the null.

    The index needs only the counts of groups x clusters, so each shuffle just sums recordings.
    """

    def pairs(counts: np.ndarray) -> np.ndarray:
        return (counts * (counts - 1) / 2).sum(axis=-1)

    counts = np.zeros((len(recordings), clusters.max() + 1))
    np.add.at(counts, (recordings.index.get_indexer(recording), clusters), 1)
    codes = np.vstack([recordings["group"].cat.codes, shuffled])
    cells = (codes[:, None] == np.unique(codes)[:, None]) @ counts
    in_group, in_cluster = pairs(cells.sum(axis=2)), pairs(counts.sum(axis=0))
    luck = in_group * in_cluster / pairs(np.array([len(clusters)]))
    score, *null = ratio(pairs(cells).sum(axis=1) - luck, (in_group + in_cluster) / 2 - luck)
    return PermutationTest(float(score), np.array(null), validation.p_value(score, null))


def scores(
    spaces: Mapping[str, np.ndarray],
    labels: Labels,
    about: xr.DataArray,
    recordings: pd.DataFrame,
    seed: int = 0,
) -> pd.DataFrame:
    """Return the paper's Table 1, for the windows or frames `about`.

    `silhouette` and `davies_bouldin` are measured in each representation's own space, and
    `silhouette_raw` in the first one's. `smallest` is the smallest cluster's share. With several
    groups there are `ari` and `nmi`, and if they can be tested, the `p` of the ARI.
    """
    distances = {name: metrics.pairwise_distances(points) for name, points in spaces.items()}
    group, shuffled = about["group"].values, design.shuffles(recordings, 1000, seed)
    rows = []
    for (name, method), found in labels.items():
        row: dict = {"representation": name, "method": method}
        row |= _compactness(spaces[name], distances[name], found)
        row["silhouette_raw"] = _silhouette(next(iter(distances.values())), found)
        row["smallest"] = np.unique(found, return_counts=True)[1].min() / len(found)
        if recordings["group"].nunique() > 1:
            test = ari_test(found, about["recording"].values, recordings, shuffled)
            row |= {"ari": test.score, "nmi": metrics.normalized_mutual_info_score(group, found)}
            row |= {} if design.why_no_test(recordings) else {"p": test.p}
        rows.append(row)
    return pd.DataFrame(rows).set_index(["representation", "method"])


def group_scores(
    spaces: Mapping[str, np.ndarray], labels: Labels, about: xr.DataArray
) -> pd.DataFrame:
    """Return the paper's Tables 3 to 6: how compact the pooled clusters are within each group."""
    rows = []
    for group in pd.unique(about["group"].values):
        own = about["group"].values == group
        for name, points in spaces.items():
            distances = metrics.pairwise_distances(points[own])
            rows += [
                {"representation": name, "method": method, "group": group}
                | _compactness(points[own], distances, labels[name, method][own])
                for method in METHODS
            ]
    return pd.DataFrame(rows).set_index(["representation", "method", "group"])


def agreement_with_place(labels: np.ndarray, places: np.ndarray) -> float:
    """Return the ARI between clusters and the regions of the tank around their mean positions."""
    z = StandardScaler().fit_transform(places)
    centres = np.array([z[labels == label].mean(axis=0) for label in np.unique(labels)])
    return metrics.adjusted_rand_score(labels, metrics.pairwise_distances_argmin(z, centres))


def elbow(points: np.ndarray, seed: int = 0) -> pd.Series:
    """Return the share of the sum of squares left within k-means clusters, for k up to 10."""
    counts = range(1, min(10, len(np.unique(points, axis=0))) + 1)
    sums = pd.Series({k: KMeans(k, random_state=seed).fit(points).inertia_ for k in counts})
    return sums.rename_axis("k") / sums[1]


def sensitivity(shoals: Shoals, k: int, effort: str = "quick", seed: int = 0) -> pd.DataFrame:
    """Repeat k-means on raw windows and 3 principal components, for each length that has enough."""
    parts = {}
    for length in windows.LENGTHS:
        cut = windows.cut(shoals, length, 5000 if effort == "paper" else 600, seed)
        if len(cut) < max(windows.MIN_WINDOWS, 2 * k):
            continue
        held_out = windows.hold_out(cut, seed)[0]
        raw = windows.standardise(cut, held_out).reshape(len(cut), -1)
        z = PCA(3, svd_solver="randomized", random_state=seed).fit(raw[~held_out]).transform(raw)
        spaces = {"raw": raw, "PCA 3": StandardScaler().fit(z[~held_out]).transform(z)}
        labels = {(n, "k-means"): cluster(p, "k-means", k, effort, seed) for n, p in spaces.items()}
        parts[length] = scores(spaces, labels, cut, shoals.recordings, seed).droplevel("method")
    return pd.concat(parts, names=["frames"]) if parts else pd.DataFrame()


def _silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    if not 1 < len(np.unique(labels)) < len(labels):
        return np.nan
    return metrics.silhouette_score(distances, labels, metric="precomputed")


def _compactness(points: np.ndarray, distances: np.ndarray, labels: np.ndarray) -> dict:
    silhouette = _silhouette(distances, labels)
    index = np.nan if np.isnan(silhouette) else metrics.davies_bouldin_score(points, labels)
    return {"silhouette": silhouette, "davies_bouldin": index}
