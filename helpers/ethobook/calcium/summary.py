"""The main results of each animal, analysed by itself, and their summary over animals."""

from collections.abc import Iterable

import pandas as pd

from ethobook import intervals, validation
from ethobook.calcium import assemblies, lags, models
from ethobook.calcium.discriminants import ShrinkageLDA
from ethobook.calcium.epochs import Task


def describe(task: Task, n_animals: int) -> str:
    """Count the data of the animal that a report follows."""
    recording = task.recording
    n_frames, n_rois = recording["activity"].shape
    first = f", one of {n_animals} animals" if n_animals > 1 else ""
    text = (
        f"The report follows {recording.animal}{first}, with {n_rois} ROIs over "
        f"{n_frames / recording.rate / 60:.1f} minutes at {recording.rate:.3g} frames a second."
    )
    if len(task.counts):
        counts = task.counts[["bouts", "preparation epochs", "inert epochs"]]
        text += " There are {} bouts, {} preparation epochs and {} inert epochs.".format(*counts)
    return text


def preparation(task: Task, baseline: str) -> str:
    """Say how the traces became rasters, epochs and folds, for a methods paragraph."""
    attrs, timing = task.recording.attrs, task.timing
    f0 = "the trace's mean" if baseline == "mean" else "a running 20th percentile of past frames"
    sentences = [
        f"Traces became dF/F, with {f0} as F0."
        if attrs["signal"] == "raw"
        else f"Traces were given as {attrs['unit']}.",
        f"The analog raster kept values over {task.threshold:g} noise deviations above rest.",
    ]
    if "bout_threshold" in attrs:
        sentences.append(
            "Bouts were where the behaviour's sliding standard deviation passed "
            f"{attrs['bout_threshold']:.3g}."
        )
    if task:
        sentences.append(
            f"Preparation epochs ran from {timing.window:g} to {timing.margin:g} s before an "
            f"onset, after {timing.lead_in:g} s of stillness. Inert epochs lay at least "
            f"{timing.rest_after:g} s after a bout and {timing.rest_before:g} s before the next "
            f"preparation. Models were tested on {len(task.folds)} blocks of time, with "
            f"{timing.purge:g} s purged on each side."
        )
    return " ".join(sentences)


def _identity(task: Task) -> dict:
    """Start an animal's row. The sheet's further columns get a prefix, to clash with no score."""
    attrs = task.recording.attrs
    further = {f"sheet_{name}": cell for name, cell in attrs.get("metadata", {}).items()}
    return {"animal": attrs["animal"], **further, "rois": task.recording.sizes["roi"]}


def movement(task: Task, predictions: pd.DataFrame | None, seed: int = 0) -> dict:
    """Return an animal's epoch counts and scores, or the reason why it has none."""
    row = _identity(task)
    if len(task.counts):
        row |= {name: task.counts[f"{name} epochs"] for name in ("preparation", "inert")}
    if predictions is None:
        return row | {"skipped": task.why_not}
    row |= validation.compare(predictions)["score"].to_dict()
    cues = models.cue_scores(task)
    if "behaviour trace" in cues:
        row["behaviour_alone"] = cues["behaviour trace"]
    return row | {
        "after_onset": models.after_onset(task),
        "p": models.brain_test(task, seed=seed).p,
    }


def dynamics(
    task: Task, source: str = "still", z_max: float = 2.0, n_shifts: int = 39, seed: int = 0
) -> dict:
    """Return an animal's counts of assemblies, real and after shifting, and its scores by lag."""
    row = _identity(task)
    raster = assemblies.frames(task, source)
    if not assemblies.why_not(raster):
        real = assemblies.spectrum(raster, n_shifts, seed)
        cases = {"": (raster, real), "shifted_": assemblies.control(raster, real, seed)}
        for prefix, (values, spectrum) in cases.items():
            row[f"{prefix}analytic"] = spectrum.analytic_count
            row[f"{prefix}components"] = spectrum.count
            row[f"{prefix}assemblies"] = len(assemblies.find(values, spectrum.count, z_max, seed))
    if task:
        ends = task.activity.isel(lag=[0, -1])
        score = lags.generalise(ShrinkageLDA(), ends, task.y, task.folds)["score"].values
        row |= {"first_lag_auroc": score[0], "last_lag_auroc": score[1]}
    return row


def over_animals(table: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
    """Return the median and the mean of each score, with Student's 95% interval over animals."""
    scores = table[[name for name in columns if name in table]].astype(float)
    margin = intervals.margin(scores.sem(), scores.count() - 1)
    parts = {"animals": scores.count(), "median": scores.median(), "mean": scores.mean()}
    parts |= {
        "low": (scores.mean() - margin).clip(lower=0),
        "high": (scores.mean() + margin).clip(upper=1),
    }
    return pd.DataFrame(parts).rename_axis("score")
