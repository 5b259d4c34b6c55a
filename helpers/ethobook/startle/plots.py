"""Figures of waveforms and their features. `classes` names each trial's class; "" hides it."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ethobook import plotting, style
from ethobook.startle import energies, extraction, trials, wavelets
from ethobook.startle.rules import TemplateRule
from ethobook.validation import auroc

TIME = "Time from the sound (ms)"
TYPE_NAMES = {"pulse": "Loud pulse", "prepulse": "Prepulse", "gap": "Gap", "none": "No sound"}
PAIRS = [  # the paper's Figures 11, 14, 16, 17, 18, 20 and 22, and the two raw features
    ("t.max.mag", "max.mag"),
    ("freq.max.psd", "max.psd"),
    ("t.max.cwt.power", "max.cwt.power"),
    ("freq.max.cwt.power", "mean.cwt.power"),
    ("mean.cwt.power.before.startle", "mean.cwt.power.around.startle"),
    ("mean.cwt.power.350ms.after.startle", "mean.cwt.power.50ms.startle"),
    ("mean.cwt.power.high.freq", "mean.cwt.power.100.Hz"),
    ("before.mean", "before.sd"),
]


def _colours(classes: np.ndarray) -> dict[str, str]:
    """Blue for the class with a response, which sorts last, and red for the other."""
    return style.palette(sorted(set(classes) - {""}, reverse=True))


def _on_log_scale(table: pd.DataFrame) -> pd.DataFrame:
    """Replace the heavy-tailed features by their base-10 logs, under short names."""
    linear = ("before.mean", "t.", "max.psd.log10", "mean.cwt.power")
    shown = {}
    for name, column in table.items():
        short = str(name).replace("mean.cwt.power.", "power.").removesuffix(".startle")
        if name in linear or str(name).startswith("t."):
            shown[short] = column
        else:
            shown[f"log {short}"] = np.log10(column.clip(lower=1e-12))
    return pd.DataFrame(shown)


def one_trial(waveforms: xr.DataArray, ax: Axes | None = None) -> Axes:
    """Draw a loud trial of middling size."""
    loud = np.flatnonzero(trials.loud(trials.trial_table(waveforms)))
    rows = loud if len(loud) else np.arange(len(waveforms))
    trial = waveforms[rows[np.argsort(trials.amplitude(waveforms)[rows])[len(rows) // 2]]]
    ax = trace(trial, ax)
    ax.set_title(f"Animal {trial['animal'].item()}, trial {trial['number'].item()}")
    return ax


def trace(trial: xr.DataArray, ax: Axes | None = None) -> Axes:
    """Draw one trial's signal, with its baseline and response window."""
    ax = plotting.axes(ax, height=2.8)
    ms = 1000 * trial["time"].values
    ax.axvspan(ms[0], 1000 * trial.baseline_end, color=style.GREY, alpha=0.15, label="baseline")
    ax.axvspan(0, 1000 * trial.window, color=style.COLOURS[4], alpha=0.15, label="response window")
    ax.plot(ms, trial, lw=1, marker="." if len(ms) < 200 else "", ms=4)
    ax.set(xlabel=TIME, ylabel=f"Signal ({trial.unit})", xlim=ms[[0, -1]])
    ax.legend(loc="upper right")
    return ax


def by_type(waveforms: xr.DataArray, animals: int = 3) -> Figure:
    """Overlay up to ten trials of each type, in a row for each of a few animals."""
    table = trials.trial_table(waveforms)
    kind = table["type"].mask(table["type"] == "pulse", "").mask(trials.loud(table), "pulse")
    kinds = [name for name in TYPE_NAMES if (kind == name).any()] or ["other"]
    names = plotting.spread(table["animal"].unique(), animals)
    size = (7, 0.7 + 1.4 * len(names))
    fig, axes = plt.subplots(
        len(names), len(kinds), figsize=size, sharex=True, sharey="row", squeeze=False
    )
    for (i, j), ax in np.ndenumerate(axes):
        rows = np.flatnonzero((table["animal"] == names[i]) & (kind == kinds[j]))
        shown = waveforms.values[plotting.spread(rows, 10)]
        ax.plot(1000 * waveforms["time"], shown.T, color=style.COLOURS[0], lw=0.5, alpha=0.6)
        ax.set_title("" if i else TYPE_NAMES.get(kinds[j], "Other"))
        ax.set_ylabel("" if j else f"{names[i]} ({waveforms.unit})")
    fig.supxlabel(TIME)
    return fig


