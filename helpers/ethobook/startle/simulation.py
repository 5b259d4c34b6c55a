"""Mice on piezoelectric platforms, with known startles, thresholds and inhibition."""

import numpy as np
import pandas as pd
import xarray as xr

from ethobook.provenance import Provenance
from ethobook.startle.curves import sigmoid
from ethobook.startle.trials import NON_STARTLE, STARTLE, Session, assemble, with_groups

SOURCE = "Simulated mice on piezoelectric platforms (seed {seed}). No animal was recorded."
BEFORE, AFTER, WINDOW = 0.125, 0.375, 0.15
RIGS = [(0.7, 85.0), (1.0, 100.0), (1.5, 72.0)]  # gain, and resonance in Hz
LIMIT = 5.0  # volts at which the amplifier clips
LOUDEST = 120.0
SCATTER = 0.4  # SD of the log amplitude of repeated startles
THRESHOLD, THRESHOLD_SHIFT = 72.0, 6.0  # dB: the controls' mean, and its rise with effect=1
PREPULSE_RATIOS = {50.0: 0.5, 60.0: 0.33, 70.0: 0.2}  # dB -> share of the startle left, at 16 kHz
GAP_RATIO = 0.55
LOSS = 0.3  # share of the log inhibition that effect=1 removes


def simulate(
    seed: int = 0,
    effect: float = 1.0,
    *,
    animals: int = 14,
    rate: float = 8000.0,
    labelled: float = 0.5,
    movement: float = 0.15,
) -> xr.DataArray:
    """Return `waveforms(trial, time)` for a control and an exposed group.

    Each mouse gets a level series, prepulses at three levels and two frequencies, gaps and silent
    trials, in random order. Its startles habituate, and are log-normal in size. Mice and rigs
    differ; one trial is flat, one is cut short, and the largest clip.

    Parameters
    ----------
    effect
        Scales the exposed group's higher threshold and weaker inhibition. Zero removes both.
    labelled
        The share of trials that carry their true label.
    movement
        The share of trials with a spontaneous movement, which a threshold takes for a startle.

    `attrs["truth"]` gives each animal's planted `threshold`, `ppi` and `gap_inhibition`.
    """
    sessions, truth = simulate_sessions(seed, effect, animals, rate, labelled, movement)
    waveforms = assemble(sessions, Provenance(SOURCE.format(seed=seed)), BEFORE, AFTER, WINDOW)
    return with_groups(waveforms).assign_attrs(truth=truth)


