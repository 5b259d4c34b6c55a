"""Tests of one column at a time: an ROI, or a component at one lag."""

import numpy as np
import pandas as pd
from scipy import stats

from ethobook.numeric import zscore
from ethobook.validation import auroc, max_statistic_test, rotations


def one_sided(X: pd.DataFrame, y: np.ndarray) -> pd.DataFrame:
    """Return each column's uncorrected p-values for being higher, and lower, where `y` is true.

    `t_*` are from Student's test, and `u_*` from the Mann-Whitney test with its correction for
    ties. A constant column gets 1.
    """
    values = X.to_numpy(float)
    varies = np.ptp(values, axis=0) > 0
    first, second = values[y][:, varies], values[~y][:, varies]
    summaries = [s for g in (first, second) for s in (g.mean(0), g.std(0, ddof=1), len(g))]
    table = pd.DataFrame(1.0, X.columns, ["t_higher", "t_lower", "u_higher", "u_lower"])
    for side, alternative in {"higher": "greater", "lower": "less"}.items():
        t = stats.ttest_ind_from_stats(*summaries, alternative=alternative)
        u = stats.mannwhitneyu(first, second, alternative=alternative, method="asymptotic")
        table.loc[varies, f"t_{side}"], table.loc[varies, f"u_{side}"] = t.pvalue, u.pvalue
    return table


def corrected(X: pd.DataFrame, y: np.ndarray, seed: int = 0) -> pd.DataFrame:
    """Return each column's `auroc`, which is U/(n1 n0), and its two-sided, corrected `p`.

    Rows must be in time order. Each standardised rank sum is held against the largest over all
    columns, for every rotation of the labels.
    """
    labels = np.vstack([y, rotations(y, seed=seed)]).astype(float)
    test = max_statistic_test(np.abs(labels @ zscore(stats.rankdata(X, axis=0))))
    return pd.DataFrame({"auroc": auroc(y, X.to_numpy().T), "p": test.p}, X.columns)
