"""Which pieces make which tracks, and who each is."""

from dataclasses import dataclass

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.times import UNDATED_UNTIL, day_of
from herdmark.core.tracks import (
    BASES,
    HIDDEN_S,
    NAMED,
    Pen,
)
from herdmark.identity.appearance import appearance_odds
from herdmark.identity.herd import Member, Read, herd_of, independence, tag_odds
from herdmark.identity.naming import Witness, decide, one_place_at_a_time
from herdmark.identity.paths import find_paths
from herdmark.tracks.chains import chains
from herdmark.tracks.linking import stretches, weigh_links

NAME_CONFIDENCE = 0.8
"""Raising it gives fewer wrong names, and leaves more pigs unnamed."""
_BLINK_S = 4
_STRETCH_S = 15
_TRUST_IN_TAGS = 1.5
_PERSON = 200
"""The log-odds of a person's word."""


@dataclass(frozen=True, eq=False)
class Case:
    """All that is known of some pieces, which are told by their places."""

    pieces: Array
    numbers: Array
    worn: Array
    said: dict[int, str | None]
    """Oldest first."""
    inherited: dict[int, tuple[str, float]]

    def only(self, kept: Array) -> Case:
        places, worn = np.cumsum(kept) - 1, self.worn[kept[self.worn["piece"]]]
        worn["piece"] = places[worn["piece"]]
        said = {int(places[piece]): name for piece, name in self.said.items() if kept[piece]}
        known = {int(places[piece]): name for piece, name in self.inherited.items() if kept[piece]}
        return Case(self.pieces[kept], self.numbers[kept], worn, said, known)


def name_pieces(case: Case, reads: list[Read], pen: Pen) -> tuple[Array, tuple[str, ...]]:
    """A `NAMED` for each piece, and the animals to which they refer."""
    on_pigs, of_read = np.unique(case.worn["read"], return_inverse=True)
    reads = [reads[i] for i in on_pigs]
    names, odds = _herd_odds(case, reads, of_read, pen)
    blinks = weigh_links(case.pieces, _BLINK_S)
    joined, stretch = stretches(case.pieces, blinks, _claims(case, reads, of_read), _STRETCH_S)
    starts, ends = joined["first"]["time_s"], joined["last"]["time_s"]

    evidence = np.zeros((len(joined), len(names)))
    np.add.at(evidence, stretch[case.worn["piece"]], odds)
    was_read, evidence = evidence > 1, evidence * _TRUST_IN_TAGS
    for piece, (animal, belief) in case.inherited.items():
        evidence[stretch[piece], names == animal] += belief
    said = _standing({int(stretch[piece]): name for piece, name in case.said.items()}, starts, ends)
    for place, word in said.items():
        evidence[place] = np.where((names == word) & bool(word), _PERSON, -_PERSON)
    links = weigh_links(joined, HIDDEN_S)
    paths = find_paths(starts, ends, links, evidence)
    tracks = chains(links, paths.links, np.full(len(joined), -1))
    if (colour := appearance_odds(*_looks(case.pieces, stretch), paths.animals, tracks)).any():
        paths = find_paths(starts, ends, links, evidence + colour)

    has_name = names.astype(bool)
    animals: tuple[str, ...] = tuple(names[has_name])
    spans = list(zip(starts.tolist(), ends.tolist(), strict=True))
    named = _named(animals, paths.animals[:, has_name], was_read[:, has_name], said, spans)
    first_pieces = np.unique(stretch, return_index=True)[1]
    real = (paths.false < 0.5) | (named["basis"] > 0)
    named["track"] = case.numbers[first_pieces][chains(links, paths.links, named["animal"])] * real
    return named[stretch], animals


def _herd_odds(case: Case, reads: list[Read], of_read: Array, pen: Pen) -> tuple[Array, Array]:
    """Who may be in the pen, and the log-odds that each row of `case.worn` gives to each."""
    weights = independence(reads)
    herd = herd_of(reads, weights, pen.listed, {name for name, _ in case.inherited.values()})
    told = {animal for animal in case.said.values() if animal} - {member.name for member in herd}
    herd += [Member(animal, ()) for animal in sorted(told)]
    days = [day_of(read.time, pen.zone) if read.time > UNDATED_UNTIL else None for read in reads]
    odds = np.log1p(case.worn["chance"][:, None] * (tag_odds(reads, days, herd)[of_read] - 1))
    return np.array([member.name for member in herd], object), odds * weights[of_read, None]


def _claims(case: Case, reads: list[Read], of_read: Array) -> dict[int, str]:
    """Pieces with different claims are not joined."""
    worn = zip(of_read, case.worn["piece"].tolist(), case.worn["chance"], strict=True)
    return {
        piece: reads[read].number for read, piece, share in worn if share > 0.8 and reads[read].sure
    } | {piece: f"said {animal}" for piece, animal in case.said.items()}


def _named(
    animals: tuple[str, ...],
    chances: Array,
    was_read: Array,
    said: dict[int, str | None],
    spans: list[tuple[float, float]],
) -> Array:
    """A `NAMED` for each stretch, with no track yet. The arrays are stretches by animals."""
    chances, was_read = (np.pad(table, ((0, 0), (1, 0))) for table in (chances, was_read))
    best, confidences, names = chances.argmax(1), chances.max(1), (None, *animals)
    rows = zip(best.tolist(), confidences.tolist(), was_read[range(len(best)), best], strict=True)
    decisions = [
        decide(
            [Witness("person", said[place])]
            if place in said
            else [Witness("tag" if read else "track", names[who], sure, sure >= NAME_CONFIDENCE)]
        )
        for place, (who, sure, read) in enumerate(rows)
    ]
    # The chances are only close to exact, so see to it that nobody is in two places at once.
    kept = one_place_at_a_time(spans, decisions, slack_s=-1e-6, lead=0)
    places = {name: place for place, name in enumerate(names, -1)}
    return np.array(
        [
            (0, places[final.animal], first.confidence, BASES.index(final.basis))
            for first, final in zip(decisions, kept, strict=True)
        ],
        NAMED,
    )


def _looks(pieces: Array, stretch: Array) -> tuple[Array, Array]:
    """Each stretch's mean tints, and its seconds. Brightness says more of a place than of a pig."""
    first, last = pieces["first"], pieces["last"]
    seconds = last["time_s"] - first["time_s"] + 0.01
    sums = [
        np.bincount(stretch, seconds * tint / 2) for tint in (first["look"] + last["look"]).T[1:]
    ]
    total_s = np.bincount(stretch, seconds)
    return np.column_stack(sums) / total_s[:, None], total_s


def _standing(said: dict[int, str | None], starts: Array, ends: Array) -> dict[int, str | None]:
    """A later word on where an animal was withdraws an earlier one on the same time."""
    standing: dict[int, str | None] = {}
    hers: dict[str | None, list[int]] = {}
    for place, animal in reversed(said.items()):
        others = hers.setdefault(animal, [])
        if not (
            animal and ((starts[others] <= ends[place]) & (ends[others] >= starts[place])).any()
        ):
            standing[place] = animal
            others.append(place)
    return standing
