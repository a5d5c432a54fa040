"""A seeded barn of sows at feeding stations: who comes when, and what the cameras record."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.depth import FRAME_S, Depth
from herdmark.core.plan import Plan
from herdmark.core.times import DAY_S
from herdmark.core.visits import Record
from herdmark.synth import bodies
from herdmark.synth.chance import Rng, pick
from herdmark.synth.stations import Station

FIRST_DAY = datetime(2026, 1, 5, tzinfo=UTC).timestamp()
_TERM_DAYS = 110
_BACK_TO_BACK = 0.12
_WITHIN_VISIT = 0.8
"""How much she moves during a visit, against how much one visit differs from the next."""
_STEADINESS = 0.75
"""How alike one frame's posture is to the last."""


class FeederBarn:
    """`shapes` are measured height fields, as `synth.bodies` lays them out, to use as the sows."""

    def __init__(self, plan: Plan, shapes: Sequence[Array] = ()) -> None:
        self.plan, rng = plan, np.random.default_rng([plan.seed, 0])
        self.sows = [str(401 + 7 * i) for i in range(plan.sows)]
        self.strangers = [f"stranger {i + 1}" for i in range(plan.strangers)]
        order = rng.permutation(len(shapes))
        self._bodies = {
            name: bodies.with_life(rng, shapes[order[i]])
            if shapes
            else bodies.drawn_body(rng, plan.likeness)
            for i, name in enumerate(self.sows + self.strangers)
        }
        self._spreads = np.array(list(bodies.POSTURE.values())) * plan.unrest
        self._habits = {name: rng.normal(0, 0.3 * self._spreads) for name in self._bodies}
        self.stations = {
            f"Camera{i + 1}": Station(rng, i, plan.distance_m, plan.width_px, plan.unrest)
            for i in range(plan.stations)
        }
        self.feeders = dict(
            zip(self.stations, (f"F{n + 1}" for n in rng.permutation(plan.stations)), strict=True)
        )
        self.offsets = {name: FIRST_DAY - int(rng.integers(600, 30_000)) for name in self.stations}
        """Each camera's clock runs this far behind."""
        if plan.clocks_set:
            self.offsets = dict.fromkeys(self.stations, 0)
        self.truth = [visit for day in range(plan.days) for visit in self._day(rng, day)]
        """Its `feeder` is the camera's name."""

    def _day(self, rng: Rng, day: int) -> list[Record]:
        animals = (self.sows + self.strangers * (day > 0)) * self.plan.visits_a_day
        arrivals = FIRST_DAY + day * DAY_S + np.sort(rng.uniform(0.2, 0.85, len(animals))) * DAY_S
        free: dict[str, float] = {}
        visits: list[Record] = []
        for arrival, animal in zip(
            arrivals.round(), map(str, rng.permutation(animals)), strict=True
        ):
            station = pick(rng, list(self.stations))
            start = max(float(arrival), free.get(station, 0) + 15, free.get(animal, 0) + 40)
            if (
                visits
                and rng.random() < _BACK_TO_BACK
                and free.get(animal, 0) + 40 < visits[-1].end
            ):
                station, start = visits[-1].feeder, visits[-1].end + FRAME_S
            frames = max(round(self.plan.frames * rng.lognormal(-0.1, 0.45)), 3)
            free[station] = free[animal] = start + (frames - 1) * FRAME_S
            visits.append(Record(station, start, free[animal], animal))
        return visits

    def log(self, days: int = 1) -> list[Record]:
        """What the feeders' RFID readers wrote in the first `days`."""
        rng = np.random.default_rng([self.plan.seed, 1])
        visits = [
            v for v in self.truth if v.start < FIRST_DAY + days * DAY_S and v.animal in self.sows
        ]
        wrong = rng.permutation(len(visits)) < round(self.plan.wrong_labels * len(visits))
        return [
            replace(
                visit,
                feeder=self.feeders[visit.feeder],
                start=visit.start - int(rng.integers(3)),
                end=visit.end + int(rng.integers(3)),
                animal=pick(rng, [s for s in self.sows if s != visit.animal])
                if mistaken
                else visit.animal,
                intake_kg=round((visit.end - visit.start) * rng.uniform(0.002, 0.004), 3),
            )
            for visit, mistaken in zip(visits, wrong, strict=True)
        ]

    def frames(self, visit: Record) -> Iterator[tuple[float, Depth]]:
        """Each frame of one of `truth`, with its time on the camera's own clock."""
        station, animal = self.stations[visit.feeder], visit.animal or ""
        rng = np.random.default_rng([self.plan.seed, int(visit.start), *visit.feeder.encode()])
        body, spreads = self._bodies[animal], self._spreads
        term = min((visit.start - FIRST_DAY) / DAY_S / _TERM_DAYS, 1)
        field = bodies.on_day(rng, body, term)
        stance, sway = self._habits[animal] + rng.normal(0, spreads), rng.normal(0, spreads)
        for time in np.arange(visit.start, visit.end + 1, FRAME_S).tolist():
            sway = _STEADINESS * sway + math.sqrt(1 - _STEADINESS**2) * rng.normal(0, spreads)
            posture = dict(
                zip(bodies.POSTURE, (stance + _WITHIN_VISIT * sway).tolist(), strict=True)
            )
            if rng.random() < 0.2:  # she rears up, into the camera's blind range
                posture["rise_m"] += rng.uniform(0.13, 0.2)
            picture = station.photograph(
                rng, bodies.posed(field, posture), body.standing_m, posture
            )
            yield time - self.offsets[visit.feeder], picture
