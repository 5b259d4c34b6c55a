"""Experimental groups: choosing them, and their effects against a control."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import xarray as xr

from ethobook import intervals
from ethobook.errors import InputError, require_choice
from ethobook.experiment import twins
from ethobook.tables import MISSING, column_name, name_key
from ethobook.validation.nulls import holm

USUAL_CONTROLS = "control ctrl ctr ct wt wildtype +/+ vehicle dmso sham sibling siblings sib"
MIN_BLOCKS = 5  # with fewer, an interval over blocks is too wide to find anything
CONFOUNDED = "A covariate fixes the group, so no effect can be estimated. Remove it."


def as_list(value: object) -> list[str]:
    """Accept a list or comma-separated text, which is all that `papermill -p` can pass."""
    items = value if isinstance(value, list | tuple) else str(value).split(",")
    return [str(item).strip() for item in items if str(item).strip()]


def assign(
    units: pd.DataFrame,
    group_by: str | Sequence[str] = "group",
    control: str = "",
    exclude_groups: str | Sequence[str] = (),
) -> pd.Series:
    """Return each unit's group as a categorical whose first category is the control.

    Several `group_by` columns are crossed. Units in an excluded group, or with an empty cell, get
    NaN. With no `control`, a usual name for one is taken, or else the first in the alphabet.
    """
    columns = [column_name(name) for name in as_list(group_by)] or ["group"]
    for name in columns:
        require_choice("group_by column", name, list(units.columns))
    cells = units[columns].fillna("").astype(str)
    labels = cells.agg(" / ".join, axis=1).where((cells != "").all(axis=1))
    names = sorted(labels.dropna().unique())

    left_out = as_list(exclude_groups)
    for name in left_out:
        require_choice("group in exclude_groups", name, names)
    names = [name for name in names if name not in left_out]
    if not names:
        raise InputError("No group is left. Check group_by and exclude_groups.")

    for name, other in twins(names).items():
        raise InputError(
            f"The groups {other!r} and {name!r} differ only in letter case or spaces, or by a "
            "dot. Spell them alike if they are one group, or rename one if they are two."
        )
    spellings = {name_key(name): name for name in names}
    plain = {re.sub("[-_]", "", key): name for key, name in spellings.items()} | spellings
    usual = (plain[name] for name in USUAL_CONTROLS.split() if name in plain)
    control = str(control) or next(usual, names[0])
    require_choice("control group", control, names)
    order = [control, *(name for name in names if name != control)]
    return labels.where(labels.isin(order)).astype(pd.CategoricalDtype(order)).rename("group")


def attach(array: xr.DataArray, group: pd.Series) -> xr.DataArray:
    """Give an array's rows their `group` from `assign`, and drop those that have none.

    `attrs["groups"]` lists the groups, with the control first.
    """
    grouped = array.assign_coords(group=(array.dims[0], group.to_numpy(object)))
    return grouped[group.notna().to_numpy()].assign_attrs(groups=list(group.cat.categories))


def count_animals(array: xr.DataArray, animal: str = "animal") -> pd.Series:
    """Count the distinct values of the coordinate `animal` in each group, the control first."""
    counts = pd.Series(array[animal].values).groupby(array["group"].values).nunique()
    return counts[array.attrs["groups"]]


def describe(array: xr.DataArray, animal: str = "animal") -> str:
    """Put `count_animals` into words."""
    counts = (f"{name} ({n})" for name, n in count_animals(array, animal).items())
    return f"Animals in each group, with the control first: {', '.join(counts)}."


def effects(
    units: pd.DataFrame,
    outcomes: Sequence[str],
    control: str,
    covariates: str | Sequence[str] = (),
    block: str | None = None,
) -> pd.DataFrame:
    """Estimate each group's mean difference from the control, with a 95% interval.

    `units` has one row per animal, with a `group` column. Least squares adjusts for the
    `covariates` and for `block` (such as the plate). The interval is a jackknife that leaves out
    one block at a time, so an effect that varies between blocks widens it. Where fewer than five
    blocks can compare a group with the control, it leaves out one row at a time; the column
    `interval_over` says which. `p_holm` is corrected for all the rows returned. Rows with an empty
    outcome or covariate are left out, and `n` and `n_control` count the rest.
    """
    adjust = covariate_columns(units, covariates)
    blocks = units[block] if block else pd.Series("", index=units.index)
    rows = []
    for group in (name for name in units["group"].unique() if name != control):
        for outcome in outcomes:
            used = units["group"].isin([group, control]) & units[outcome].notna()
            used &= adjust.notna().all(axis=1)
            used &= units["group"].where(used).groupby(blocks).transform("nunique") == 2
            design = adjust[used].assign(
                _group=units["group"][used] == group, _y=units[outcome][used]
            )
            counts = design["_group"].value_counts().reindex([True, False], fill_value=0)
            row = {
                "outcome": outcome,
                "group": group,
                "n": counts[True],
                "n_control": counts[False],
            }
            if counts.min() >= 2:
                by_block = blocks[used].nunique() >= MIN_BLOCKS
                row["control_mean"] = design["_y"][~design["_group"]].mean()
                row |= _jackknife(design.astype(float), blocks[used], by_block)
                row["interval_over"] = block if by_block else "individual"
            rows.append(row)
    columns = "outcome group n n_control control_mean effect low high p p_holm interval_over"
    table = pd.DataFrame(rows).reindex(columns=columns.split())
    return table.assign(p_holm=holm(table["p"]))


def verdict(table: pd.DataFrame, control: str, names: Mapping[str, str]) -> str:
    """Put the rows of `effects` that pass Holm's correction into words, by outcomes' `names`."""
    clear = "; ".join(
        f"{names[row['outcome']]} in {row['group']}, by {row['effect']:+.3g}"
        + intervals.in_words(row, "+.3g")
        for _, row in table[table["p_holm"] < 0.05].iterrows()
    )
    found = f"these differ clearly: {clear}" if clear else "no measure differs clearly"
    return f"Allowing for {table['p'].count()} comparisons with {control}, {found}."


def covariate_columns(units: pd.DataFrame, covariates: str | Sequence[str]) -> pd.DataFrame:
    """Return regressors: numbers as they are, and text as an indicator of each later level."""
    parts = [pd.DataFrame(index=units.index)]
    for name in map(column_name, as_list(covariates)):
        require_choice("covariate", name, list(units.columns))
        cells = units[name].astype(str).str.replace(",", ".")
        cells = cells.mask(units[name].isna() | cells.str.casefold().isin(MISSING - {"none"}))
        values = pd.to_numeric(cells, errors="coerce")
        if values.count() == cells.count():
            parts.append(values.to_frame())
        elif values.count() > cells.count() / 2 and values.nunique() > 2:
            stray = units[name][cells.notna() & values.isna()].iloc[0]
            raise InputError(
                f"The covariate {name} holds numbers, but also {stray!r}. Correct that cell."
            )
        else:
            levels = pd.get_dummies(cells, prefix=name, drop_first=True, dtype=float)
            parts.append(levels.mask(cells.isna(), axis=0))
    return pd.concat(parts, axis=1)


def _jackknife(design: pd.DataFrame, blocks: pd.Series, by_block: bool) -> dict[str, float]:
    """Estimate the slope of the last column (the outcome) on the one before it (the group)."""
    centred = (design - design.groupby(blocks).transform("mean")).to_numpy()
    x, y = centred[:, :-1], centred[:, -1]
    if np.linalg.matrix_rank(x) == (np.linalg.matrix_rank(x[:, :-1]) if x.shape[1] > 1 else 0):
        raise InputError(CONFOUNDED)
    inverse = np.linalg.pinv(x)
    estimate = inverse[-1] @ y
    freedom: float
    if by_block:
        codes = pd.factorize(blocks)[0]
        others = [codes != code for code in range(codes.max() + 1)]
        shifts = np.array([np.linalg.lstsq(x[kept], y[kept])[0][-1] for kept in others]) - estimate
        variance, freedom = (shifts**2).sum() * (1 - 1 / len(shifts)), len(shifts) - 1
    else:  # leaving out one row has a closed form (HC3)
        leverage = (x * inverse.T).sum(axis=1) + 1 / blocks.map(blocks.value_counts()).to_numpy()
        shifts = inverse[-1] * (y - x @ (inverse @ y)) / np.maximum(1 - leverage, 1e-9)
        parts = pd.Series(shifts**2).groupby(design["_group"].to_numpy()).agg(["sum", "size"])
        variance = parts["sum"].sum()
        # Welch's, so that a small, variable group is not trusted too much.
        freedom = intervals.welch_freedom(parts["sum"].to_numpy(), parts["size"].to_numpy())
    return intervals.student(estimate, np.sqrt(variance), freedom)
