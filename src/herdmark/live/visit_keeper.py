"""Naming each visit as it ends, and recalibrating at night and after a person's word."""

import time
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import lru_cache
from threading import Event

from herdmark.core.backbone import Gallery
from herdmark.live.status import Status
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.fresh_visits import name_visits_for_now
from herdmark.workflows.feeders.gathering import set_clocks
from herdmark.workflows.feeders.recalibrating import deciding_days

_TOGETHER_S, _MOST_CHORES = 6 * 3600, 50


def run(barn: Barn, status: Status, stop: Event) -> None:
    status.repeat(VisitKeeper(barn).step, stop)


class VisitKeeper:
    def __init__(self, barn: Barn) -> None:
        self._barn, self._loaded = barn, lru_cache(2)(barn.backbone.gallery)
        self._days: Iterator[date] | None = None
        self._cause, self._calm_since, self._day_s = (0, 0.0), time.monotonic(), 0.0

    def step(self) -> None:
        """Visits that wait come first. Recalibration goes on between them, a day at a time."""
        began = time.monotonic()
        if self._barn.chores.of("visits"):
            self._barn = self._barn.resettled()
            self._name_fresh()
        elif self._days:
            if next(self._days, None):
                self._day_s = time.monotonic() - began
            else:
                self._days, self._calm_since = None, time.monotonic()
        elif self._is_due():
            self._days = _recalibration(self._barn.resettled())

    def _name_fresh(self) -> None:
        barn = self._barn
        with barn.transaction:
            if set(barn.evidence.stations()) - set(barn.evidence.clocks()):
                set_clocks(barn)
            spans = {
                chore: (chore.start + offset, chore.end + offset)
                for chore in barn.chores.of("visits")[-_MOST_CHORES:]
                for offset in [barn.evidence.offset_s(chore.device)]
            }
            last = max(end for _, end in spans.values())
            spans = {chore: span for chore, span in spans.items() if span[1] > last - _TOGETHER_S}
            name_visits_for_now(barn, list(spans.values()), self._gallery_before)
            barn.chores.done(*spans)

    def _gallery_before(self, day: date) -> Gallery:
        return self._loaded(self._barn.galleries.saved(self._barn.galleries.before(day)))

    def _is_due(self) -> bool:
        """Deciding a day holds up every other write, so it waits for a person to have done."""
        barn, now = self._barn, datetime.now(self._barn.zone)
        cause = asked, undecided_from = barn.chores.asked(), barn.evidence.undecided_from
        if cause != self._cause:
            self._cause, self._calm_since = cause, time.monotonic()
        night = datetime.combine(now, barn.settings.live.recalibrate_at, barn.zone)
        night -= timedelta(days=night > now)
        calm = time.monotonic() - self._calm_since > min(max(20 * self._day_s, 3), 300)
        return calm and (asked != barn.chores.heeded() or undecided_from < night.timestamp())


def _recalibration(barn: Barn) -> Iterator[date]:
    with barn.transaction:
        set_clocks(barn)
        asked = barn.chores.asked()
        ends = {station: barn.evidence.last_frame(station) for station in barn.evidence.stations()}
    yield from deciding_days(barn)
    with barn.transaction:
        barn.chores.heed(asked)
        for station, end in ends.items():
            if station and barn.evidence.last_frame(station) > end:  # a visit may have gone on
                barn.chores.add("visits", station, end, end)
