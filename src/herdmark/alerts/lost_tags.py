"""Whose tag, which used to be read, no longer is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from herdmark.alerts.silences import none_in
from herdmark.core.arrays import Array
from herdmark.core.visits import Decided

_CHANCE = 1.5e-4
"""How rarely a tag that is still there may go unread for so long. Raising it alerts sooner."""
_FEWEST_READS = 2
_HERD_VISITS = 12
"""Until her own read rate is known, the herd's counts as this many of her visits."""
_AROUND, _LEEWAY = 20, 1.3
"""A visit counts less if the station's reads in so many visits either side of it fall short of the
usual by more than this factor, as when the lens is dirty."""


@dataclass(frozen=True)
class LostTag:
    animal: str
    noticed: Decided
    last_read: Decided
    unread: int
    """Her visits since then."""
    rate: float


def lost_tags(visits: Sequence[Decided]) -> Iterator[LostTag]:
    """`visits` are in order, and are those at which a camera was looking for tags."""
    read = np.array([bool(visit.claims.number) for visit in visits])
    usual = np.cumsum(read) / np.arange(1, len(read) + 1)
    weights = _weights(visits, read, usual)
    hers = defaultdict(list)
    for place, visit in enumerate(visits):
        if visit.decision.animal:
            hers[visit.decision.animal].append(place)
    for animal, places in hers.items():
        hits, misses, since, unread, last = 0, 0.0, 0.0, 0, None
        for place in places:
            if read[place]:
                # A spell without a tag says nothing of how often the next one is read.
                hits, misses = hits + 1, misses + since * (last is not None or not hits)
                since, unread, last = 0.0, 0, place
                continue
            since, unread = since + weights[place], unread + 1
            if last is not None and hits >= _FEWEST_READS:
                herd = _HERD_VISITS * min(float(usual[place]), 0.95)
                if none_in(since, hits + herd, misses + _HERD_VISITS - herd) < _CHANCE:
                    yield LostTag(
                        animal, visits[place], visits[last], unread, hits / (hits + misses)
                    )
                    last = None


def _weights(visits: Sequence[Decided], read: Array, usual: Array) -> Array:
    stations = np.array([visit.encounter.station for visit in visits])
    animals = np.unique([v.decision.animal or "" for v in visits], return_inverse=True)[1]
    weights = np.ones(len(visits))
    for station in set(stations):
        (places,) = np.nonzero(stations == station)
        near = np.arange(len(places))[:, None] + np.arange(-_AROUND, _AROUND + 1)
        there = places[near.clip(0, len(places) - 1)]
        others = (near >= 0) & (near < len(places)) & (animals[there] != animals[places, None])
        expected = usual[places] * others.sum(1)
        weights[places] = (_LEEWAY * (read[there] * others).sum(1) + 1) / (expected + 1)
    return weights.clip(0, 1)
