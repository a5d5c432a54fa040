"""One day at the feeders: who its encounters are, by a given gallery."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby

from herdmark.core.backbone import Gallery, Lesson
from herdmark.core.roster import RosterEntry
from herdmark.core.times import UNDATED_UNTIL, day_start
from herdmark.core.visits import Claims, Decided, Encounter, Opinion
from herdmark.identity.labels import Labels
from herdmark.identity.naming import Witness, decide, one_place_at_a_time
from herdmark.identity.tag_witness import tag_witness
from herdmark.workflows.feeders.calendar import Calendar
from herdmark.workflows.feeders.joining import corrected, joined_visits
from herdmark.workflows.feeders.station_tags import StationTags

_MOST_UNMET = 4
"""A roster may also list animals that never come to a feeder."""


class Day:
    def __init__(self, calendar: Calendar, day: date) -> None:
        self._calendar, self._barn, self.day = calendar, (barn := calendar.barn), day
        self._runs = sorted(
            (corrected(barn, keys) for _, keys in calendar.runs[day]),
            key=lambda run: (run[0].start, run[0].station),
        )
        self._statements = list(barn.evidence.statements().values())
        since, until = day_start(day - timedelta(1), barn.zone), calendar.end(day) + 60
        records, clocks = barn.evidence.records(since, until), barn.evidence.clocks()
        self._labels = Labels(records, self._statements, clocks, calendar.listed(day))
        self._reads_name = calendar.tags_name_themselves(day)
        stays = defaultdict(list)
        for run in self._runs:
            stays[run[0].station].append((run[0].start, max(part.end for part in run)))
        self._tags = {
            station: StationTags(barn, station, spans, calendar.roster.colours)
            for station, spans in stays.items()
        }
        self._unlisted = {
            station: calendar.roster.animals - calendar.listed(day, station).animals
            for station in stays
        }
        self._neighbours = {
            key: (run[i - 1].end if i else -math.inf, after.start if after else math.inf)
            for run in self._runs
            for i, (part, after) in enumerate(zip(run, [*run[1:], None], strict=True))
            for key in part.parts
        }

    def lessons(self, gallery: Gallery) -> list[Lesson]:
        """The labelled backs. Parts of one visit are too alike to count as several."""
        lessons = []
        for run in self._runs:
            for label, parts in groupby(run, self._labels.label):
                best = max(parts, key=lambda part: part.usable)
                if not label or not label.animal or best.back is None:
                    continue
                tag, _ = self._tag(best, gallery)
                belied = tag and tag.sure and tag.animal not in (None, label.animal)
                if label.basis == "person" or (self.may_teach(best) and not belied):
                    lessons.append((label.animal, best.back))
        return lessons

    def may_teach(self, encounter: Encounter) -> bool:
        return not any(
            s.kind == "forget" and s.start < encounter.end <= s.end for s in self._statements
        )

    def decided(
        self, gallery: Gallery, settled: Sequence[Decided] = (), learned: Collection[int] = ()
    ) -> list[Decided]:
        """Its visits, but for those in runs that are wholly `settled`.

        The gallery has `learned` from the encounters with these keys, and from the labelled ones.
        """
        done = {key for visit in settled for key in visit.encounter.parts}
        runs = [run for run in self._runs if any(part.parts[0] not in done for part in run)]
        fresh = [
            self._judged(visit, gallery, learned)
            for run in runs
            for visit in joined_visits(
                run, self._barn.backbone, gallery, self._labels.label, self._opinion
            )
        ]
        again = {key for visit in fresh for key in visit.encounter.parts}
        rest = [visit for visit in settled if again.isdisjoint(visit.encounter.parts)]
        return self._fed(_in_one_place(fresh + rest))[: len(fresh)]

    def _judged(self, visit: Encounter, gallery: Gallery, learned: Collection[int]) -> Decided:
        label, opinion = self._labels.label(visit), self._opinion(visit, gallery)
        tag, number = self._tag(visit, gallery)
        back = opinion and Witness.of_back(opinion)
        claimed = label.animal if label else tag and tag.animal
        taught = bool(label) or any(key in learned for key in visit.parts)
        if back and taught and not (back.sure and back.animal != claimed):
            back = None  # it would only repeat what it was told
        elif back and not back.sure and not back.chances and tag:
            back = None  # it gives no chances to weigh against the tag's
        claims = Claims(
            number if tag and tag.sure else None,
            tag.animal if tag and tag.sure else None,
            back.animal if back and back.sure else None,
            (label and label.animal) or None,
            (opinion and opinion.closest) or None,
            self._tags[visit.station].watched((visit.start, visit.end)),
        )
        if tag and not tag.animal and (label or not self._shows_a_tag(claims.closest)):
            tag = None  # the roster does not say what her ear tag reads
        witnesses = [label and Witness(label.basis, label.animal or None), tag, back]
        decision = decide(
            [w for w in witnesses if w], "too_little" if gallery.animals else "no_gallery"
        )
        sure = bool(claims.tag) or bool(opinion and opinion.teaches)
        teaches = sure and decision.status == "named" and not taught and self.may_teach(visit)
        return Decided(visit, decision, claims=claims, teaches=teaches and visit.back is not None)

    def _tag(self, visit: Encounter, gallery: Gallery) -> tuple[Witness | None, str | None]:
        before, after = self._neighbours[visit.parts[0]][0], self._neighbours[visit.parts[-1]][1]
        if not (reads := self._tags[visit.station].reads((visit.start, visit.end), before, after)):
            return None, None
        listed, absent = self._calendar.listed(self.day, visit.station), self._absent(visit)

        def wearers(number: str) -> list[RosterEntry]:
            entries = listed.wearers(number)
            if not entries and (self._reads_name or number in gallery.animals):
                entries = [RosterEntry(number, number)] * (
                    number not in self._calendar.roster.animals
                )
            return [entry for entry in entries if entry.animal not in absent]

        return tag_witness(reads, wearers) or (None, None)

    def _shows_a_tag(self, animal: str | None) -> bool:
        entries = self._calendar.listed(self.day).entries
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

    def _opinion(self, visit: Encounter, gallery: Gallery) -> Opinion | None:
        if visit.back is None or not gallery.animals:
            return None
        if (absent := self._absent(visit)).issuperset(gallery.animals):
            return Opinion("", 0, "unknown")
        listed = self._calendar.listed(self.day, visit.station).animals
        unmet = len(listed.difference(gallery.animals, absent)) / len(set(gallery.animals) - absent)
        if self._reads_name:
            unmet = 1  # nothing says how large the herd is
        return gallery.judge(visit.back, absent, min(unmet, _MOST_UNMET))

    def _fed(self, visits: list[Decided]) -> list[Decided]:
        """With the log's intake and weight. A meal is counted once."""
        sharing = defaultdict(list)
        for place, visit in enumerate(visits):
            if record := self._labels.record(visit.encounter):
                sharing[record].append(place)
        for record, places in sharing.items():
            longest = max(
                places, key=lambda p: (visits[p].encounter.frames, -visits[p].encounter.start)
            )
            visits[longest] = replace(
                visits[longest], intake_kg=record.intake_kg, weight_kg=record.weight_kg
            )
        return visits


def _in_one_place(visits: list[Decided]) -> list[Decided]:
    """Clocks that were never set cannot say that two visits were at once."""
    timed = [i for i, visit in enumerate(visits) if visit.encounter.start > UNDATED_UNTIL]
    spans = [(visits[i].encounter.start, visits[i].encounter.end) for i in timed]
    kept = one_place_at_a_time(spans, [visits[i].decision for i in timed])
    for i, decision in zip(timed, kept, strict=True):
        if decision != visits[i].decision:
            visits[i] = replace(visits[i], decision=decision, teaches=False)
    return visits
