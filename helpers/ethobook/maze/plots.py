"""Figures of paths, and of learning."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Annulus, Circle, Wedge
from matplotlib.ticker import MaxNLocator
from scipy import stats
from scipy.ndimage import gaussian_filter

from ethobook import plotting, style
from ethobook.maze import strategies
from ethobook.maze.inference import search_time
from ethobook.maze.metrics import METRICS, QUADRANTS
from ethobook.maze.summary import OUTCOMES, training
from ethobook.maze.swims import goals, points, trials
from ethobook.validation import plots as score_plots

MAX_DAYS = 6  # columns of a grid
CELLS = 48  # across a map of the pool
_CENTRED: dict = {"ha": "center", "va": "center", "fontsize": 9}


def strategy_colours(labels: Sequence[str] | pd.Series) -> dict[str, str]:
    """Give each strategy a colour. The paper's six always keep theirs."""
    names = strategies.ordered(labels)
    if set(names) <= set(strategies.STRATEGIES):
        return {n: c for n, c in style.palette(strategies.STRATEGIES).items() if n in names}
    return style.palette(names)


def pool(swim: xr.DataArray, ax: Axes | None = None) -> Axes:
    """Draw one swim's pool and platform. The platform of a probe trial is left hollow."""
    ax = plotting.axes(ax)
    radius, goal = float(swim["radius"]), complex(goals(swim))
    ax.add_patch(Circle((0, 0), radius, fc="#F4F8FB", ec=style.GREY, lw=0.8, zorder=0))
    disc = Circle((goal.real, goal.imag), float(swim["goal_radius"]), color="black", zorder=3)
    disc.set(fill=not swim["probe"], linewidth=0.8)
    ax.add_patch(disc)
    limits = (-1.06 * radius, 1.06 * radius)
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    ax.set_axis_off()
    return ax


def path(
    swim: xr.DataArray, colour: str | Sequence[str] = style.COLOURS[0], ax: Axes | None = None
) -> Axes:
    """Draw one swim in its pool from a hollow dot, in one colour or one for each step."""
    ax = pool(swim, ax)
    xy = swim.values[np.isfinite(swim["time"].values)]
    if isinstance(colour, str):
        ax.plot(*xy.T, color=colour, lw=0.8)
    else:
        steps = list(np.stack([xy[:-1], xy[1:]], axis=1))
        ax.add_collection(LineCollection(steps, colors=colour, lw=1.2, capstyle="round"))
    ax.plot(*xy[0], "o", mfc="white", mec="black", ms=3.5, mew=0.7)
    return ax


def recording(swim: xr.DataArray) -> Figure:
    """Draw one swim, and its distances from the platform and the wall against time."""
    fig, (left, right) = plt.subplots(1, 2, figsize=(7, 2.9), width_ratios=[1, 1.6])
    path(swim, ax=left).set_title(f"Animal {swim['animal'].item()}, day {swim['day'].item()}")
    z = points(swim)
    right.plot(swim["time"], np.abs(z - goals(swim)), label="platform")
    right.plot(swim["time"], float(swim["radius"]) - np.abs(z), label="wall")
    right.set(xlabel="Time from release (s)", ylabel=f"Distance ({swim.attrs['unit']})")
    right.legend(ncols=2, **plotting.ABOVE)
    return fig


def zones(swim: xr.DataArray, wall: float = 0.8) -> Figure:
    """Shade the wall zone, the target quadrant and the annulus under one swim."""
    radius, goal, size = float(swim["radius"]), complex(goals(swim)), float(swim["goal_radius"])
    bearing, outer = float(np.angle(goal, deg=True)), abs(goal) + size
    shapes = {
        "Wall zone": Annulus((0, 0), radius, (1 - wall) * radius),
        "Target quadrant": Wedge((0, 0), radius, bearing - 45, bearing + 45),
        "Annulus": Annulus((0, 0), outer, min(2 * size, outer)),
    }
    fig, axes = plt.subplots(1, 3, figsize=(7, 2.5))
    for ax, (name, shape) in zip(axes, shapes.items(), strict=True):
        shape.set(color=style.COLOURS[4], alpha=0.35, linewidth=0)
        path(swim, ax=ax).add_patch(shape)
        ax.set_title(name, loc="center")
    return fig


