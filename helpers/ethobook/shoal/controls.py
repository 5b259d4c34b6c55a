"""Does a score come from behaviour, or from the number of fish and the quality of tracking?"""

import numpy as np
import pandas as pd

from ethobook import parallel, validation
from ethobook.numeric import runs
from ethobook.provenance import Provenance
from ethobook.shoal import design, models
from ethobook.shoal.shoals import COMPUTED, Shoals, assemble
from ethobook.validation.nulls import PermutationTest

EQUALISED = "recommended, fish and gaps made equal"
GIVEAWAYS = {"fish": "number of fish", "missing": "share missing", "filmed_fps": "frame rate"}


def equalise(shoals: Shoals, seed: int = 0) -> Shoals:
    """Give every recording as few fish as the smallest, and as much missing as the worst.

    Fish are dropped at random. The added gaps fall at random, with the lengths of the real ones,
    and the tracks are then cleaned again.
    """
    rng, size = np.random.default_rng(seed), shoals.recordings["fish"].min()
    kept = {
        name: position[:, np.sort(rng.permutation(position.sizes["individual"])[:size])]
        for name, position in shoals.positions.items()
    }
    lost = {name: ~position["seen"].values.T for name, position in kept.items()}
    gaps = [runs(fish) for mask in lost.values() for fish in mask]
    lengths = np.concatenate([stop - start for start, stop in gaps])
    worst = max(mask.mean() for mask in lost.values())

    raw = {}
    for name, position in kept.items():
        mask = lost[name].flatten()
        while (wanted := round(worst * mask.size) - mask.sum()) > 0:
            drawn = rng.choice(lengths, 1 + int(wanted / lengths.mean()))
            starts = rng.integers(mask.size, size=len(drawn)) - drawn.cumsum()
            covered = np.repeat(starts, drawn) + np.arange(drawn.sum())
            mask[covered[:wanted] % mask.size] = True
        values = np.where(mask.reshape(size, -1).T[..., None], np.nan, position.values)
        raw[name] = position.copy(data=values)
    equal = assemble(
        shoals.recordings.drop(columns=[*COMPUTED]).astype({"group": str}),
        raw,
        Provenance("Equalised."),
        control=shoals.groups[0],
        max_gap=shoals.first.attrs["max_gap"],
        max_speed=0,
    )
    for name, position in equal.positions.items():  # keep the breaks at swaps of identity
        position.values[np.isnan(kept[name].sel(individual=position["individual"]).values)] = np.nan
    return equal


def table(
    shoals: Shoals, X: pd.DataFrame, n_motifs: int = 8, draws: int = 3, seed: int = 0
) -> pd.DataFrame:
    """Return the held-out `accuracy`, the mean under shuffles, and `p`, of each control.

    `X` is the recommended model's input. A control that involves chance is the mean of `draws`.
    """
    recordings = shoals.recordings

    def test(
        X: pd.DataFrame, rows: pd.DataFrame, strata: pd.Series | None = None, start: int = 0
    ) -> PermutationTest:
        fitted = models.fit(models.model(n_motifs, seed + start), X, rows)
        shuffled = design.shuffles(rows, seed=seed, strata=strata)
        return models.accuracy_test(fitted, X, rows, shuffled)

    tests = {}
    for column, name in GIVEAWAYS.items():
        if recordings[column].nunique() > 1:
            tests[f"{name} alone"] = test(recordings[[column]], recordings)
    if tests:
        counted = parallel.progress(range(draws), "Making recordings equal", draws)
        levelled = (equalise(shoals, seed + draw) for draw in counted)
        repeats = [test(models.recommended_input(one), one.recordings) for one in levelled]
        tests[EQUALISED] = _average(repeats)
    if tests and not design.is_repeated(recordings):
        typical = recordings.groupby("shoal")[[*GIVEAWAYS]].transform("mean")
        alike = ["fish", "filmed_fps"]
        worse = typical["missing"] > typical.groupby(alike)["missing"].transform("median")
        strata = typical.groupby([*alike, worse]).ngroup()
        tests["recommended, shuffled among like recordings"] = test(X, recordings, strata)
    restarts = [test(X, recordings, start=1 + draw) for draw in range(draws)]
    tests["recommended, other random starts of the motifs"] = _average(restarts)
    rows = [(name, t.score, t.null.mean(), t.p) for name, t in tests.items()]
    return pd.DataFrame(rows, columns=["control", "accuracy", "shuffled", "p"]).set_index("control")


def _average(tests: list[PermutationTest]) -> PermutationTest:
    """Combine tests that used the same shuffles."""
    score = float(np.mean([test.score for test in tests]))
    null = np.mean([test.null for test in tests], axis=0)
    return PermutationTest(score, null, validation.p_value(score, null))
