"""One day at the feeders: who its encounters are, by a given gallery."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby

from herdmark.core.backbone import Gallery, Lesson
from herdmark.core.times import UNDATED_UNTIL, day_start
from herdmark.core.visits import Claims, Decided, Encounter
from herdmark.identity.labels import Labels
from herdmark.identity.naming import Witness, decide, one_place_at_a_time
from herdmark.workflows.feeders.calendar import Calendar
from herdmark.workflows.feeders.joining import corrected, joined_visits
from herdmark.workflows.feeders.testimony import Testimony


class Day:
    def __init__(self, calendar: Calendar, day: date) -> None:
        self._barn, self.day = (barn := calendar.barn), day
        self._runs = sorted(
            (corrected(barn, keys) for _, keys in calendar.runs[day]),
            key=lambda run: (run[0].start, run[0].station),
        )
        self._statements = list(barn.evidence.statements().values())
        since, until = day_start(day - timedelta(1), barn.zone), calendar.end(day) + 60
        records, clocks = barn.evidence.records(since, until), barn.evidence.clocks()
        self._labels = Labels(records, self._statements, clocks, calendar.listed(day))
        self._testimony = Testimony(calendar, day, self._runs, self._statements)

    def lessons(self, gallery: Gallery) -> list[Lesson]:
        """The labelled backs. Parts of one visit are too alike to count as several."""
        lessons = []
        for run in self._runs:
            for label, parts in groupby(run, self._labels.label):
                best = max(parts, key=lambda part: part.usable)
                if not label or not label.animal or best.back is None:
                    continue
                tag, _ = self._testimony.tag(best, gallery)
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
                run, self._barn.backbone, gallery, self._labels.label, self._testimony.opinion
            )
        ]
        again = {key for visit in fresh for key in visit.encounter.parts}
        rest = [visit for visit in settled if again.isdisjoint(visit.encounter.parts)]
        return self._fed(_in_one_place(fresh + rest))[: len(fresh)]

    def _judged(self, visit: Encounter, gallery: Gallery, learned: Collection[int]) -> Decided:
        label, opinion = self._labels.label(visit), self._testimony.opinion(visit, gallery)
        tag, number = self._testimony.tag(visit, gallery)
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
            self._testimony.watched(visit),
        )
        if tag and not tag.animal and (label or not self._testimony.shows_a_tag(claims.closest)):
            tag = None  # the roster does not say what her ear tag reads
        witnesses = [label and Witness(label.basis, label.animal or None), tag, back]
        decision = decide(
            [w for w in witnesses if w], "too_little" if gallery.animals else "no_gallery"
        )
        sure = bool(claims.tag) or bool(opinion and opinion.teaches)
        teaches = sure and decision.status == "named" and not taught and self.may_teach(visit)
        return Decided(visit, decision, claims=claims, teaches=teaches and visit.back is not None)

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
