"""One day at the feeders: who its encounters are, by a given gallery."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby

from herdmark.core.backbone import Gallery, Lesson
from herdmark.core.times import day_start
from herdmark.core.visits import Clock, Decided, Encounter, Opinion
from herdmark.identity.labels import Labels
from herdmark.identity.naming import decide, one_place_at_a_time
from herdmark.identity.roster import Roster
from herdmark.workflows.barn import Barn

_SCRAP_FRAMES = 2
"""So few frames that are like nobody are taken for a bad view of the animal beside them."""


class Day:
    """`runs` are the keys of encounters that follow each other with no gap."""

    def __init__(
        self, barn: Barn, day: date, runs: Iterable[Sequence[int]], roster: Roster
    ) -> None:
        self._barn, clocks = barn, barn.evidence.clocks()

        def corrected(key: int) -> Encounter:
            e = barn.evidence.encounter(key)
            offset = clocks.get(e.station, Clock()).offset_s
            return replace(e, start=e.start + offset, end=e.end + offset)

        self.runs = sorted(
            ([corrected(key) for key in keys] for keys in runs),
            key=lambda run: (run[0].start, run[0].station),
        )
        self.end = max(run[-1].end for run in self.runs)
        self._statements = list(barn.evidence.statements().values())
        records = barn.evidence.records(day_start(day - timedelta(1), barn.zone), self.end + 60)
        self._labels = Labels(records, self._statements, clocks, roster, day)
        self._unlisted = roster.absent(day)

    def lessons(self) -> list[Lesson]:
        """The labelled backs. Parts of one visit are too alike to count as several."""
        lessons = []
        for run in self.runs:
            for label, parts in groupby(run, self._labels.label):
                best = max(parts, key=lambda part: part.usable)
                if (
                    label
                    and best.back is not None
                    and (label.basis == "person" or self.may_teach(best))
                ):
                    lessons.append((label.animal, best.back))
        return lessons

    def may_teach(self, encounter: Encounter) -> bool:
        return not any(
            s.kind == "forget" and s.start < encounter.end <= s.end for s in self._statements
        )

    def visits(self, gallery: Gallery) -> list[Encounter]:
        """The encounters, with those joined that are one animal's unbroken stay."""
        return [
            visit
            for run in self.runs
            for visit in self._gathered(self._gathered(run, gallery, 0), gallery, _SCRAP_FRAMES)
        ]

    def decided(self, visits: Sequence[Encounter], gallery: Gallery) -> list[Decided]:
        decisions = [
            decide(
                self._labels.label(v), self._opinion(v, gallery), has_gallery=bool(gallery.animals)
            )
            for v in visits
        ]
        decisions = one_place_at_a_time([(v.start, v.end) for v in visits], decisions)
        decided = [Decided(*pair) for pair in zip(visits, decisions, strict=True)]
        sharing = defaultdict(list)
        for place, visit in enumerate(visits):
            if record := self._labels.record(visit):
                sharing[record].append(place)
        for record, places in sharing.items():  # a meal is counted once
            longest = max(places, key=lambda place: visits[place].frames)
            decided[longest] = replace(
                decided[longest], intake_kg=record.intake_kg, weight_kg=record.weight_kg
            )
        return decided

    def _opinion(self, visit: Encounter, gallery: Gallery) -> Opinion | None:
        if visit.back is None or not gallery.animals:
            return None
        absent = set(self._unlisted)
        for said in self._statements:
            if said.kind == "retire" and said.start <= visit.start:
                absent.add(said.animal)
            elif said.kind == "person" and said.animal not in self._unlisted:
                absent.discard(said.animal)
        if absent.issuperset(gallery.animals):
            return Opinion("", 0, "unknown")
        return gallery.judge(visit.back, absent)

    def _gathered(
        self, parts: list[Encounter], gallery: Gallery, scrap_frames: int
    ) -> list[Encounter]:
        groups = [[parts[0]]]
        for part in parts[1:]:
            if self._continues(groups[-1], part, gallery, scrap_frames):
                groups[-1].append(part)
            else:
                groups.append([part])
        return [self._joined(group) for group in groups]

    def _continues(
        self, group: list[Encounter], part: Encounter, gallery: Gallery, scrap_frames: int
    ) -> bool:
        labels = map(self._labels.label, (*group[-2:], part))
        if len({label.animal for label in labels if label}) > 1:
            return False
        # A frame or two says little, so the comparison is with the best of the latest parts.
        last = max(group[-3:], key=lambda e: e.usable)
        if last.back is None or part.back is None or gallery.alike(last.back, part.back):
            return True
        scrap = min(last, part, key=lambda e: e.usable)
        if scrap.usable > scrap_frames:
            return False
        opinion = self._opinion(scrap, gallery)
        return not opinion or opinion.status != "named"

    def _joined(self, parts: list[Encounter]) -> Encounter:
        if len(parts) == 1:
            return parts[0]
        most = max(part.usable for part in parts)
        backs = [part.back for part in parts if part.back is not None and 4 * part.usable >= most]
        return Encounter(
            parts[0].station,
            parts[0].start,
            max(part.end for part in parts),
            sum(part.frames for part in parts),
            self._barn.backbone.join(backs) if backs else None,
            sum(part.usable for part in parts),
            tuple(key for part in parts for key in part.parts),
        )
