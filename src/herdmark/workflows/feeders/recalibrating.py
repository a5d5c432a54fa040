"""Going through a barn's undecided days in order: enrol, name, audit, recalibrate, store.

A day's outcome depends only on the evidence and on the days before it. So it does not matter how
the frames were split among calls, or where a run was killed.
"""

import math
from collections.abc import Collection, Iterator, Mapping
from datetime import date, timedelta

from herdmark.backs.gallery import TEACHING
from herdmark.core.backbone import Gallery
from herdmark.core.times import day_of, day_start
from herdmark.core.visits import Decided
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.auditing import agreement, audit
from herdmark.workflows.feeders.calendar import Calendar
from herdmark.workflows.feeders.enrolling_by_tag import enrol_by_tag, hold
from herdmark.workflows.feeders.learning import LOOK_BACK_DAYS, Learning
from herdmark.workflows.feeders.strangers import group_strangers

_TRUSTED_VISITS = 2
_UNSURE = "unknown", "ambiguous"


def decide_days(barn: Barn) -> None:
    for _ in deciding_days(barn):
        pass


def deciding_days(barn: Barn) -> Iterator[date]:
    """Gives each day once it is stored. Evidence that comes in between waits for the next time."""
    with barn.transaction:
        barn.evidence.begin_deciding()
        calendar = Calendar(barn)
        first = _first_undecided(calendar)
    gallery = barn.gallery_before(first)
    for day in (day for day in calendar.runs if day >= first):
        with barn.transaction:
            barn.galleries.replace_from(first)
            gallery = _decide(Learning(calendar, day, gallery))
            first = day + timedelta(1)
            barn.evidence.decided_until(day_start(first, barn.zone))
        yield day
    with barn.transaction:
        barn.evidence.decided_until(math.inf)


def _first_undecided(calendar: Calendar) -> date:
    barn = calendar.barn
    since, given = barn.evidence.undecided_from, barn.decisions.given()
    stale = (
        day
        for day in calendar.runs
        if calendar.end(day) >= since or given.get(day) != calendar.given(day)
    )
    first = next(stale, date.max)
    if math.isfinite(since) and first != date.max:  # a corrected clock leaves its old days empty
        first = min(first, day_of(since, barn.zone))
    while (earlier := barn.decisions.first_judged_since(first)) < first:
        first = earlier
    return first


def _decide(learning: Learning) -> Gallery:
    barn, day, before = learning.barn, learning.day, learning.gallery
    if labelled := learning.today.lessons(before):
        learning.gallery = before.enrolled(labelled)
    visits = learning.today.decided(learning.gallery)
    learning.put(visits, day, learning.gallery)
    barn.decisions.set_day(day, learning.calendar.given(day), *agreement(visits))

    newcomers = _heed_tags(learning, before)
    changes = learning.changes
    changes += [f"enrolled {_some(newcomers)}"] * bool(newcomers)
    changes += [f"learned from {len(labelled)} labelled visits"] * bool(labelled)
    if (sure := learning.sure_lessons()) and before.animals:
        animals = learning.gallery.animals
        trusted = (v for a in animals for v in barn.decisions.trusted(a, day, _TRUSTED_VISITS))
        learning.gallery = learning.gallery.recalibrated(sure, learning.lessons(trusted))
        changes.append(f"recalibrated on {len(sure)} sure visits")
        if newcomers:  # their profiles now rest on more than their first visits
            learning.look_back(
                lambda v: v.decision.status in _UNSURE and v.claims.closest in newcomers, newcomers
            )
    group_strangers(learning)
    gallery = learning.gallery
    if changes:
        until = learning.calendar.end(day)
        barn.galleries.add(day, until, len(gallery.animals), "; ".join(changes), gallery.save())
    return gallery


def _heed_tags(learning: Learning, before: Gallery) -> set[str]:
    """Audit, enrol, and name again what that puts in doubt. Gives who is new since `before`."""
    judges = learning.gallery
    if doubted := audit(learning):
        learning.look_back(lambda v: _rests_on(v, learning, doubted), since=min(doubted.values()))
    stayed = set(before.animals).intersection(learning.gallery.animals)
    outvoted = enrol_by_tag(learning, doubted)
    if newcomers := set(learning.gallery.animals) - stayed:

        def in_doubt(visit: Decided) -> bool:
            judged = learning.gallery is judges and learning.calendar.day_of(visit) == learning.day
            return visit.encounter.parts in outvoted or (
                _may_be_new(visit, newcomers) and not judged
            )

        learning.look_back(in_doubt, newcomers)
    hold(learning, outvoted)
    return newcomers


def _rests_on(visit: Decided, learning: Learning, doubted: Mapping[str, date]) -> bool:
    """Whether one of the doubted profiles has named it, or kept a name from it."""
    said, day = visit.claims, learning.calendar.day_of(visit)
    if not visit.decision.animal and (learning.day - day).days <= LOOK_BACK_DAYS:
        return visit.decision.status != "conflict" or not doubted.keys().isdisjoint(
            (said.tag, said.back)
        )
    return not said.label and any(
        animal in doubted and day >= doubted[animal]
        for animal in (visit.decision.animal, said.back, said.tag)
        if animal
    )


def _may_be_new(visit: Decided, newcomers: Collection[str]) -> bool:
    decision = visit.decision
    if decision.status == "conflict":
        return visit.claims.tag in newcomers
    return not decision.animal or (
        decision.basis == "back" and (decision.confidence or 0) < TEACHING
    )


def _some(animals: set[str]) -> str:
    return ", ".join(sorted(animals)) if len(animals) <= 12 else f"{len(animals)} animals"
