"""Cut plates' recordings around their light changes, and join them into one tensor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from ethobook import coordinates, groups
from ethobook.errors import InputError
from ethobook.provenance import Provenance
from ethobook.vmr.tensor import distance_names

MAX_UNDETECTED = 0.5  # share of a bin, or of a well's time, beyond which it is not trusted
JITTER = 0.05  # a light change this share of a bin before an edge counts as on the edge


@dataclass
class Plate:
    """One plate's recording, with what is known of its wells and its light changes."""

    name: str
    recording: xr.Dataset
    """As `exports.to_recording` returns it."""
    wells: pd.DataFrame
    """Metadata in the recording's order of wells, with `reason` filled for those to leave out."""
    changes: pd.Series
    """`on` or `off`, indexed by time in seconds, ascending."""


def assemble(
    plates: Sequence[Plate], stimulus: str, before: float, after: float, provenance: Provenance
) -> xr.DataArray:
    """Return the tensor from `before` to `after` seconds around each `stimulus` change.

    A larva's repeated changes are averaged. The window never reaches past another light change.
    """
    first = plates[0].recording
    for plate in plates[1:]:
        for name in ("bin_width", "unit", "measurement"):
            own, other = plate.recording[name].values.tolist(), first[name].values.tolist()
            if own != other and not (name == "bin_width" and np.isclose(own, other, rtol=1e-3)):
                raise InputError(
                    f"Plate {plate.name} has the {name} {own!r}, but plate {plates[0].name} has "
                    f"{other!r}. Export all plates alike."
                )
    width = float(first["bin_width"])
    wanted = np.maximum(np.round(np.array([before, after]) / width), [before > 0, 1]).astype(int)
    onsets = [_onsets(plate, stimulus, wanted, provenance) for plate in plates]
    n_before, n_after = pd.concat(onsets)[["before", "after"]].min()
    steps = np.arange(-n_before, n_after)
    repeats = sorted({len(table) for table in onsets})
    provenance.note(
        f"Analysed: {n_before * width:g} s before and {n_after * width:g} s after "
        f"light-{stimulus}, in bins of {width:g} s"
        + (f", averaged over {' or '.join(map(str, repeats))} changes." if repeats != [1] else ".")
    )

    tensors, rows, filled = [], [], 0
    for plate, table in zip(plates, onsets, strict=True):
        bins = table["bin"].to_numpy()[:, None] + steps
        values, reasons, gaps = _average(plate, bins, n_before)
        wells = (
            plate.wells.assign(plate=plate.name, reason=reasons).rename_axis("well").reset_index()
        )
        kept = (wells["reason"] == "").to_numpy()
        provenance.excluded += wells.loc[~kept, ["plate", "well", "reason"]].to_dict("records")
        tensors.append(values[kept])
        rows.append(wells[kept].drop(columns="reason"))
        filled += gaps[kept].sum()
    larvae = pd.concat(rows, ignore_index=True)
    if larvae.empty:
        reasons = pd.DataFrame(provenance.excluded)["reason"].value_counts()
        raise InputError(f"No well is left. The commonest reason: {reasons.index[0]}.")
    if filled:
        provenance.note(
            f"In {filled:,} of {len(larvae) * len(steps):,} bins the animal was mostly undetected. "
            "They were interpolated in time, never across the light change."
        )

    return xr.DataArray(
        np.concatenate(tensors),
        dims=("larva", "measurement", "time"),
        coords=coordinates.from_table(larvae, "larva")
        | {
            "larva": (larvae["plate"] + ":" + larvae["well"]).to_numpy(object),
            "measurement": first["measurement"].values,
            "time": (steps * width).round(6),
            "bin_width": width,
            "unit": str(first["unit"].values),
        },
        name="activity",
        attrs={"provenance": provenance, "stimulus": stimulus},
    )


