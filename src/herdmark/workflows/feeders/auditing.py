"""Tags audit the gallery: a profile that they keep contradicting is rolled back, or forgotten.

One contradiction is more often a misread than a fault of the gallery, so it takes several alike,
unless the profile itself rests on no more.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import partial

from herdmark.core.arrays import Array
from herdmark.core.backbone import Gallery
from herdmark.core.visits import Decided
from herdmark.workflows.feeders.learning import LOOK_BACK_DAYS, Learning

log = logging.getLogger(__name__)
_MEMORY_DAYS = 28
_REPEATED = 2
"""So many like contradictions, with no read that bears the profile out since the first."""
_TAKEN_OVER = 3
"""The same, where the tag is of an animal whose back is not known."""
_LATEST = 4


def agreement(visits: Sequence[Decided]) -> tuple[int, int]:
    """How many have a sure tag and a sure back that agree, and how many that do not."""
    both = [v.claims.tag == v.claims.back for v in visits if v.claims.tag and v.claims.back]
    return sum(both), len(both) - sum(both)


def audit(learning: Learning) -> dict[str, date]:
    """Mend the gallery. Gives each animal whose profile went back, and the day it went back to."""
    if not any(visit.decision.cause == "disagreement" for visit in learning.recent(0)):
        return {}
    disputes = defaultdict(list)
    for visit in learning.recent(_MEMORY_DAYS):
        said = visit.claims
        if visit.decision.cause == "disagreement" and said.number and not said.label:
            disputes[said.tag, said.back, None if said.tag else said.number].append(visit)
    auditor = _Auditor(learning)
    for (tag, back, _), visits in disputes.items():
        fresh = learning.calendar.day_of(visits[-1]) == learning.day
        if fresh and {tag, back}.isdisjoint(auditor.doubted):
            auditor.settle(tag, back, visits)
    return auditor.doubted


class _Auditor:
    def __init__(self, learning: Learning) -> None:
        self._learning, self.doubted = learning, dict[str, date]()

    def settle(self, tag: str | None, back: str | None, visits: list[Decided]) -> None:
        """In `visits` the tag says one animal, and the back another or only that it is not she.

        With no `tag` the number is not listed. Most likely she has been given a new one.
        """
        known = self._learning.gallery.animals
        backs = [shape for _, shape in self._learning.lessons(visits[-_LATEST:])]
        parties = [animal for animal in (tag, back) if animal and animal in known]
        support = [visit for animal in parties for visit in self._trusted(animal)]
        if len(support) <= min(len(visits), _REPEATED) and not any(v.claims.label for v in support):
            for animal in parties:
                self._forget(animal, date.min)
        elif tag and back and tag in known:
            self._untangle(tag, back, visits, backs)
        elif tag and back:
            self._tell_apart(tag, back, visits, backs)
        elif tag and tag in known:
            self._find_again(tag, visits, backs)

    def _untangle(self, tag: str, back: str, visits: list[Decided], backs: list[Array]) -> None:
        """One known animal's profile takes another's visits."""
        if self._unanswered(back, visits) >= _REPEATED:
            mended = partial(_names, backs=backs, animal=tag)
            if not self._roll_back([back], mended):
                self._roll_back([back, tag], mended)

    def _tell_apart(self, tag: str, back: str, visits: list[Decided], backs: list[Array]) -> None:
        """A profile takes the visits of an animal who has none: she is alike, or it drifted."""
        learning, lessons = self._learning, [(tag, shape) for shape in backs]
        if len(backs) >= _REPEATED and _names(
            learning.gallery.enrolled(lessons[:-1]), backs[-1:], tag
        ):
            learning.gallery = learning.gallery.enrolled(lessons)
            learning.learned.update(key for v in visits[-_LATEST:] for key in v.encounter.parts)
            self.doubted[back] = learning.day - timedelta(LOOK_BACK_DAYS)
        elif self._unanswered(back, visits) >= _TAKEN_OVER and not self._roll_back(
            [back], lambda old: not any(_names(old, [shape], back) for shape in backs)
        ):
            self._forget(back, self._confirmed_on(back))

    def _find_again(self, animal: str, visits: list[Decided], backs: list[Array]) -> None:
        """Her tag is read on a back that her profile disowns: it drifted, or her shape changed."""
        if self._unanswered(animal, visits) < _REPEATED:
            return
        since = visits[-_REPEATED].encounter.start
        lately = (v for v in self._learning.recent(_MEMORY_DAYS) if v.encounter.start > since)
        # While her profile still names someone, it may be the tag that is on the wrong animal.
        quiet = not any(visit.decision.animal == animal for visit in lately)
        if not self._roll_back([animal], partial(_names, backs=backs, animal=animal)) and quiet:
            self._forget(animal, self._learning.calendar.day_of(visits[-_REPEATED]))

    def _trusted(self, animal: str) -> list[Decided]:
        return self._learning.barn.decisions.trusted(animal, self._learning.day, _REPEATED + 1)

    def _confirmed_on(self, animal: str) -> date:
        return next(map(self._learning.calendar.day_of, self._trusted(animal)), date.min)

    def _unanswered(self, animal: str, visits: list[Decided]) -> int:
        """How many of them came after a tag or a label last bore her profile out."""
        since = next((visit.encounter.start for visit in self._trusted(animal)), 0)
        return sum(visit.encounter.start > since for visit in visits)

    def _roll_back(self, animals: list[str], mended: Callable[[Gallery], bool]) -> bool:
        """To when a tag last bore the first out, or if that is long past and less will do, less."""
        learning, confirmed = self._learning, self._confirmed_on(animals[0])
        lately = max(confirmed, learning.day - timedelta(LOOK_BACK_DAYS))
        for day in dict.fromkeys([lately, confirmed, min(confirmed + timedelta(1), learning.day)]):
            earlier, old = learning.barn.gallery_before(day), learning.gallery
            if not set(animals) <= set(earlier.animals):
                continue
            for animal in animals:
                old = old.restored(animal, earlier)
            if mended(old):
                self._change(animals, old, day, f"rolled back to {day}")
                return True
        return False

    def _forget(self, animal: str, since: date) -> None:
        self._change([animal], self._learning.gallery.restored(animal, None), since, "forgotten")

    def _change(self, animals: list[str], gallery: Gallery, since: date, how: str) -> None:
        if gallery is not (learning := self._learning).gallery:
            learning.gallery = gallery
            for animal in animals:
                self.doubted[animal] = since
                learning.changes.append(
                    f"tags contradicted the profile of {animal}, so it was {how}"
                )
                log.info("%s: %s", learning.day, learning.changes[-1])


def _names(gallery: Gallery, backs: Sequence[Array], animal: str) -> bool:
    """Whether the gallery surely takes most of the backs for her."""
    opinions = [gallery.judge(back) for back in backs]
    return 2 * sum(o.status == "named" and o.closest == animal for o in opinions) > len(backs)
