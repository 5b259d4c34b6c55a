"""Motifs: kinds of one-second movement, described without saying where in the tank they happen."""

from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans

from ethobook.errors import InputError
from ethobook.numeric import ratio
from ethobook.shoal.geometry import direction, dot, frames, length, steps
from ethobook.shoal.shoals import Shoals

STEP, SNIPPET = 1 / 15, 1.0  # s
MIN_STEPS = 4  # in a snippet, which at low frame rates lasts longer
MAX_MOTIFS = 40
MAX_FITTED = 4000  # snippets; more change the centres little
PACES = ("very slow", "slow", "medium", "fast")
WORDS = {  # for a motif that is far below, and far above, the average
    "unevenness": ("steady", "uneven"),
    "surge": ("slowing", "surging"),
    "turning": ("smooth", "twisting"),
    "straightness": ("curling", "straight"),
    "climb": ("diving", "rising"),
}


def snippet_frames(position: xr.DataArray) -> tuple[int, int]:
    """Return the frames in one step, and the steps in one snippet."""
    lag = frames(position, STEP)
    return lag, max(MIN_STEPS, round(frames(position, SNIPPET) / lag))


def _span(shoals: Shoals) -> int:
    """Return the frames in one snippet."""
    return int(np.prod(snippet_frames(shoals.first)))


def snippets(shoals: Shoals) -> pd.DataFrame:
    """Describe every whole second of every fish. The index is recording, individual and snippet.

    Snippets with a gap are left out. No column changes if a path is moved or turned about the
    vertical, and only `pace` changes with the scale.
    """
    parts = {name: _describe(position) for name, position in shoals.positions.items()}
    return pd.concat(parts, names=["recording"])


