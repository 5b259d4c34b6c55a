"""Load a simulated, public or lab's own experiment as `waveforms(trial, time)`."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from ethobook import datasets, labels, parallel
from ethobook.errors import InputError, require_choice
from ethobook.experiment import read_sheet
from ethobook.problems import Problems
from ethobook.provenance import Provenance
from ethobook.startle import public, schedule, simulation
from ethobook.startle.formats import read_recording
from ethobook.startle.measures import OUTCOMES, PER_TRIAL
from ethobook.startle.sessions import read_session
from ethobook.startle.sheet import COLUMNS, LIMITS, MAX_RECORDINGS
from ethobook.startle.trials import MAX_VALUES, Session, assemble, trial_table, with_groups
from ethobook.tables import numbers, where

READING = ["file", "rate", "onset", "trials", "part", "unit"]  # the other columns describe trials
RESERVED = {"trial", "time", "window", "baseline_end", "groups", *PER_TRIAL, *OUTCOMES}
RESERVED -= {column.name for column in COLUMNS}
LABEL_KEYS = {"file": "file", "part": "part", "place": "trial"}  # as `labels.csv` calls them


def load(
    data: str | Path = "simulated",
    *,
    before: float = 0.0,
    after: float = 0.0,
    window: float = 0.0,
    clock: str = "rows",
    group_by: str | Sequence[str] = "group",
    control: str = "",
    exclude_groups: str | Sequence[str] = (),
    seed: int = 0,
) -> xr.DataArray:
    """Return `waveforms(trial, time)`, as `ethobook.startle.trials` describes it.

    Parameters
    ----------
    data
        `"simulated"`, `"public"`, a data set's name, or a folder with an experiment sheet.
    before, after, window
        Seconds to keep before and after the sound, and in which to look for the response. Zero
        means 0.125, 0.375 and 0.15; below 500 Hz, it means 0.5, 1 and 0.25.
    clock
        What to believe where timestamps are uneven: the `"rows"` (the clock was faulty) or the
        `"stamps"` (samples were lost).
    group_by, control, exclude_groups
        The column or columns that define the groups, the reference group, and groups to drop.
    seed
        Of the simulation.

    `attrs["provenance"]` lists each repair and each trial left out; `attrs["clocks"]` gives the
    largest error of each uneven clock, in seconds.
    """
    require_choice("clock", clock, ("rows", "stamps"))
    source = datasets.resolve(data, "startle")
    errors: dict[str, float] = {}
    reach = max(before, after, 1.0)
    if source is None:
        provenance = Provenance(simulation.SOURCE.format(seed=seed))
        sessions, unit = simulation.simulate_sessions(seed)[0], "V"
    elif isinstance(source, Path):
        with Problems() as problems:
            sheet, provenance = read_sheet(source, COLUMNS, problems)
            sessions, unit, errors = _read(sheet, source, clock, reach, provenance, problems)
    else:
        folder, provenance = datasets.open_dataset(source)
        with public.pasta_sheet(folder, provenance) as sheet, Problems() as problems:
            sessions, unit, errors = _read(sheet, folder, clock, reach, provenance, problems)
    waveforms = assemble(sessions, provenance, before, after, window, unit)
    if isinstance(source, Path):
        waveforms = _with_saved_labels(waveforms, source)
    return with_groups(waveforms.assign_attrs(clocks=errors), group_by, control, exclude_groups)


def label_keys(waveforms: xr.DataArray) -> pd.DataFrame:
    """Return what identifies each trial of a folder in `labels.csv`."""
    return trial_table(waveforms)[list(LABEL_KEYS)].rename(columns=LABEL_KEYS).rename_axis(None)


def _with_saved_labels(waveforms: xr.DataArray, folder: Path) -> xr.DataArray:
    keys = label_keys(waveforms)
    schedule.labels_in(labels.read(folder, list(keys)))  # names the row of an unknown label
    typed = pd.Series(waveforms["label"].values, keys.index)
    filled = labels.fill(folder, keys, typed, waveforms.attrs["provenance"])
    label = schedule.labels_in(filled.to_frame("label"))
    origin = np.where(label == typed, waveforms["label_from"], labels.FILE_NAME)
    return waveforms.assign_coords(label=("trial", label), label_from=("trial", origin))


def _completed(sheet: pd.DataFrame, problems: Problems) -> pd.DataFrame:
    """Fill in the sheet's defaults, convert its timing, and keep the rows that agree."""
    if len(sheet) > MAX_RECORDINGS:
        raise InputError(f"{sheet.attrs['path']} is over the limit of {LIMITS}. Split it.")
    for name in sorted(RESERVED & set(sheet)):
        problems.add(
            f"{sheet.attrs['path']} has a column `{name}`, a name that the analysis uses. "
            "Rename it. What was played on each trial belongs in the `trials` table."
        )
    defaults = dict.fromkeys(READING, "") | {"group": "all", "session": ""}
    sheet = sheet.assign(**{name: value for name, value in defaults.items() if name not in sheet})
    count = (sheet.groupby("animal").cumcount() + 1).astype(str)
    sheet["session"] = sheet["session"].where(sheet["session"] != "", count)
    sheet[["rate", "onset"]] = numbers(sheet, ["rate", "onset"], gaps=True)
    sheet = problems.without(
        sheet,
        {
            "rate must be a positive number of samples a second.": ~(sheet["rate"] > 0),
            "onset cannot be negative: it counts from a trial's first sample.": sheet["onset"] < 0,
        },
    )
    rate, unit = sheet["rate"].mode()[0], sheet["unit"].mode()[0]
    return problems.without(
        sheet,
        {
            f"its rate is not the usual {rate:g} Hz. Resample it, or analyse it by itself.": (
                (sheet["rate"] / rate - 1).abs() > 1e-3
            ),
            f"its unit is not the usual {unit!r}. Use one unit.": sheet["unit"] != unit,
        },
    )


