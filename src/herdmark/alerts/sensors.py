"""Which sensors were down, and so when nothing can be said of which animals."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from herdmark.alerts.silences import empty_spells, failing_runs
from herdmark.core.times import DAY_S
from herdmark.core.visits import Decided

Fault = Literal["no_visit", "no_back", "no_picture", "no_read"]
_REGULARS_S = 14 * DAY_S
_A_GROUP = 3


@dataclass(frozen=True)
class Outage:
    station: str
    fault: Fault
    start: float
    end: float
    over: bool
    regulars: frozenset[str]
    """The animals who used the station before."""
    sure: bool = True

    @property
    def blinds(self) -> bool:
        """Whether visits go unseen, and not only tags."""
        return self.fault in ("no_visit", "no_back")


def outages(
    visits: Sequence[Decided],
    ends: Mapping[str, float],
    recording: Callable[[str, float, float], bool],
) -> list[Outage]:
    """`ends` say until when each station should have worked.

    `recording` says whether frames kept coming from a station throughout a span.
    """
    stations = defaultdict(list)
    for visit in visits:
        stations[visit.encounter.station].append(visit)
    found: list[Outage] = []
    for station, own in stations.items():
        for outage in _of_station(station, own, ends[station]):
            # Frames of an empty stall do show that its one or two animals stayed away.
            empty = outage.fault == "no_visit" and len(outage.regulars) < _A_GROUP
            if not (empty and recording(station, outage.start, outage.end)):
                found.append(outage)
    return found


def _of_station(station: str, visits: list[Decided], until: float) -> Iterator[Outage]:
    def outage(fault: Fault, start: float, end: float, sure: bool = True) -> Outage:
        before = (v for v in visits if start - _REGULARS_S < v.encounter.start <= start)
        regulars = frozenset(v.decision.animal for v in before if v.decision.animal)
        return Outage(station, fault, start, end, end < until, regulars, sure)

    spans = [(visit.encounter.start, visit.encounter.end) for visit in visits]
    for silence in empty_spells(spans, until):
        yield outage("no_visit", silence.start, silence.end, silence.sure)
    working: dict[Fault, Callable[[Decided], bool]] = {
        "no_back": lambda visit: bool(visit.encounter.usable),
        "no_picture": lambda visit: visit.claims.pictured,
        "no_read": lambda visit: bool(visit.claims.number),
    }
    for fault, works in working.items():
        runs = list(failing_runs([works(visit) for visit in visits]))
        for first, last in runs:
            run = visits[first:last]
            # One animal who has lost her tag is no fault of the camera's.
            animals = {visit.decision.animal for visit in run}
            if fault != "no_read" or len(animals) >= _A_GROUP or animals == {None}:
                end = visits[last].encounter.start if last < len(visits) else until
                yield outage(fault, run[0].encounter.start, end)
        # What a fault explains must not give a second alert.
        explained = {place for run in runs for place in range(*run)}
        visits = [visit for place, visit in enumerate(visits) if place not in explained]
