"""Which animals a camera's tags may belong to, and what each read says about them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.roster import RosterEntry
from herdmark.identity.roster import names_of

SURE = 0.9
_MISREAD = 0.05
"""The chance that a read has nothing to do with the pig's own tag."""
_WRONG_COLOUR = 0.1
_ANOTHER = 0.01
"""The chance that a pig with no known tag shows a given number."""
_AGAIN_S, _UNMOVED_S = 3, 300
_REPEAT, _MOST_REPEATS = 1 / 3, 2.5
"""So many reads of one tag in one pose count as their number to this power, up to a limit."""
_OWN_NAME = re.compile(r"([0-9]+)(?: ([a-z]+))?")
_OFTEN = 1.15, 0.08
"""A number is read often with this many independent reads, and this share of the usual count."""


@dataclass(frozen=True)
class Read:
    """What a tag says, now that it is known whether the camera mirrors."""

    time: float
    x: float
    y: float
    size: float
    numbers: Mapping[str, float]
    number: str
    """The likeliest."""
    colour: str | None

    @property
    def confidence(self) -> float:
        return self.numbers.get(self.number, 0)

    @property
    def sure(self) -> bool:
        return self.confidence >= SURE


@dataclass(frozen=True)
class Member:
    """An animal that may be in the pen. One with no `name` wears a tag that names nobody."""

    name: str | None
    tags: tuple[RosterEntry, ...]


def independence(reads: Sequence[Read]) -> Array:
    """The weight of each read. A lying pig's tag is misread in the same way again and again."""
    latest: dict[str, list[tuple[Read, int]]] = defaultdict(list)
    groups = []
    for place, read in enumerate(reads):
        group, others = place, []
        for earlier, its_group in latest[read.number]:
            away = math.hypot(read.x - earlier.x, read.y - earlier.y) / read.size
            if read.time - earlier.time > _UNMOVED_S:
                continue
            if away < 1 or (read.time - earlier.time < _AGAIN_S and away < 10):
                group = its_group
            else:
                others.append((earlier, its_group))
        latest[read.number] = [*others[-5:], (read, group)]
        groups.append(group)
    counts = np.bincount(np.array(groups, int))[groups]
    return np.minimum(counts**_REPEAT, _MOST_REPEATS) / counts


def herd_of(
    reads: Sequence[Read], weights: Array, listed: Iterable[RosterEntry] | None, known: set[str]
) -> list[Member]:
    """The `listed` animals of whom there is any sign, and whoever else's number is read often.

    With no list, such a number is its own name, with its colour if pen-mates share it. `known`
    are the names of animals that were there just before.
    """
    seen = {read.number for read in reads if read.confidence > 0.5}
    sure: dict[str, float] = defaultdict(float)
    for read, weight in zip(reads, weights.tolist(), strict=True):
        sure[read.number] += weight * read.sure
    enough = [count for count in sure.values() if count >= _OFTEN[0]] or [0]
    least = max(_OFTEN[0], _OFTEN[1] * float(np.percentile(enough, 75)))
    often = {number for number, count in sure.items() if count >= least}
    if listed is None:
        before = {
            name: RosterEntry(parts[1], colour=parts[2])
            for name in sorted(known)
            if (parts := _OWN_NAME.fullmatch(name))
        }
        shared = _worn_twice(reads) | {entry.tag for entry in before.values() if entry.colour}
        members = [
            member
            for number in sorted(often)
            for member in (_by_colour(number, reads) if number in shared else [_plain(number)])
        ]
        return members + [
            Member(name, (entry,))
            for name, entry in before.items()
            if all(member.tags[0] != entry for member in members)
            and (entry.colour or name not in shared)
        ]
    entries = list(listed)
    tags: dict[str, list[RosterEntry]] = defaultdict(list)
    for entry, name in names_of(entries).items():
        tags[name].append(entry)
    members = [
        Member(name, tuple(own))
        for name, own in tags.items()
        if name in known or any(e.tag in seen for e in own)
    ]
    strangers = sorted(often - {entry.tag for entry in entries})
    return members + [Member(None, (RosterEntry(number),)) for number in strangers]


def listed_names(entries: Sequence[RosterEntry], day: date | None) -> set[str]:
    """Who is listed for `day`, or for any if it is not known."""
    return {name for e, name in names_of(entries).items() if not day or e.holds_on(day)}


def tag_odds(reads: Sequence[Read], days: Sequence[date | None], herd: Sequence[Member]) -> Array:
    """Reads by members: how much likelier the read is of her tag than of an unknown one."""
    wearers = defaultdict(list)
    for place, member in enumerate(herd):
        for entry in member.tags:
            wearers[entry.tag].append((place, entry))
    odds = np.empty((len(reads), len(herd)))
    for row, read, day in zip(odds, reads, days, strict=True):
        row[:] = 1 - (1 - _MISREAD) * min(sum(read.numbers.values()), 1)
        for number, chance in read.numbers.items():
            for place, entry in wearers.get(number, ()):
                if not day or entry.holds_on(day):
                    fits = not (read.colour and entry.colour) or read.colour == entry.colour
                    row[place] += chance / _ANOTHER * (1 if fits else _WRONG_COLOUR**2)
    return odds


def _plain(number: str) -> Member:
    return Member(number, (RosterEntry(number),))


def _worn_twice(reads: Sequence[Read]) -> set[str]:
    """The numbers that are often read in two places at once."""
    recent: dict[str, Read] = {}
    counts, twice = Counter[str](), Counter[str]()
    for read in (read for read in reads if read.sure):
        counts[read.number] += 1
        if last := recent.get(read.number):
            away = math.hypot(read.x - last.x, read.y - last.y) / read.size
            twice[read.number] += away > 2 + 20 * (read.time - last.time)
        recent[read.number] = read
    return {number for number, count in twice.items() if count >= max(2, 0.03 * counts[number])}


def _by_colour(number: str, reads: Sequence[Read]) -> list[Member]:
    own = [read for read in reads if read.sure and read.number == number]
    counts = Counter(read.colour for read in own if read.colour)
    colours = sorted(
        c for c, count in counts.items() if count >= max(2, 0.1 * max(counts.values()))
    )
    alone = {c: not _worn_twice([read for read in own if read.colour == c]) for c in colours}
    return [
        Member(f"{number} {c}" if alone[c] else None, (RosterEntry(number, colour=c),))
        for c in colours
        if len(colours) > 1
    ]
