"""Checks for the exercises of `startle_features` and `startle_ensemble`."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ethobook.checking import check
from ethobook.startle import curves, rules
from ethobook.startle.trials import STARTLE, amplitude, trial_table
from ethobook.validation import auroc


def largest_z(answer: Any, trace: np.ndarray, time: np.ndarray) -> None:
    def peak(part: np.ndarray) -> float:
        return np.abs((trace - part.mean()) / part.std(ddof=1)).max()

    check(
        answer,
        peak(trace[time < 0]),
        hint="Take the mean and SD of `trace[time < 0]`, and z-score the whole trace with them.",
        praise="A startle stands far more than the usual three SDs above the baseline.",
        tolerance=0.01 * peak(trace[time < 0]),
        mistakes={"That uses the whole trial's SD, which the startle inflates.": peak(trace)},
    )


def silent_alarms(answer: Any, mice: xr.DataArray) -> None:
    called = rules.scores(mice)["rms"].to_numpy() > 1
    check(
        answer,
        called[mice["type"].values == "none"].mean(),
        hint="Keep the trials whose type is `none`, and find the share whose ratio exceeds 1.",
        praise="With no startle, either window is about as likely to be the larger.",
        tolerance=1e-3,
        mistakes={"That is the share of all trials. Keep the silent ones.": called.mean()},
    )


def hidden_twins(answer: Any, table: pd.DataFrame) -> None:
    a, b = table["max.mag"], table["max.psd"]
    both = [a.corr(b), np.log(a).corr(np.log(b))]
    check(
        answer,
        both,
        hint="Give two correlations in a list: of the two columns, and then of their logarithms.",
        praise="A few huge trials decide the first. The logs show how alike the features are.",
        tolerance=1e-3,
    )


def stack_by_hand(answer: Any, p: np.ndarray, weights: np.ndarray, intercept: float) -> None:
    total = intercept + weights @ p
    check(
        answer,
        1 / (1 + np.exp(-total)),
        hint="Add the intercept to the weighted probabilities, then apply 1 / (1 + exp(-sum)).",
        praise="A member with a negative weight corrects the others, and does not simply vote.",
        tolerance=5e-3,
        mistakes={
            "That is the weighted sum. Turn it into a probability.": total,
            "You left out the intercept.": 1 / (1 + np.exp(intercept - total)),
            "That is the chance of no startle. Mind the minus sign.": 1 / (1 + np.exp(total)),
        },
    )


def dropped_trials(answer: Any, mice: xr.DataArray) -> None:
    table = trial_table(mice).assign(amplitude=amplitude(mice))

    def ppi(rows: pd.DataFrame) -> float:
        means = rows[rows["level"] == 120].groupby("type")["amplitude"].mean()
        return 100 * (1 - means["prepulse"] / means["pulse"])

    both = [ppi(table), ppi(table[table["label"] == STARTLE])]
    check(
        answer,
        both,
        hint="Compare the mean amplitudes of prepulse and pulse trials, first in all rows and then "
        "in startles. Do not round.",
        praise="Non-startles are the best inhibited trials, so dropping any lowers the PPI.",
        tolerance=0.05,
        mistakes={
            "Give percentages, not shares.": np.divide(both, 100),
            "That is the share of the startle that is left. PPI is what is removed.": (
                np.subtract(100, both)
            ),
        },
    )


def half_way(answer: Any, fit: pd.Series) -> None:
    threshold, width = fit["threshold"], fit["width"]
    check(
        answer,
        threshold + curves.THRESHOLD_OFFSET * width,
        hint="Half way up, the denominator is 2, so 19 exp(-(L - T) / w) = 1. Solve that for L.",
        praise="Papers define thresholds in different ways, so always say which you used.",
        tolerance=0.1,
        mistakes={
            "That is the 5% point. The midpoint is higher.": threshold,
            "Mind the sign: the midpoint lies above the threshold.": threshold - np.log(19) * width,
            "Use the natural logarithm, `np.log`.": threshold + np.log10(19) * width,
        },
    )


def restless(answer: Any, mice: xr.DataArray) -> None:
    startled = mice["label"].values == STARTLE
    check(
        answer,
        auroc(startled, amplitude(mice)),
        hint="`validation.auroc` takes true for each startle and false for the rest, and then "
        "`startle.amplitude(restless)`.",
        praise="The more an animal fidgets, the more there is to gain from the waveform's shape.",
        tolerance=1e-3,
        mistakes={"That finds the non-startles instead.": auroc(~startled, amplitude(mice))},
    )
