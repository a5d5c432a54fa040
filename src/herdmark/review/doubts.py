"""What most needs a person's eye: tracks, visits and strangers, by the animal-time in doubt."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from herdmark.core.times import moment_at
from herdmark.review.visits import why_unnamed
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.strangers import strangers_of


@dataclass(frozen=True)
class Doubt:
    kind: Literal["tracks", "visits", "strangers"]
    key: str
    """A piece of the track, the visit's key, or the stranger."""
    seconds: float
    device: str
    start: datetime
    why: str


def doubts(barn: Barn, count: int = 30) -> list[Doubt]:
    """The weightiest first."""
    strangers, zone = strangers_of(barn), barn.zone
    found = [
        Doubt(
            "tracks", str(d.piece), d.seconds, d.camera, moment_at(d.start, zone),
            f"unsure of {d.animal}" if d.animal else "a pig with no name",
        )
        for d in barn.hours.doubts(count)
    ]  # fmt: skip
    found += [
        Doubt(
            "strangers", name, sum(v.encounter.end - v.encounter.start for v in own),
            own[-1].encounter.station, moment_at(own[0].encounter.start, zone),
            f"a stranger, in {len(own)} visits",
        )
        for name, own in strangers.items()
    ]  # fmt: skip
    found += [
        Doubt(
            "visits", str(e.parts[0]), e.end - e.start, e.station, moment_at(e.start, zone),
            why_unnamed(visit) or "",
        )
        for visit in barn.decisions.in_doubt(count, list(strangers))
        for e in [visit.encounter]
    ]  # fmt: skip
    return sorted(found, key=lambda doubt: -doubt.seconds)[:count]
