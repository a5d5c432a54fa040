"""Some hours of one camera: which pieces make which tracks, and who each is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.odds import log_odds
from herdmark.core.times import UNDATED_UNTIL, day_of
from herdmark.core.tracks import (
    BASES,
    BRIDGE,
    HIDDEN_S,
    NAMED,
    PIECE,
    READ,
    Clip,
    Correction,
    Naming,
    Pen,
    piece_numbers,
)
from herdmark.identity.appearance import appearance_odds
from herdmark.identity.herd import Member, Read, herd_of, independence, tag_odds
from herdmark.identity.naming import Witness, decide, one_place_at_a_time
from herdmark.identity.paths import find_paths
from herdmark.tracks.chains import bridges, chains
from herdmark.tracks.floor import inside
from herdmark.tracks.linking import stretches, weigh_links
from herdmark.workflows.settling_reads import clips_reads

NAME_CONFIDENCE = 0.8
"""Raising it gives fewer wrong names, and leaves more pigs unnamed."""
_BLINK_S = 4
_STRETCH_S = 15
_TRUST_IN_TAGS = 1.5
_PERSON, _INHERITED = 200, 6
"""The log-odds of a person's word, and the most for a name from the hours before."""
_WORN = np.dtype([("read", "i8"), ("piece", "i8"), ("chance", "f8")])


@dataclass(frozen=True, eq=False)
class _Case:
    """All that is known of some pieces, which are told by their places."""

    pieces: Array
    numbers: Array
    worn: Array
    said: dict[int, str | None]
    """Oldest first."""
    inherited: dict[int, tuple[str, float]]

    def only(self, kept: Array) -> _Case:
        places, worn = np.cumsum(kept) - 1, self.worn[kept[self.worn["piece"]]]
        worn["piece"] = places[worn["piece"]]
        said = {int(places[piece]): name for piece, name in self.said.items() if kept[piece]}
        known = {int(places[piece]): name for piece, name in self.inherited.items() if kept[piece]}
        return _Case(self.pieces[kept], self.numbers[kept], worn, said, known)


def name_tracks(
    clips: Sequence[Clip], numbers: Sequence[int], pen: Pen, known: Naming | None = None
) -> list[Naming]:
    """`clips` are in order and on the clock. Their pieces are numbered on from `numbers`.

    `known` is what the hours before say of the first clip.
    """
    reads, _ = clips_reads(clips, pen)
    firsts = np.cumsum([0, *(len(clip.pieces) for clip in clips)])
    tags = [(first, tag) for first, c in zip(firsts, clips, strict=False) for tag in c.sightings]
    case = _Case(
        np.concatenate([clip.pieces for clip in clips], dtype=PIECE),
        piece_numbers(numbers, clips),
        np.array(
            [
                (i, first + p, chance)
                for i, (first, t) in enumerate(tags)
                for p, chance in t.wearers
            ],
            _WORN,
        ),
        _said(clips, firsts, pen.corrections),
        _inherited(known) if known else {},
    )
    in_pen = np.ones(len(case.pieces), bool)
    if pen.mask:
        in_pen = np.any(
            [inside(case.pieces[end]["centre"], pen.mask) for end in ("first", "last")], 0
        )
    named, spans, animals = np.zeros(len(in_pen), NAMED), np.zeros(0, BRIDGE), tuple[str, ...]()
    named["animal"] = -1
    if in_pen.any():
        named[in_pen], animals = _decide(case.only(in_pen), reads, pen)
        spans = bridges(case.pieces, named)

    rows = np.array(
        [
            (
                tag.frame, read.number * read.sure, read.colour or "", read.confidence,
                next((piece for piece, chance in tag.wearers if chance > 0.6), -1),
            )
            for (_, tag), read in zip(tags, reads, strict=True)
        ],
        READ,
    )  # fmt: skip
    since, until = np.ascontiguousarray(spans["times"].T)
    return [
        Naming(animals, own, spans[(since < times[-1]) & (until > times[0])], own_rows)
        for times, own, own_rows in zip(
            (clip.frames["time_s"] for clip in clips),
            np.split(named, firsts[1:-1]),
            np.split(rows, np.cumsum([len(clip.sightings) for clip in clips[:-1]], dtype=int)),
            strict=True,
        )
    ]


def _decide(case: _Case, reads: list[Read], pen: Pen) -> tuple[Array, tuple[str, ...]]:
    on_pigs, of_read = np.unique(case.worn["read"], return_inverse=True)
    reads, wearer, shares = [reads[i] for i in on_pigs], case.worn["piece"], case.worn["chance"]
    weights = independence(reads)
    herd = herd_of(reads, weights, pen.listed, {name for name, _ in case.inherited.values()})
    told = {animal for animal in case.said.values() if animal} - {member.name for member in herd}
    herd += [Member(animal, ()) for animal in sorted(told)]
    claims = {
        piece: reads[read].number
        for read, piece, share in zip(of_read, wearer.tolist(), shares, strict=True)
        if share > 0.8 and reads[read].sure
    } | {piece: f"said {animal}" for piece, animal in case.said.items()}
    joined, stretch = stretches(case.pieces, weigh_links(case.pieces, _BLINK_S), claims, _STRETCH_S)
    starts, ends = joined["first"]["time_s"], joined["last"]["time_s"]

    days = [day_of(read.time, pen.zone) if read.time > UNDATED_UNTIL else None for read in reads]
    odds = np.log1p(shares[:, None] * (tag_odds(reads, days, herd)[of_read] - 1))
    evidence = np.zeros((len(joined), len(herd)))
    np.add.at(evidence, stretch[wearer], odds * weights[of_read, None])
    was_read, evidence = evidence > 1, evidence * _TRUST_IN_TAGS
    names = np.array([member.name for member in herd], object)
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


def _inherited(known: Naming) -> dict[int, tuple[str, float]]:
    """Each animal's last piece, with log-odds that leave her a little less sure than before."""
    last_of = {animal: piece for piece, animal in enumerate(known.pieces["animal"].tolist())}
    return {
        piece: (known.animals[animal], min(log_odds(float(confidence)) + 1, _INHERITED))
        for animal, piece in last_of.items()
        for confidence in [known.pieces["confidence"][piece]]
        if animal >= 0
    }


def _said(
    clips: Sequence[Clip], firsts: Array, corrections: Sequence[Correction]
) -> dict[int, str | None]:
    """The piece of which each correction speaks. A later word takes an earlier one's place."""
    starts, said = (
        np.array([clip.frames["time_s"][0] - 1e-3 for clip in clips]),
        dict[int, str | None](),
    )
    for word in corrections:
        place = max(int(np.searchsorted(starts, word.time)) - 1, 0)
        clip = clips[place]
        there = clip.boxes[np.abs(clip.frames["time_s"][clip.boxes["frame"]] - word.time) < 1e-3]
        if len(there):
            piece = int(
                firsts[place] + there["piece"][np.abs(there["box"] - word.box).sum(1).argmin()]
            )
            said.pop(piece, None)
            said[piece] = word.animal
    return said
