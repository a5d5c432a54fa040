"""Scoring named visits against the truth."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass

from herdmark.core.visits import Decided, Record


@dataclass(frozen=True)
class VisitScore:
    """Counts. Those of visits are of enrolled animals, except where they say strangers."""

    visits: int = 0
    right: int = 0
    wrong: int = 0
    """Names given to another animal's visit, strangers included."""
    named: int = 0
    strangers: int = 0
    strangers_named: int = 0
    frames: int = 0
    frames_closest: int = 0
    frames_gated: int = 0
    frames_gated_right: int = 0

    def __add__(self, other: VisitScore) -> VisitScore:
        return VisitScore(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def precision(self) -> float:
        return self.right / max(self.right + self.wrong, 1)

    @property
    def coverage(self) -> float:
        """The share of all visits that were rightly named."""
        return self.right / max(self.visits, 1)


class Truth:
    """True visits, whose `feeder` is their station."""

    def __init__(self, visits: Iterable[Record]) -> None:
        self._at: dict[str, list[Record]] = defaultdict(list)
        for visit in sorted(visits, key=lambda visit: visit.start):
            self._at[visit.feeder].append(visit)

    def during(self, station: str, start: float, end: float) -> list[tuple[float, Record]]:
        """Those that overlap a span, with how many seconds they do, the most first."""
        own = self._at[station]
        last = bisect_right(own, end + 1, key=lambda visit: visit.start)
        overlaps = [
            (min(end, v.end) - max(start, v.start) + 1, v) for v in own[max(last - 10, 0) : last]
        ]
        return sorted((pair for pair in overlaps if pair[0] > 0), key=lambda pair: -pair[0])


def score_visits(decided: Iterable[Decided], truth: Truth, enrolled: Collection[str]) -> VisitScore:
    """A true visit has the name of the row that covers most of it, so two animals taken for one
    cost a wrong name. So does any row that misnames the animal whom it mostly shows."""
    names: dict[Record, tuple[float, str | None]] = {}
    claims = set()
    for row in decided:
        overlaps = truth.during(row.encounter.station, row.encounter.start, row.encounter.end)
        for seconds, visit in overlaps:
            if seconds > names.get(visit, (0, None))[0]:
                names[visit] = seconds, row.decision.animal
        if overlaps:
            claims.add((overlaps[0][1], row.decision.animal))
    claims |= {(visit, name) for visit, (_, name) in names.items()}
    wrong = {visit for visit, name in claims if name not in (None, visit.animal)}
    known = {visit: name for visit, (_, name) in names.items() if visit.animal in enrolled}
    return VisitScore(
        visits=len(known),
        right=sum(name == visit.animal and visit not in wrong for visit, name in known.items()),
        wrong=len(wrong),
        named=sum(name is not None for name in known.values()),
        strangers=len(names) - len(known),
        strangers_named=len(wrong - set(known)),
    )
