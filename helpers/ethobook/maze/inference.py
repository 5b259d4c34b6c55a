"""What a careful lab reports: models that know trials come from animals, and some never end."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from ethobook import groups
from ethobook.errors import InputError
from ethobook.intervals import student
from ethobook.maze.metrics import QUADRANTS
from ethobook.maze.summary import animal_columns, training
from ethobook.tables import column_name
from ethobook.validation import holm

MIN_ANIMALS = 3  # in each group
MIXED_OUTCOMES = ("proximity", "wall_time", "speed", "cognitive_score")


def why_incomparable(table: pd.DataFrame, order: Sequence[str]) -> str:
    """Say why these trials cannot compare groups, or return an empty string."""
    sizes = table.groupby("group")["animal"].nunique().reindex(order, fill_value=0)
    if table.empty:
        return "The data hold no such trial."
    if len(sizes) < 2:
        return "The data hold one group."
    if sizes.min() < MIN_ANIMALS:
        return (
            f"Each group needs {MIN_ANIMALS} animals, but {sizes.idxmin()} has {sizes.min()}. "
            "You can leave a group out with exclude_groups."
        )
    days = training(table).groupby("group")["day"].agg(set)
    if any(own.isdisjoint(days.get(order[0], own)) for own in days):
        return "Some group never trains on the control's days. Number each animal's days from 1."
    return ""


def mixed_models(
    table: pd.DataFrame,
    order: Sequence[str],
    outcomes: Sequence[str] = MIXED_OUTCOMES,
    covariates: str | Sequence[str] = (),
) -> pd.DataFrame:
    """Fit each outcome of the training trials with a random level and slope for each animal.

    Each day has its own mean. A group differs from the control, `order[0]`, `overall` (at the
    middle of training) and by a change `per day`, which needs two days. Intervals use Student's
    t with degrees of freedom counted in animals. `p_holm` is corrected for all rows.
    """
    from statsmodels.regression.mixed_linear_model import MixedLM

    trained, design = _design(table, order, covariates)
    days = trained["day"] - trained["day"].mean()
    terms = {"overall": np.ones(len(days))} | ({"per day": days.to_numpy()} if days.any() else {})
    members = design[:, : len(order) - 1]
    fixed = np.column_stack(
        [members * term[:, None] for term in terms.values()]
        + [design[:, len(order) - 1 :], pd.get_dummies(trained["day"], dtype=float)]
    )
    names = [(term, group) for term in terms for group in order[1:]]
    freedom = max(trained["animal"].nunique() - design.shape[1] - 1, 1)
    rows = []
    for outcome in (name for name in outcomes if trained[name].std() > 0):
        y, random = trained[outcome].to_numpy(), np.column_stack(list(terms.values()))
        model = MixedLM(y / y.std(), fixed, trained["animal"].to_numpy(), random)
        estimates, errors = np.full((2, len(names)), np.nan)
        # A variance of zero is a valid fit, but statsmodels warns of it.
        with warnings.catch_warnings(action="ignore"):
            if np.linalg.matrix_rank(fixed) == fixed.shape[1] and len(y) > freedom * 2:
                fit = model.fit(method="powell")
                estimates = fit.fe_params * y.std()
                errors = _fixed_errors(fit, fixed, random, trained["animal"]) * y.std()
        rows += [
            {"outcome": outcome, "group": group, "term": term} | student(estimate, error, freedom)
            for (term, group), estimate, error in zip(names, estimates, errors, strict=False)
        ]
    found = pd.DataFrame(rows, columns=["outcome", "group", "term", "effect", "low", "high", "p"])
    return found.assign(p_holm=holm(found["p"]))


def _fixed_errors(
    fit: Any, fixed: np.ndarray, random: np.ndarray, animals: pd.Series
) -> np.ndarray:
    """Return the usual standard errors. statsmodels' own are NaN when a variance is near zero."""
    information = np.zeros((fixed.shape[1],) * 2)
    for rows in animals.groupby(animals).indices.values():
        x, z = fixed[rows], random[rows]
        information += x.T @ np.linalg.solve(z @ fit.cov_re @ z.T + fit.scale * np.eye(len(x)), x)
    return np.sqrt(np.diag(np.linalg.inv(information)))


def escape_rates(
    table: pd.DataFrame, order: Sequence[str], covariates: str | Sequence[str] = ()
) -> pd.DataFrame:
    """Return each group's rate of finding the platform over the control's, with its interval.

    This is Cox's model with a baseline for each day, in which a failed trial counts as searching
    until its track ends. The interval is a jackknife over animals. It is NaN if a group has
    fewer than two animals that ever arrive.
    """
    trained, design = _design(table, order, covariates)
    arrived, time = ~trained["censored"].to_numpy(), search_time(trained).to_numpy()
    animal = pd.factorize(trained["animal"])[0]
    n = animal.max() + 1
    finders = trained[arrived].groupby("group")["animal"].nunique().reindex(order, fill_value=0)
    estimates, errors = np.full((2, len(order) - 1), np.nan)
    if finders.min() >= 2:
        weights = animal != np.arange(-1, n)[:, None]  # everyone, and then each animal left out
        estimates, *others = cox(time, arrived, design, trained["day"].to_numpy(), weights)
        errors = np.sqrt((n - 1) * np.var(others, axis=0))
    found = pd.DataFrame(
        {"group": group} | student(estimate, error, max(n - design.shape[1] - 1, 1))
        for group, estimate, error in zip(order[1:], estimates, errors, strict=False)
    )
    with np.errstate(over="ignore"):
        found[["effect", "low", "high"]] = np.exp(found[["effect", "low", "high"]])
    return found.rename(columns={"effect": "rate_ratio"}).assign(p_holm=holm(found["p"]))


