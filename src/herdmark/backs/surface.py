"""The `surface` backbone. A back is a height map, blended from a visit's frames."""

from collections.abc import Sequence

import numpy as np

from herdmark.backs.blending import blend, fullest, mean_of
from herdmark.backs.gallery import SurfaceGallery
from herdmark.backs.isolation import isolate
from herdmark.backs.misfit import USUAL_WEIGHTS, misfits
from herdmark.backs.registration import Shelf
from herdmark.backs.straightening import height_map
from herdmark.core.arrays import Array
from herdmark.core.depth import Depth

_JUMP, _JUMP_SPREADS = (0.2, 0.7), 3.0
"""Frames this much farther than the rest, both outright and against the scatter from frame to
frame, may be another animal's. Parts that were cut needlessly are joined again later."""


class SurfaceBackbone:
    name = "surface"

    def look(self, depth: Depth) -> Array | None:
        animal = isolate(depth)
        return None if animal is None else height_map(animal)

    def cut(self, looks: Sequence[Array]) -> list[tuple[int, Array]]:
        if len(looks) == 1:
            return [(0, looks[0])]
        shelf, mean = Shelf(looks, one_visit=True), fullest(looks)
        fit = shelf.fit(mean, tries=3)
        if place := _change(misfits(mean, fit) @ USUAL_WEIGHTS):
            later = [(place + first, back) for first, back in self.cut(looks[place:])]
            return self.cut(looks[:place]) + later
        mean = mean_of(shelf, mean, fit, reach=3)
        return [(0, mean_of(shelf, mean, shelf.fit(mean, tries=2), reach=0))]

    def join(self, backs: Sequence[Array]) -> Array:
        return blend(backs)

    def gallery(self, saved: bytes | None = None) -> SurfaceGallery:
        return SurfaceGallery() if saved is None else SurfaceGallery.load(saved)


def _change(distances: Array) -> int:
    """Where the stretch of frames that differs most from the rest begins or ends, if it jumps."""
    count = len(distances)
    if count < 3:
        return 0
    # The reference is at no distance from itself, and one wild frame must not outweigh the rest.
    least = np.sort(distances)[1 if count > 3 else 0]
    distances = distances.clip(least, least + 2)
    scatter = np.sort(np.abs(np.diff(distances)))[(count - 2) // 2]
    scatter = scatter if count > 5 else np.inf  # too few to tell
    first, last = np.triu_indices(count + 1, 1)
    inside, totals = last - first, np.r_[0, np.cumsum(distances - distances.mean())]
    # A lone frame may be an animal that has just come or gone, but only at an end.
    possible = (inside < count) & ((inside > 1) | (first == 0) | (last == count))
    pairs = np.maximum(inside * (count - inside), 1)
    jumps = np.abs(totals[last] - totals[first]) * count / pairs
    best = np.argmax(jumps**2 * pairs * possible)
    # The less noise there is, the more two animals differ beside it.
    smallest = _JUMP[0] + 0.25 * np.clip(-least, 0, 1.2)
    needed = np.clip(_JUMP_SPREADS * scatter, smallest, _JUMP[1]) * (1 + count / pairs[best]) / 1.3
    return int(first[best] or last[best]) if jumps[best] > needed else 0
