"""Checks for the exercises of `maze_paths` and `maze_strategies`."""

from typing import Any

import numpy as np
import pandas as pd

from ethobook.checking import check


def slow_camera(answer: Any, z: np.ndarray) -> None:
    full, coarse = np.abs(np.diff(z)).sum(), np.abs(np.diff(z[::10])).sum()
    check(
        answer,
        coarse / full,
        hint="A path's length is the sum of `abs` of its steps. Find it for `z[::10]` and `z`.",
        praise="A slow camera cuts corners, so compare path lengths only at one sampling rate.",
        tolerance=0.005,
        mistakes={
            "That is upside down: the coarse path is the shorter.": full / coarse,
            "That is the share that was lost. Give the share that is left.": 1 - coarse / full,
            "That is the share of the positions. Compare the paths' lengths.": len(z[::10])
            / len(z),
            "That is the coarse path's length. Divide it by the full one.": coarse,
        },
    )


def dropped_failures(answer: Any, table: pd.DataFrame) -> None:
    first = table[table["day"] == 1]
    found = ~first["censored"]
    check(
        answer,
        [first["latency"].mean(), first["latency"][found].mean()],
        hint="Keep day 1. Average `latency` over all rows, then over those not `censored`.",
        praise="Both are too low: the failed trials would have gone on past the limit.",
        tolerance=0.05,
        mistakes={
            "That uses every day. Keep day 1 alone.": [
                table["latency"].mean(),
                table["latency"][~table["censored"]].mean(),
            ],
        },
    )


def trials_as_animals(answer: Any, table: pd.DataFrame) -> None:
    means = table.groupby("animal")["speed"].mean()
    ratio = means.sem() / table["speed"].sem()
    check(
        answer,
        ratio,
        hint="Average `speed` within each animal. Take `.sem()` of those means and of all rows.",
        praise="Counting trials as animals claims a precision that the experiment does not have.",
        tolerance=0.01,
        mistakes={
            "That is upside down: divide the animals' error by the trials'.": 1 / ratio,
            "Those are standard deviations. Use `.sem()`.": means.std() / table["speed"].std(),
            "Nearly. `np.std` divides by n; use `ddof=1`, or `.sem()`.": means.sem(ddof=0)
            / table["speed"].sem(ddof=0),
        },
    )


def lazy_accuracy(answer: Any) -> None:
    found, false_alarms = 0.72 * 44, 0.02 * 456
    check(
        answer,
        [456 / 500, found / (found + false_alarms)],
        hint="Of the 44, 72% are found. Of the 456 others, 2% are called wrongly.",
        praise="The network removes about half of the errors of a rule that never looks.",
        tolerance=6e-3,
        mistakes={
            "The second is the sensitivity. Precision divides by all calls.": [456 / 500, 0.72],
        },
    )


def turned_pictures(answer: Any, network: Any, pictures: np.ndarray) -> None:
    before, *after = (network.predict(np.rot90(pictures, k, axes=(1, 2))) for k in range(3))
    changed = (np.array(after) != before).mean(axis=1)
    check(
        answer,
        changed,
        hint="Predict `unseen`, then its turns with k = 1 and 2. Average where the calls differ.",
        praise="The network never sees the platform. Geometry would not change a single call.",
        tolerance=0.005,
        mistakes={"Those are the shares of calls that stay the same.": 1 - changed},
    )


def sure_calls(answer: Any, p: pd.DataFrame, labels: np.ndarray) -> None:
    right, sure = p.idxmax(axis=1) == labels, p.max(axis=1) >= 0.7
    check(
        answer,
        [sure.mean(), right[sure].mean()],
        hint="A row's `idxmax` is the call, and its `max` is the confidence.",
        praise="Compare that with the other calls, to see where your own eyes are needed.",
        tolerance=0.005,
        mistakes={
            "The second is the accuracy of all calls.": [sure.mean(), right.mean()],
        },
    )
