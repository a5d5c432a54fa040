"""One animal: her days, her latest visits, and the pictures behind her name."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import islice

from herdmark.core.errors import NotFoundError
from herdmark.core.times import day_of, day_start, moment_at
from herdmark.core.visits import Alert
from herdmark.review.herd import Animal, animals
from herdmark.review.tracks import Crop, crops_on
from herdmark.review.visits import VisitView, view_of
from herdmark.store.hours import HOUR_S, Hour
from herdmark.workflows.barn import Barn

TIMELINE_DAYS, _VISITS, _CROPS, _CROP_HOURS = 14, 12, 16, 4


@dataclass
class DayTotals:
    """A day on which she was named nowhere has no row."""

    day: date
    visits: int = 0
    feeder_s: float = 0
    intake_kg: float | None = None
    named_s: float = 0
    active_s: float = 0


@dataclass(frozen=True)
class Stay:
    """A visit, or an hour in which a camera named her for a `share` of the time."""

    start: datetime
    seconds: float
    device: str
    visit: int | None
    share: float = 1


@dataclass(frozen=True)
class History:
    animal: Animal
    until: date | None
    """The last day of the timeline, the visits and the crops."""
    days: list[DayTotals]
    timeline: list[Stay]
    visits: list[VisitView]
    """Latest first."""
    crops: list[Crop]
    """From the pens' video."""
    alerts: list[Alert]


def history(barn: Barn, name: str, until: date | None = None) -> History:
    if not (found := animals(barn, only=name)):
        raise NotFoundError(f"no animal {name}")
    visits, hours, zone = barn.decisions.of(name), barn.hours.of(name), barn.zone
    totals: dict[date, DayTotals] = {}

    def on(at: float) -> DayTotals:
        day = day_of(at, zone)
        return totals.get(day) or totals.setdefault(day, DayTotals(day))

    for visit in visits:
        own = on(visit.encounter.start)
        own.visits += 1
        own.feeder_s += visit.encounter.end - visit.encounter.start
        if visit.intake_kg is not None:
            own.intake_kg = (own.intake_kg or 0) + visit.intake_kg
    for hour in hours:
        own = on(hour.last)
        own.named_s += hour.named_s
        own.active_s += hour.active_s

    last = until or max(totals, default=date(1970, 1, 1))
    start, end = (day_start(last + timedelta(n), zone) for n in (1 - TIMELINE_DAYS, 1))
    visits = [visit for visit in visits if visit.encounter.start < end]
    hours = [hour for hour in hours if hour.last < end]
    timeline = [
        Stay(moment_at(h.hour * HOUR_S, zone), HOUR_S, h.camera, None, min(h.named_s / HOUR_S, 1))
        for h in hours
        if h.last >= start
    ] + [
        Stay(moment_at(e.start, zone), e.end - e.start, e.station, e.parts[0])
        for e in (visit.encounter for visit in visits)
        if e.start >= start
    ]
    return History(
        found[0],
        last if totals else None,
        [totals[day] for day in sorted(totals)],
        timeline,
        [view_of(barn, visit) for visit in visits[:_VISITS]],
        _crops(barn, name, hours),
        barn.alerts.of(name, zone),
    )


def _crops(barn: Barn, name: str, hours: list[Hour]) -> list[Crop]:
    clips = (
        clip
        for hour in hours[:_CROP_HOURS]
        for clip in reversed(
            list(barn.clips.with_crops(hour.camera, hour.hour * HOUR_S, hour.last))
        )
    )
    crops = crops_on(barn, clips, lambda c, p: (*c.naming.animals, None)[p["animal"]] == name)
    return list(islice(crops, _CROPS))
