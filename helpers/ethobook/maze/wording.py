"""The main results as sentences that stand alone at the top of a report."""

from collections.abc import Mapping

import pandas as pd
import xarray as xr

from ethobook import groups
from ethobook.intervals import in_words
from ethobook.maze import strategies
from ethobook.maze.summary import OUTCOMES
from ethobook.maze.swims import trials


def design(swims: xr.DataArray) -> str:
    """Count the swims, the animals of each group and the days."""
    table, animals = trials(swims), groups.count_animals(swims)
    sizes = ", ".join(f"{group} {n}" for group, n in animals.items())
    return (
        f"Swims: {len(table)}, of which {table['probe'].sum()} are probe trials. Animals: "
        f"{animals.sum()}{f' ({sizes})' if len(animals) > 1 else ''}. "
        f"Days: {table['day'].nunique()}."
    )


def learning(change: Mapping[str, float]) -> str:
    """Put `inference.learning` into words."""
    return (
        f"From day {change['first']} to day {change['last']}, mean latency changes by "
        f"{change['effect']:+.1f} s{in_words(change)}, with failed trials taken at their limit."
    )


def rates(table: pd.DataFrame, control: str) -> str:
    """Put `inference.escape_rates` into words."""
    if table["p"].isna().all():
        return "No rate can be estimated: in some group, fewer than two animals ever escape."
    return " ".join(
        f"The {row['group']} group finds the platform at {row['rate_ratio']:.2f} times the rate of "
        f"{control}{in_words(row)}, "
        f"{'a clear difference' if row['p_holm'] < 0.05 else 'which may be chance'}."
        for _, row in table.iterrows()
    )


def probe(table: pd.DataFrame) -> str:
    """Put `inference.probe_preference` into words."""
    shares = "; ".join(
        f"{row['group']} {row['target_quadrant']:.2f}{in_words(row)}" for _, row in table.iterrows()
    )
    return f"Share of probe time in the target quadrant, where chance is 0.25: {shares}."


def effects(table: pd.DataFrame, control: str, unit: str) -> str:
    """Put a table from `groups.effects` into words."""
    names = {outcome: name.format(unit) for outcome, name in OUTCOMES.items()}
    return f"{groups.verdict(table, control, names)} Each animal counts once."


def calls(called: pd.DataFrame) -> str:
    """Give each strategy's share of a table from `calls.classify`."""
    shares = called["strategy"].value_counts(normalize=True)
    listed = ", ".join(f"{name} {shares[name]:.0%}" for name in strategies.ordered(shares.index))
    return f"The model's calls on {len(called)} swims: {listed}."
