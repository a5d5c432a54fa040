"""What the pigs of a simulated pen do: walk, root, run, lie in huddles, pile up and take shelter.

Distances are pig lengths. Rests are far shorter than real ones, so that minutes hold many moves.
"""

import math
from dataclasses import dataclass

import numpy as np

from herdmark.core.arrays import Array
from herdmark.synth.chance import Rng, rotation

STEP_S = 0.1
_LYING, _ROOTING, _WALKING, _TO_BED = range(4)
_DISCS = np.array([-0.3, 0, 0.28])
_WARM_UP_S = 60
_FIDGET_S, _GLIMPSE_S = 25, 3
"""How long an ear stays as it is, on a lying pig and on one that is up."""


@dataclass(frozen=True)
class Life:
    """Each array has a row for each `STEP_S` and a column for each pig."""

    places: Array
    headings: Array
    postures: Array
    """A number that changes whenever she lies down or gets up."""
    layers: Array
    """Higher ones cover lower ones."""
    ears: Array
    """From 0 to 1, drawn afresh whenever her ear moves. The lower, the better its tag shows."""


def live(
    rng: Rng, pigs: int, pen: Array, shelter: Array, seconds: float, rest_s: float, girth: float
) -> Life:
    """`pen` is its width and height, and `shelter` the far corner of a roof at the origin.

    `girth` is how far apart two spines stay, unless a pig climbs.
    """
    herd = _Herd(rng, pigs, pen, shelter, rest_s, girth)
    steps = [herd.step() for _ in range(math.ceil((_WARM_UP_S + seconds) / STEP_S) + 2)]
    return Life(*map(np.array, zip(*steps[round(_WARM_UP_S / STEP_S) :], strict=True)))


class _Herd:
    def __init__(
        self, rng: Rng, pigs: int, pen: Array, shelter: Array, rest_s: float, girth: float
    ) -> None:
        self._rng, self._pen, self._shelter, self._rest_s = rng, pen, shelter, rest_s
        self._girth = girth
        self._places = rng.uniform(0.5, pen - 0.5, (pigs, 2))
        self._headings = rng.uniform(0, 2 * math.pi, pigs)
        self._doing = np.full(pigs, _ROOTING)
        self._left_s = rng.uniform(0, 5, pigs)
        self._goals, self._bed_headings = self._places.copy(), self._headings.copy()
        self._paces, self._speeds, self._turning = np.zeros((3, pigs))
        self._climbs = np.zeros(pigs, bool)
        self._postures, self._layers = rng.integers(1 << 30, size=pigs), rng.random(pigs) + 1e6
        self._ears, self._steps = rng.random(pigs), 0

    def step(self) -> tuple[Array, ...]:
        rng, count = self._rng, len(self._places)
        self._steps += 1
        self._left_s -= STEP_S
        to_goal = self._goals - self._places
        away, going = np.hypot(*to_goal.T), self._doing >= _WALKING
        for pig in np.flatnonzero((self._left_s < 0) | (going & (away < 0.08))):
            self._choose(int(pig))
        up = self._doing != _LYING
        settling = (self._doing == _TO_BED) & (away < 0.6)
        wanted = np.where(settling, self._bed_headings, np.arctan2(to_goal[:, 1], to_goal[:, 0]))
        off = (wanted - self._headings + math.pi) % (2 * math.pi) - math.pi
        self._turning += -0.08 * self._turning + rng.normal(0, 0.1, count)
        limit = 0.9 + self._paces
        self._headings += STEP_S * up * (self._turning + going * (2 * off).clip(-limit, limit))
        pace = np.where(going, self._paces * np.cos(off).clip(0) * ~settling, self._turning * 0.12)
        self._speeds += 0.25 * (pace * up - self._speeds)
        ahead = np.column_stack([np.cos(self._headings), np.sin(self._headings)])
        self._places += STEP_S * ahead * self._speeds[:, None]
        self._places += STEP_S * 0.25 * settling[:, None] * to_goal / (away[:, None] + 0.01)
        self._jostle(ahead, up)

        moved = rng.random(count) < STEP_S / np.where(up, _GLIMPSE_S, _FIDGET_S)
        self._ears = np.where(moved, rng.random(count), self._ears)
        self._headings += moved * ~up * rng.normal(0, 0.03, count)
        state = self._places, self._headings, self._postures, self._layers, self._ears
        return tuple(values.copy() for values in state)

    def _jostle(self, ahead: Array, up: Array) -> None:
        """Pigs give way to each other and to the walls, unless they climb."""
        discs = self._places[:, None] + ahead[:, None] * _DISCS[:, None]
        apart = discs[:, :, None, None] - discs
        distance = np.hypot(apart[..., 0], apart[..., 1]) + 1e-6
        room = self._girth * np.where(up[:, None] | up, 1, 0.85) * (1 - np.eye(len(up)))
        room *= np.where(self._climbs[:, None] | self._climbs, 0.55, 1)
        pressed = (room[:, None, :, None] - distance).clip(0) / distance
        push = (apart * pressed[..., None]).sum((2, 3)) * np.where(up, 0.12, 0.02)[:, None, None]
        push += (discs.clip(0.2, self._pen - 0.2) - discs) * 0.2
        self._places += push.sum(1).clip(-0.08, 0.08)
        twist = (push[..., 1] * ahead[:, :1] - push[..., 0] * ahead[:, 1:]) @ _DISCS
        self._headings += (twist * 5).clip(-0.15, 0.15)

    def _choose(self, pig: int) -> None:
        rng, was = self._rng, self._doing[pig]
        if was == _TO_BED:
            doing, left_s = _LYING, rng.exponential(self._rest_s)
        elif was != _ROOTING:
            doing, left_s = _ROOTING, rng.exponential(8) + 1
        else:
            doing, left_s = _TO_BED if rng.random() < 0.3 else _WALKING, 18
            self._paces[pig] = rng.uniform(1, 2) if rng.random() < 0.08 else rng.uniform(0.25, 0.7)
            self._goals[pig] = rng.uniform(0.5, self._pen - 0.5)
            self._climbs[pig] = rng.random() < 0.15
            if doing == _TO_BED:
                self._make_bed(pig)
        if _LYING in (was, doing):
            self._postures[pig], self._ears[pig] = rng.integers(1 << 30), rng.random()
            self._layers[pig] = self._steps + 1e6 * (doing != _LYING)
        self._doing[pig], self._left_s[pig] = doing, left_s

    def _make_bed(self, pig: int) -> None:
        rng, lying = self._rng, np.flatnonzero(self._doing == _LYING)
        self._bed_headings[pig] = rng.uniform(0, 2 * math.pi)
        if (choice := rng.random()) < 0.12:
            self._goals[pig] = rng.uniform(0.35, 0.6, 2) * self._shelter
        elif choice < 0.85 and len(lying):
            mate = rng.choice(lying)
            flank = rng.choice([-1, 1]) * self._girth * (0.65 if self._climbs[pig] else 1.03)
            beside = rotation(self._headings[mate]) @ (rng.normal(0, 0.15), flank)
            self._goals[pig] = (self._places[mate] + beside).clip(0.4, self._pen - 0.4)
            self._bed_headings[pig] = self._headings[mate] + math.pi * (rng.random() < 0.4)
