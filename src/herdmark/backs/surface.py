"""The `surface` backbone. A back is a height map, blended from a visit's frames."""

from collections.abc import Sequence

import numpy as np

from herdmark.backs.blending import blend, fullest, mean_of
from herdmark.backs.gallery import SurfaceGallery
from herdmark.backs.isolation import isolate
from herdmark.backs.registration import Shelf
from herdmark.backs.straightening import height_map
from herdmark.core.arrays import Array
from herdmark.core.depth import Depth

_JUMP, _JUMP_SPREADS = (0.12, 0.7), 4.0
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
        for reach in (3, 0):
            fit = shelf.fit(mean, tries=3)
            if place := _change(fit.distances):
                later = [(place + first, back) for first, back in self.cut(looks[place:])]
                return self.cut(looks[:place]) + later
            mean = mean_of(shelf, mean, fit, reach)
        return [(0, mean)]

    def join(self, backs: Sequence[Array]) -> Array:
        return blend(backs)

    def gallery(self, saved: bytes | None = None) -> SurfaceGallery:
        return SurfaceGallery() if saved is None else SurfaceGallery.load(saved)


def _change(distances: Array) -> int:
    """Where a stretch of frames that are far from the reference begins or ends; 0 if none does."""
    if len(distances) < 4:
        return 0
    ordered = np.sort(distances)
    # The reference is at no distance from itself.
    distances, near = np.maximum(distances, ordered[1]), ordered[max(len(ordered) // 8, 1)]
    scatter = np.sort(np.abs(np.diff(distances)))[(len(distances) - 2) // 2]
    far = distances > near + np.clip(_JUMP_SPREADS * scatter, *_JUMP)
    totals = np.r_[0, np.cumsum(np.where(far, 1, -1))]
    gains = np.triu(totals - totals[:, None])
    gains[0] += 1
    gains[:, -1] += 1
    first, last = np.unravel_index(gains.argmax(), gains.shape)
    return int(first or last % len(distances)) if gains[first, last] >= 3 else 0