def _read(
    sheet: pd.DataFrame,
    folder: Path,
    clock: str,
    reach: float,
    provenance: Provenance,
    problems: Problems,
) -> tuple[list[Session], str, dict[str, float]]:
    """Return the sheet's sessions, their unit, and the error of each uneven clock."""
    sheet = _completed(sheet, problems)
    sessions, errors, held = [], {}, 0
    played: Counter[tuple[str, str]] = Counter()  # a session may span files
    read = lru_cache(1)(read_recording)  # and a file may hold several animals
    for index, row in parallel.progress(sheet.iterrows(), "Reading recordings", len(sheet)):
        with problems.at(where(sheet, index)):
            file = Path(row["file"])
            recording = read(file, row["part"]).of(row["animal"], file)
            session, error = read_session(recording, row, clock, reach, provenance)
            relative = Path(os.path.relpath(file, folder)).as_posix()
            table, about = session.trials, row.drop(READING).to_dict()
            for name, value in (about | {"file": relative, "part": row["part"]}).items():
                table[name] = table.get(name, value)
            for name, rows in table.groupby("session"):
                order = rows["number"].rank(method="first").astype(int)
                table.loc[rows.index, "number"] = played[row["animal"], name] + order
                played[row["animal"], name] += len(rows)
            sessions.append(session)
            held += sum(map(len, session.traces))
            if error:
                errors[f"{relative} {row['part']}".strip()] = error
        if held > MAX_VALUES:
            problems.add(f"{where(sheet, index)} passes the limit of {LIMITS}. Split the sheet.")
            break
    problems.stop_if_any()
    if errors:
        action = {
            "rows": "Times were rebuilt from the row numbers, which needs an exact rate. If the "
            'rig lost samples instead, use clock="stamps".',
            "stamps": "The gaps were taken as lost samples.",
        }
        provenance.note(
            f"The timestamps of {len(errors)} of {len(sheet)} recordings are uneven, by up to "
            f"{1000 * max(errors.values()):.0f} ms. {action[clock]}"
        )
    return sessions, sheet["unit"].iloc[0] or "sensor units", errors
