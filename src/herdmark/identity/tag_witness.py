"""What the tags that were read during one visit say about who she is."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from herdmark.core.roster import RosterEntry
from herdmark.identity.herd import Member, Read, independence, tag_odds
from herdmark.identity.naming import Witness

_LEGIBLE = 0.5
_SURE, _MOST = 0.95, 0.99
"""A visit's reads share their faults, so however many there are, they give no more than _MOST."""
_UNLISTED, _OTHERS = 0.25, 20
"""Beside one listed animal: the weight of an unlisted number, and of all who were not read."""
_ALONE = 0.8
"""If a number has less than this share of the sure reads, another may be a neighbour's or hers."""


def tag_witness(
    reads: Sequence[Read], wearers: Callable[[str], Sequence[RosterEntry]]
) -> tuple[Witness, str] | None:
    """The witness and its likeliest number. `wearers` gives a number's entries, with names."""
    reads = [read for read in reads if read.confidence >= _LEGIBLE]
    if not reads:
        return None
    tags: dict[tuple[str | None, str], list[RosterEntry]] = {}
    for number in sorted({number for read in reads for number in read.numbers}):
        for entry in wearers(number) or [RosterEntry(number)]:
            tags.setdefault((entry.animal, "" if entry.animal else number), []).append(entry)
    herd = [Member(name, tuple(own)) for (name, _), own in tags.items()]
    weights = independence(reads)
    odds = tag_odds(reads, [None] * len(reads), [*herd, Member(None, ())])
    priors = [1 if member.name else _UNLISTED for member in herd] + [_OTHERS]
    evidence = weights @ np.log(odds) + np.log(priors)
    chances = np.exp(evidence - np.logaddexp.reduce([*evidence, 0]))[:-1]

    sure = np.array([read.sure for read in reads]) * weights
    fits = odds[:, :-1] / odds[:, :-1].sum(1, keepdims=True)
    if sure.any() and (shares := sure @ fits / sure.sum()).max() < _ALONE:
        chances = shares * _MOST
    best = int(chances.argmax())
    hers = [read for read, fit in zip(reads, fits, strict=True) if fit[best] > 0.25] or reads
    limit = min((1 + max(read.confidence for read in hers)) / 2, _MOST)
    chances *= min(limit / chances[best], 1)
    named = {m.name: p for m, p in zip(herd, chances.tolist(), strict=True) if m.name}
    confidence = float(chances[best])
    witness = Witness("tag", herd[best].name, confidence, confidence >= _SURE, named)
    return witness, Counter(read.number for read in hers).most_common(1)[0][0]
