"""Naming some visits at once, by the gallery as it stands. Learning from them waits."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta

from herdmark.core.backbone import Gallery
from herdmark.core.timeline import Span
from herdmark.core.times import day_of
from herdmark.core.visits import Decided
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.calendar import Calendar
from herdmark.workflows.feeders.learning import Learning

_AROUND_S = 6 * 3600
"""So many hours of other visits show which numbers are signs, and not on an ear."""


def name_visits_for_now(
    barn: Barn, spans: Sequence[Span], gallery_before: Callable[[date], Gallery]
) -> None:
    """Those at any station that reach into `spans`, but for any that is still going on."""
    first, last = min(start for start, _ in spans), max(end for _, end in spans)
    calendar = Calendar(barn, (first - _AROUND_S, last + _AROUND_S))
    going = {
        chore.device: chore.start + barn.evidence.offset_s(chore.device)
        for chore in reversed(barn.chores.of("open visit"))
    }

    def meant(visit: Decided) -> bool:
        e = visit.encounter
        return any(e.start <= end + 1e-3 and e.end >= start - 1e-3 for start, end in spans)

    for day in calendar.runs:
        if calendar.end(day) < first - 1e-3 or day > day_of(last, barn.zone):
            continue
        stored = barn.decisions.between(day, day)
        strangers = {visit.encounter.parts[0]: visit.stranger for visit in stored}
        learning = Learning(calendar, day, gallery := gallery_before(day + timedelta(1)))
        fresh = [
            replace(visit, stranger=strangers.get(visit.encounter.parts[0]))
            for visit in learning.today.decided(gallery, [v for v in stored if not meant(v)])
            if visit.encounter.end < going.get(visit.encounter.station, math.inf)
        ]
        learning.put(fresh, day, gallery)
