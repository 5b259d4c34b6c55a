"""Burst-and-coast shoals in a tank of 20 x 20 cm with 15 cm of water.

A fish beats its tail now and then, turning as it does so, and glides in between. It turns towards
its shoal-mates, with them, away from the walls and towards a depth that it likes. It is always in
one of three states: 0 freezing, 1 cruising or 2 darting. Control fish are matched to the real F3LA
shoal in speed, spacing and depth. The groups differ in the directions that the paper describes; the
sizes are our own.
"""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy.interpolate import CubicSpline
from scipy.special import expit, logit

from ethobook.errors import require_choice
from ethobook.provenance import Provenance
from ethobook.shoal.geometry import length
from ethobook.shoal.shoals import Shoals, assemble

TANK = np.array([20.0, 20.0, 15.0])  # cm
TICK = 0.1  # s between a fish's decisions
GLIDE = 0.45  # s for speed to fall to 1/e
SETTLE = 10.0  # s simulated before the recording starts

# A control fish, and the spread of each trait's logarithm between shoals.
TRAITS = {
    "push": (2.7, 0.15),  # cm/s added by a beat
    "beats": (2.2, 0.08),  # a second
    "wobble": (0.35, 0.12),  # random turning at a beat
    "attraction": (0.3, 0.25),
    "alignment": (0.25, 0.25),
    "freezing": (0.03, 0.4),  # bouts begun a second
    "darting": (0.02, 0.3),
    "height": (0.25, 0.4),  # the share of the water column; its spread is of the log odds
}

# Each group's traits, as multiples of the control's. For height, the odds are multiplied.
DESIGNS: dict[str, dict[str, dict[str, float]]] = {
    "species": {
        "zebrafish": {},
        "medaka": {"push": 0.4, "beats": 1.5, "darting": 0.3, "height": 5, "attraction": 0.5},
        "glass catfish": {"push": 0.7, "beats": 1.4, "wobble": 0.6, "height": 2.5},
    },
    "sex": {
        "mixed": {},
        "female": {"push": 0.85, "attraction": 1.6, "height": 0.7},
        "male": {"push": 1.2, "darting": 2, "attraction": 0.7},
    },
    "amputation": {
        "control": {},
        "amputated": {"push": 0.5, "beats": 1.2, "freezing": 3, "height": 0.4},
        "amputated + lidocaine": {"push": 0.7, "beats": 1.2, "freezing": 1.5, "height": 0.8},
        "lidocaine": {"push": 0.95},
    },
    "habituation": {
        f"{5 * step:02d}-{5 * step + 1:02d} min": {
            "height": 0.3 ** (0.5**step),
            "freezing": 3 ** (0.5**step),
            "darting": 3 ** (0.5**step),
            "attraction": 2 ** (0.5**step),
        }
        for step in range(5)
    },
    "ethanol": {
        "control": {},
        "ethanol 0.25%": {"push": 1.05, "attraction": 0.7, "alignment": 0.7, "height": 1.3},
        "ethanol 1%": {"push": 1.35, "darting": 3, "wobble": 1.5, "attraction": 0.5, "height": 2},
    },
}
PAPER_SHOALS = {"ethanol 0.25%": 2, "ethanol 1%": 2}  # every other group had three


def simulate(seed: int = 0, effect: float = 1.0, **options: Any) -> Shoals:
    """Return a simulated experiment, cleaned as `load` would clean it. `record` has the options.

    `effect` scales the differences between groups, and 0 removes them. Shoals and fish still
    differ from one another. The coordinate `state` of each recording holds the truth.
    """
    table, raw, provenance = record(seed, effect, **options)
    return assemble(table, raw, provenance, control=table["group"].iloc[0])


