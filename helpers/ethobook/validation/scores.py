"""Scores of predictions, with chance levels and intervals over units."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse, stats

from ethobook.errors import require_choice
from ethobook.numeric import defined_mean, ratio

METRICS = {"auroc": "AUROC", "accuracy": "accuracy", "balanced_accuracy": "balanced accuracy"}
N_BOOTSTRAP = 1000


def auroc(members: ArrayLike, scores: ArrayLike) -> np.ndarray:
    """Return the chance that a member of a class outscores a non-member; ties count half.

    `members` (boolean) and `scores` broadcast, with samples on the last axis, so thousands of
    features or permutations take one call. The result is NaN where either side is empty.
    """
    members = np.asarray(members, dtype=bool)
    n_members = members.sum(axis=-1)
    pairs = n_members * (members.shape[-1] - n_members)
    rank_sum = (stats.rankdata(scores, axis=-1) * members).sum(axis=-1)
    return ratio(rank_sum - n_members * (n_members + 1) / 2, pairs)


def mean_auroc(codes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Average each class's AUROC against the rest, over the classes present.

    `codes` (..., samples) are class numbers and `scores` is (..., samples, classes).
    """
    members = codes[..., None, :] == np.arange(scores.shape[-1])[:, None]
    return defined_mean(auroc(members, np.swapaxes(scores, -1, -2)))


def class_metrics(labels: ArrayLike, predicted: ArrayLike, positive: object = None) -> pd.Series:
    """Return accuracy, sensitivity, specificity, precision and Cohen's kappa.

    The middle three are those of the `positive` class, or else averages over all classes.
    """
    labels, predicted = np.asarray(labels), np.asarray(predicted)
    classes = np.union1d(labels, predicted) if positive is None else np.array([positive])
    real, called = labels == classes[:, None], predicted == classes[:, None]

    def share(hits: np.ndarray, among: np.ndarray) -> float:
        return float(defined_mean(ratio((hits & among).sum(axis=1), among.sum(axis=1))))

    accuracy = (labels == predicted).mean()
    luck = sum((labels == name).mean() * (predicted == name).mean() for name in np.unique(labels))
    return pd.Series(
        {
            "accuracy": accuracy,
            "sensitivity": share(called, real),
            "specificity": share(~called, ~real),
            "precision": share(real, called),
            "kappa": (accuracy - luck) / (1 - luck) if luck < 1 else np.nan,
        }
    )


def unit_scores(predictions: pd.DataFrame, metric: str = "auroc") -> pd.DataFrame:
    """Score each model on each unit: units x models, NaN where a unit cannot be scored."""
    scores = {
        model: {unit: _score(rows, metric) for unit, rows in table.groupby("unit", sort=False)}
        for model, table in predictions.groupby("model", sort=False)
    }
    return pd.DataFrame(scores, dtype=float).rename_axis("unit")


