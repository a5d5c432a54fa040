"""What knowing the herd's tags says about a read."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import combinations

from herdmark.core.errors import HerdmarkError
from herdmark.core.roster import MAX_TAGS, RosterEntry
from herdmark.core.tags import MAX_DIGITS

log = logging.getLogger(__name__)

_LISTED_ODDS = 4.0
"""How much likelier a listed number is taken to be than another. Raising it gives more reads,
and lets a stranger's tag pass for a pen-mate's more often."""


class Roster:
    def __init__(self, entries: Iterable[RosterEntry] = ()) -> None:
        self.entries = tuple(dict.fromkeys(entries))
        self.colours = frozenset(entry.colour for entry in self.entries if entry.colour)
        self._by_tag: dict[str, list[RosterEntry]] = defaultdict(list)
        for entry in self.entries:
            self._by_tag[entry.tag].append(entry)

    @classmethod
    def of_numbers(cls, text: str) -> Roster:
        """From a list such as `26-49` or `1, 22, 100-120`. `001-120` keeps its leading zeros."""
        tags: list[str] = []
        number = f"([0-9]{{1,{MAX_DIGITS}}})"
        for part in re.split(r"[,;\s]+", re.sub(r"\s*[-\N{EN DASH}]\s*", "-", text).strip(",; ")):
            match = re.fullmatch(f"{number}(?:-{number})?", part)
            if not match or int(match[1]) > int(match[2] or match[1]):
                raise HerdmarkError(
                    f"numbers: expected tags of 1 to {MAX_DIGITS} digits or rising ranges, "
                    f"such as 26-49 or 1,22,100-120, but found {part!r}"
                )
            span = range(int(match[1]), int(match[2] or match[1]) + 1)
            if len(tags) + len(span) > MAX_TAGS:
                raise HerdmarkError(f"numbers: more than the limit of {MAX_TAGS:,} tags")
            tags += [str(n).zfill(len(match[1])) for n in span]
        return cls(map(RosterEntry, tags))

    def confidence(self, number: str, chances: Mapping[str, float]) -> float:
        """The chance of `number` once listed numbers are weighed against some other number."""
        listed = sum(chance for tag, chance in chances.items() if tag in self._by_tag)
        odds = _LISTED_ODDS if number in self._by_tag else 1
        return chances.get(number, 0) * odds / (1 + (_LISTED_ODDS - 1) * listed)

    def on(self, day: date | None, pen: str | None = None) -> Roster:
        """The entries that hold on `day` and in `pen`, each with her name. None means any."""
        return Roster(
            entry
            for entry in self._named
            if (day is None or entry.holds_on(day)) and (pen is None or in_pen(entry, pen))
        )

    @cached_property
    def animals(self) -> frozenset[str]:
        return frozenset(entry.animal or entry.tag for entry in self._named)

    def wearers(self, tag: str) -> Sequence[RosterEntry]:
        return self._by_tag.get(tag, ())

    def animal(self, tag: str) -> str:
        """The one animal listed for a log's `tag`, or else the tag itself.

        Either file may have lost its leading zeros to a spreadsheet.
        """
        entries = self.wearers(tag) or self._unpadded.get(tag.lstrip("0"), ())
        wearers = {entry.animal or entry.tag for entry in entries}
        return wearers.pop() if len(wearers) == 1 else tag

    def warn_of_lost_zeros(self, read: Iterable[str]) -> bool:
        """If a number that was `read` is listed only without them. Gives whether one was."""
        for number in read:
            if not self.wearers(number) and self.wearers(bare := number.lstrip("0")):
                log.warning(
                    "tag %s has been read, but the roster has only %s, which is another tag; if a "
                    "spreadsheet dropped the zeros, save that column as text",
                    *(number, bare),
                )
                return True
        return False

    @cached_property
    def _unpadded(self) -> dict[str, list[RosterEntry]]:
        entries = defaultdict(list)
        for entry in (entry for entry in self.entries if entry.tag.isdigit()):
            entries[entry.tag.lstrip("0") or "0"].append(entry)
        return entries

    @cached_property
    def _named(self) -> list[RosterEntry]:
        """Across pens, a number that two of them use at once needs its pen to make a name."""

        def shared(e: RosterEntry) -> bool:
            return not e.animal and any(
                e.pen
                and e.colour == other.colour
                and e.overlaps(other)
                and not in_pen(other, e.pen)
                for other in self._by_tag[e.tag]
            )

        return [
            replace(entry, animal=f"{name} pen {_bare(entry.pen or '')}" if shared(entry) else name)
            for entry, name in names_of(self.entries).items()
        ]

    def wearer(self, number: str, colour: str | None) -> RosterEntry | None:
        """The entry for a tag, if no two animals can be wearing such a tag at one time."""
        fitting = [
            e for e in self._by_tag.get(number, ()) if not colour or e.colour in (None, colour)
        ]
        for a, b in combinations(fitting, 2):
            if a.overlaps(b) and (a.animal is None or a.animal != b.animal):
                return None
        return fitting[0] if fitting else None


def names_of(entries: Sequence[RosterEntry]) -> dict[RosterEntry, str]:
    """Each one's `animal`, or else its number, with its colour if another shares the number."""
    colours = defaultdict(set)
    for entry in entries:
        colours[entry.tag].add(entry.colour)
    return {
        e: e.animal or (f"{e.tag} {e.colour}" if e.colour and len(colours[e.tag]) > 1 else e.tag)
        for e in entries
    }


def in_pen(entry: RosterEntry, pen: str) -> bool:
    """An entry with no pen is in every one. `Pen 03` is `3`."""
    return not entry.pen or _bare(entry.pen) == _bare(pen)


def _bare(pen: str) -> str:
    return re.sub(r"^(?:pen)?[\W_]*0*(?=.)", "", pen.lower())
