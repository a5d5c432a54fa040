"""Going through a barn's undecided days in order: enrol, name, recalibrate, store.

A day's outcome depends only on the evidence and on the days before it. So it does not matter how
the frames were split among calls, or where a run was killed.
"""

import math
from collections import defaultdict
from datetime import date, timedelta
from importlib.metadata import version

from herdmark.core.backbone import Gallery, Lesson
from herdmark.core.times import day_of, day_start
from herdmark.core.visits import Clock
from herdmark.identity.roster import Roster
from herdmark.store.decisions import UNTIMED
from herdmark.store.galleries import digest
from herdmark.workflows.barn import Barn
from herdmark.workflows.gathering import presences
from herdmark.workflows.naming_days import Day

LOOK_BACK_DAYS = 14
"""When an animal is enrolled, unnamed visits of this many earlier days are tried again."""
_TRUSTED_VISITS = 2


def runs_by_day(barn: Barn) -> dict[date, list[tuple[float, list[int]]]]:
    """The corrected end and the keys of each unbroken run, under the day on which it starts."""
    clocks, days = barn.evidence.clocks(), defaultdict(list)
    for station in barn.evidence.stations():
        offset, gap_s = clocks.get(station, Clock()).offset_s, barn.settings.depth.gap_s
        for start, end, keys in presences(
            barn.evidence.spans(station), gap_s * (station != UNTIMED)
        ):
            days[day_of(start + offset, barn.zone)].append((end + offset, keys))
    return dict(sorted(days.items()))


def decide_days(barn: Barn) -> None:
    since = barn.evidence.undecided_from
    if since == math.inf:
        return
    days, roster = runs_by_day(barn), Roster(barn.evidence.roster())
    first = min(
        (day for day, runs in days.items() if max(end for end, _ in runs) >= since),
        default=date.max,
    )
    if -math.inf < since and first != date.max:  # a corrected clock leaves its old days empty
        first = min(first, day_of(since, barn.zone))
    while (earlier := barn.decisions.first_judged_since(first)) < first:
        first = earlier
    gallery = barn.backbone.gallery(barn.galleries.saved(barn.galleries.before(first)))
    for day in (day for day in days if day >= first):
        with barn.transaction:
            barn.galleries.replace_from(first)
            gallery = _decide(barn, day, days, roster, gallery)
            first = day + timedelta(1)
            barn.evidence.decided_until(day_start(first, barn.zone))
    with barn.transaction:
        barn.evidence.decided_until(math.inf)


def _decide(
    barn: Barn,
    day: date,
    days: dict[date, list[tuple[float, list[int]]]],
    roster: Roster,
    before: Gallery,
) -> Gallery:
    today = Day(barn, day, (keys for _, keys in days[day]), roster)
    lessons = today.lessons()
    gallery = before.enrolled(lessons) if lessons else before
    weights = f"{barn.backbone.name} {digest(gallery.save()) if gallery.animals else 'empty'}"
    run = barn.decisions.run(version("herdmark"), barn.settings_text())
    decided = today.decided(today.visits(gallery), gallery)
    barn.decisions.put(decided, day, weights, day, run)

    newcomers = set(gallery.animals) - set(before.animals)
    for earlier in (d for d in days if newcomers and 0 < (day - d).days <= LOOK_BACK_DAYS):
        if unnamed := barn.decisions.unnamed(earlier):
            past = Day(barn, earlier, (keys for _, keys in days[earlier]), roster)
            again = past.decided(past.visits(gallery), gallery)
            barn.decisions.put(
                (d for d in again if unnamed.issuperset(d.encounter.parts)),
                earlier,
                weights,
                day,
                run,
            )

    sure = [
        (d.decision.animal, d.encounter.back)
        for d in decided
        if d.decision.teaches
        and d.decision.animal
        and d.encounter.back is not None
        and today.may_teach(d.encounter)
    ]
    changes = [f"enrolled {_some(newcomers)}"] * bool(newcomers)
    changes += [f"learned from {len(lessons)} labelled visits"] * bool(lessons)
    if sure and before.animals:
        gallery = gallery.recalibrated(sure, _trusted(barn, gallery, today.end))
        changes.append(f"recalibrated on {len(sure)} sure visits")
    if changes:
        barn.galleries.add(day, today.end, len(gallery.animals), "; ".join(changes), gallery.save())
    return gallery


def _trusted(barn: Barn, gallery: Gallery, until: float) -> list[Lesson]:
    return [
        (animal, barn.backbone.join(backs))
        for animal in gallery.animals
        for parts in barn.decisions.trusted(animal, until, _TRUSTED_VISITS)
        if (backs := barn.evidence.backs(parts))
    ]


def _some(animals: set[str]) -> str:
    return ", ".join(sorted(animals)) if len(animals) <= 12 else f"{len(animals)} animals"
