"""One day's learning: the gallery as it stands, and the names that follow from it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from datetime import date, timedelta
from importlib.metadata import version

from herdmark.core.backbone import Gallery, Lesson
from herdmark.core.digests import digest
from herdmark.core.visits import Decided
from herdmark.workflows.feeders.calendar import Calendar
from herdmark.workflows.feeders.joining import back_of
from herdmark.workflows.feeders.naming_days import Day

LOOK_BACK_DAYS = 14
"""When the gallery gains or loses an animal, the visits of so many days are tried again."""
_FOLLOW_DAYS = 5
"""Going back, a newcomer's profile follows her shape in steps of this many days."""


class Learning:
    def __init__(self, calendar: Calendar, day: date, gallery: Gallery) -> None:
        self.calendar, self.barn, self.day, self.gallery = calendar, calendar.barn, day, gallery
        self.today = Day(calendar, day)
        self.changes: list[str] = []
        """What was done to the gallery, for its history."""
        self.learned: set[int] = set()
        """The keys of the tagged encounters that have enrolled an animal today."""
        self._untaught: dict[int, Decided] = {}
        self._run = self.barn.decisions.run(version("herdmark"), self.barn.settings_text())

    def recent(self, days: int = LOOK_BACK_DAYS) -> list[Decided]:
        """The stored visits, today's among them."""
        return self.barn.decisions.between(self.day - timedelta(days), self.day)

    def lessons(self, visits: Iterable[Decided]) -> list[Lesson]:
        """The names and backs of stored visits."""
        return [
            (visit.decision.animal or "", back)
            for visit in visits
            if (back := back_of(self.barn, visit)) is not None
        ]

    def sure_lessons(self) -> list[Lesson]:
        """Of the visits that were named today, and that the gallery has yet to learn from."""
        return [
            (visit.decision.animal, visit.encounter.back)
            for visit in sorted(self._untaught.values(), key=lambda visit: visit.encounter.start)
            if visit.decision.animal in self.gallery.animals
            and visit.decision.animal
            and visit.encounter.back is not None
            and self.learned.isdisjoint(visit.encounter.parts)
        ]

    def put(self, visits: list[Decided], day: date, gallery: Gallery) -> None:
        weights = (
            f"{self.barn.backbone.name} {digest(gallery.save()) if gallery.animals else 'empty'}"
        )
        self.barn.decisions.put(visits, day, weights, self.day, self._run)
        for visit in visits:
            for key in visit.encounter.parts:
                self._untaught.pop(key, None)
            if visit.teaches and (self.day - day).days <= _FOLLOW_DAYS:
                self._untaught[visit.encounter.parts[0]] = visit

    def look_back(
        self,
        in_doubt: Callable[[Decided], bool],
        newcomers: Collection[str] = (),
        since: date | None = None,
    ) -> None:
        """Decide again, latest first, the visits from `since` on that are `in_doubt`.

        If one of them was a stranger's and now has a name, her earlier visits are in doubt too.
        """
        since = since or self.day - timedelta(LOOK_BACK_DAYS)
        gallery, followed, sure = self.gallery, self.day, list[Lesson]()
        strangers = self.barn.decisions.of_strangers(self.day)
        named, earliest = set[str | None](), since

        def doubted(visit: Decided) -> bool:
            hers = visit.stranger in named and not visit.decision.animal
            return hers or (self.calendar.day_of(visit) >= since and in_doubt(visit))

        for day in self.calendar.back_from(self.day):
            if day < earliest:
                break
            if sure and (followed - day).days > _FOLLOW_DAYS:
                gallery, followed, sure = gallery.recalibrated(sure, ()), day, []
            for visit in self._again(day, gallery, doubted):
                if (animal := visit.decision.animal) in newcomers and animal:
                    named |= {visit.stranger} - {None}
                    if visit.teaches and visit.encounter.back is not None:
                        sure.append((animal, visit.encounter.back))
            first = next((v for v in strangers if v.stranger in named), None)
            earliest = min(since, self.calendar.day_of(first)) if first else since

    def _again(
        self, day: date, gallery: Gallery, in_doubt: Callable[[Decided], bool]
    ) -> list[Decided]:
        stored = self.barn.decisions.between(day, day)
        doubted = {key: v for v in stored if in_doubt(v) for key in v.encounter.parts}
        if not doubted:
            return []
        settled = [visit for visit in stored if visit.encounter.parts[0] not in doubted]
        then = self.today if day == self.day else Day(self.calendar, day)
        fresh = then.decided(gallery, settled, self.learned)
        # A visit that is now cut differently, across a doubted and a settled one, replaces both.
        touched = set(doubted)
        for _ in range(2):
            for visit in (*fresh, *settled):
                if touched.intersection(visit.encounter.parts):
                    touched.update(visit.encounter.parts)
        again = [
            replace(visit, stranger=was.stranger)
            if (was := doubted.get(visit.encounter.parts[0]))
            else visit
            for visit in fresh
            if touched.intersection(visit.encounter.parts)
        ]
        self.put(again, day, gallery)
        return again
