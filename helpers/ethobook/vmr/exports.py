"""Read ZebraLab tracking exports and plain long tables into wells x measurements x time."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from ethobook.errors import InputError, require_choice
from ethobook.provenance import Provenance
from ethobook.tables import numbers, read_table, where
from ethobook.vmr.tensor import DISTANCES, MEASUREMENTS
from ethobook.vmr.wells import GROUP_HEADINGS, WELL, running_numbers

ALIASES = {
    "well": ("location", "aname", "animal", "larva"),
    "start": ("time", "time_(s)", "time_s", "seconds"),
    "plate": ("batch",),
    "unit": ("scaleunit",),
    "distance": ("total_distance", "totaldist", "dist"),
}
BOOKKEEPING = [
    *("well", "start", "end", "plate", "unit", "aname", "animal", "emptydur"),
    *("an", "areaid", "timebinid", "datatype", *GROUP_HEADINGS),
]
MAX_WELL_BINS = 20_000_000
BOX_SIZE = 96  # a second box may go on counting from 97


def read_export(path: Path, sheet: str = "") -> pd.DataFrame:
    """Read an export's rows, keeping the columns that `to_recording` uses."""
    wanted = [*BOOKKEEPING, *MEASUREMENTS, "distance"]
    read = partial(read_table, path, ["well", "start"], aliases=ALIASES, part=sheet)
    table = read(only=wanted, numeric=[*MEASUREMENTS, "start", "end", "emptydur", "an", "distance"])
    if set(DISTANCES) <= set(table):
        return table.drop(columns="distance", errors="ignore")
    if "distance" not in table:
        raise InputError(
            f"{path} has no distances: it needs the columns {', '.join(DISTANCES)}, or `distance`. "
            "In ZebraLab, export the results of tracking mode, not of quantization."
        )
    return read()


def to_recording(table: pd.DataFrame, part: str, area: str, provenance: Provenance) -> xr.Dataset:
    """Turn one plate's rows into `activity(well, measurement, time)` and `undetected(well, time)`.

    `undetected` is the share of a bin in which no animal was seen, and 1 for an absent row. `time`
    is each bin's start in seconds. Rows are selected, never summed: one plate or box (`part`),
    one binning, and one `area`, by default the whole well.
    """
    path = table.attrs["path"]
    if "datatype" in table:
        table = table[~_matches(table["datatype"], "(?i)quant")]
        if table.empty:
            raise InputError(f"{path} holds only quantization rows. Export tracking results.")
    table = _one_plate(table, part)
    names = _measurement_names(table)
    values = pd.concat(
        [
            numbers(table, table.columns.intersection(["start", "end"])),
            numbers(table, [*names, *table.columns.intersection(["emptydur"])], gaps=True),
            _wells(table),
        ],
        axis=1,
    )
    if "distance" in names:  # a gap in another column says nothing about detection
        gappy = [name for name in names if (values[name].isna() & values["distance"].notna()).any()]
        names = [name for name in names if name not in gappy]
        for name in gappy:
            provenance.note(f"The column {name} has gaps of its own, and was not used.")
    if "timebinid" in table and table["timebinid"].nunique() > 1:
        values = values[table["timebinid"] == _even_binning(values, table["timebinid"])]
        provenance.note("Of the interleaved binnings, the one with even bins was used.")
    values = _one_area(values, table.loc[values.index], area, provenance)
    values, width = _on_a_grid(values, table, provenance)

    codes, wells = pd.factorize(values["well"])
    n_bins = values["bin"].max() + 1
    if len(wells) * n_bins > MAX_WELL_BINS:
        raise InputError(
            f"{path} spans {n_bins:,} bins of {width:g} s in {len(wells)} wells, over the limit of "
            f"{MAX_WELL_BINS:,} in all. Look for a mistyped time, or export a shorter span."
        )
    activity = np.full((len(wells), len(names), n_bins), np.nan)
    activity[codes, :, values["bin"]] = values[names].to_numpy()
    undetected = np.zeros((len(wells), n_bins))
    if "emptydur" in values:
        undetected[codes, values["bin"]] = (values["emptydur"].fillna(0) / width).clip(upper=1)
    undetected[np.isnan(activity).any(axis=1)] = 1

    first_rows = table.loc[values.drop_duplicates("well").index]
    metadata = [name for name in first_rows if name in GROUP_HEADINGS]
    return xr.Dataset(
        {
            "activity": (("well", "measurement", "time"), activity),
            "undetected": (("well", "time"), undetected),
        },
        coords={
            "well": list(wells),
            "measurement": names,
            "time": (values["start"].min() + width * np.arange(n_bins)).round(6),
            "bin_width": width,
            "unit": first_rows["unit"].iloc[0] if "unit" in table else "",
            **{name: ("well", first_rows[name].to_numpy()) for name in metadata},
        },
    )


def _matches(column: pd.Series, pattern: str) -> pd.Series:
    distinct = pd.Series(column.unique())
    return column.isin(distinct[distinct.str.match(pattern)])


def _measurement_names(table: pd.DataFrame) -> list[str]:
    """ZebraLab's nine, or in a plain table each column of numbers that changes within wells."""
    if "distance" not in table:
        return [name for name in MEASUREMENTS if name in table]
    others = table.columns.difference([*BOOKKEEPING, "distance"], sort=False)
    return ["distance"] + [
        name
        for name in others
        if _matches(table[name], r"[\d.,eE+-]+$").mean() > 0.5
        and table.groupby("well")[name].nunique().max() > 1
    ]


