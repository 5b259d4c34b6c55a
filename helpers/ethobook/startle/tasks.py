"""Which trials the models learn from, and their comparison."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ethobook import validation
from ethobook.intervals import in_words
from ethobook.startle import energies, rules
from ethobook.startle.stack import Stack
from ethobook.startle.trials import STARTLE, loud, trial_table

SILENT, SOUND = "no sound", "sound played"  # in each pair of classes, the positive one sorts last
MIN_ANIMALS, MIN_TRIALS = 5, 3  # animals with that many trials of each class, for nested folds
MIN_LABELS = 20  # of each class; fewer teach no more than loud and no-sound trials do
FOLDS = {"quick": (5, 5), "paper": (10, 10)}  # outer and inner


@dataclass(frozen=True)
class Task:
    """Two classes of trials to tell apart."""

    rows: np.ndarray
    """Positions in the waveforms."""
    y: np.ndarray
    animals: np.ndarray
    meaning: str
    """Where the classes come from, as a sentence."""

    @property
    def positive(self) -> np.ndarray:
        """Mark the startles, or the trials with a sound."""
        return np.isin(self.y, [STARTLE, SOUND])

    @property
    def nestable(self) -> bool:
        """Whether there are enough animals for folds within folds."""
        return (pd.crosstab(self.animals, self.y) >= MIN_TRIALS).all(axis=1).sum() >= MIN_ANIMALS


def find(waveforms: xr.DataArray) -> dict[str, Task]:
    """Return the tasks that the data allow.

    `startle` uses the labels. With too few of those, it sets the loudest pulses against no-sound
    trials, and `prepulse` does the same for prepulse trials, whose responses are fainter.
    """
    table = trial_table(waveforms)

    def against_silence(played: pd.Series, what: str) -> Task | None:
        return from_classes(
            table,
            pd.Series(np.select([played, table["type"] == "none"], [SOUND, SILENT], "")),
            f"The classes are {what} and no-sound trials, for want of enough labelled ones. "
            'So they mean "sound played", not "startled".',
        )

    labelled = from_classes(table, table["label"], "The classes are the trials' labels.")
    if labelled and min(labelled.positive.sum(), (~labelled.positive).sum()) >= MIN_LABELS:
        return {"startle": labelled}
    found = {
        "startle": against_silence(loud(table), "the loudest pulses") or labelled,
        "prepulse": against_silence(table["type"] == "prepulse", "prepulse trials"),
    }
    return {name: task for name, task in found.items() if task}


def from_classes(table: pd.DataFrame, names: pd.Series, meaning: str) -> Task | None:
    """Make a task of the trials that have a class, if both remain whichever animal is held out."""
    rows = np.flatnonzero(names != "")
    y, animals = names.to_numpy(str)[rows], table["animal"].to_numpy(str)[rows]
    counts = pd.crosstab(animals, y)
    enough = counts.shape[1] == 2 and (counts.sum() - counts.max() >= MIN_TRIALS).all()
    return Task(rows, y, animals, meaning) if enough else None


def classes(waveforms: xr.DataArray, task: Task | None) -> np.ndarray:
    """Return each trial's class for a figure: empty outside the task, or "all" if there is none."""
    names = np.full(len(waveforms), "" if task else "all", dtype=object)
    if task:
        names[task.rows] = task.y
    return names