def _describe(position: xr.DataArray) -> pd.DataFrame:
    lag, n = snippet_frames(position)
    moved = steps(position.values, lag)[::lag]
    moved = moved[: len(moved) // n * n].reshape(-1, n, *position.shape[1:]).swapaxes(0, 1)
    step = length(moved)  # (step, snippet, fish)
    mean, weight = step.mean(axis=0), np.sqrt(step[1:] * step[:-1])
    turn = np.arccos(dot(direction(moved[1:]), direction(moved[:-1])).clip(-1, 1))
    columns = {
        "pace": np.sqrt(mean * position.attrs["fps"] / lag),  # the root tames rare dashes
        "unevenness": ratio(step.std(axis=0), mean),
        "surge": ratio(step[-(n // 2) :].mean(axis=0) - step[: n // 2].mean(axis=0), mean),
        "turning": np.sqrt(ratio(np.nansum(turn * weight, axis=0), weight.sum(axis=0))),
        "straightness": ratio(length(moved.sum(axis=0)), n * mean),
    }
    if np.isfinite(position.attrs["water"]):
        columns["climb"] = ratio(moved[..., -1].mean(axis=0), mean)
    index = pd.MultiIndex.from_product(
        [position["individual"].values, range(len(mean))], names=["individual", "snippet"]
    )
    table = pd.DataFrame({name: values.T.ravel() for name, values in columns.items()}, index)
    return table[table["pace"].notna()].fillna(0)  # a fish that is quite still has no shape


class Motifs(BaseEstimator):
    """K-means on standardised rows, with clusters numbered in the order of the first column."""

    def __init__(self, n_motifs: int = 8, seed: int = 0) -> None:
        self.n_motifs, self.seed = n_motifs, seed

    def fit(self, X: Any, y: object = None) -> Self:
        rows = np.asarray(X, dtype=float)
        if not 2 <= self.n_motifs <= MAX_MOTIFS:
            raise InputError(f"n_motifs is {self.n_motifs}. Give 2 to {MAX_MOTIFS}.")
        if not len(rows):
            raise InputError("No fish was tracked for long enough without a gap. Raise max_gap.")
        rng = np.random.default_rng(self.seed)
        rows = rows[rng.choice(len(rows), min(len(rows), MAX_FITTED), replace=False)]
        self.mean_, self.scale_ = rows.mean(axis=0), rows.std(axis=0) + 1e-9
        count = min(self.n_motifs, len(np.unique(rows, axis=0)))
        means = KMeans(count, n_init=2, random_state=self.seed)
        centres = means.fit((rows - self.mean_) / self.scale_).cluster_centers_
        self.centres_ = centres[centres[:, 0].argsort()]
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the squared distance of each row from each motif."""
        z = (np.asarray(X, dtype=float) - self.mean_) / self.scale_
        return dot(z, z)[:, None] - 2 * z @ self.centres_.T + dot(self.centres_, self.centres_)

    def predict(self, X: Any) -> np.ndarray:
        return self.transform(X).argmin(axis=1)


def profiles(model: Motifs, columns: pd.Index) -> pd.DataFrame:
    """Return the motifs' centres as z-scores, each named after its pace and its oddest trait."""
    table = pd.DataFrame(model.centres_, columns=columns)
    names = []
    for number, (_, row) in enumerate(table.iterrows(), 1):
        pace = PACES[np.searchsorted([-1.4, -0.6, 0.6], row["pace"])]
        trait = row.drop("pace").abs().idxmax()
        names.append(f"{number} {pace} {WORDS[trait][int(row[trait] > 0)]}")
    return table.set_axis(pd.Index(names, name="motif"))


def label(model: Motifs, table: pd.DataFrame) -> pd.Series:
    """Return each snippet's motif by name."""
    names = profiles(model, table.columns).index
    return pd.Series(pd.Categorical.from_codes(model.predict(table), names), table.index)


def usage(labels: pd.Series) -> pd.DataFrame:
    """Return each recording's share of time in each motif."""
    return pd.get_dummies(labels, dtype=float).groupby("recording", sort=False).mean()


def successions(labels: pd.Series) -> pd.DataFrame:
    """List every pair of neighbouring snippets of one fish: `recording`, `motif` and `next`."""
    index = labels.index
    follows = np.diff(index.get_level_values("snippet")) == 1
    for level in ("recording", "individual"):
        follows &= np.diff(index.codes[index.names.index(level)]) == 0
    pairs = {"motif": labels.array[:-1], "next": labels.array[1:]}
    return pd.DataFrame({"recording": index.get_level_values("recording")[1:], **pairs})[follows]


def durations(labels: pd.Series, shoals: Shoals) -> pd.DataFrame:
    """Return each recording's mean bout of each motif in seconds: time in it over exits from it.

    A gap ends no bout, since only snippets with a known successor count.
    """
    pairs = successions(labels)
    leaves = (pairs["motif"] != pairs["next"]).groupby(
        [pairs["recording"], pairs["motif"]], observed=False
    )
    seconds = _span(shoals) / shoals.fps
    return (seconds / leaves.mean().replace(0, np.nan)).unstack()


def transitions(labels: pd.Series, shoals: Shoals) -> dict[str, pd.DataFrame]:
    """Return each group's chances of going from one motif (row) to another, given a change."""
    pairs = successions(labels)
    pairs = pairs[pairs["motif"] != pairs["next"]]
    group = pairs["recording"].map(shoals.recordings["group"])
    tables = {}
    for name in shoals.groups:
        counts = pairs[group == name].groupby(["motif", "next"], observed=False).size().unstack()
        tables[name] = counts.div(counts.sum(axis=1), axis=0)
    return tables


def examples(model: Motifs, table: pd.DataFrame, shoals: Shoals) -> dict[str, list]:
    """Return the paths, each (frame, space), of the six snippets nearest to each motif."""
    span = _span(shoals)
    nearest = model.transform(table).argsort(axis=0)[:6].T
    return {
        motif: [
            shoals.positions[name].sel(individual=fish).values[i * span : (i + 1) * span + 1]
            for name, fish, i in table.index[rows]
        ]
        for motif, rows in zip(profiles(model, table.columns).index, nearest, strict=True)
    }


def true_states(table: pd.DataFrame, shoals: Shoals) -> np.ndarray:
    """Return the number of the state that a simulated fish was in, midway through each snippet."""
    span = _span(shoals)
    states = {
        name: pd.DataFrame(p["state"][span // 2 :: span], columns=p["individual"].values).unstack()
        for name, p in shoals.positions.items()
    }
    return pd.concat(states).reindex(table.index).to_numpy()
