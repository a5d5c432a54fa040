"""A barn's days at the feeders, with the runs of frames on each and all else that bears on it."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache

from herdmark.core.digests import digest_of
from herdmark.core.timeline import Span
from herdmark.core.times import SET_SINCE, day_of, day_start
from herdmark.core.visits import Decided
from herdmark.identity.roster import Roster
from herdmark.store.decisions import UNTIMED
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.gathering import presences

_BEARS_ON_TAGS = {"pen", "camera", "mirrored"}


class Calendar:
    """Of all time, or only of the encounters that start within `span`."""

    def __init__(self, barn: Barn, span: Span = (-math.inf, math.inf)) -> None:
        self.barn, self.roster = barn, Roster(barn.evidence.roster())
        self._labelled = barn.evidence.labelled_since()
        entries = self.roster.entries
        self._changes = sorted(
            {date.min, *(entry.first_day for entry in entries)}
            | {entry.last_day + timedelta(1) for entry in entries if entry.last_day < date.max}
        )
        self._listed = lru_cache(64)(self.roster.on)
        days = defaultdict(list)
        for station in barn.evidence.stations():
            offset, gap_s = (
                barn.evidence.offset_s(station),
                barn.settings.depth.gap_s * (station != UNTIMED),
            )
            spans = barn.evidence.spans(station, span[0] - offset, span[1] - offset)
            for start, end, keys in presences(spans, gap_s):
                days[day_of(start + offset, barn.zone)].append((end + offset, keys))
        self.runs: dict[date, list[tuple[float, list[int]]]] = dict(sorted(days.items()))
        """The corrected end and the keys of each unbroken run, under the day on which it starts."""
        self._days = {key: day for day, runs in days.items() for _, keys in runs for key in keys}

    def listed(self, day: date, station: str | None = None) -> Roster:
        """Who may come to a station. A clock that was never set cannot be held to dates."""
        pen = None if station is None else self.barn.settings.station(station).pen
        if day < SET_SINCE.date():
            return self._listed(None, pen)
        return self._listed(self._changes[bisect_right(self._changes, day) - 1], pen)

    def tags_name_themselves(self, day: date) -> bool:
        """Not beside a log or folders, which may know the same animals by other names."""
        first = min(self._labelled.values(), default=math.inf)
        return not self.roster.entries and first > self.end(day)

    def end(self, day: date) -> float:
        return max(end for end, _ in self.runs[day])

    def given(self, day: date) -> str:
        """A digest of the roster, the settings and the tied cameras' videos, as they bear on it."""
        barn, listed = self.barn, self.listed(day)
        stations = [
            (name, own.model_dump(include=_BEARS_ON_TAGS), barn.settings.tag_zone(name))
            for name, own in sorted(barn.settings.stations.items())
            if own.zone or own.model_dump(include=_BEARS_ON_TAGS, exclude_none=True)
        ]
        videos = [
            (video.key, video.reels, barn.settings.camera(camera).mirrored)
            for camera in sorted({s.camera for s in barn.settings.stations.values() if s.camera})
            for video in barn.videos.of(camera, day_start(day, barn.zone), self.end(day))
        ]
        entries = sorted(repr((e.tag, e.animal, e.colour, e.pen)) for e in listed.entries)
        gone = sorted((self.roster.animals - listed.animals).intersection(self._labelled))
        own_names = self.tags_name_themselves(day)
        parts = barn.settings.depth.gap_s, stations, videos, entries, gone, own_names
        return digest_of(parts)

    def day_of(self, visit: Decided) -> date:
        return self._days[visit.encounter.parts[0]]

    def back_from(self, day: date) -> Iterable[date]:
        return (earlier for earlier in reversed(self.runs) if earlier <= day)
