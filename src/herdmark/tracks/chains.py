"""From stretches and their links to tracks, and across the gaps in them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.tracks import BASES, BRIDGE, Links, Naming, boxes_of, piece_numbers

_LIKELY = 0.5
_STRIDE_S, _STILL_S = 3, 120
"""The longest gaps to bridge: for any pig, and for one that is found where she was lost."""
_STILL = 0.15


def chains(links: Links, chances: Array, animals: Array) -> Array:
    """For each stretch, the first of its track. No track has two names."""
    likely = chances > _LIKELY
    previous = dict(zip(links.after[likely].tolist(), links.before[likely].tolist(), strict=True))
    firsts, names, last_of = list[int](), dict[int, int](), dict[int, int]()
    for stretch, animal in enumerate(animals.tolist()):
        first = firsts[previous[stretch]] if stretch in previous else stretch
        if animal >= 0 and names.setdefault(first, animal) != animal:
            first, names[stretch] = stretch, animal
        if first != stretch and last_of[first] != previous[stretch]:
            first = stretch
        firsts.append(first)
        last_of[first] = stretch
    return np.array(firsts)


def bridges(pieces: Array, named: Array) -> Array:
    """The `BRIDGE`s between each animal's pieces, which are in order of their starts."""
    order = np.argsort(named["animal"], kind="stable")
    order = order[named["animal"][order] >= 0]
    before, after = pieces["last"][order[:-1]], pieces["first"][order[1:]]
    gap_s = after["time_s"] - before["time_s"]
    moved = np.hypot(*(after["centre"] - before["centre"]).T) / before["length"]
    kept = (np.diff(named["animal"][order]) == 0) & (gap_s > 0)
    kept &= ((gap_s <= _STRIDE_S) & (moved < 1.5)) | ((gap_s <= _STILL_S) & (moved < _STILL))
    kept &= gap_s > np.where(after["step_s"] < 1, after["step_s"] + 1e-3, 0)
    spans = np.zeros(kept.sum(), BRIDGE)
    for end, states in enumerate((before[kept], after[kept])):
        spans["times"][:, end] = states["time_s"]
        spans["boxes"][:, end] = boxes_of(states)
    spans["named"] = named[order[:-1]][kept]
    later = named["confidence"][order[1:]][kept]
    spans["named"]["confidence"] = np.minimum(spans["named"]["confidence"], later)
    spans["named"]["basis"] = BASES.index("bridged")
    return spans


def carried_on(
    namings: Sequence[Naming], numbers: Sequence[int], before: tuple[Naming, Naming] | None
) -> list[Naming]:
    """Renumber tracks that began before these clips, whose pieces count on from `numbers`.

    `before` is the clip just before them, as it was stored and as it has now been named.
    """
    pieces = np.concatenate([naming.pieces for naming in namings])
    own = piece_numbers(numbers, namings)
    tracks, firsts = np.unique(pieces["track"], return_index=True)
    renumbered = dict(zip(tracks.tolist(), own[firsts].tolist(), strict=True))
    if before:
        stored, now = (
            [
                (track, (*naming.animals, None)[animal])
                for track, animal, *_ in naming.pieces.tolist()
            ]
            for naming in before
        )
        pairs = {old[0]: new[0] for old, new in zip(stored, now, strict=True) if old[1] == new[1]}
        renumbered |= {new: old for old, new in pairs.items() if old}
    renumbered[0] = 0
    carried = [replace(n, pieces=n.pieces.copy(), bridges=n.bridges.copy()) for n in namings]
    for naming in carried:
        for named in (naming.pieces, naming.bridges["named"]):
            named["track"] = [renumbered.get(track, 0) for track in named["track"].tolist()]
    return carried
