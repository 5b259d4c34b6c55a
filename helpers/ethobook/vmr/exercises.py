"""Checks for the exercises of `vmr_tensors` and `vmr_classifiers`."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats

from ethobook.checking import check
from ethobook.validation import auroc, holm
from ethobook.vmr.cp import CP
from ethobook.vmr.tensor import after, total_distance


def responders(answer: Any, fish: xr.DataArray) -> None:
    fast = fish.sel(measurement="larct", time=[0, 1, 2]).values > 0
    wild = fish["group"].values == "WT"
    check(
        answer,
        fast[wild].any(axis=1).mean(),
        hint="Select `larct` at times 0 to 2. Ask of each wild type: is any count above 0?",
        praise="Many healthy larvae skip the startle, which limits what one trial can tell.",
        tolerance=0.005,
        mistakes={
            "That includes the mutants.": fast.any(axis=1).mean(),
            "That is the share of seconds. Reduce over time with `any` first.": fast[wild].mean(),
        },
    )


def coarse_bins(answer: Any, fish: xr.DataArray) -> None:
    distance, wild = total_distance(after(fish)).values, fish["group"].values == "WT"
    right = auroc(wild, distance[:, :60].sum(axis=1).round(9))
    by_position = auroc(wild, total_distance(fish).values[:, :60].sum(axis=1).round(9))
    check(
        answer,
        right,
        hint="Sum each larva's distance over times 0 to 59, then score that one number.",
        praise="Minute-long bins would have hidden most of the light-on response.",
        tolerance=0.004,
        mistakes={
            "That treats the mutants as the class to find. Use the wild types.": 1 - right,
            "The first 30 bins precede the change. Select by time, not by position.": by_position,
        },
    )


def projection_error(answer: Any, model: CP, new: xr.DataArray) -> None:
    unfolded = (after(new).values / model.scale_).reshape(len(new), -1)
    residual = unfolded - model.transform(new).to_numpy() @ model.patterns().T
    error = np.linalg.norm(residual) / np.linalg.norm(unfolded)
    check(
        answer,
        error,
        hint="Rebuild the rows as scores @ patterns.T, and compare norms with `np.linalg.norm`.",
        praise="If this is near `model.error_`, the components describe new larvae as well as old.",
        tolerance=1e-3,
        mistakes={"That is the squared error. Take its square root.": error**2},
    )


def false_alarms(answer: Any, matrix: pd.DataFrame, wild: np.ndarray) -> None:
    p = np.nan_to_num(stats.mannwhitneyu(matrix[wild], matrix[~wild]).pvalue, nan=1)
    counts = [(p < 0.05).sum(), (holm(p) < 0.05).sum()]
    check(
        answer,
        counts,
        hint="Give two counts of p < 0.05: before Holm's correction, and after it.",
        praise="Each of the first count's features is a false alarm, since the groups are alike.",
    )


def hard_labels(answer: Any, wild: np.ndarray, distance: np.ndarray) -> None:
    called = distance > np.median(distance)
    check(
        answer,
        (called[wild].mean() + (~called[~wild]).mean()) / 2,
        hint="Compare `distance` with its median, and give the result to `validation.auroc`.",
        praise="This equals balanced accuracy: hard labels leave the ROC curve a single corner.",
        tolerance=1e-4,
        mistakes={
            "That is the AUROC of the distances themselves.": auroc(wild, distance),
            "Many larvae tie at the median. Call only those above it: >, not >=.": auroc(
                wild, distance >= np.median(distance)
            ),
        },
    )


def late_score(answer: Any, fish: xr.DataArray) -> None:
    late = total_distance(fish.sel(time=slice(10, None))).values.sum(axis=1).round(9)
    wild, plates = fish["group"].values == "WT", fish["plate"].values
    by_plate = [auroc(wild[plates == p], late[plates == p]) for p in np.unique(plates)]
    check(
        answer,
        np.mean(by_plate),
        hint="Sum the distance from time 10 on, score each plate by itself, and average.",
        praise="The slow response carries information that a first-seconds rule throws away.",
        tolerance=1e-3,
        mistakes={"That pools the plates, so their differences blur the score.": auroc(wild, late)},
    )
