"""What ear tags and backs say of one day's encounters, among the animals that may be there."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from herdmark.core.backbone import Gallery
from herdmark.core.roster import RosterEntry
from herdmark.core.visits import Encounter, Opinion, Statement
from herdmark.identity.naming import Witness
from herdmark.identity.tag_witness import tag_witness
from herdmark.workflows.feeders.calendar import Calendar
from herdmark.workflows.feeders.station_tags import StationTags

_MOST_UNMET = 4
"""A roster may also list animals that never come to a feeder."""


class Testimony:
    def __init__(
        self,
        calendar: Calendar,
        day: date,
        runs: Sequence[Sequence[Encounter]],
        statements: Sequence[Statement],
    ) -> None:
        self._calendar, self._day, self._statements = calendar, day, statements
        self._reads_name = calendar.tags_name_themselves(day)
        stays = defaultdict(list)
        for run in runs:
            stays[run[0].station].append((run[0].start, max(part.end for part in run)))
        self._tags = {
            station: StationTags(calendar.barn, station, spans, calendar.roster.colours)
            for station, spans in stays.items()
        }
        self._unlisted = {
            station: calendar.roster.animals - calendar.listed(day, station).animals
            for station in stays
        }
        self._neighbours = {
            key: (run[i - 1].end if i else -math.inf, after.start if after else math.inf)
            for run in runs
            for i, (part, after) in enumerate(zip(run, [*run[1:], None], strict=True))
            for key in part.parts
        }

    def tag(self, visit: Encounter, gallery: Gallery) -> tuple[Witness | None, str | None]:
        before, after = self._neighbours[visit.parts[0]][0], self._neighbours[visit.parts[-1]][1]
        if not (reads := self._tags[visit.station].reads((visit.start, visit.end), before, after)):
            return None, None
        listed, absent = self._calendar.listed(self._day, visit.station), self._absent(visit)

        def wearers(number: str) -> list[RosterEntry]:
            entries = listed.wearers(number)
            if not entries and (self._reads_name or number in gallery.animals):
                entries = [RosterEntry(number, number)] * (
                    number not in self._calendar.roster.animals
                )
            return [entry for entry in entries if entry.animal not in absent]

        return tag_witness(reads, wearers) or (None, None)

    def watched(self, visit: Encounter) -> bool:
        return self._tags[visit.station].watched((visit.start, visit.end))

    def shows_a_tag(self, animal: str | None) -> bool:
        entries = self._calendar.listed(self._day).entries
        return any(e.animal == animal and e.readable for e in entries)

    def _absent(self, visit: Encounter) -> set[str]:
        unlisted = self._unlisted[visit.station]
        absent = set(unlisted)
        for said in self._statements:
            if said.kind == "retire" and said.start <= visit.start:
                absent.add(said.animal)
            elif said.kind == "person" and said.animal not in unlisted:
                absent.discard(said.animal)
        return absent

    def opinion(self, visit: Encounter, gallery: Gallery) -> Opinion | None:
        if visit.back is None or not gallery.animals:
            return None
        if (absent := self._absent(visit)).issuperset(gallery.animals):
            return Opinion("", 0, "unknown")
        listed = self._calendar.listed(self._day, visit.station).animals
        unmet = len(listed.difference(gallery.animals, absent)) / len(set(gallery.animals) - absent)
        if self._reads_name:
            unmet = 1  # nothing says how large the herd is
        return gallery.judge(visit.back, absent, min(unmet, _MOST_UNMET))
