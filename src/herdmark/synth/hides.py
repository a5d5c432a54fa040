"""The colours of pigs."""

import numpy as np

from herdmark.core.arrays import Array
from herdmark.synth.chance import Rng, pick


def skin_colour(rng: Rng) -> Array:
    """The pale pink of the white breeds, under any lamp."""
    green = rng.uniform(0.8, 0.96)
    return np.array([green + rng.uniform(-0.09, 0.1), green, 1]) * rng.uniform(190, 275)


def hide(rng: Rng, points: Array, extremities: Array, herd_colour: Array, coloured: float) -> Array:
    """A colour for each of a pig's `points`. `coloured` is the share of dark or spotted pigs."""
    u = rng.uniform

    def patches(frequency: float, rarity: float, sharpness: float) -> Array:
        waves = np.sin((points @ rng.normal(0, frequency, (3, 6)) + u(0, 7, 6)).astype(np.float32))
        return np.asarray(((waves.sum(1) / 1.7 - rarity) * sharpness).clip(0, 1)[:, None])

    colour = herd_colour * u(0.85, 1.05) * rng.normal(1, 0.015, 3)
    if rng.random() < 0.1:
        colour = (colour * 0.3 + colour.mean() * 0.7) * u(0.6, 0.9)
    colours = colour * (1 - extremities.clip(0, 1)[:, None] * np.array([0.2, 0.25, 0.05]) * u(0, 1))
    if rng.random() < coloured:
        dark = pick(rng, [np.full(3, u(25, 80)), np.array([0.4, 0.6, 1]) * u(80, 180)])
        saddle = np.abs(points[:, :1] - 0.42) > u(0.06, 0.15)
        colours += (dark - colours) * pick(rng, [1, saddle, patches(u(6, 25), u(0, 1.2), 5)])
    if rng.random() < 0.6:
        dirt = np.array([0.6, 0.8, 0.9]) * u(60, 190)
        colours += (dirt - colours) * patches(u(4, 30), u(-0.3, 1.2), u(0.4, 1.5)) * u(0.15, 0.7)
    if rng.random() < 0.12:  # stripes from lying on slats
        stripes = np.sin(points @ (u(50, 110), u(-50, 50), 0))[:, None].clip(0)
        colours *= 1 - stripes * patches(5, -0.3, 1) * u(0.1, 0.35)
    if rng.random() < 0.15:  # marking spray
        on_back = (points[:, 2:] > -0.03) & (points[:, :1] < 0.5)
        colours += (u(30, 230, 3) - colours) * patches(30, u(0.5, 1.4), 3) * on_back * u(0.4, 0.9)
    return np.asarray(colours)