def with_groups(
    activity: xr.DataArray,
    group_by: str | Sequence[str] = "group",
    control: str = "",
    exclude_groups: str | Sequence[str] = (),
) -> xr.DataArray:
    """Set each larva's `group`, dropping and listing those that have none."""
    provenance = activity.attrs["provenance"]
    table = coordinates.to_table(activity, "larva").reset_index()
    labels = groups.assign(table, group_by, control, exclude_groups)
    dropped = table.loc[labels.isna(), ["plate", "well"]]
    provenance.excluded += dropped.assign(reason="its group is excluded or blank").to_dict(
        "records"
    )
    activity = groups.attach(activity, labels)
    moved = activity.sel(measurement=distance_names(activity)).values.any(axis=(1, 2))
    if not moved.all():
        provenance.note(
            f"Larvae that swim no distance but were not marked as undetected: "
            f"{(~moved).sum()}. They were kept."
        )
    if len(labels.cat.categories) > 1:
        chosen = "" if control else " Set `control` if it should be another."
        provenance.note(f"The control group is {labels.cat.categories[0]}.{chosen}")
    return activity


def _onsets(
    plate: Plate, stimulus: str, wanted: np.ndarray, provenance: Provenance
) -> pd.DataFrame:
    """Return each usable change's first bin, and how many bins it has before and after."""
    time, width = plate.recording["time"].values, float(plate.recording["bin_width"])
    position = (plate.changes.index.to_numpy(float) - time[0]) / width
    bins = np.floor(position + JITTER).astype(int)
    edges = np.clip([0, *bins, len(time)], 0, len(time))
    table = pd.DataFrame(
        {
            "bin": bins,
            "before": np.minimum(bins - edges[:-2], wanted[0]),
            "after": np.minimum(edges[2:] - bins, wanted[1]),
            "lag": position - bins,
        }
    )[plate.changes.to_numpy() == stimulus]
    usable = table[(table["before"] >= 0) & (table["after"] > 0)]
    if usable.empty:
        raise InputError(
            f"Plate {plate.name} has no light-{stimulus} change within its recording, which runs "
            f"from {time[0]:g} to {time[-1] + width:g} s. Check `onset` or `events` in the "
            "experiment sheet, and the parameter `stimulus`."
        )
    for side in ("before", "after"):  # one cramped change must not shorten them all
        usable = usable[usable[side] >= usable[side].max() / 2]
    if len(usable) < len(table):
        provenance.note(
            f"Plate {plate.name}: {len(table) - len(usable)} of {len(table)} light-{stimulus} "
            "changes had too little recording around them and were not used."
        )
    if (usable["lag"] > JITTER).any():
        provenance.note("Where the light changed inside a bin, time zero is that bin's start.")
    return usable


def _average(plate: Plate, bins: np.ndarray, n_before: int) -> tuple[np.ndarray, ...]:
    """Average over changes. Return the values, each well's reason to go, and its filled bins."""
    undetected = plate.recording["undetected"].values[:, bins]  # (well, change, time)
    seen = undetected <= MAX_UNDETECTED
    counts = seen.sum(axis=1)
    values = np.where(seen[:, None], plate.recording["activity"].values[:, :, bins], 0).sum(axis=2)
    values /= np.maximum(counts, 1)[:, None]

    reasons = plate.wells["reason"].to_numpy(object, copy=True)
    share = undetected.mean(axis=(1, 2))
    sides = [side for side in np.split(np.arange(bins.shape[1]), [n_before]) if len(side)]
    for well in np.flatnonzero(
        (reasons == "") & (counts == 0).any(axis=1) | (share > MAX_UNDETECTED)
    ):
        if share[well] > MAX_UNDETECTED or not all(counts[well, side].any() for side in sides):
            when = f"{share[well]:.0%} of the time"
            if share[well] <= MAX_UNDETECTED:
                when = "one side of the light change"
            reasons[well] = reasons[well] or f"no animal detected for {when}"
            continue
        for side in sides:
            known = side[counts[well, side] > 0]
            for series in values[well]:
                series[side] = np.interp(side, known, series[known])
    return values, reasons, (counts == 0).sum(axis=1)
