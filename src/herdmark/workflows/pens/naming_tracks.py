"""Some hours of one camera: from its clips to the naming of each."""

from collections.abc import Sequence

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.odds import log_odds
from herdmark.core.tracks import (
    BRIDGE,
    NAMED,
    PIECE,
    READ,
    Clip,
    Correction,
    Naming,
    Pen,
    piece_numbers,
)
from herdmark.tracks.chains import bridges
from herdmark.tracks.floor import inside
from herdmark.workflows.pens.naming_pieces import Case, name_pieces
from herdmark.workflows.settling_reads import clips_reads

_INHERITED = 6
"""The most log-odds for a name from the hours before."""
_WORN = np.dtype([("read", "i8"), ("piece", "i8"), ("chance", "f8")])


def name_tracks(
    clips: Sequence[Clip], numbers: Sequence[int], pen: Pen, known: Naming | None = None
) -> list[Naming]:
    """`clips` are in order and on the clock. Their pieces are numbered on from `numbers`.

    `known` is what the hours before say of the first clip.
    """
    reads, _ = clips_reads(clips, pen)
    firsts = np.cumsum([0, *(len(clip.pieces) for clip in clips)])
    tags = [(first, tag) for first, c in zip(firsts, clips, strict=False) for tag in c.sightings]
    case = Case(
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
        named[in_pen], animals = name_pieces(case.only(in_pen), reads, pen)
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