def compare(
    predictions: pd.DataFrame, metric: str = "auroc", *, pooled: bool = False, seed: int = 0
) -> pd.DataFrame:
    """Score each model of a predictions table, with a 95% interval over units.

    By default the score is the mean of the units' scores, with Student's interval. Use `pooled`
    where units are too small to score or hold one class each: all rows are then scored together,
    and the interval comes from resampling whole units, widened where they are few.

    Returns one row per model: `score, low, high, chance, units`, and the paired `difference` from
    the model called `baseline` with `difference_low` and `difference_high`.
    """
    require_choice("metric", metric, METRICS)
    if pooled:
        estimate, draws = _bootstrap(predictions, metric, seed)
        n_units = predictions["unit"].nunique()
    else:
        draws = unit_scores(predictions, metric).dropna()
        estimate, n_units = draws.mean(), len(draws)

    def interval(centre: pd.Series, values: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        t = stats.t.ppf(0.975, n_units - 1)
        if not pooled:
            return centre - t * values.sem(), centre + t * values.sem()
        # Resampling a few units understates the doubt, by the factors that Student's corrects.
        stretch = t / stats.norm.ppf(0.975) * np.sqrt(n_units / max(n_units - 1, 1))
        low, high = (centre + stretch * (values.quantile(q) - centre) for q in (0.025, 0.975))
        return low, high

    low, high = interval(estimate, draws)
    table = pd.DataFrame({"score": estimate, "low": low.clip(lower=0), "high": high.clip(upper=1)})
    table["chance"] = _chance(predictions, metric, pooled)
    table["units"] = n_units
    if "baseline" in draws:
        table["difference"] = estimate - estimate["baseline"]
        paired = draws.sub(draws["baseline"], axis=0)
        low, high = interval(table["difference"], paired)
        table["difference_low"], table["difference_high"] = low.clip(lower=-1), high.clip(upper=1)
    table.attrs["metric"] = METRICS[metric]
    return table.rename_axis("model")


def verdict(comparison: pd.DataFrame) -> str:
    """Put a table from `compare` into words."""
    sentences = []
    for model, row in comparison.iterrows():
        sentence = (
            f"The {model} model scores {comparison.attrs['metric']} {row['score']:.2f} "
            f"(95% interval {row['low']:.2f} to {row['high']:.2f})"
        )
        if model != "baseline" and "difference" in row:
            if row["difference_low"] > 0:
                sentence += ", which beats the baseline"
            elif row["difference_high"] < 0:
                sentence += ", which loses to the baseline"
            else:
                sentence += ", not clearly different from the baseline"
            sentence += (
                f" (difference {row['difference']:+.2f}, interval {row['difference_low']:+.2f} "
                f"to {row['difference_high']:+.2f})"
            )
        sentences.append(sentence + ".")
    ranked = comparison["score"].sort_values(ascending=False)
    if len(ranked) > 1 and ranked.index[0] == "baseline" and ranked.iloc[0] > ranked.iloc[1]:
        sentences.append("The baseline has the best score.")
    return " ".join([*sentences, f"Chance is {comparison['chance'].iloc[0]:.2f}."])


def _score(table: pd.DataFrame, metric: str) -> float:
    labels = table["label"].to_numpy()
    if metric == "auroc":
        codes, classes = pd.factorize(labels)
        p = np.column_stack([table[f"p_{name}"].to_numpy() for name in classes])
        return float(mean_auroc(codes, p))
    right = labels == table["predicted"].to_numpy()
    if metric == "accuracy":
        return right.mean()
    codes = pd.factorize(labels)[0]
    return (np.bincount(codes, right) / np.bincount(codes)).mean()


def _bootstrap(predictions: pd.DataFrame, metric: str, seed: int) -> tuple[pd.Series, pd.DataFrame]:
    """Return each model's pooled score, and its scores on the same resamples of units."""
    units = pd.Index(predictions["unit"].unique())
    resamples = np.random.default_rng(seed).integers(len(units), size=(N_BOOTSTRAP, len(units)))
    counts = np.array([np.bincount(chosen, minlength=len(units)) for chosen in resamples], float)
    estimate, draws = {}, {}
    for model, table in predictions.groupby("model", sort=False):
        table = table.astype({"label": object, "predicted": object})
        estimate[model] = _score(table, metric)
        draws[model] = _weighted_scores(table, metric, units.get_indexer(table["unit"]), counts)
    return pd.Series(estimate), pd.DataFrame(draws)


def _weighted_scores(
    table: pd.DataFrame, metric: str, unit: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Score a model once for each row of `counts` (resamples, units), taking units that often."""

    def total(rows: np.ndarray) -> np.ndarray:
        return counts @ np.bincount(unit, rows, counts.shape[1])

    def wins(member: np.ndarray, p: np.ndarray) -> np.ndarray:
        """Count the pairs in which the member ranks higher, with ties as halves."""
        rank = np.unique(p, return_inverse=True)[1]
        shape = (rank.max() + 1, counts.shape[1])
        inside, outside = (
            sparse.csr_array((m * 1.0, (rank, unit)), shape) for m in (member, ~member)
        )
        parts = ((inside @ part.T, outside @ part.T) for part in np.array_split(counts, 40))
        return np.concatenate([(a * (b.cumsum(axis=0) - b / 2)).sum(axis=0) for a, b in parts])

    right = (table["label"] == table["predicted"]).to_numpy()
    if metric == "accuracy":
        return total(right) / total(np.ones(len(table)))
    scores = []
    for name in table["label"].unique():
        member = (table["label"] == name).to_numpy()
        if metric == "auroc":
            pairs = total(member) * total(~member)
            scores.append(ratio(wins(member, table[f"p_{name}"].to_numpy()), pairs))
        else:
            scores.append(ratio(total(member & right), total(member)))
    return defined_mean(np.array(scores), axis=0)


def _chance(predictions: pd.DataFrame, metric: str, pooled: bool) -> float:
    """Return the score of the best model that ignores its input."""
    if metric == "auroc":
        return 0.5
    by = np.zeros(len(predictions)) if pooled else predictions["unit"]
    shares = pd.crosstab(by, predictions["label"], normalize="index")
    if metric == "accuracy":
        return shares.mean().max()
    return (shares > 0).div((shares > 0).sum(axis=1), axis=0).mean().max()
