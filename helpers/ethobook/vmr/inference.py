"""Do the groups differ after the light change, and did they already before it?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import xarray as xr
from sklearn.ensemble import RandomForestClassifier

from ethobook import groups, validation
from ethobook.validation.nulls import PermutationTest
from ethobook.vmr import design, windows
from ethobook.vmr.correction import EFFECTS, removable
from ethobook.vmr.tensor import before, bins_between, larvae, total_distance

EARLY = 3.0  # s
SUSPICIOUS = 0.7  # AUROC before the stimulus
OUTCOMES = ("speed_before", "speed_early", "speed_late")
WHEN = dict(zip(OUTCOMES, ("Before the change", "Just after the change", "Later on"), strict=True))


def prestimulus_check(activity: xr.DataArray, seed: int = 0, n_jobs: int = 1) -> pd.Series:
    """Score a forest that sees only the bins before the light change, as a row of `compare`.

    The five folds split every plate. A mark left by preprocessing differs from plate to plate,
    so holding out whole plates would miss it. Each plate is scored apart, then averaged.
    """
    X = before(activity).values.reshape(len(activity), -1)
    labels = activity["group"].values
    units, pooled = design.units(activity)
    folds = validation.within_unit_folds(activity["plate"].values, labels, seed=seed)
    forest = {"prestimulus": RandomForestClassifier(100, random_state=seed)}
    predictions = validation.out_of_fold(forest, X, labels, units, folds, n_jobs=n_jobs)
    return validation.compare(predictions, pooled=pooled, seed=seed).iloc[0]


def prestimulus_verdict(check: pd.Series) -> tuple[str, bool]:
    """Put `prestimulus_check` into words, and say whether it calls for care.

    With few plates the interval is too wide to clear a high score.
    """
    found = f"AUROC {check['score']:.2f}, 95% interval {check['low']:.2f} to {check['high']:.2f}"
    if not (check["low"] > 0.5 or check["score"] > SUSPICIOUS):
        return f"No clear difference before the stimulus ({found}).", False
    return (
        f"The groups {'differ' if check['low'] > 0.5 else 'may differ'} before the stimulus "
        f"({found}). The cause may be biology, such as a sluggish strain, or the layout of the "
        "plate. A score near 1 points to preprocessing that used the labels. Either way, a later "
        "score is not about the light change alone."
    ), True


def group_test(
    activity: xr.DataArray,
    n: int = 999,
    seed: int = 0,
    remove: str | Sequence[str] = EFFECTS,
    n_jobs: int = 1,
) -> PermutationTest:
    """Test whether the groups' `windows.features` differ, shuffling labels within each plate."""
    plates, labels = activity["plate"].values, design.classes(activity)[0]
    shuffled = validation.permutations(labels, n, within=plates, seed=seed)
    # Folds that ignore the labels keep the test exact.
    folds = design.plate_folds(plates, np.zeros(len(plates)), seed=seed)
    return validation.ridge_permutation_test(
        windows.features(activity, remove), labels, folds, shuffled, n_jobs=n_jobs
    )


def summarise(activity: xr.DataArray) -> pd.DataFrame:
    """Return one row per larva: its metadata, and its mean speed in distance units per second.

    `speed_before` precedes the light change, `speed_early` covers the bins of the first three
    seconds, and `speed_late` the rest. Nothing is corrected.
    """
    speed = total_distance(activity).values / float(activity["bin_width"])
    earlier, early = bins_between(activity, -np.inf, 0), bins_between(activity, 0, EARLY)
    periods = zip(OUTCOMES, (earlier, early, ~(earlier | early)), strict=True)
    return larvae(activity).assign(
        **{name: speed[:, bins].mean(axis=1) for name, bins in periods if bins.any()}
    )


def effects(
    activity: xr.DataArray,
    covariates: str | Sequence[str] = (),
    remove: str | Sequence[str] = EFFECTS,
) -> pd.DataFrame:
    """Compare each group's speeds with the control's on the same plates; see `groups.effects`.

    Light, if it is among the effects to `remove`, enters as a covariate. Unlike a correction made
    without the labels, that leaves the effect whole where groups sit under different light.
    """
    units = summarise(activity)
    adjust = {*groups.as_list(covariates), *{"light"}.intersection(removable(activity, remove))}
    outcomes, control = units.columns.intersection(OUTCOMES), activity.attrs["groups"][0]
    table = groups.effects(units, outcomes, control, sorted(adjust), block="plate")
    table.attrs["covariates"] = sorted(adjust)
    return table


def effects_verdict(table: pd.DataFrame, activity: xr.DataArray) -> str:
    """Put the clearest rows of `effects` into words, with their intervals."""
    clear = table[table["p_holm"] < 0.05]
    opening = (
        f"Of {len(table)} comparisons of speed with {activity.attrs['groups'][0]}, {len(clear)} "
        "reach p < 0.05 after correction."
    )
    shown = (clear if len(clear) else table.dropna(subset="p")).nsmallest(max(len(clear), 1), "p")
    return " ".join(
        [opening]
        + [
            f"{WHEN[row.outcome]}, {row.group} differs by {row.effect:+.2g} "
            f"{activity['unit'].item()}/s (95% interval {row.low:+.2g} to {row.high:+.2g})."
            for row in shown.head(4).sort_index().itertuples()
        ]
    )