def search_time(table: pd.DataFrame) -> pd.Series:
    """Return how long each animal was seen to search: to its arrival, or to its track's end."""
    cut_short = table["censored"] & table["flags"].str.contains("ended early")
    return table["latency"].mask(cut_short, table["duration"])


def cox(
    time: np.ndarray, event: np.ndarray, X: np.ndarray, strata: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Fit Cox's model (Breslow's ties) once for each row of `weights`, giving (fits, columns).

    statsmodels' PHReg gives the same numbers, but is too slow to refit for every animal.
    """
    X = X - X.mean(axis=0)
    squares = (X[:, :, None] * X[:, None]).reshape(len(X), -1)
    blocks = []
    for stratum in np.unique(strata):
        rows = np.flatnonzero(strata == stratum)
        rows = rows[np.argsort(-time[rows])]  # so that all still at risk come before
        blocks.append((rows, np.searchsorted(-time[rows], -time[rows], side="right") - 1))
    events, beta = weights * event, np.zeros((len(weights), X.shape[1]))
    for _ in range(30):
        score, information = events @ X, np.zeros((*beta.shape, X.shape[1]))
        risk = weights * np.exp(beta @ X.T)
        for rows, last in blocks:
            w = risk[:, rows, None]
            total = w.cumsum(axis=1)[:, last].clip(min=1e-300)
            mean, second = ((w * v[rows]).cumsum(axis=1)[:, last] / total for v in (X, squares))
            score -= np.einsum("fn,fni->fi", events[:, rows], mean)
            information += np.einsum("fn,fni->fi", events[:, rows], second).reshape(
                information.shape
            )
            information -= np.einsum("fn,fni,fnj->fij", events[:, rows], mean, mean)
        step = (np.linalg.pinv(information) @ score[..., None])[..., 0]
        beta += step / np.maximum(1, np.abs(step @ X.T).max(axis=1, keepdims=True))
        if np.abs(step).max() < 1e-8:
            break
    return beta


def probe_preference(table: pd.DataFrame, order: Sequence[str]) -> pd.DataFrame:
    """Test each group's share of probe time in the target quadrant against a quarter.

    Shares are skewed when animals favour one quadrant each, which misleads a t-test. So a share m
    is given a variance proportional to m(1 - m), scaled by how animals differ in the target or
    in all four quadrants, whichever is more. This gives a score test, and Wilson's interval.
    """
    by_animal = table[table["probe"]].groupby(["group", "animal"])[QUADRANTS].mean()
    rows = []
    for group in (name for name in order if name in by_animal.index):
        shares = by_animal.loc[group]
        n, means, seen = len(shares), shares.mean().to_numpy(), shares.var().to_numpy()
        most = (means * (1 - means)).clip(min=1e-12)
        scale = np.maximum(seen[0] / most[0], seen.sum() / most.sum()) / n
        m, k = means[0], scale * stats.t.ppf(0.975, n - 1) ** 2
        low, high = (m + k / 2 + np.array([-1, 1]) * np.sqrt(k * m * (1 - m) + k**2 / 4)) / (1 + k)
        p = student(m - 0.25, np.sqrt(scale * 0.25 * 0.75), n - 1)["p"]
        rows.append((group, n, m, low, high, p))
    found = pd.DataFrame(rows, columns=["group", "animals", "target_quadrant", "low", "high", "p"])
    return found.assign(p_holm=holm(found["p"]))


def learning(table: pd.DataFrame) -> dict[str, float]:
    """Return the animals' mean change in latency from the `first` day to the `last`."""
    latency = training(table).pivot_table("latency", "animal", "day")
    first, last = latency.columns[[0, -1]]
    change = (latency[last] - latency[first]).dropna()
    found = student(change.mean(), change.sem(), len(change) - 1)
    return {"first": first, "last": last, "animals": len(change)} | found


def _design(
    table: pd.DataFrame, order: Sequence[str], covariates: str | Sequence[str]
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the training trials with all covariates, and columns for groups and covariates."""
    trained = training(table)
    adjust = _animal_covariates(table, covariates).reindex(trained["animal"])
    adjust = adjust.set_axis(trained.index).dropna()
    trained, adjust = trained.loc[adjust.index], adjust.loc[:, adjust.std() > 0]
    if missing := [name for name in order if name not in set(trained["group"])]:
        raise InputError(f"No animal of the group {missing[0]} has every covariate. Fill them in.")
    members = trained["group"].to_numpy()[:, None] == np.array(order[1:])
    design = np.column_stack([members, (adjust - adjust.mean()) / adjust.std()]).astype(float)
    if np.linalg.matrix_rank(design - design.mean(axis=0)) < design.shape[1]:
        raise InputError(groups.CONFOUNDED)
    return trained, design


def without_covariates(table: pd.DataFrame, covariates: str | Sequence[str]) -> list[str]:
    """Return the animals that adjusted comparisons leave out, for want of a covariate."""
    values = _animal_covariates(table, covariates)
    return list(values.index[values.isna().any(axis=1)])


def _animal_covariates(table: pd.DataFrame, covariates: str | Sequence[str]) -> pd.DataFrame:
    units = animal_columns(table)
    for name in map(column_name, groups.as_list(covariates)):
        if name in table and name not in units:
            raise InputError(
                f"The covariate {name} is no fixed property of an animal. Use a column of your own "
                "with one value for each, such as its sex or its weight at the start."
            )
    return groups.covariate_columns(units, covariates)