def clocks(errors: dict[str, float], window: float, ax: Axes | None = None) -> Axes:
    """Draw each uneven clock's largest error beside the length of the response window."""
    ax = plotting.axes(ax, height=2.4)
    ax.stairs(1000 * np.sort(list(errors.values())), np.arange(len(errors) + 1) + 0.5, fill=True)
    ax.axhline(1000 * window, color=style.COLOURS[1], ls="--", label="the whole response window")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Recordings, from best to worst", ylabel="Largest error (ms)")
    ax.legend(loc="upper left")
    return ax


def normalisations(waveforms: xr.DataArray, classes: np.ndarray) -> Figure:
    """Draw a few trials of each class raw, and after each of the four normalisations."""
    colours, methods = _colours(classes), ["raw", *extraction.NORMALISATIONS]
    fig, axes = plt.subplots(
        5, len(colours), figsize=(7, 6.2), sharex=True, sharey="row", squeeze=False
    )
    before = waveforms["time"].values < waveforms.baseline_end
    for column, (name, colour) in zip(axes.T, colours.items(), strict=True):
        raw = waveforms.values[plotting.spread(np.flatnonzero(classes == name), 5)]
        for ax, method in zip(column, methods, strict=True):
            shown = raw if method == "raw" else extraction.normalise(raw, method, before)
            ax.plot(1000 * waveforms["time"], shown.T, color=colour, lw=0.5, alpha=0.7)
        column[0].set_title(name.capitalize())
        column[-1].set_xlabel(TIME)
    for ax, method in zip(axes[:, 0], methods, strict=True):
        ax.set_ylabel(f"raw ({waveforms.unit})" if method == "raw" else method.replace(" ", "\n"))
    return fig


def spectra(waveforms: xr.DataArray, classes: np.ndarray, ax: Axes | None = None) -> Axes:
    """Draw each class's median spectrum of baseline z-scores, with its quartiles."""
    ax = plotting.axes(ax, height=3)
    before = waveforms["time"].values < waveforms.baseline_end
    for name, colour in _colours(classes).items():
        raw = waveforms.values[plotting.spread(np.flatnonzero(classes == name), 300)]
        z = extraction.normalise(raw, "baseline z-score", before)
        hertz, density = extraction.spectrum(z, waveforms.rate)
        low, median, high = np.quantile(density, [0.25, 0.5, 0.75], axis=0)
        plotting.band(ax, hertz, low, median, high, colour, label=name)
    ax.set(xscale="log", yscale="log")
    ax.set(xlabel="Frequency (Hz)", ylabel="Power density (baseline SD² / Hz)")
    ax.legend()
    return ax


def morlet(ax: Axes | None = None) -> Axes:
    """Draw the wavelet at three frequencies."""
    ax = plotting.axes(ax, height=2.3)
    psi, x = wavelets.WAVELET.wavefun(10)
    for row, hertz in enumerate([25, 100, 400]):
        ms, shape = 1000 * x * wavelets.WAVELET.center_frequency / hertz, psi / np.abs(psi).max()
        ax.plot(ms, shape.real - 2.2 * row, color=style.COLOURS[0], lw=1)
        ax.plot(ms, np.abs(shape) - 2.2 * row, color=style.GREY, lw=1, ls=":")
    ax.set_yticks([0, -2.2, -4.4], ["25 Hz", "100 Hz", "400 Hz"])
    ax.set(xlim=(-125, 125), xlabel="Time (ms)")
    return ax


def scalograms(waveforms: xr.DataArray, classes: np.ndarray) -> Figure:
    """Draw the wavelet power of each class's middling trial and of one of its largest."""
    names, peak = list(_colours(classes)), trials.amplitude(waveforms)
    hertz, ms = wavelets.frequencies(waveforms.rate), 1000 * waveforms["time"].values
    transform = wavelets.Transform(len(ms), waveforms.rate, hertz)
    fig, axes = plt.subplots(
        2, len(names), figsize=(7, 4.8), sharex=True, sharey=True, squeeze=False
    )
    for (i, j), ax in np.ndenumerate(axes):
        rows = np.flatnonzero(classes == names[j])
        row = rows[np.argsort(peak[rows])[int((0.5, 0.98)[i] * len(rows))]]
        z = extraction.normalise(waveforms.values[row], "whole z-score")
        power = np.log10(transform.scalogram(z) + 1e-12)
        extent = (ms[0], ms[-1], *np.log2(hertz[[0, -1]]))
        image = ax.imshow(power, origin="lower", aspect="auto", extent=extent, vmin=-4, vmax=1)
        height = extent[3] - extent[2]
        ax.plot(ms, extent[2] + height * (0.84 + 0.14 * z / np.abs(z).max()), color="white", lw=0.6)
        ax.set_title(f"{names[j].capitalize()}, {('middling', 'large')[i]}")
        ticks = np.arange(np.ceil(extent[2]), extent[3] + 0.01, 1 + (height > 4))
        ax.set_yticks(ticks, [f"{2**tick:g}" for tick in ticks])
        ax.set(xlabel=TIME if i else "", ylabel="" if j else "Frequency (Hz)")
    fig.colorbar(image, ax=axes, label="Log₁₀ power", extend="min", shrink=0.8)
    return fig


