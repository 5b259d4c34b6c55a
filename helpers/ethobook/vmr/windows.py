"""Features from windows that widen with time, and which of them a model relies on."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ethobook.groups import as_list
from ethobook.numeric import defined_mean
from ethobook.validation import Folds, auroc
from ethobook.validation.predictions import probabilities
from ethobook.validation.scores import mean_auroc
from ethobook.vmr.correction import EFFECTS, remove_effects
from ethobook.vmr.tensor import after, total_distance

EDGES = (0, 1, 2, 3, 5, 8, 15, 30, 60, 120, 300)  # s; doubling from there on
RATIOS = [  # speed within each class of speed, length of a bout, and the share of fast swimming
    *((f"{speed}dist", f"{speed}dur") for speed in ("ina", "sml", "lar")),
    *((f"{speed}dur", f"{speed}ct") for speed in ("ina", "sml", "lar")),
    *(("smlct", "inact"), ("larct", "smlct"), ("smldist", "distance"), ("lardist", "distance")),
]


def spans(activity: xr.DataArray) -> dict[str, slice]:
    """Name the windows, and give each one's bins. Edges that fall inside one bin are merged."""
    time, width = activity["time"].values, float(activity["bin_width"])
    edges = np.array([*EDGES, *(EDGES[-1] * 2 ** np.arange(1, 12))])
    cuts = np.unique([0, *np.searchsorted(time, edges - 1e-9), len(time)])
    return {
        "before" if time[i] < 0 else f"{time[i]:g}–{time[j - 1] + width:g} s": slice(i, j)
        for i, j in itertools.pairwise(cuts)
    }


def features(activity: xr.DataArray, remove: str | Sequence[str] = EFFECTS) -> pd.DataFrame:
    """Return larvae x features, each feature a rank from 0 to 1 among the larvae of one plate.

    For every measurement and the total distance: the mean in each window, and over the whole
    response its spread, peak, share of active bins and mean when active, plus ratios of totals.
    Columns are named `measurement | window`. No label is used. Ranks remove plate effects, on the
    assumption that plates hold similar mixes of groups, and the baseline is a window of its own.
    So of the effects to `remove`, only light is removed first.
    """
    activity = remove_effects(activity, [e for e in as_list(remove) if e == "light"])
    names, values = list(activity["measurement"].values), activity.values
    if "distance" not in names:
        names.append("distance")
        values = np.concatenate([values, total_distance(activity).values[:, None]], axis=1)
    response = values[:, :, -after(activity).sizes["time"] :]
    total, active = response.sum(axis=2), (response > 0).sum(axis=2)

    blocks = {window: values[:, :, bins].mean(axis=2) for window, bins in spans(activity).items()}
    blocks |= {
        "whole | spread": response.std(axis=2),
        "whole | peak": response.max(axis=2),
        "whole | active": active,
        "whole | when active": total / np.maximum(active, 1),
    }
    columns = {
        f"{name} | {window}": block[:, i]
        for window, block in blocks.items()
        for i, name in enumerate(names)
    }
    level = dict(zip(names, response.mean(axis=2).T + 1e-3, strict=True))  # finite when still
    for top, bottom in RATIOS:
        if top in level and bottom in level:
            columns[f"{top} | whole | per {bottom}"] = level[top] / level[bottom]
    by_plate = (
        pd.DataFrame(columns, activity["larva"].to_index())
        .round(12)
        .groupby(activity["plate"].values)
    )
    return (
        by_plate.rank().sub(0.5).div(by_plate.size()[activity["plate"].values].to_numpy(), axis=0)
    )


def separation(table: pd.DataFrame, members: np.ndarray) -> pd.DataFrame:
    """Return measurements x windows: the AUROC of each window's mean alone for some larvae."""
    scores = pd.Series(auroc(members, table.to_numpy().T), table.columns)
    scores = scores[~scores.index.str.contains("| whole |", regex=False)]
    scores.index = pd.MultiIndex.from_tuples([name.split(" | ") for name in scores.index])
    return scores.unstack(sort=False)


def importance(
    fitted: Sequence[Any], table: pd.DataFrame, y: np.ndarray, folds: Folds, seed: int = 0
) -> pd.DataFrame:
    """Measure how far AUROC falls when one measurement, or one window, is shuffled.

    Each fold's model sees its own test larvae, with a set of columns shuffled among them, ten
    times. Returns `kind, name, drop`, the drop being the mean over folds and shuffles.
    """
    parts = np.array([name.split(" | ")[:2] for name in table.columns])
    sets = {
        (kind, name): parts[:, i] == name
        for i, kind in enumerate(["measurement", "window"])
        for name in dict.fromkeys(parts[:, i].tolist())
    }
    masks = np.array([np.zeros(len(parts), bool), *sets.values()])[:, None, None]
    classes, codes = np.unique(y, return_inverse=True)
    rng, drops = np.random.default_rng(seed), []
    for model, (_, test) in zip(fitted, folds, strict=True):
        rows = table.to_numpy()[test]
        shuffled = np.array([rng.permutation(rows) for _ in range(10)])
        variants = np.where(masks, shuffled, rows)  # (set, shuffle, larva, feature)
        stacked = pd.DataFrame(variants.reshape(-1, len(parts)), columns=table.columns)
        p = probabilities(model, stacked, classes).reshape(*variants.shape[:3], -1)
        scores = mean_auroc(codes[test], p).mean(axis=1)
        drops.append(scores[0] - scores[1:])
    index = pd.MultiIndex.from_tuples(sets, names=["kind", "name"])
    return pd.Series(defined_mean(np.array(drops), axis=0), index, name="drop").reset_index()