def gallery(
    swims: xr.DataArray,
    rows: Mapping[str, Sequence[int]],
    captions: pd.Series,
    colours: Mapping[str, str],
) -> Figure:
    """Draw a named row of swims for each entry of `rows`, each under its caption."""
    width = max(map(len, rows.values()))
    size = (7, 0.1 + len(rows) * (0.2 + 6.2 / max(width, 5)))
    fig, axes = plt.subplots(len(rows), width, figsize=size, squeeze=False)
    for ax in axes.flat:
        ax.set_axis_off()
    for line, (name, chosen) in zip(axes, rows.items(), strict=True):
        line[0].text(-0.1, 0.5, name, transform=line[0].transAxes, rotation=90, **_CENTRED)
        for ax, swim in zip(line, chosen, strict=False):
            path(swims.sel(swim=swim), colours[name], ax)
            ax.set_title(captions[swim], fontsize=8, loc="center", pad=1)
    return fig


def typical_paths(swims: xr.DataArray) -> Figure:
    """Draw each group's swim of median latency in each session."""
    table = _in_sessions(swims).sort_values("latency")
    middle = table.groupby(["group", "session"], observed=True).apply(
        lambda t: t.index[len(t) // 2]
    )
    rows = {name: list(middle[name]) for name in swims.attrs["groups"] if name in middle}
    return gallery(swims, rows, table["session"], style.palette(swims.attrs["groups"]))


def examples(swims: xr.DataArray, called: pd.DataFrame) -> Figure:
    """Draw each strategy's calls, from the most confident to the least."""
    colours, rows = strategy_colours(called["strategy"]), {}
    for name in colours:
        ranked = called["confidence"][called["strategy"] == name].sort_values().index[::-1]
        rows[name] = list(plotting.spread(ranked, 6))
    captions = called["confidence"].map("{:.2f}".format)
    doubt = ("; or " + called["runner_up"].str.split().str[0]).where(called["confidence"] < 0.6, "")
    return gallery(swims, rows, captions + doubt, colours)


def occupancy(swims: xr.DataArray) -> Figure:
    """Map where each group spends its time in each session, with every swim counting alike.

    Pools are turned so that all platforms lie in the direction of the first.
    """
    table, order = _in_sessions(swims), swims.attrs["groups"]
    sessions = list(table["session"].cat.categories)
    size = (7, 0.5 + len(order) * 6 / max(len(sessions), 4.5))
    fig, axes = plt.subplots(len(order), len(sessions), figsize=size, squeeze=False)
    bearing = np.angle(goals(swims)[0])
    x = plotting.offsets(CELLS, 2)
    dry = np.hypot(x, x[:, None]) > 1
    for (group, session), rows in table.groupby(["group", "session"], observed=True):
        chosen = swims.sel(swim=rows.index)
        turn = np.exp(1j * (bearing - np.angle(goals(chosen)))) / chosen["radius"].values
        z, dt = (points(chosen) * turn[:, None])[:, :-1], np.diff(chosen["time"].values)
        seen, weights = np.isfinite(dt), dt / np.nansum(dt, axis=1, keepdims=True)
        z = z[seen] / np.maximum(1, np.abs(z[seen]) / 0.98)
        counts = np.histogram2d(z.imag, z.real, CELLS, [(-1, 1)] * 2, weights=weights[seen])[0]
        density = np.ma.array(gaussian_filter(counts, 1.2), mask=dry)
        ax = axes[order.index(group), sessions.index(session)]
        image = ax.imshow(
            density / density.mean(),
            origin="lower",
            extent=(-1, 1, -1, 1),
            norm=PowerNorm(0.7, 0, 5),
        )
        goal = (goals(chosen) * turn).mean()
        ax.plot(goal.real, goal.imag, "o", mfc="none", mec=style.COLOURS[1], mew=1.2)
    for ax in axes.flat:
        ax.set_axis_off()
    for ax, session in zip(axes[0], sessions, strict=True):
        ax.set_title(session, loc="center", fontsize=9)
    for ax, group in zip(axes[:, 0], order, strict=True):
        ax.text(-0.1, 0.5, group, transform=ax.transAxes, rotation=90, **_CENTRED)
    fig.colorbar(image, ax=axes, label="Relative time", shrink=0.8, extend="max")
    return fig


def _in_sessions(swims: xr.DataArray) -> pd.DataFrame:
    """Return the trials of a few evenly spread days and the last probe, with their `session`."""
    table = trials(swims)
    days = plotting.spread(np.unique(training(table)["day"]), MAX_DAYS - int(table["probe"].any()))
    names = [f"day {day}" for day in days]
    names += [f"probe, day {day}" for day in sorted(set(table["day"][table["probe"]]))[-1:]]
    session = table["probe"].map({True: "probe, day ", False: "day "}) + table["day"].astype(str)
    kept = session.isin(names)
    return table[kept].assign(session=pd.Categorical(session[kept], names))


def learning_curve(
    table: pd.DataFrame, metric: str, order: Sequence[str], ax: Axes | None = None
) -> Axes:
    """Draw each group's mean by day, with its standard error over animals.

    A dotted line marks a day on which most animals found the platform moved.
    """
    ax, trained = plotting.axes(ax), training(table)
    per_animal = trained.groupby(["group", "day", "animal"])[metric].mean()
    curves = per_animal.groupby(["group", "day"]).agg(["mean", "sem"])
    for group, colour in style.palette(order).items():
        if group in curves.index:
            curve = curves.loc[group]
            marks: dict = {"color": colour, "marker": "o", "ms": 4, "label": group}
            ax.errorbar(curve.index, curve["mean"], curve["sem"].fillna(0), **marks)
    places = trained.assign(
        x=(trained["platform_x"] - trained["pool_x"]) / trained["pool_radius"],
        y=(trained["platform_y"] - trained["pool_y"]) / trained["pool_radius"],
    )
    shifts = places.groupby(["animal", "day"])[["x", "y"]].first().groupby("animal").diff()
    moved = (shifts.pow(2).sum(axis=1) > 0.2**2).groupby("day").mean()
    for day in moved.index[moved > 0.5]:
        ax.axvline(day - 0.5, color=style.GREY, ls=":", label="platform moved")
    ax.set(xlabel="Day", ylabel=_label(metric, table["length_unit"].iloc[0]))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return ax


def learning_curves(table: pd.DataFrame, metrics: Sequence[str], order: Sequence[str]) -> Figure:
    """Draw a `learning_curve` for each of up to four metrics."""
    fig, axes = plotting.panels(len(metrics), 2 if len(metrics) == 4 else 3, 2.3, 0.6)
    for ax, metric in zip(axes, metrics, strict=True):
        learning_curve(table, metric, order, ax)
    plotting.key(fig)
    return fig


def escape_curves(table: pd.DataFrame, order: Sequence[str]) -> Figure:
    """Draw the Kaplan-Meier share of trials still searching, on up to three days."""
    trained, colours = training(table), style.palette(order)
    days = plotting.spread(np.unique(trained["day"]), 3)
    fig, axes = plotting.panels(len(days), 3, 2.8, sharex=True, sharey=True)
    for ax, day in zip(axes, days, strict=True):
        for group, rows in trained[trained["day"] == day].groupby("group"):
            times = stats.CensoredData.right_censored(search_time(rows), rows["censored"])
            curve = stats.ecdf(times).sf
            ax.step(
                [0, *curve.quantiles], [1, *curve.probabilities], where="post", c=colours[group]
            )
        ax.set(title=f"Day {day}", xlabel="Time (s)", ylim=(0, 1.02))
    axes[0].set_ylabel("Share still searching")
    plotting.key(fig, colours)
    return fig


def quadrants(table: pd.DataFrame, order: Sequence[str], ax: Axes | None = None) -> Axes:
    """Draw each animal's share of probe time in the four quadrants, over its group's mean."""
    ax, width = plotting.axes(ax, height=3), 0.8 / len(order)
    shares = table[table["probe"]].groupby(["group", "animal"])[QUADRANTS].mean()
    offsets = plotting.offsets(len(order), 0.8)
    for offset, (group, colour) in zip(offsets, style.palette(order).items(), strict=True):
        if group in shares.index:
            x, own = np.arange(4) + offset, shares.loc[group]
            ax.bar(x, own.mean(), width * 0.9, color=colour, alpha=0.35, label=group)
            ax.plot(x + plotting.offsets(len(own), width / 2)[:, None], own, ".", color=colour)
    ax.axhline(0.25, label="chance", **plotting.DOTTED)
    ax.set_xticks(range(4), [name.partition("_")[0] for name in QUADRANTS])
    ax.set(xlabel="Quadrant", ylabel="Share of time")
    ax.legend(**plotting.BESIDE)
    return ax


def strategies_by_day(table: pd.DataFrame, order: Sequence[str]) -> Figure:
    """Stack the share of training trials in each strategy, by day, for each group."""
    trained = training(table)
    colours = strategy_colours(trained["strategy"])
    shown = [group for group in order if group in set(trained["group"])]
    fig, axes = plotting.panels(len(shown), len(shown), 3.3, sharey=True)
    for ax, group in zip(axes, shown, strict=True):
        rows = trained[trained["group"] == group]
        shares = pd.crosstab(rows["day"], rows["strategy"], normalize="index")
        shares = shares.reindex(columns=list(colours), fill_value=0)
        shares.plot.bar(ax=ax, stacked=True, color=colours, width=0.85, legend=False, rot=0)
        ax.set(title=group, xlabel="Day", ylabel="Share of trials", ylim=(0, 1))
    plotting.key(fig, colours)
    return fig


def early_outcome(tests: pd.DataFrame, outcome: str = "final_latency") -> Figure:
    """Draw the rows of `paper_stats.early_strategy`: the raw and the adjusted differences."""
    rows = tests[tests["outcome"] == outcome]
    names, windows = strategies.ordered(rows["strategy"]), rows["window"].unique()
    fig, axes = plotting.panels(len(windows), len(windows), 3.2, sharex=True, sharey=True)
    for ax, window in zip(axes, windows, strict=True):
        part = rows[(rows["window"] == window) & rows["p"].notna()].set_index("strategy")
        part, y = part.reindex(names), np.arange(len(names))
        raw = part["mean_with"] - part["mean_without"]
        ax.plot(raw, y - 0.15, "s", color=style.COLOURS[4], label="as in the paper")
        ax.hlines(y + 0.15, part["low"], part["high"], color=style.COLOURS[0])
        ax.plot(part["adjusted"], y + 0.15, "o", label="adjusted, with 95% interval")
        for row in y[part["p"].isna()]:
            place: dict = {"transform": ax.get_yaxis_transform(), "backgroundcolor": "white"}
            ax.text(0.5, row, "no test", c=style.GREY, **place, **_CENTRED)
        plotting.rows(ax, names, reference=0)
        ax.set_title(f"Seen on {window}".replace("both", "either day"))
    fig.supxlabel(f"{OUTCOMES[outcome]}: animals with the strategy minus those without")
    plotting.key(fig)
    return fig


def effects(table: pd.DataFrame, order: Sequence[str], unit: str) -> Figure:
    """Draw a table from `groups.effects`, with a panel for each outcome."""
    outcomes = table.groupby("outcome", sort=False)
    tables = {OUTCOMES[outcome].format(unit): rows for outcome, rows in outcomes}
    label = f"Difference from {order[0]}, with 95% interval"
    return score_plots.effects(tables, style.palette(order), label, columns=1)


def mixed_effects(table: pd.DataFrame, order: Sequence[str], unit: str) -> Figure:
    """Draw a table from `inference.mixed_models`: a row for each outcome, a column each term."""
    tables = {
        f"{_label(outcome, unit)}, {term}": rows
        for (outcome, term), rows in table.groupby(["outcome", "term"], sort=False)
    }
    label = f"Difference from {order[0]}, with 95% interval (not corrected)"
    return score_plots.effects(tables, style.palette(order), label, table["term"].nunique())


def _label(metric: str, unit: str) -> str:
    return METRICS.get(metric, "Cognitive score").format(unit)
