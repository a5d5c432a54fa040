"""`herdmark roster suggest` and `check`: tag numbers that the reader will not confuse."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from herdmark.core.errors import HerdmarkError
from herdmark.core.ordering import natural
from herdmark.core.roster import RosterEntry
from herdmark.formats.roster_file import load_roster
from herdmark.identity.roster import Roster, in_pen
from herdmark.tags.confusions import measured_confusions
from herdmark.tags.numbering import choose
from herdmark.workflows.watching import PathLike

RISKY = 0.002
MOST_SUGGESTED, MOST_DIGITS = 3000, 5


@dataclass(frozen=True)
class RiskyPair:
    """A row of `herdmark roster check`."""

    tag: str
    other: str
    animal: str
    other_animal: str
    risk: float
    """The chance that one legible view of `tag` is read as `other`."""
    cause: str


def suggest_tags(
    count: int, *, digits: int | None = None, roster: PathLike | None = None
) -> list[str]:
    """In rising order, and apart from any `roster`'s tags as well.

    With no `digits`, they have the fewest that keep every two of them two errors apart.
    """
    if (
        not 1 <= count <= MOST_SUGGESTED
        or not 1 <= (1 if digits is None else digits) <= MOST_DIGITS
    ):
        raise HerdmarkError(f"expected 1 to {MOST_SUGGESTED} tags, of 1 to {MOST_DIGITS} digits")
    taken = sorted({entry.tag for entry in _entries(roster)}) if roster else []
    if len(taken) > MOST_SUGGESTED:
        raise HerdmarkError(f"{roster}: expected at most {MOST_SUGGESTED} tags to keep apart from")
    # No more numbers than have one digit less can all be two errors apart.
    least = max(len(str(count)) + 1, 2)
    for length in [digits] if digits else range(min(least, MOST_DIGITS), MOST_DIGITS + 1):
        chosen, apart = choose(count, length, taken, measured_confusions())
        if apart and len(chosen) == count:
            break
    if len(chosen) < count:
        raise HerdmarkError(f"only {len(chosen)} such numbers will do; allow more digits")
    return sorted(chosen)


def check_roster(roster: PathLike, *, min_risk: float | None = None) -> list[RiskyPair]:
    """The pairs of animals, in one pen at one time, that a misread can confuse. Worst first."""
    min_risk = RISKY if min_risk is None else min_risk
    entries = Roster(_entries(roster)).on(None)
    pairs: dict[frozenset[RosterEntry], RiskyPair] = {}
    for entry in entries.entries:
        risks, causes = defaultdict[str, float](float), dict[str, str]()
        for number, chance, cause in [
            (entry.tag, 1, "same number"),
            *measured_confusions().misreads(entry.tag),
        ]:
            if entries.wearers(number):
                risks[number] += float(chance)
                causes.setdefault(number, cause)
        for number, risk in risks.items():
            for other in entries.wearers(number):
                key = frozenset((entry, other))
                if _meet(entry, other) and risk >= (pairs[key].risk if key in pairs else min_risk):
                    colours = entry.colour and other.colour and entry.colour != other.colour
                    cause = causes[number] + ", where colour does not show" * bool(colours)
                    names = entry.animal or "", other.animal or ""
                    pairs[key] = RiskyPair(entry.tag, number, *names, min(risk, 1), cause)
    return sorted(pairs.values(), key=lambda p: (-p.risk, natural(p.tag), natural(p.other)))


def _entries(roster: PathLike) -> list[RosterEntry]:
    return [entry for entry in load_roster(Path(roster), any_tag=True) if entry.readable]


def _meet(one: RosterEntry, other: RosterEntry) -> bool:
    together = one.overlaps(other) and (not one.pen or in_pen(other, one.pen))
    return together and one.animal != other.animal
