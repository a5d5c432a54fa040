"""What knowing the herd's tags says about a read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from itertools import combinations

from herdmark.core.errors import HerdmarkError
from herdmark.core.roster import RosterEntry
from herdmark.core.tags import MAX_DIGITS

MAX_TAGS = 100_000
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
    def of_numbers(cls, text: str) -> "Roster":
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

    def animal(self, tag: str, day: date) -> str:
        """Who wears `tag` on `day`: the one animal listed for it, or else the tag itself."""
        wearers = {e.animal or tag for e in self._by_tag.get(tag, ()) if e.holds_on(day)}
        return wearers.pop() if len(wearers) == 1 else tag

    def absent(self, day: date) -> set[str]:
        """The listed animals whose dates all leave out `day`."""
        present = {e.animal or e.tag for e in self.entries if e.holds_on(day)}
        return {e.animal or e.tag for e in self.entries} - present

    def wearer(self, number: str, colour: str | None) -> RosterEntry | None:
        """The entry for a tag, if no two animals can be wearing such a tag at one time."""
        fitting = [
            e for e in self._by_tag.get(number, ()) if not colour or e.colour in (None, colour)
        ]
        for a, b in combinations(fitting, 2):
            together = a.first_day <= b.last_day and b.first_day <= a.last_day
            if together and (a.animal is None or a.animal != b.animal):
                return None
        return fitting[0] if fitting else None
