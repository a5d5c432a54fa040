"""The `surface` gallery: a mean height map for each animal, and the odds that go with them."""

import io
import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from herdmark.backs.blending import blend
from herdmark.backs.calibration import FEWEST_TRIALS, NO_TRIALS, Calibration, calibrate, trial
from herdmark.backs.misfit import USUAL_WEIGHTS, is_mere_noise, misfits
from herdmark.backs.registration import FAR, Shelf
from herdmark.core.arrays import Array
from herdmark.core.backbone import Gallery, Lesson
from herdmark.core.digests import digest
from herdmark.core.visits import Opinion, Status

log = logging.getLogger(__name__)
NAMING, TEACHING = 0.9, 0.998
"""The confidence that gives a name, and the far higher one at which a visit is learned from."""
_STRANGER_ODDS = -1.7
"""The log-odds that a visitor is a stranger. Raising it names fewer strangers, and fewer visits."""
_ALIKE_ODDS = 2.0
MEMORY = 8
"""A profile weighs as this many visits at most. Raising it steadies it, and slows it to follow."""
_TRIES, _SHORTLIST = 10, 16
_MOST_AT_ONCE = 12
_MOST_TRIALS, _REMEMBERED = 600, 20_000
_LURCH = 0.35
"""A day's learning may not take a profile this much farther from her trusted visits."""


@dataclass(frozen=True, eq=False)
class Profile:
    heights: Array
    visits: int


