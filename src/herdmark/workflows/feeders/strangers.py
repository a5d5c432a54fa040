"""Grouping the visits of backs that the gallery does not know, and listing those groups."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from herdmark.core.digests import digest
from herdmark.core.times import moment_at
from herdmark.core.visits import Decided, Stranger
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.feeders.joining import back_of
from herdmark.workflows.feeders.learning import Learning
from herdmark.workflows.watching import PathLike

_SAME = 4.0
"""The log-odds that join two visits. Lowering it may put two strangers in one group."""
_LATEST = 3
"""A group is compared by so many of its visits."""
_MOST_VISITS = 400
REPEATED = 3
"""Fewer visits may be bad views of a known animal."""


def group_strangers(learning: Learning) -> None:
    """Give each unknown back a group: that of the visits that it surely matches, or its own."""
    barn = learning.barn
    unnamed = [v for v in learning.recent() if v.decision.status in ("unknown", "ambiguous")]
    if all(visit.stranger for visit in unnamed) or not learning.gallery.animals:
        return
    groups = _groups(visit for visit in unnamed if visit.stranger)
    old = [visit for own in groups.values() for visit in own[-_LATEST:]]
    old.sort(key=lambda visit: visit.encounter.start)
    pool = old[-_MOST_VISITS:] + [visit for visit in unnamed if not visit.stranger][-_MOST_VISITS:]
    seen = [(v, back) for v in pool if (back := back_of(barn, v)) is not None]
    if not (new := [place for place, (visit, _) in enumerate(seen) if not visit.stranger]):
        return
    names = [visit.stranger or _name(barn, visit) for visit, _ in seen]
    members = _groups(barn.decisions.of_strangers(learning.day))
    members |= {names[place]: [seen[place][0]] for place in new}
    likeness = learning.gallery.likeness([seen[i][1] for i in new], [back for _, back in seen])
    rows, columns = np.nonzero(likeness > _SAME)
    bounded = likeness.clip(-2 * _SAME, 2 * _SAME)
    for link in np.argsort(-likeness[rows, columns], kind="stable").tolist():
        if (one := names[new[rows[link]]]) == (other := names[columns[link]]):
            continue
        # One chance likeness must not chain two animals together.
        ones, others = (np.array(names) == name for name in (one, other))
        across = np.r_[bounded[ones[new]][:, others].ravel(), bounded[others[new]][:, ones].ravel()]
        if across.mean() > _SAME / 2 and not _rival_tags(members[one], members[other]):
            one, other = sorted((one, other), key=lambda name: _start(members[name]))
            members[one] += members.pop(other)
            names = [one if name == other else name for name in names]
    for name in set(names):
        for visit in members[name]:
            if visit.stranger != name:
                barn.decisions.set_stranger(visit, name, learning.day)


def strangers_of(barn: Barn) -> dict[str, list[Decided]]:
    """The unnamed visits of each back that has come repeatedly, and has mostly been unknown."""
    return {
        name: unnamed
        for name, own in _groups(barn.decisions.of_strangers()).items()
        if len(unnamed := [visit for visit in own if not visit.decision.basis]) >= REPEATED
        and 2 * sum(visit.decision.status == "unknown" for visit in own) > len(own)
    }


def stored_strangers(barn: PathLike) -> list[Stranger]:
    with open_barn(Path(barn), "read") as opened:
        return stranger_rows(opened)


def stranger_rows(barn: Barn) -> list[Stranger]:
    return [
        Stranger(
            name,
            len(own),
            moment_at(own[0].encounter.start, barn.zone),
            moment_at(own[-1].encounter.end, barn.zone),
            own[0].encounter.station,
            number_of(own),
        )
        for name, own in strangers_of(barn).items()
    ]


def number_of(visits: Iterable[Decided]) -> str | None:
    numbers = Counter(visit.claims.number for visit in visits if visit.claims.number)
    return max(numbers, key=numbers.__getitem__, default=None)


def _rival_tags(one: list[Decided], other: list[Decided]) -> bool:
    """Whether each has often been read, and not as the other."""
    often = [
        {n for n, count in Counter(v.claims.number for v in own).items() if n and count > 1}
        for own in (one, other)
    ]
    return all(often) and often[0].isdisjoint(often[1])


def _start(visits: list[Decided]) -> float:
    return min(visit.encounter.start for visit in visits)


def _groups(visits: Iterable[Decided]) -> dict[str, list[Decided]]:
    groups = defaultdict(list)
    for visit in visits:
        groups[visit.stranger or ""].append(visit)
    return groups


def _name(barn: Barn, visit: Decided) -> str:
    """From her first visit, so that naming one stranger does not change what another is called."""
    first = barn.evidence.encounter(visit.encounter.parts[0])
    return f"s-{digest(f'{first.station} {first.start}'.encode())[:6]}"
