"""What an experiment's design allows: which labels may swap, and how small p can get.

Each function takes the table of recordings, with its `group` and `shoal` columns.
"""

from math import factorial, prod

import numpy as np
import pandas as pd

from ethobook import validation

MAX_FOLDS = 50  # with a fold for each shoal, the work grows with the square of their number


def is_repeated(recordings: pd.DataFrame) -> bool:
    """Say whether a shoal was filmed in several groups, as in a time course."""
    return bool((recordings.groupby("shoal")["group"].nunique() > 1).any())


def describe_repeats(recordings: pd.DataFrame) -> str:
    """Say what the tests of repeated measures assume, and what they cannot see."""
    seen = pd.crosstab(recordings["shoal"], recordings["group"]) > 0
    text = (
        f"The shoal {seen.sum(axis=1).idxmax()!r} is in several groups, so we take it to be the "
        "same fish filmed again, and compare each shoal with itself. If these are different fish, "
        "give them different names in the `shoal` column."
    )
    if not seen.all(axis=None):
        text += " Not every shoal is in every group: groups that share no shoal are not tested."
    return text


def shuffles(
    recordings: pd.DataFrame, n: int = 999, seed: int = 0, strata: pd.Series | None = None
) -> np.ndarray:
    """Return (n, recordings) shuffled group numbers.

    Whole shoals swap groups, within any `strata`. With repeated measures, each shoal's own
    recordings swap instead.
    """
    codes, shoal = recordings["group"].cat.codes.to_numpy(), recordings["shoal"]
    if is_repeated(recordings):
        return validation.permutations(codes, n, within=shoal, seed=seed)
    return validation.permutations(codes, n, across=shoal, within=strata, seed=seed)


def smallest_p(recordings: pd.DataFrame) -> float:
    """Return one over the number of different groupings that `shuffles` can make.

    Groups of the same size can trade names without changing any statistic, so count them once.
    """
    if is_repeated(recordings):
        counts = pd.crosstab(recordings["shoal"], recordings["group"])
    else:
        counts = recordings.drop_duplicates("shoal")["group"].value_counts().to_frame().T
    orders = prod(factorial(row.sum()) // prod(map(factorial, row)) for row in counts.to_numpy())
    return prod(map(factorial, counts.T.value_counts())) / orders


def why_no_test(recordings: pd.DataFrame) -> str:
    """Say why the groups cannot be tested, or return "" if they can."""
    if recordings["group"].nunique() < 2:
        return "The data hold one group."
    if (smallest := smallest_p(recordings)) > 0.05:
        return (
            f"With so few shoals the smallest attainable p is {smallest:.2g}, however large the "
            "difference. Film more shoals."
        )
    return ""


def why_no_prediction(recordings: pd.DataFrame) -> str:
    """Say why no shoal can be held out and predicted, or return "" if each can."""
    shoals = recordings.groupby("group", observed=True)["shoal"].nunique()
    if len(shoals) < 2:
        return "The data hold one group."
    if shoals.min() < 2:
        return f"The group {shoals.idxmin()!r} has one shoal, which leaves none to learn from."
    return ""


def folds(recordings: pd.DataFrame) -> validation.Folds:
    """Hold out each shoal in turn, with all its recordings, or a tenth of very many shoals.

    The folds ignore the groups, which keeps permutation tests exact.
    """
    shoals = recordings["shoal"]
    blocks = pd.factorize(shoals)[0]
    if (count := blocks.max() + 1) > MAX_FOLDS:
        blocks = np.random.default_rng(0).permutation(count)[blocks] % 10
    return validation.unit_folds(blocks, blocks, MAX_FOLDS)