@dataclass(frozen=True, eq=False)
class SurfaceGallery:
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    trials: Array = field(default_factory=lambda: NO_TRIALS)
    """Recent visits, each tried against profiles that had not learned from it."""

    @property
    def animals(self) -> Collection[str]:
        return self.profiles.keys()

    @cached_property
    def calibration(self) -> Calibration:
        return calibrate(self.trials)

    def misfits(self, back: Array) -> Array:
        """(animal, kind)."""
        if (key := digest(back.tobytes())) not in self._recent:
            if len(self._recent) > _REMEMBERED:
                self._recent.clear()
            fit = self._shelf.fit(back, _TRIES, _SHORTLIST)
            self._recent[key] = fit.maps, misfits(back, fit)
        table, (maps, rows) = (
            np.full((len(self.profiles), len(USUAL_WEIGHTS)), FAR),
            self._recent[key],
        )
        table[maps], table[:, -1] = rows, self._oddness
        return table

    def judge(self, back: Array, absent: Collection[str] = (), unmet: float = 0) -> Opinion:
        return self.opinion(self.misfits(back), absent, unmet)

    judge_frame = judge

    def judge_together(self, backs: Sequence[Array]) -> list[Opinion]:
        """A name must also hold once the sure matches have shown how near a true one comes."""
        names, tables = list(self.profiles), [self.misfits(back) for back in backs]
        alone = [self.opinion(table) for table in tables]
        trials = [
            trial(t, names.index(o.closest))
            for t, o in zip(tables, alone, strict=True)
            if o.teaches
        ]
        if len(trials) < FEWEST_TRIALS:
            return alone
        together = map(replace(self, trials=self._more(trials)).opinion, tables)
        return [
            min(pair, key=lambda opinion: opinion.confidence)
            for pair in zip(alone, together, strict=True)
        ]

    def opinion(self, misfits: Array, absent: Collection[str] = (), unmet: float = 0) -> Opinion:
        stranger = np.log(np.exp(_STRANGER_ODDS) + unmet)
        present = np.array([animal not in absent for animal in self.profiles])
        log_odds = self.calibration.log_odds(misfits)[present]
        best = int(np.argmin(self.calibration.scores(misfits)[present]))
        total = np.logaddexp.reduce([*log_odds, stranger])
        names = [animal for animal in self.profiles if animal not in absent]
        chances = dict(zip(names, np.exp(log_odds - total).tolist(), strict=True))
        confidence = chances[names[best]]
        status: Status = "unknown" if stranger - total > np.log(0.5) else "ambiguous"
        status = "named" if confidence >= NAMING else status
        return Opinion(names[best], confidence, status, confidence >= TEACHING, chances)

    def alike(self, one: Array, other: Array) -> bool:
        between = misfits(one, Shelf([other]).fit(one))
        if is_mere_noise(between[0]) or self.calibration.log_odds(between)[0] > _ALIKE_ODDS:
            return True
        if not self.profiles:
            return False
        first, second = self.judge(one), self.judge(other)
        return first.closest == second.closest and first.status == second.status == "named"

    def likeness(self, probes: Sequence[Array], backs: Sequence[Array]) -> Array:
        shelf, table = Shelf(backs), np.zeros((len(probes), len(backs)))
        for row, probe in zip(table, probes, strict=True):
            fit = shelf.fit(probe, _TRIES, _SHORTLIST)
            log_odds = self.calibration.log_odds(misfits(probe, fit))
            row[:] = min(log_odds.min(), 0)  # the rest are no likelier than the shortlist
            row[fit.maps] = log_odds
        return table

    def restored(self, animal: str, earlier: Gallery | None) -> SurfaceGallery:
        if isinstance(earlier, SurfaceGallery):
            return replace(self, profiles={**self.profiles, animal: earlier.profiles[animal]})
        return replace(self, profiles={a: p for a, p in self.profiles.items() if a != animal})

    def enrolled(self, lessons: Sequence[Lesson]) -> SurfaceGallery:
        """Labels can be wrong, so a visit that is plainly another animal's is left out."""
        backs = _by_animal(lessons)
        draft, tried = self._with(backs)
        places = {animal: place for place, animal in enumerate(draft.profiles)}
        # A newcomer's only visit has nothing of her own to be compared with.
        lone = {a for a, own in backs.items() if len(own) == 1 and a not in self.profiles}
        kept = [
            (a, back) for a, back, rows in tried if a in lone or not draft._belies(rows, places[a])
        ]
        return draft if len(kept) == len(tried) else self._with(_by_animal(kept))[0]

    def recalibrated(self, lessons: Sequence[Lesson], trusted: Sequence[Lesson]) -> SurfaceGallery:
        names = list(self.profiles)
        learned = {a: self._taught(a, backs) for a, backs in _by_animal(lessons).items()}
        trials = self._more(
            trial(self.misfits(back), names.index(a)) for a, back in lessons[-_MOST_TRIALS:]
        )
        candidate = replace(self, profiles={**self.profiles, **learned}, trials=trials)
        # A profile of a few visits fits just those far better than any could fit a new visit.
        failed, own_misfits = set(), trials[:, 0, 0]
        usual = np.median(own_misfits[own_misfits < FAR]) if (own_misfits < FAR).any() else -FAR
        for animal, back in trusted:
            if animal in learned:
                old, new = (
                    Shelf([self.profiles[animal].heights, learned[animal].heights])
                    .fit(back)
                    .distances
                )
                if new > max(old + _LURCH, usual + _LURCH / 2):
                    failed.add(animal)
            own, after = names.index(animal), candidate.misfits(back)
            if candidate._belies(after, own) and not self._belies(self.misfits(back), own):
                failed.add(candidate.opinion(after).closest)
        if not failed:
            return candidate
        log.warning(
            "kept the old profile of %s: the new one failed on trusted visits",
            ", ".join(sorted(failed)),
        )
        return replace(
            candidate, profiles={**candidate.profiles, **{a: self.profiles[a] for a in failed}}
        )

    def save(self) -> bytes:
        file, profiles = io.BytesIO(), self.profiles.values()
        np.savez_compressed(
            file,
            animals=list(self.profiles),
            visits=[profile.visits for profile in profiles],
            rows=[len(profile.heights) for profile in profiles],
            heights=np.concatenate([profile.heights for profile in profiles] or [np.zeros(0)]),
            trials=self.trials,
        )
        return file.getvalue()

    @classmethod
    def load(cls, saved: bytes) -> SurfaceGallery:
        arrays = np.load(io.BytesIO(saved))
        maps = np.split(arrays["heights"], np.cumsum(arrays["rows"], dtype=int)[:-1])
        profiles = map(Profile, maps, arrays["visits"].tolist(), strict=True)
        return cls(dict(zip(arrays["animals"].tolist(), profiles, strict=True)), arrays["trials"])

    @cached_property
    def _shelf(self) -> Shelf:
        return Shelf([profile.heights for profile in self.profiles.values()])

    @cached_property
    def _oddness(self) -> Array:
        """An odd or noisy profile is far from every back, so a misfit counts less against it."""
        maps = [profile.heights for profile in self.profiles.values()]
        if len(maps) < 5:
            return np.zeros(len(maps))
        sample = range(0, len(maps), -(-len(maps) // 24))
        scores = np.array(
            [misfits(maps[i], self._shelf.fit(maps[i], 4)) @ USUAL_WEIGHTS for i in sample]
        )
        scores[range(len(sample)), sample] = np.nan
        usual = np.nanmedian(scores, 0)
        return np.asarray(usual - np.median(usual))

    @cached_property
    def _recent(self) -> dict[str, tuple[Array, Array]]:
        """A day's visits are asked about several times: to join, to name, and to learn."""
        return {}

    def _with(
        self, backs: Mapping[str, list[Array]]
    ) -> tuple[SurfaceGallery, list[tuple[str, Array, Array]]]:
        """After learning from `backs`; and each one's misfits, as if it had not been learned."""
        grown = replace(
            self,
            profiles={**self.profiles, **{a: self._taught(a, own) for a, own in backs.items()}},
        )
        tried, trials = [], []
        for animal, own in backs.items():
            place = list(grown.profiles).index(animal)
            for i, back in enumerate(own):
                rows, rest = grown.misfits(back), own[:i] + own[i + 1 :]
                if rest or animal in self.profiles:
                    unseen = self.profiles.get(animal) or self._taught(animal, rest)
                    rows[place, :-1] = misfits(back, Shelf([unseen.heights]).fit(back))[0, :-1]
                    trials.append(trial(rows, place))
                else:
                    trials.append(trial(np.delete(rows, place, 0), None))
                tried.append((animal, back, rows))
        return replace(grown, trials=self._more(trials)), tried

    def _taught(self, animal: str, backs: Sequence[Array]) -> Profile:
        if (old := self.profiles.get(animal)) is None:
            return Profile(blend(backs), len(backs))
        weights = [min(old.visits, MEMORY)] + [1] * len(backs)
        return Profile(blend([old.heights, *backs], weights), old.visits + len(backs))

    def _belies(self, misfits: Array, own: int) -> bool:
        """Whether these misfits name an animal other than the one at place `own`."""
        opinion = self.opinion(misfits)
        return opinion.status == "named" and opinion.closest != list(self.profiles)[own]

    def _more(self, trials: Iterable[Array]) -> Array:
        return np.array([*self.trials, *trials]).reshape(-1, *NO_TRIALS.shape[1:])[-_MOST_TRIALS:]


def _by_animal(lessons: Iterable[Lesson]) -> dict[str, list[Array]]:
    backs = defaultdict(list)
    for animal, back in lessons:
        backs[animal].append(back)
    return {animal: own[-_MOST_AT_ONCE:] for animal, own in sorted(backs.items())}
