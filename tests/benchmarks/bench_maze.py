import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from ethobook import maze, tracks
from ethobook.maze import geometry, inference, summary
from scipy import stats
from statsmodels.duration.hazard_regression import PHReg

FIVE = ["path_length", "proximity", "wall_time", "target_quadrant", "annulus_time"]


def metrics_case(animals):
    swims = maze.simulate(11, animals=animals)
    long = swims.reset_coords(drop=True).to_series().unstack("space").dropna()
    long["t"] = swims["time"].to_series()

    def one(track):
        weight = (track.t.diff().fillna(0) - track.t.diff(-1).fillna(0)) / 2
        r, bearing = np.hypot(track.x, track.y), np.arctan2(track.y, track.x)
        values = [np.hypot(track.x - 27, track.y - 27), r > 60, bearing.between(0, np.pi / 2)]
        values.append((r - np.hypot(27, 27)).abs() <= 5)
        length = np.hypot(track.x.diff(), track.y.diff()).sum()
        return pd.Series([length, *(np.average(value, weights=weight) for value in values)])

    return (
        f"All path metrics, {len(swims):,} trials",
        "five of them by pandas groupby",
        lambda: maze.measure(swims)[FIVE],
        lambda: long.groupby("swim").apply(one),
        0.02,
    )


def segments_case(animals):
    swims = maze.simulate(12, animals=animals)

    def plain():
        path, rows = geometry.redraw(swims), []
        for z in np.split(path.z, path.first[1:-1]):
            for centre in range(0, len(z), geometry.STRIDE):
                for n in (round(length / geometry.STEP) for length in geometry.SEGMENT_LENGTHS):
                    start = max(min(centre - n // 2, len(z) - 1 - n), 0)
                    part = z[start + 1 : start + n + 1]
                    rows += [np.abs(part).mean(), np.abs(part).std(), max(part.std(), 1e-3)]
        return rows

    def ours():
        segments = geometry.describe(swims)[1]
        return segments.filter(regex=r"^(radius|radius_spread|extent)_\d").to_numpy().ravel()

    return (
        f"All shape features, {len(swims):,} trials",
        "three of them by NumPy, segment by segment",
        ours,
        plain,
        1e-3,
    )


def cox_case(animals):
    table = summary.trial_table(maze.simulate(13, animals=animals, probe=False))
    reach = np.array([0, stats.t.ppf(0.975, animals - 2)])

    def fit(rows):
        model = PHReg(rows.latency, rows.group == "impaired", ~rows.censored, strata=rows.day)
        return model.fit().params[0]

    def plain():
        others = [fit(table[table.animal != name]) for name in table.animal.unique()]
        return np.exp(fit(table) + reach * np.sqrt((animals - 1) * np.var(others)))

    def ours():
        return (
            inference.escape_rates(table, ["control", "impaired"])
            .loc[0, ["rate_ratio", "high"]]
            .astype(float)
        )

    return (
        f"Cox model and its jackknife, {animals} animals",
        "statsmodels' PHReg",
        ours,
        plain,
        1e-3,
    )


def reading_case(folder, animals):
    maze.write_example(folder, seed=14, animals=animals)

    def plain():
        files = pd.read_csv(folder / "experiment.csv")["file"]
        return [pd.read_csv(folder / file).set_index("time").interpolate().x[0] for file in files]

    def ours():
        return maze.load(folder).values[:, 0, 0]

    return (
        f"Reading and cleaning {17 * animals:,} tracks",
        "pandas, with no checks",
        ours,
        plain,
        1e-9,
    )


def deeplabcut_case(path, frames):
    parts = ["nose", "neck", "centre", *(f"point{n}" for n in range(9))]
    columns = pd.MultiIndex.from_product(
        [["network"], parts, ["x", "y", "likelihood"]], names=["scorer", "bodyparts", "coords"]
    )
    values = np.random.default_rng(15).uniform(0.7, 1, (frames, len(columns)))
    pd.DataFrame(values, columns=columns).to_csv(path)

    def ours():
        path.touch()  # or the last file read would come from memory
        return tracks.read(path, bodypart="centre").values[:, 0]

    def plain():
        return pd.read_csv(path, header=[0, 1, 2], index_col=0)["network"]["centre"][["x", "y"]]

    step = f"Reading DeepLabCut's 12 points, {frames:,} frames"
    return step, "pandas, with no checks", ours, plain, 1e-9


def cases():
    for animals in (24, 240):
        yield metrics_case(animals)
    for animals in (12, 120):
        yield segments_case(animals)
    for animals in (24, 240):
        yield cox_case(animals)
    with tempfile.TemporaryDirectory() as scratch:
        for animals in (12, 120):
            yield reading_case(Path(scratch, str(animals)), animals)
        for frames in (9000, 90_000):
            yield deeplabcut_case(Path(scratch, "points.csv"), frames)