def simulate_sessions(
    seed: int = 0,
    effect: float = 1.0,
    animals: int = 14,
    rate: float = 8000.0,
    labelled: float = 0.5,
    movement: float = 0.15,
) -> tuple[list[Session], pd.DataFrame]:
    """Return each animal's raw session, and the planted values."""
    time = (np.arange(-round(BEFORE * rate), round(AFTER * rate)) / rate).astype(np.float32)
    protocol, sessions, truth = _protocol(), [], {}
    for animal in range(animals):
        rng = np.random.default_rng([seed, animal])
        exposed, rig, name = animal % 2, animal // 2 % len(RIGS), f"m{animal + 1:02d}"
        table = protocol.iloc[rng.permutation(len(protocol))].reset_index(drop=True)
        size, truth[name] = _sizes(table, effect * exposed, rng)
        volts = _record(size, time, *RIGS[rig], movement, rng)
        traces = list(volts)
        if animal == 2:
            traces[7] = np.zeros_like(time)  # a loose cable
            traces[-1] = traces[-1][: len(time) // 2]  # stopped too soon
        label = np.where(size > 0, STARTLE, NON_STARTLE)
        table = table.assign(
            label=np.where(rng.random(len(table)) < labelled, label, ""),
            number=np.arange(len(table)) + 1,
            animal=name,
            group="exposed" if exposed else "control",
            session="1",
            rig="ABC"[rig],
        )
        sessions.append(Session(table, traces, np.full(len(table), round(BEFORE * rate)), rate))
    return sessions, pd.DataFrame(truth).T.rename_axis("animal")


def _protocol() -> pd.DataFrame:
    cued = [{"prepulse": dB, "frequency": kHz} for dB in PREPULSE_RATIOS for kHz in (8.0, 16.0)]
    rows = (
        5 * [{"type": "pulse", "level": float(level)} for level in range(60, 120, 10)]
        + 12 * [{"type": "pulse", "level": LOUDEST}]
        + 5 * [{"type": "prepulse", "level": LOUDEST, **cue} for cue in cued]
        + 10 * [{"type": "gap", "level": LOUDEST, "gap": 50.0}]
        + 10 * [{"type": "none"}]
    )
    return pd.DataFrame(rows)


def _sizes(
    table: pd.DataFrame, effect: float, rng: np.random.Generator
) -> tuple[np.ndarray, dict[str, float]]:
    """Return the log of each trial's peak over its peak without a startle, and the truth.

    Over startles and failures together, its mean is a sigmoid of the level. A cue multiplies the
    mean peak by a set ratio, partly by making startles rarer.
    """
    threshold = THRESHOLD + THRESHOLD_SHIFT * effect + rng.normal(0, 2.5)
    width, ceiling = rng.uniform(4.5, 6.5), rng.normal(3.6, 0.25)
    strength = (1 - LOSS * effect) * rng.lognormal(0, 0.12)
    habituated = ceiling * (1 - 0.12 * np.linspace(0, 1, len(table)))

    level = table["level"].fillna(0).to_numpy()
    share = sigmoid(level, threshold, width)
    chance = np.minimum(1.5 * np.sqrt(share), 1)
    size = habituated * share / chance

    ratio = table["prepulse"].map(PREPULSE_RATIOS) ** np.where(table["frequency"] == 8, 0.8, 1)
    ratio = ratio.mask(table["type"] == "gap", GAP_RATIO).fillna(1).to_numpy() ** strength
    prepulse, gap = (table["type"] == "prepulse").to_numpy(), (table["type"] == "gap").to_numpy()
    chance = np.where(prepulse, np.minimum(0.5 + ratio, 1), chance)
    boost = np.exp(SCATTER**2 / 2)  # the mean of the log-normal scatter
    spared = (ratio * boost * np.exp(size) - (1 - chance)) / (chance * boost)
    size[prepulse] = np.log(spared[prepulse].clip(1.1))
    size[gap] += np.log(ratio[gap])

    spread = np.minimum(SCATTER, size / 3)  # a faint startle is still above the noise
    size = (size + spread * rng.normal(size=len(table))).clip(0.01)
    startled = (rng.random(len(table)) < chance) & (level > 0)
    truth = {"threshold": threshold, "ppi": 100 * (1 - ratio[prepulse].mean())}
    return size * startled, truth | {"gap_inhibition": 100 * (1 - ratio[gap].mean())}


def _record(
    size: np.ndarray,
    time: np.ndarray,
    gain: float,
    resonance: float,
    movement: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return (trials, samples) volts: breathing, tremor and hiss, startles and other movements."""

    def draw(low: float, high: float, n: int = len(size)) -> np.ndarray:
        return rng.uniform(low, high, (n, 1)).astype(np.float32)

    def tone(low: float, high: float, n: int = len(size)) -> np.ndarray:
        return np.sin(2 * np.pi * (draw(low, high, n) * time + draw(0, 1, n)))

    ring = resonance * rng.normal(1, 0.04)  # the mouse's mass detunes the platform
    rest = 0.7 * tone(2.5, 4) + sum(0.4 * tone(0.6 * ring, 1.2 * ring) for _ in range(3))
    rest = np.exp(draw(-0.3, 0.3)) * rest + 0.25 * rng.standard_normal(rest.shape, np.float32)

    latency = rng.normal(0.02, 0.002) + 0.008 * np.exp(-size[:, None]) + draw(-0.002, 0.002)
    since = np.maximum(time - latency.astype(np.float32), 0)
    rise = since / draw(0.016, 0.028)
    ringing = np.sin(2 * np.pi * ring * draw(0.95, 1.05) * since)
    shape = rise * np.exp(-rise) * (ringing + 0.5 * np.sin(2 * np.pi * 22 * since))
    # The largest multiple of the shape that keeps the whole window within the planted peak.
    inside = (time >= 0) & (time <= WINDOW)
    peak = np.abs(rest[:, inside]).max(axis=1) * np.exp(size)
    room = peak[:, None] - np.sign(shape[:, inside]) * rest[:, inside]
    scale = (room / np.maximum(np.abs(shape[:, inside]), 1e-9)).min(axis=1) * (size > 0)
    force = rest + scale[:, None].astype(np.float32) * shape

    moving = np.flatnonzero(rng.random(len(size)) < movement)
    n = len(moving)
    envelope = np.exp(-0.5 * ((time - draw(-BEFORE, AFTER, n)) / draw(0.02, 0.09, n)) ** 2)
    burst = tone(0.8 * ring, 1.1 * ring, n) + 0.7 * tone(10, 40, n)
    force[moving] += np.exp(draw(0.5, 2.8, n)) * envelope * burst
    volts = 0.02 * gain * rng.lognormal(0, 0.2) * force + rng.normal(0, 0.03)
    return volts.clip(-LIMIT, LIMIT).astype(np.float32)
