"""Do the groups differ? Every test here counts shoals, never fish or frames."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from ethobook import groups, validation
from ethobook.numeric import ratio
from ethobook.shoal import design, motifs
from ethobook.shoal.endpoints import OF_SHOAL
from ethobook.shoal.shoals import Shoals
from ethobook.validation.nulls import PermutationTest


def units(values: pd.DataFrame, recordings: pd.DataFrame) -> pd.DataFrame:
    """Average recordings x measures to one row for each shoal, and group if it was in several."""
    keys = [recordings["shoal"], recordings["group"]]
    about = recordings.drop(columns=["shoal", "group", *values.columns], errors="ignore")
    numeric = about.select_dtypes("number").join(values)
    text = about.select_dtypes(exclude="number").groupby(keys, observed=True, sort=False).first()
    means = numeric.groupby(keys, observed=True, sort=False).mean()
    return text.join(means).reset_index().sort_values("group", kind="stable", ignore_index=True)


def effects(
    table: pd.DataFrame, outcomes: Sequence[str], covariates: str | Sequence[str] = ()
) -> pd.DataFrame:
    """Return each group's difference from the control in a `units` table, with intervals."""
    block = "shoal" if design.is_repeated(table) else None
    control = table["group"].cat.categories[0]
    found = groups.effects(table.astype({"group": object}), outcomes, control, covariates, block)
    return found.drop(columns="interval_over")


def endpoint_tests(table: pd.DataFrame, outcomes: Sequence[str]) -> pd.DataFrame:
    """Test each endpoint of a `units` table as the paper does. `p_holm` allows for their number."""
    rows = []
    for name in outcomes:
        test = _ranks if _by_ranks(table, name) else _anova
        rows.append({"endpoint": name, **test(table.dropna(subset=name), name)[0]})
    found = pd.DataFrame(rows).reindex(columns=["endpoint", "test", "statistic", "p"])
    return found.assign(p_holm=validation.holm(found["p"]))


def pair_tests(table: pd.DataFrame, outcomes: Sequence[str]) -> pd.DataFrame:
    """Compare every two groups, by Tukey's or Dunn's test. `p` allows for the number of pairs."""
    rows = []
    for name in outcomes:
        by_ranks = _by_ranks(table, name)
        overall, pairs = (_ranks if by_ranks else _anova)(table.dropna(subset=name), name)
        for (a, b), z in pairs.items():
            if by_ranks:
                p = min(1, 2 * stats.norm.sf(abs(z)) * len(pairs))
            else:
                p = stats.studentized_range.sf(abs(z) * 2**0.5, overall["k"], overall["freedom"])
            test = "Dunn" if by_ranks else "Tukey"
            rows.append({"endpoint": name, "test": test, "group": b, "against": a, "z": z, "p": p})
    return pd.DataFrame(rows, columns=["endpoint", "test", "group", "against", "z", "p"])


def _by_ranks(table: pd.DataFrame, name: str) -> bool:
    return name in OF_SHOAL and not design.is_repeated(table)


def _anova(table: pd.DataFrame, name: str) -> tuple[dict, dict]:
    """ANOVA of shoal means, which is the nested ANOVA when shoals are of one size.

    With repeated measures each shoal gets a level of its own. Also returns each pair's t.
    """
    if table["group"].nunique() < 2 or table[name].nunique() < 2:
        return {}, {}
    repeated, y = design.is_repeated(table), table[name].to_numpy(float)
    member = pd.get_dummies(table["group"].cat.remove_unused_categories(), dtype=float)
    null = pd.get_dummies(table["shoal"]).to_numpy(float) if repeated else np.ones((len(y), 1))
    full, k = np.hstack([member, null]), member.shape[1]
    inverse, rank = np.linalg.pinv(full), np.linalg.matrix_rank(full)
    freedom, between = len(y) - rank, rank - null.shape[1]
    left = ((y - full @ (inverse @ y)) ** 2).sum()
    if not freedom or left < 1e-20:
        return {}, {}
    noise = left / freedom
    f = (((y - null @ np.linalg.lstsq(null, y)[0]) ** 2).sum() - left) / between / noise
    pairs = {}
    for a, b in combinations(range(k), 2):
        weights = inverse[b] - inverse[a]
        if np.allclose(weights @ full, np.eye(full.shape[1])[b] - np.eye(full.shape[1])[a]):
            t = weights @ y / np.sqrt(noise * weights @ weights)
            pairs[member.columns[a], member.columns[b]] = t
    test = "repeated-measures ANOVA" if repeated else "nested ANOVA"
    p = stats.f.sf(f, between, freedom)
    return {"test": test, "statistic": f, "p": p, "k": k, "freedom": freedom}, pairs


