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
from herdmark.backs.misfit import USUAL_WEIGHTS, misfits
from herdmark.backs.registration import Shelf
from herdmark.core.arrays import Array
from herdmark.core.backbone import Lesson
from herdmark.core.visits import Opinion

log = logging.getLogger(__name__)
NAMING, TEACHING = 0.9, 0.995
"""The confidence that gives a name, and the far higher one at which a visit is learned from."""
_STRANGER_ODDS = -1.0
"""The log-odds that a visitor is a stranger. Raising it names fewer strangers, and fewer visits."""
_ALIKE_ODDS = 2.0
MEMORY = 8
"""A profile weighs as this many visits at most. Raising it steadies it, and slows it to follow."""
_MOST_AT_ONCE = 12
_MOST_TRIALS = 600
_LURCH = 0.35
"""A day's learning may not take a profile this much farther from her trusted visits."""


@dataclass(frozen=True, eq=False)
class Profile:
    heights: Array
    visits: int

    def having_seen(self, backs: Sequence[Array]) -> "Profile":
        weights = [min(self.visits, MEMORY)] + [1] * len(backs)
        return Profile(blend([self.heights, *backs], weights), self.visits + len(backs))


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
        key = back.tobytes()
        if key not in self._recent:
            if len(self._recent) > 2 * _MOST_TRIALS:
                self._recent.clear()
            table = misfits(back, self._shelf.fit(back, 12 if len(self.profiles) < 30 else 6))
            table[:, -1] = self._oddness
            self._recent[key] = table
        return self._recent[key]

    def judge(self, back: Array, absent: Collection[str] = ()) -> Opinion:
        return self.opinion(self.misfits(back), absent)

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

    def opinion(self, misfits: Array, absent: Collection[str] = ()) -> Opinion:
        present = np.array([animal not in absent for animal in self.profiles])
        log_odds = self.calibration.log_odds(misfits)[present]
        best = int(np.argmin((misfits @ self.calibration.weights)[present]))
        total = np.logaddexp.reduce([*log_odds, _STRANGER_ODDS])
        closest = [animal for animal in self.profiles if animal not in absent][best]
        confidence = float(np.exp(log_odds[best] - total))
        if confidence >= NAMING:
            return Opinion(closest, confidence, "named", confidence >= TEACHING)
        return Opinion(
            closest, confidence, "unknown" if _STRANGER_ODDS - total > np.log(0.5) else "ambiguous"
        )

    def alike(self, one: Array, other: Array) -> bool:
        between = misfits(one, Shelf([other]).fit(one))
        if self.calibration.log_odds(between)[0] > _ALIKE_ODDS:
            return True
        if not self.profiles:
            return False
        first, second = self.judge(one), self.judge(other)
        return first.closest == second.closest and first.status == second.status == "named"

    def enrolled(self, lessons: Sequence[Lesson]) -> "SurfaceGallery":
        """Labels can be wrong, so a visit that is plainly another animal's is left out."""
        backs = _by_animal(lessons)
        draft, tried = self._with(backs)
        places = {animal: place for place, animal in enumerate(draft.profiles)}
        kept = [
            (animal, back)
            for animal, back, rows in tried
            if not draft._belies(rows, places[animal], lone=len(backs[animal]) == 1)
        ]
        return draft if len(kept) == len(tried) else self._with(_by_animal(kept))[0]

    def recalibrated(
        self, lessons: Sequence[Lesson], trusted: Sequence[Lesson]
    ) -> "SurfaceGallery":
        names = list(self.profiles)
        learned = {
            a: self.profiles[a].having_seen(backs) for a, backs in _by_animal(lessons).items()
        }
        trials = self._more([trial(self.misfits(back), names.index(a)) for a, back in lessons])
        candidate = replace(self, profiles={**self.profiles, **learned}, trials=trials)
        failed = set()
        for animal, back in trusted:
            own, before, after = names.index(animal), self.misfits(back), candidate.misfits(back)
            if after[own, 0] > before[own, 0] + _LURCH:
                failed.add(animal)
            if candidate._belies(after, own) and not self._belies(before, own):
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
            heights=np.concatenate([profile.heights for profile in profiles]),
            trials=self.trials,
        )
        return file.getvalue()

    @classmethod
    def load(cls, saved: bytes) -> "SurfaceGallery":
        arrays = np.load(io.BytesIO(saved))
        maps = np.split(arrays["heights"], np.cumsum(arrays["rows"])[:-1])
        profiles = map(Profile, maps, arrays["visits"].tolist())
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
            [misfits(maps[i], self._shelf.fit(maps[i])) @ USUAL_WEIGHTS for i in sample]
        )
        scores[range(len(sample)), sample] = np.nan
        usual = np.nanmedian(scores, 0)
        return np.asarray(usual - np.median(usual))

    @cached_property
    def _recent(self) -> dict[bytes, Array]:
        """A day's visits are asked about several times: to join, to name, and to learn."""
        return {}

    def _with(
        self, backs: Mapping[str, list[Array]]
    ) -> tuple["SurfaceGallery", list[tuple[str, Array, Array]]]:
        """After learning from `backs`; and each one's misfits, as if it had not been learned."""
        learned = {
            animal: self.profiles[animal].having_seen(own)
            if animal in self.profiles
            else Profile(blend(own), len(own))
            for animal, own in backs.items()
        }
        grown = replace(self, profiles={**self.profiles, **learned})
        tried, trials = [], []
        for animal, own in backs.items():
            place = list(grown.profiles).index(animal)
            for i, back in enumerate(own):
                rows, rest = grown.misfits(back).copy(), own[:i] + own[i + 1 :]
                unseen = (
                    self.profiles[animal].heights
                    if animal in self.profiles
                    else blend(rest)
                    if rest
                    else None
                )
                if unseen is not None:
                    rows[place, :-1] = misfits(back, Shelf([unseen]).fit(back))[0, :-1]
                tried.append((animal, back, rows))
                trials.append(trial(rows, place))
                if unseen is None:
                    trials[-1][0] = np.nan
        return replace(grown, trials=self._more(trials)), tried

    def _belies(self, misfits: Array, own: int, *, lone: bool = False) -> bool:
        """Whether these misfits name an animal other than the one at place `own`."""
        opinion = self.opinion(misfits)
        return (
            not lone and opinion.status == "named" and opinion.closest != list(self.profiles)[own]
        )

    def _more(self, trials: Iterable[Array]) -> Array:
        return np.array([*self.trials, *trials]).reshape(-1, *NO_TRIALS.shape[1:])[-_MOST_TRIALS:]


def _by_animal(lessons: Iterable[Lesson]) -> dict[str, list[Array]]:
    backs = defaultdict(list)
    for animal, back in lessons:
        backs[animal].append(back)
    return {animal: own[-_MOST_AT_ONCE:] for animal, own in sorted(backs.items())}