def distributions(table: pd.DataFrame, classes: np.ndarray) -> Figure:
    """Draw each feature's histogram by class, with medians and the feature's AUROC alone."""
    colours, used = _colours(classes), classes != ""
    shown, classes = _on_log_scale(table)[used].astype(np.float32), classes[used]
    fig, axes = plotting.panels(shown.shape[1], 3, 1.2, 0.4)
    for ax, (feature, values) in zip(axes, shown.items(), strict=True):
        edges = np.histogram_bin_edges(values, 30).tolist()
        for name, colour in colours.items():
            own = values[classes == name]
            ax.hist(own, edges, density=True, histtype="stepfilled", color=colour, alpha=0.55)
            ax.axvline(own.median(), color=colour, ls=":", lw=1)
        score = auroc(classes == next(iter(colours)), values)
        ax.set_title(f"{feature}" + (f" ({score:.2f})" if len(colours) > 1 else ""), fontsize=8.5)
        ax.set_yticks([])
        ax.tick_params(labelsize=8)
        ax.spines["left"].set_visible(False)
    plotting.key(fig, colours)
    return fig


def pairs(table: pd.DataFrame, classes: np.ndarray) -> Figure:
    """Draw the paper's scatter plots of one feature against another."""
    names, colours = [pair for pair in PAIRS if set(pair) <= set(table)], _colours(classes)
    fig, axes = plotting.panels(len(names), 3, 2, 0.3)
    for ax, pair in zip(axes, names, strict=True):
        shown = _on_log_scale(table[list(pair)])
        for name, colour in colours.items():
            points = shown.to_numpy()[plotting.spread(np.flatnonzero(classes == name), 600)]
            ax.plot(*points.T, ".", color=colour, ms=3, mew=0, alpha=0.6)
        ax.set_xlabel(shown.columns[0], fontsize=9)
        ax.set_ylabel(shown.columns[1], fontsize=9)
        ax.tick_params(labelsize=8)
    plotting.key(fig, colours)
    return fig


def correlations(table: pd.DataFrame, cutoff: float = 0.9, ax: Axes | None = None) -> Axes:
    """Draw Pearson's r for each pair of features, with a dot where it passes the cut-off."""
    ax = plotting.axes(ax, height=4.6)
    r = table.corr().where(np.tri(table.shape[1], k=-1, dtype=bool))
    image = ax.imshow(r, aspect="auto", cmap="RdBu_r", vmin=-1, vmax=1)
    ax.plot(*np.argwhere(r.abs() > cutoff).T[::-1], "o", color="white", ms=5)
    numbers = range(1, len(r) + 1)
    ax.set_xticks(range(len(r)), map(str, numbers), fontsize=8)
    ax.set_yticks(range(len(r)), [f"{n}  {i}" for i, n in enumerate(r, 1)], fontsize=8)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.figure.colorbar(image, ax=ax, label="Correlation", shrink=0.7)
    return ax


def template(rule: TemplateRule, window: float, ax: Axes | None = None) -> Axes:
    """Draw a fitted template."""
    ax = plotting.axes(ax, height=2.1)
    ax.plot(np.linspace(0, 1000 * window, len(rule.template_)), rule.template_)
    ax.set(xlabel=TIME, ylabel="Template", yticks=[0])
    return ax


def energy_profiles(waveforms: xr.DataArray, classes: np.ndarray) -> Figure:
    """Draw each class's median and quartiles of three of the recommended model's energies."""
    table = energies.features(waveforms)
    fig, axes = plt.subplots(1, 3, figsize=(7, 2.9), sharey=True)
    for ax, signal in zip(axes, ["force", "slope", "surprise"], strict=True):
        own = np.exp(table.filter(like=f"{signal}, "))
        x, starts = range(own.shape[1]), [name.split()[-2] for name in own]
        for name, colour in _colours(classes).items():
            low, median, high = own[classes == name].quantile([0.25, 0.5, 0.75]).to_numpy()
            plotting.band(ax, x, low, median, high, colour, marker="o", ms=3, label=name)
        ax.set_xticks(x, starts, rotation=90, fontsize=8)
        ax.set(title=signal.capitalize(), yscale="log")
    axes[0].set_ylabel(f"RMS ({waveforms.unit})")
    fig.supxlabel("Start of the window (ms from the sound)")
    plotting.key(fig)
    return fig