def holdout(task: Task, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Split a task's rows 80/20, by animal."""
    return validation.unit_folds(task.animals, task.y, 5, seed)[0]


def by_animal(table: pd.DataFrame, task: Task) -> pd.DataFrame:
    """Return a task's rows of a feature table, indexed by animal as `Stack` needs."""
    return table.iloc[task.rows].set_axis(pd.Index(task.animals, name="animal"))


def simple_models(waveforms: xr.DataArray) -> dict[str, tuple[Any, Any]]:
    """Return the raw peak and the older rules, each with its input for every trial."""
    scores = rules.scores(waveforms)
    return {
        "baseline": (rules.peak_model(), scores[["peak"]].to_numpy()),
        "threshold": (rules.RatioRule(), scores[["threshold"]].to_numpy()),
        "RMS": (rules.RatioRule(), scores[["rms"]].to_numpy()),
        "template": (rules.TemplateRule(), rules.lagged_shapes(waveforms)),
    }


def all_models(
    waveforms: xr.DataArray, table: pd.DataFrame, effort: str = "quick", seed: int = 0
) -> dict[str, tuple[Any, Any]]:
    """Add the stack, on `table` of the paper's features, and the recommended model."""
    indexed = table.set_axis(pd.Index(waveforms["animal"].values))
    return simple_models(waveforms) | {
        "paper": (Stack(effort, FOLDS[effort][1], seed=seed), indexed),
        "recommended": (energies.recommended(seed), energies.features(waveforms)),
    }


def predict(
    models: Mapping[str, tuple[Any, Any]],
    task: Task,
    samples: np.ndarray,
    effort: str = "quick",
    seed: int = 0,
    n_jobs: int = 1,
) -> pd.DataFrame:
    """Return out-of-fold predictions, with the same folds of whole animals for every model.

    `samples` names every trial. The stack is left out unless the task is `nestable`. The
    baseline's `p_` columns rank the raw peaks, and its `predicted` uses the learnt cut-off.
    """
    folds = validation.unit_folds(task.animals, task.y, FOLDS[effort][0], seed)
    parts = []
    for name, (model, inputs) in models.items():
        if task.nestable or not isinstance(model, Stack):
            X, names = validation.predictions.take(inputs, task.rows), samples[task.rows]
            parts.append(
                validation.out_of_fold({name: model}, X, task.y, task.animals, folds, names, n_jobs)
            )
            if name == "baseline":
                # Each fold has its own cut-off, which would blur the peaks' order across folds.
                peak = pd.Series(X[:, 0], names)[parts[-1]["sample"]].to_numpy()
                odds = peak / np.median(peak)
                parts[-1].iloc[:, -2:] = rules.RatioRule().predict_proba(odds)
    return pd.concat(parts, ignore_index=True)


def score(predictions: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Return `validation.compare`'s pooled AUROC, with each model's scores for its calls.

    Resampling a few animals would give intervals that are far too narrow, so then there are none.
    """
    table = validation.compare(predictions, pooled=True, seed=seed)
    if predictions["unit"].nunique() < MIN_ANIMALS:
        table[["low", "high", "difference_low", "difference_high"]] = np.nan
    positive = predictions["label"].max()
    for model, rows in predictions.groupby("model"):
        calls = validation.class_metrics(rows["label"], rows["predicted"], positive).iloc[:3]
        table.loc[model, calls.index] = calls
    return table


def verdict(scores: pd.DataFrame) -> str:
    """Put the main rows of `score` into words, with the further digits that scores near 1 need."""
    peak, interval = scores["score"]["baseline"], in_words(scores.loc["baseline"], ".4f")
    sentences = [
        f"On unseen animals the raw peak scores AUROC {peak:.4f}{interval}; chance is 0.5."
    ]
    for model, row in scores.filter(["paper", "recommended"], axis=0).iterrows():
        low, high = row[["difference_low", "difference_high"]].round(4)
        result = "better" if low > 0 else "worse" if high < 0 else "not clearly different"
        gain = f"{row['difference']:+.4f}; 95% interval {low:+.4f} to {high:+.4f}"
        judged = "on too few animals to judge" if np.isnan(low) else f"which is {result} ({gain})"
        name = "paper's stack" if model == "paper" else f"{model} model"
        sentences.append(f"The {name} scores {row['score']:.4f}, {judged}.")
    if scores["score"].idxmax() == "baseline":
        sentences.append("No model beats the raw peak.")
    return " ".join(sentences)
