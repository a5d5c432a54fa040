"""`herdmark export alerts`: what a barn's visits say needs a person's eye.

Alerts are worked out afresh from the names as they stand, so a later roster or correction withdraws
those that it explains.
"""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import timedelta
from pathlib import Path

import numpy as np

from herdmark.alerts.feeding import drops, fasts, herd_spread
from herdmark.alerts.lost_tags import lost_tags
from herdmark.alerts.sensors import Outage, outages
from herdmark.core.times import UNDATED_UNTIL, day_of, day_start, duration, moment_at
from herdmark.core.visits import Alert, AlertKind, Decided
from herdmark.store.decisions import UNTIMED
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.feeders.feeding_days import FeedingDays, feeding_days
from herdmark.workflows.feeders.strangers import REPEATED, number_of, strangers_of
from herdmark.workflows.watching import PathLike

_UNSET_CLOCKS_S = 12 * 3600
"""Stations whose clocks were never set are taken to differ by up to this much."""
_RECORDING_S = 900
_FAULTS = {
    "no_visit": "the depth camera has shown no animal, so it or the feeder is out of order",
    "no_back": "no back has shown in the depth frames; check the lens and the camera's aim",
    "no_picture": "visits have had no colour frame, or video in step with them, to read tags in",
    "no_read": "no tag has been read; check the lens, the light and the zone",
}


def stored_alerts(barn: PathLike) -> list[Alert]:
    """In order of time."""
    with open_barn(Path(barn), "read") as opened:
        return alerts_of(opened)


def alerts_of(barn: Barn) -> list[Alert]:
    visits = [visit for visit in barn.decisions.between() if visit.encounter.station != UNTIMED]
    dated = [visit for visit in visits if visit.encounter.start > UNDATED_UNTIL]
    undated = visits[: len(visits) - len(dated)]
    strangers = strangers_of(barn)
    alerts = [*_strangers(barn, strangers), *_conflicts(barn, visits)]
    for own in filter(None, (dated, undated)):
        alerts += _of_absences(barn, own, strangers)
    return sorted(
        alerts, key=lambda a: (a.time.timestamp(), a.kind, a.animal or "", a.station or "")
    )


def _of_absences(
    barn: Barn, visits: Sequence[Decided], strangers: Collection[str]
) -> Iterator[Alert]:
    """Those that rest on something not being seen, and so need the sensors to be working."""
    stations = {visit.encounter.station for visit in visits}
    now = max(
        barn.evidence.last_frame(station) + barn.evidence.offset_s(station) for station in stations
    )
    ends = dict.fromkeys(
        stations, now - _UNSET_CLOCKS_S * (now < UNDATED_UNTIL and len(stations) > 1)
    )
    for station in stations:
        if last := barn.settings.station(station).until:
            ends[station] = min(ends[station], day_start(last, barn.zone))

    def recording(station: str, start: float, end: float) -> bool:
        offset = barn.evidence.offset_s(station)
        frames = barn.evidence.frames_between(station, start - offset, end - offset)
        times = [start - offset, *sorted(time for time, _ in frames), end - offset]
        return bool(np.diff(times).max() < _RECORDING_S)

    down = outages(visits, ends, recording)
    for outage in (outage for outage in down if outage.sure):
        since = f"for {duration(outage.end - outage.start)}{' now' * (not outage.over)}"
        message = f"{since}, {_FAULTS[outage.fault]}"
        yield _alert(barn, outage.start, "sensor_down", None, outage.station, message)
    yield from _lost_tags(barn, visits, down)
    yield from _feeding(barn, feeding_days(barn, visits, down, strangers, now), now)


def _lost_tags(barn: Barn, visits: Sequence[Decided], down: Sequence[Outage]) -> Iterator[Alert]:
    def watched(visit: Decided) -> bool:
        e = visit.encounter
        blind = (o.station == e.station and o.start <= e.start <= o.end for o in unreading)
        return visit.claims.pictured and not any(blind)

    unreading = [outage for outage in down if outage.fault == "no_read"]
    for lost in lost_tags([visit for visit in visits if watched(visit)]):
        last = moment_at(lost.last_read.encounter.start, barn.zone)
        message = (
            f"tag {lost.last_read.claims.number} has not been read in her {lost.unread} visits "
            f"since {last:%Y-%m-%d %H:%M}, and used to be in {lost.rate:.0%}: it is lost or dirty"
        )
        yield _alert(barn, lost.noticed.encounter.end, "tag_lost", lost.animal, None, message)


