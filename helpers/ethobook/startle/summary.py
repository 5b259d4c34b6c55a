"""Sentences for a report's summary and methods."""

import pandas as pd
import xarray as xr

from ethobook import groups
from ethobook.intervals import in_words
from ethobook.startle import measures
from ethobook.startle.trials import trial_table


def counts(waveforms: xr.DataArray) -> str:
    """Count the trials, animals and labels."""
    table, animals = trial_table(waveforms), groups.count_animals(waveforms)
    listed = ", ".join(f"{n} {group}" for group, n in animals.items())
    return (
        f"The data are {len(table):,} trials at {waveforms.rate:.5g} Hz, of which "
        f"{(table['label'] != '').sum():,} are labelled. "
        f"Animals: {listed if len(animals) > 1 else animals.sum()}."
    )


def recording(waveforms: xr.DataArray) -> str:
    """Say how the trials were cut and measured."""
    end = waveforms.sizes["time"] / waveforms.rate - waveforms.onset
    return (
        f"{counts(waveforms)} Trials ran from {1000 * waveforms.onset:.0f} ms before the sound to "
        f"{1000 * end:.0f} ms after it, and flat or truncated ones were left out. Amplitude was "
        f"the largest swing from the baseline's mean in the first {1000 * waveforms.window:.0f} ms."
    )


def group_means(units: pd.DataFrame, outcome: str) -> str:
    """List each group's mean of a percentage, with its interval."""
    return ", ".join(
        f"{row['mean']:.1f}% in {row['group']}{in_words(row, '.1f') or ' (one animal)'}"
        for _, row in measures.summarise(units, [outcome]).iterrows()
    )


def differences(effects: pd.DataFrame, control: str) -> str:
    """Name the rows of `measures.effects` that pass Holm's correction."""
    return groups.verdict(effects, control, measures.OUTCOMES)
