"""The herd at a glance: when each animal last fed and was last seen, and who is overdue."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from herdmark.core.ordering import natural
from herdmark.core.times import UNDATED_UNTIL, day_of, day_start, moment_at
from herdmark.core.visits import Alert
from herdmark.identity.roster import Roster
from herdmark.store.decisions import UNTIMED
from herdmark.workflows.barn import Barn

UNSEEN_S = 3600
_ALERT_DAYS = 3


@dataclass(frozen=True)
class Animal:
    animal: str
    tags: list[str]
    pen: str | None
    present: bool
    """False once the roster no longer lists her, or she is retired."""
    last_fed: datetime | None
    visits_today: int
    last_seen: datetime | None
    """In a pen's video."""
    camera: str | None


@dataclass(frozen=True)
class Today:
    fed_until: datetime | None
    """The last frame of any station. Its day is today at the feeders."""
    seen_until: datetime | None
    """The end of the last video."""
    not_fed: list[Animal]
    """Those with no named visit today."""
    unnamed_visits: int
    """Of today. Any of these may be theirs."""
    not_seen: list[Animal]
    """Those whom their camera has not named in its last hour."""
    alerts: list[Alert]


def names(barn: Barn) -> list[str]:
    """All that the roster or any decision knows."""
    known = Roster(barn.evidence.roster()).animals.union(
        barn.decisions.animals(), barn.hours.animals()
    )
    return sorted(known, key=natural)


def animals(barn: Barn, only: str | None = None) -> list[Animal]:
    fed_until, roster = _fed_until(barn), Roster(barn.evidence.roster())
    now = max(fed_until or 0, *_seen_until(barn).values(), 0)
    listed = defaultdict(list)
    for entry in roster.on(day_of(now, barn.zone) if now > UNDATED_UNTIL else None).entries:
        listed[entry.animal].append(entry)
    retired = {s.animal: s.start for s in barn.evidence.statements("retire").values()}
    day = day_of(fed_until or 0, barn.zone)
    visits = Counter(visit.decision.animal for visit in barn.decisions.between(day, day))
    rows = []
    for name in (name for name in names(barn) if only in (None, name)):
        fed = next((visit.encounter.end for visit in barn.decisions.of(name, count=1)), None)
        seen = max(barn.hours.of(name, count=4), key=lambda hour: hour.last, default=None)
        gone = name in retired and retired[name] > (fed or 0)
        rows.append(
            Animal(
                name, [entry.tag for entry in listed[name]],
                next((entry.pen for entry in listed[name]), None),
                bool(listed[name] or name not in roster.animals) and not gone,
                _moment(barn, fed), visits[name],
                _moment(barn, seen and seen.last), seen and seen.camera,
            )
        )  # fmt: skip
    return rows


def today(barn: Barn) -> Today:
    herd, fed_until, ends = (
        [a for a in animals(barn) if a.present],
        _fed_until(barn),
        _seen_until(barn),
    )
    # One who has never shown is looked for wherever her pen-mates do.
    feeding, filmed = ({a.pen for a in herd if getattr(a, at)} for at in ("last_fed", "last_seen"))
    not_fed = [
        a
        for a in herd
        if not a.visits_today and (a.last_fed or (not a.last_seen and a.pen in feeding))
    ]
    not_seen = [
        a
        for a in herd
        if (
            a.last_seen.timestamp() < ends[a.camera or ""] - UNSEEN_S
            if a.last_seen
            else not a.last_fed and a.pen in filmed
        )
    ]
    day = day_of(fed_until or 0, barn.zone)
    return Today(
        _moment(barn, fed_until),
        _moment(barn, max(ends.values(), default=None)),
        sorted(not_fed, key=lambda a: a.last_fed.timestamp() if a.last_fed else 0),
        sum(not visit.decision.animal for visit in barn.decisions.between(day, day)),
        sorted(not_seen, key=lambda a: a.last_seen.timestamp() if a.last_seen else 0),
        barn.alerts.since(day_start(day - timedelta(_ALERT_DAYS - 1), barn.zone), barn.zone),
    )


def _fed_until(barn: Barn) -> float | None:
    evidence = barn.evidence
    stations = (station for station in evidence.stations() if station != UNTIMED)
    return max((evidence.last_frame(s) + evidence.offset_s(s) for s in stations), default=None)


def _seen_until(barn: Barn) -> dict[str, float]:
    ends = {camera: barn.videos.last_end(camera) for camera in barn.videos.cameras()}
    return {camera: end for camera, end in ends.items() if end is not None}


def _moment(barn: Barn, at: float | None) -> datetime | None:
    return None if at is None else moment_at(round(at, 3), barn.zone)
