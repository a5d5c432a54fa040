"""Hard negatives: whatever the finder marks in pictures that hold no tag."""

from collections.abc import Sequence

import cv2
import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.stages import TagFinder
from herdmark.synth.camera import photograph, stream
from herdmark.synth.chance import Rng, log_uniform, patch_of, pick
from herdmark.synth.tag_photos import MIN_SIDE_PX, TagPhoto

_MOST_PER_PICTURE = 6


def false_finds(
    rng: Rng, finder: TagFinder, scenery: Sequence[Image], tries: int
) -> list[TagPhoto]:
    found = []
    for _ in range(tries):
        scene = patch_of(rng, pick(rng, scenery), (320, 320), log_uniform(rng, 0.7, 1.8))
        exposed = scene * np.float32(rng.uniform(90, 170) / (scene.mean() + 1))
        picture = (
            stream(rng, exposed)
            if rng.random() < 0.4
            else photograph(rng, exposed, rng.uniform(0.2, 0.7))
        )
        # Large finds are mostly the reflected edges of this small picture.
        spots = [spot for spot in finder.find(picture) if spot.size < 70 or rng.random() < 0.1]
        for spot in spots[:_MOST_PER_PICTURE]:
            shrink = max(spot.size / (MIN_SIDE_PX / 2), 1)
            patch = cv2.getRectSubPix(
                picture,
                (int(MIN_SIDE_PX * shrink),) * 2,
                (round(spot.x) + 0.5, round(spot.y) + 0.5),
            )
            patch = cv2.resize(patch, (MIN_SIDE_PX, MIN_SIDE_PX), interpolation=cv2.INTER_AREA)
            found.append(TagPhoto(patch, np.full(2, MIN_SIDE_PX / 2 - 0.5), spot.size / shrink))
    return found
