"""Simulated mice in a round arena, for the opening chapter."""

import numpy as np
import pandas as pd

RADIUS = 25.0  # cm
RATE = 5  # samples per second
CLIP = 200  # samples
MICE, CLIPS = 24, 20  # clips of each mouse
FEATURES = ["speed", "stillness", "turning", "distance_from_centre"]


def simulate(seed: int = 0, effect: float = 0.0) -> tuple[pd.DataFrame, np.ndarray]:
    """Simulate 40 s clips of mice, every second one `treated` and the rest `control`.

    Each mouse has its own pace, habit of pausing, twistiness and liking for the wall. The
    treatment raises pace by `effect` standard deviations between mice, and with 0 does nothing.

    Returns one row per clip, with `mouse`, `group` and `FEATURES`, and the paths in cm as
    (clip, sample, xy).
    """
    rng = np.random.default_rng(seed)
    mouse = np.repeat(np.arange(MICE), CLIPS)
    treated = mouse % 2 == 1
    pace, pausing, twist, wall = rng.normal(size=(4, MICE))[:, mouse]
    speed = 7 * np.exp(0.3 * (pace + effect * treated) + rng.normal(0, 0.03, len(mouse)))
    moving = rng.random((CLIP, len(mouse))) > 1 / (1 + np.exp(1 - 0.7 * pausing))
    turns = rng.normal(size=moving.shape) * 0.35 * np.exp(0.4 * twist)
    favourite = RADIUS * (0.65 + 0.15 * wall).clip(0.2, 0.95)  # distance from the centre

    # Positions and headings are complex numbers.
    position, heading = favourite * np.exp(2j * np.pi * rng.random((2, len(mouse))))
    path = []
    for turn, moves in zip(turns, moving, strict=True):
        outward = position / abs(position)
        heading = heading / abs(heading) * np.exp(1j * turn * moves)
        heading += 0.03 * outward * (favourite - abs(position)) * moves
        position = position + moves * speed / RATE * heading / abs(heading)
        position *= np.minimum(1, RADIUS / abs(position))
        path.append(position)
    paths = np.transpose(path)

    steps = np.diff(paths, axis=1)
    moved = abs(steps) > 1e-9
    both = moved[:, 1:] & moved[:, :-1]
    angles = abs(np.angle(steps[:, 1:] * steps[:, :-1].conj(), deg=True))
    table = pd.DataFrame(
        {
            "mouse": mouse + 1,
            "group": np.where(treated, "treated", "control"),
            "speed": abs(steps).sum(axis=1) / moved.sum(axis=1) * RATE,  # cm/s while moving
            "stillness": 1 - moved.mean(axis=1),
            "turning": (angles * both).sum(axis=1) / np.maximum(both.sum(axis=1), 1),  # deg/step
            "distance_from_centre": abs(paths).mean(axis=1),
        }
    )
    return table, np.stack([paths.real, paths.imag], axis=-1)