def _ranks(table: pd.DataFrame, name: str) -> tuple[dict, dict]:
    """Kruskal-Wallis, and each pair's z for Dunn's test."""
    if table["group"].nunique() < 2 or table[name].nunique() < 2:
        return {}, {}
    ranks = table[name].rank()
    by_group = ranks.groupby(table["group"], observed=True)
    h, p = stats.kruskal(*(part for _, part in by_group))
    mean, n = by_group.mean(), by_group.size()
    pairs = {
        (a, b): (mean[b] - mean[a]) / np.sqrt(ranks.var() * (1 / n[a] + 1 / n[b]))
        for a, b in combinations(mean.index, 2)
    }
    return {"test": "Kruskal-Wallis", "statistic": h, "p": p}, pairs


def explained(values: pd.DataFrame, recordings: pd.DataFrame, seed: int = 0) -> np.ndarray:
    """Return the share of each measure's variance that lies between groups, as (1000, measures).

    Row 0 has the real labels and the rest shuffled ones. With repeated measures, each shoal's own
    mean is removed first. A missing value counts as average.
    """
    repeated = design.is_repeated(recordings)
    table = recordings[["shoal", "group"]] if repeated else units(values, recordings)
    values = values if repeated else table[values.columns]
    centre = values.groupby(table["shoal"]).transform("mean") if repeated else values.mean()
    x = (values - centre).fillna(0).to_numpy(float)
    codes = np.vstack([table["group"].cat.codes, design.shuffles(table, seed=seed)])
    members = codes[:, None] == np.unique(codes[0])[:, None]
    between = ((members @ x) ** 2 / members.sum(axis=2, keepdims=True)).sum(axis=1)
    return np.nan_to_num(ratio(between, (x**2).sum(axis=0)))


def behaviours(sequence: pd.Series, inputs: pd.DataFrame, shoals: Shoals) -> pd.DataFrame:
    """Return recordings x measures: motif usage and durations, habits and measures of pairs.

    `sequence` comes from `motifs.label`, and `inputs` from `models.recommended_input`.
    """
    usage = motifs.usage(sequence).rename(columns="usage of {}".format)
    bouts = motifs.durations(sequence, shoals).rename(columns="duration of {}".format)
    return pd.concat([usage, bouts, inputs.drop(columns="rows")], axis=1).reindex(inputs.index)


def group_test(values: pd.DataFrame, recordings: pd.DataFrame, seed: int = 0) -> PermutationTest:
    """Test all measures at once, by the mean share of their variance that lies between groups."""
    score, *null = explained(values, recordings, seed).mean(axis=1)
    return PermutationTest(float(score), np.array(null), validation.p_value(score, null))


def differences(values: pd.DataFrame, recordings: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Say which measures differ: the group means, the share `explained`, and `p_adjusted`.

    Each measure must beat the *largest* share of each shuffle, which allows for their number.
    """
    shares = explained(values, recordings, seed)
    means = units(values, recordings).groupby("group", observed=True)[values.columns].mean().T
    table = means.set_axis([f"mean {name}" for name in means], axis=1).assign(
        explained=shares[0], p_adjusted=validation.max_statistic_test(shares).p
    )
    return table.rename_axis("measure").sort_values("explained", ascending=False, kind="stable")


def name_highest(found: pd.DataFrame, groups: Sequence[str]) -> str:
    """List the measures of a `differences` table in words, by the group where each is highest."""
    means = found[[f"mean {name}" for name in groups]].set_axis(list(groups), axis=1)
    names = found.index.to_series().str.replace("_", " ")
    by_group = names.groupby(means.idxmax(axis=1), sort=False)
    return "; ".join(f"{', '.join(some)} (highest in {group})" for group, some in by_group)