def _one_plate(table: pd.DataFrame, part: str) -> pd.DataFrame:
    """Select the plate or box that `part` names, in a file that holds several."""
    ids = table["well"].drop_duplicates()
    odd = ids[[running_numbers([text]) is None for text in ids]]
    if 0 < len(odd) < len(ids) / 2 and not all(WELL.fullmatch(text) for text in odd):
        raise InputError(
            f"{where(table, odd.index[0])}: {odd.iloc[0]!r} is not a numbered well like the "
            "others. If the row is a total or a note, remove it."
        )
    plates = table.get("plate")
    if plates is None and (numbered := running_numbers(table["well"].unique())):
        highest = max(number for _, number in numbered.values())
        if BOX_SIZE < highest <= 2 * BOX_SIZE:
            numbered = {
                text: (1 + (number - 1) // BOX_SIZE, 1 + (number - 1) % BOX_SIZE)
                for text, (_, number) in numbered.items()
            }
        plates = table["well"].map({text: str(box) for text, (box, _) in numbered.items()})
        table = table.assign(well=table["well"].map({t: f"w{n}" for t, (_, n) in numbered.items()}))
    choices = [] if plates is None else list(plates.unique())
    if len(choices) < 2 and not part:
        return table
    if not part:
        raise InputError(
            f"{table.attrs['path']} holds several plates or boxes ({', '.join(choices)}). "
            "Give each its own row in the experiment sheet, and name it in the `part` column."
        )
    require_choice(f"part of {table.attrs['path']}:", part, choices or ["(leave it empty)"])
    return table[plates == part]


def _wells(table: pd.DataFrame) -> pd.Series:
    """Prefer a column that names the wells to ZebraLab's running numbers."""
    if (table["well"] == "").any():
        raise InputError(f"{where(table, (table['well'] == '').idxmax())}: the well is empty.")
    if running_numbers(table["well"].unique()):
        for name in table.columns.intersection(["aname", "animal"]):
            ids = table[name].unique()
            named = all(WELL.fullmatch(text) for text in ids) and not running_numbers(ids)
            if named and len(ids) == table["well"].nunique():
                return table[name].rename("well")
    return table["well"]


def _even_binning(values: pd.DataFrame, binning: pd.Series) -> str:
    """Return the finest binning with even bins, or else the most even one."""
    widths = (values["end"] - values["start"]).groupby(binning)
    spread = ((widths.quantile(0.9) - widths.quantile(0.1)) / widths.median()).clip(lower=0.1)
    return min(spread.index, key=lambda name: (spread[name], widths.median()[name]))


def _one_area(
    values: pd.DataFrame, table: pd.DataFrame, area: str, provenance: Provenance
) -> pd.DataFrame:
    """Areas overlap, and only the whole well's rows say when no animal was seen."""
    if "an" in table:
        areas = numbers(table, ["an"])["an"].astype(int)
    elif "areaid" in table:  # ids differ between wells, so count them within each
        ids = numbers(table, ["areaid"])["areaid"]
        areas = ids.groupby(values["well"]).rank(method="dense").astype(int) - 1
    else:
        areas = pd.Series(0, index=values.index)
    choices = [str(number) for number in sorted(areas.unique())]
    distances = values[values.columns.intersection([*DISTANCES, "distance"])].sum(axis=1)
    widest = distances.groupby(areas).sum().round(3).idxmax()
    whole = 0 if "an" in table and "0" in choices else widest
    if area:
        require_choice(f"area of {table.attrs['path']}:", area, choices)
    chosen = int(area) if area else whole
    if len(choices) > 1:
        which = "the whole well" if chosen == whole and "0" in choices else "part of the well"
        provenance.note(f"Of the areas {', '.join(choices)}, area {chosen} ({which}) was used.")
    kept = values[areas == chosen]
    if chosen != whole and "emptydur" in values:
        empty = values[areas == whole].groupby(["well", "start"])["emptydur"].max()
        kept = kept.drop(columns="emptydur").join(empty, on=["well", "start"])
    return kept


def _on_a_grid(
    values: pd.DataFrame, table: pd.DataFrame, provenance: Provenance
) -> tuple[pd.DataFrame, float]:
    """Number the time bins, and return their width in seconds."""
    starts = np.unique(values["start"])
    if "end" in values:
        widths = values["end"] - values["start"]
        stub = (widths < 0.9 * widths.median()) & (values["end"] > starts[-1])
        if stub.any():
            provenance.note("A short final bin was dropped.")
        values = values[~stub]
    else:
        widths = values.sort_values("start").groupby("well")["start"].diff()
    width = widths[widths > 0].median()
    if not width > 0:
        raise InputError(f"{table.attrs['path']} needs at least two time bins for each well.")
    span = values["start"].max() - starts[0]
    if abs(span / width - round(span / width)) > 0.05:  # rounded times, such as 0.033 for 1/30
        width = widths[(widths - width).abs() < 0.25 * width].mean()
    width = float(f"{width:.9g}")

    position = (values["start"] - starts[0]) / width
    off_grid = (position - position.round()).abs() > 0.25
    if off_grid.any():
        raise InputError(
            f"{where(table, off_grid.idxmax())}: this bin does not fit even steps of {width:g} s. "
            "Export the recording with one integration period."
        )
    values = values.assign(bin=position.round().astype(int))
    if (copies := values.duplicated()).any():
        provenance.note("Rows that were exact copies of others were counted once.")
        values = values[~copies]
    if (clash := values.duplicated(["well", "bin"])).any():
        raise InputError(
            f"{where(table, clash.idxmax())}: an earlier row has other values for this well and "
            "time, and rows are never summed. Keep one plate, area and binning in the file, or "
            "tell them apart by the columns `plate`, `an` and `timebinid`."
        )
    return values, width
