"""Which larvae can be compared, and how to split them."""

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from ethobook.errors import require_choice
from ethobook.groups import MIN_BLOCKS, count_animals
from ethobook.validation import Folds, unit_folds, within_unit_folds
from ethobook.vmr.tensor import larvae

MIN_GROUP = 6  # larvae: enough to leave some in every training fold of a nested split
MAX_SEARCHED = 1000  # larvae: an SVM's time grows with their square, and a search fits hundreds


def comparable(activity: xr.DataArray) -> tuple[xr.DataArray, str]:
    """Return the larvae whose groups can be compared, perhaps none, and why the others cannot.

    A group needs `MIN_GROUP` larvae. A plate needs two groups, or group and plate are one thing.
    """
    table = larvae(activity)
    if table["group"].nunique() < 2:
        return activity[:0], "The data hold one group."
    kept, reasons = table, {}
    while True:
        small = kept.groupby("group")["plate"].transform("size") < MIN_GROUP
        alone = kept.groupby("plate")["group"].transform("nunique") < 2
        if not (small | alone).any():
            break
        for name in kept["plate"][alone].unique():
            reasons[name, 0] = f"Plate {name} holds one group, which cannot be told from the plate."
        for name in kept["group"][small].unique():
            reasons[name, 1] = f"Group {name} has fewer than {MIN_GROUP} larvae to compare."
        kept = kept[~(small | alone)]
    control = activity.attrs["groups"][0]
    if len(kept) and control not in set(kept["group"]):
        reasons[control, 2] = f"That leaves no control ({control}). Name another as `control`."
        kept = kept[:0]
    groups = [name for name in activity.attrs["groups"] if name in set(kept["group"])]
    return activity.sel(larva=kept.index).assign_attrs(groups=groups), " ".join(reasons.values())


def classes(activity: xr.DataArray) -> tuple[np.ndarray, str]:
    """Return the labels to predict, and a remark if they are not simply the groups.

    A group that sits on one of several plates can never be both trained on and tested. The task
    is then the control against all other larvae.
    """
    table, control = larvae(activity), activity.attrs["groups"][0]
    n_plates = table.groupby("group")["plate"].nunique()
    if n_plates.max() == 1 or n_plates.min() > 1:
        return table["group"].to_numpy(object), ""
    remark = (
        f"Some groups are on one plate only ({', '.join(n_plates.index[n_plates == 1])}), so they "
        f"cannot be learnt on the others. The task is {control} against all other larvae."
    )
    return np.where(table["group"] == control, control, f"not {control}").astype(object), remark


def plate_folds(plates: ArrayLike, labels: ArrayLike, n_folds: int = 10, seed: int = 0) -> Folds:
    """Hold out each plate in turn or, of more than `n_folds` plates, several in up to five folds.

    A single plate can only be split by larva, also into five folds at most.
    """
    n_plates = len(np.unique(plates))
    if 1 < n_plates <= n_folds:
        return unit_folds(plates, labels, n_folds, seed)
    split = within_unit_folds if n_plates == 1 else unit_folds
    return split(plates, labels, min(n_folds, 5), seed)


def some_plates(plates: np.ndarray, labels: np.ndarray, most: int, seed: int = 0) -> np.ndarray:
    """Return the rows of random whole plates that hold up to `most` larvae.

    Plates are added past that number until every group is on two of them, or on all that it has.
    """
    table = pd.crosstab(plates, labels)
    table = table.iloc[np.random.default_rng(seed).permutation(len(table))]
    fits = table.sum(axis=1).cumsum() <= most
    needed = ((table > 0) & ((table > 0).cumsum() <= 2)).any(axis=1)
    return np.flatnonzero(np.isin(plates, table.index[fits | needed]))


def units(activity: xr.DataArray) -> tuple[np.ndarray, bool]:
    """Return each larva's unit for scoring, and whether scores must be pooled over units.

    The unit is the plate, or the larva where there is one plate.
    """
    pooled = len(set(activity["plate"].values)) == 1
    return activity["larva" if pooled else "plate"].values, pooled


def holdout(
    activity: xr.DataArray, split: str = "plate", seed: int = 0
) -> tuple[np.ndarray, np.ndarray, Folds]:
    """Return training rows, about a fifth of the rows for testing, and folds of the training rows.

    `split="plate"` keeps plates whole in both, with up to ten folds. `"larva"` is the paper's way:
    ten folds, with every plate on both sides. One plate can only be split that way. Past
    `MAX_SEARCHED` training larvae, only `some_plates` are trained on.
    """
    require_choice("split", split, ("plate", "larva"))
    plates, labels = activity["plate"].values, activity["group"].values
    names = np.random.default_rng(seed).permutation(np.unique(plates))
    by_plate = split == "plate" and len(names) > 1
    if by_plate:
        held = np.isin(plates, names[: max(1, round(len(names) / 5))])
        train, test = np.flatnonzero(~held), np.flatnonzero(held)
    else:
        train, test = within_unit_folds(np.zeros(len(labels)), labels, 5, seed)[0]
    train = train[some_plates(plates[train], classes(activity)[0][train], MAX_SEARCHED, seed)]
    if by_plate:
        return train, test, plate_folds(plates[train], labels[train], 10, seed)
    n_folds = min(10, pd.Series(labels[train]).value_counts().min())
    return train, test, within_unit_folds(np.zeros(len(train)), labels[train], n_folds, seed)


def describe(activity: xr.DataArray) -> str:
    """Count the larvae, groups and plates in a sentence."""
    sizes = count_animals(activity, "larva")
    listed = ", ".join(f"{count} {group}" for group, count in sizes.items())
    plates = len(np.unique(activity["plate"]))
    return f"There are {len(activity)} larvae ({listed}) on {plates} plate{'s' * (plates > 1)}."


def scope(activity: xr.DataArray) -> str:
    """Say how far results on these plates carry."""
    if len(np.unique(activity["plate"])) < MIN_BLOCKS:
        return "With fewer than five plates, the results say little about a new plate."
    return "The results speak of plates like these, not of another clutch, age or rig."