def record(
    seed: int = 0,
    effect: float = 1.0,
    *,
    design: str = "ethanol",
    shoals: int | None = 6,
    fish: int = 6,
    duration: float = 60.0,
    fps: float = 50.0,
    spread: float = 1.0,
) -> tuple[pd.DataFrame, dict[str, xr.DataArray], Provenance]:
    """Return the table of recordings and their positions in cm, with a tracker's faults.

    Parameters
    ----------
    design
        One of the paper's five experiments. In `"habituation"` every shoal is filmed five times.
    shoals
        In each group. None gives the paper's two or three.
    duration
        Of a recording, in seconds. The paper's are 300, and 60 for habituation.
    spread
        Scales the differences between shoals of one group.
    """
    require_choice("design", design, DESIGNS)
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"recording": f"{group} #{number}", "group": group, "shoal": f"shoal {number}"}
        for group in DESIGNS[design]
        for number in range(1, 1 + (shoals or PAPER_SHOALS.get(group, 3)))
    ).set_index("recording")
    if design == "habituation":
        table["timepoint"] = table["group"]
    else:
        table["shoal"] = table.index

    shoal, traits = pd.factorize(table["shoal"])[0], {}
    for name, (usual, deviation) in TRAITS.items():
        shift = effect * np.log([DESIGNS[design][group].get(name, 1) for group in table["group"]])
        own = spread * rng.normal(size=(len(table), 1)) + 0.6 * rng.normal(size=(len(table), fish))
        shift = shift[:, None] + deviation * own[shoal]
        traits[name] = expit(logit(usual) + shift) if name == "height" else usual * np.exp(shift)

    path, state = _swim(traits, round((SETTLE + duration) / TICK) + 1, rng)
    time = np.arange(round(duration * fps)) / fps
    ticks = (SETTLE + time) / TICK
    seen = CubicSpline(np.arange(len(path)), path)(ticks)
    attrs = {"fps": fps, "unit": "cm", "upright": True, "water": TANK[2], "centre": TANK[:2] / 2}
    coords = {"time": time, "individual": [str(n + 1) for n in range(fish)], "space": [*"xyz"]}
    raw = {
        name: xr.DataArray(
            _track(seen[:, row], fps, rng), coords, [*coords], "position", attrs
        ).assign_coords(state=(("time", "individual"), state[ticks.astype(int), row]))
        for row, name in enumerate(table.index)
    }
    source = f"Simulated data: the {design} design, seed {seed}. No fish was recorded."
    return table, raw, Provenance(source)


def _swim(
    traits: dict[str, np.ndarray], ticks: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return positions (tick, recording, fish, 3) and the numbers of the states."""
    shape = traits["push"].shape
    place = TANK * rng.uniform(0.2, 0.8, (*shape, 3))
    place[..., 2] = TANK[2] * traits["height"]
    heading, speed, state = np.zeros((*shape, 3)), np.zeros(shape), np.ones(shape, np.int8)
    heading[..., 0] = 1
    pull, align = (traits[name][..., None] for name in ("attraction", "alignment"))
    path, states = np.empty((ticks, *shape, 3)), np.empty((ticks, *shape), np.int8)
    # By state: the rate of going back to cruising, and multiples of the beats, push and wobble.
    leave, beats, push, wobble = np.array([[0.25, 0, 0.5], [0.3, 1, 1.7], [0.3, 1, 1.8], [1, 1, 2]])
    whim = rng.normal(size=(shape[0], 1))  # moves a whole shoal up and down, over about 10 s
    for tick in range(ticks):
        whim += -whim * TICK / 10 + np.sqrt(2 * TICK / 10) * rng.normal(size=whim.shape)
        liked = TANK[2] * expit(logit(traits["height"]) + 1.2 * whim)
        switch, beat = rng.random((2, *shape)) / TICK
        new = np.where(switch < traits["freezing"], 0, 1 + (switch > 1 / TICK - traits["darting"]))
        state = np.where(state == 1, new, np.where(switch < leave[state], 1, state))
        beating = beat < traits["beats"] * beats[state]

        offset = place[:, None] - place[:, :, None]  # from each fish to each other
        distance = length(offset)[..., None] + 1e-9
        social = pull * (offset / distance * np.tanh(distance / 3 - 1)).mean(axis=2)
        social += align * heading.mean(axis=1, keepdims=True)
        walls = 2 * (np.exp(-place / 1.2) - np.exp((place - TANK) / 1.2))
        noise = rng.normal(size=(*shape, 3)) * (traits["wobble"] * wobble[state])[..., None]
        wish = heading + social + walls + noise
        wish[..., 2] = 0.7 * wish[..., 2] + 0.06 * (liked - place[..., 2])
        heading = np.where(beating[..., None], wish / length(wish)[..., None], heading)

        gain = traits["push"] * push[state] * rng.gamma(6, 1 / 6, shape)
        speed = speed * np.exp(-TICK / GLIDE) + beating * gain
        place = (place + TICK * speed[..., None] * heading).clip(0.2, TANK - 0.2)
        path[tick], states[tick] = place, state
    return path, states


def _track(path: np.ndarray, fps: float, rng: np.random.Generator) -> np.ndarray:
    """Add jitter, gaps that are mostly short, and rare jumps to another place."""
    n, fish, _ = path.shape
    seen = path + rng.normal(0, 0.006, path.shape)
    gaps = rng.poisson(0.08 * rng.lognormal(0, 0.4) * fish * n / fps)
    lengths = np.ceil(fps * rng.lognormal(np.log(0.15), 1, gaps)).astype(int)
    for start, who, frames in zip(*rng.integers([n, fish], size=(gaps, 2)).T, lengths, strict=True):
        seen[start : start + frames, who] = np.nan
    start, who = rng.integers([n, fish], size=(rng.poisson(0.01 * fish * n / fps), 2)).T
    seen[start, who] = TANK * rng.random((len(start), 3))
    return seen