def _feeding(barn: Barn, fed: FeedingDays, now: float) -> Iterator[Alert]:
    ends = [min(day_start(day + timedelta(1), barn.zone) - 1, now) for day in fed.days]
    spreads = herd_spread(fed.seconds), herd_spread(fed.kilograms)
    for animal, seconds, kilograms in zip(fed.animals, fed.seconds, fed.kilograms, strict=True):
        for day in fasts(seconds):
            others = f"; visits with no name that day: {fed.unnamed[day]:.0f}"
            message = f"no visit on {fed.days[day]}{others * bool(fed.unnamed[day])}"
            yield _alert(barn, ends[day], "not_fed", animal, None, message)
        weighed = (kilograms > 0).sum() > (seconds > 0).sum() / 2
        amounts = np.where(seconds == 0, 0, kilograms) if weighed else seconds
        for drop in drops(amounts, spreads[bool(weighed)]):
            amount, habit = (
                f"{x:.2f} kg" if weighed else duration(x) for x in (drop.amount, drop.habit)
            )
            when = f"a day for {drop.days} days" if drop.days > 1 else f"on {fed.days[drop.day]}"
            message = f"{amount} at the feeder {when}, against her usual {habit}"
            yield _alert(barn, ends[drop.day], "feeding_dropped", animal, None, message)


def _strangers(barn: Barn, strangers: Mapping[str, list[Decided]]) -> Iterator[Alert]:
    for name, own in strangers.items():
        tag = f", and her tag reads {number}" if (number := number_of(own)) else ""
        message = (
            f"an unknown back has come {len(own)} times{tag}; to name her: "
            f"herdmark gallery enrol ANIMAL --stranger {name}"
        )
        noticed = own[REPEATED - 1].encounter
        yield _alert(barn, noticed.end, "stranger", None, noticed.station, message)


def _conflicts(barn: Barn, visits: Sequence[Decided]) -> Iterator[Alert]:
    """Like conflicts on one day make one alert."""
    alike = defaultdict(list)
    for visit in (visit for visit in visits if visit.decision.status == "conflict"):
        alike[day_of(visit.encounter.start, barn.zone), conflict_text(visit)].append(visit)
    for (_, text), own in alike.items():
        first, said = own[0].encounter, own[0].claims
        at = moment_at(round((first.start + first.end) / 2), barn.zone).isoformat()
        message = (
            f"{text}{f' ({len(own)} visits)' * (len(own) > 1)}; to settle it: "
            f"herdmark gallery enrol ANIMAL --station {shlex.quote(first.station)} --at {at}"
        )
        animal = said.back or said.label or said.tag or said.closest
        yield _alert(barn, first.start, "conflict", animal, first.station, message)


def conflict_text(visit: Decided) -> str:
    said = visit.claims
    if visit.decision.cause == "elsewhere":
        return f"{said.label or said.tag or said.closest} was at another station at the time"
    parts = [f"it is labelled {said.label}"] * bool(said.label)
    if said.number:
        whose = f", which is {said.tag}'s" if said.tag else ", which the roster lacks here"
        parts.append(f"the tag reads {said.number}{whose * (said.tag != said.number)}")
    if said.back:
        parts.append(f"the back is {said.back}'s")
    elif visit.decision.cause == "outvoted":
        parts.append("other visits' tags and backs say otherwise")
    elif len(parts) < 2:
        parts.append("the back is not hers")
    return ", but ".join(parts[:2]) + "".join(f", and {part}" for part in parts[2:])


def _alert(
    barn: Barn, time: float, kind: AlertKind, animal: str | None, station: str | None, message: str
) -> Alert:
    return Alert(moment_at(time, barn.zone), kind, animal, station, message)
