"""Hard negatives: whatever the shipped stages take for a tag in pictures that hold none."""

from collections.abc import Sequence

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.stages import TagAligner, TagFinder
from herdmark.core.tags import Spot
from herdmark.synth.camera import photograph, stream
from herdmark.synth.chance import Rng, log_uniform, patch_of, pick
from herdmark.synth.lookalikes import paint_clock, paint_sign
from herdmark.synth.tag_photos import MIN_SIDE_PX, TagPhoto, backdrop
from herdmark.synth.typefaces import Typeface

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
        found += [around(picture, spot) for spot in spots[:_MOST_PER_PICTURE]]
    return found


def false_poses(
    rng: Rng,
    finder: TagFinder,
    aligner: TagAligner,
    scenery: Sequence[Image],
    typefaces: Sequence[Typeface],
    tries: int,
) -> list[TagPhoto]:
    """Signs and clocks, framed as the aligner frames them: it favours their most tag-like part."""
    found = []
    for _ in range(tries):
        size = log_uniform(rng, 15, 90)
        scene = backdrop(rng, max(round(size * 2.6), 96), scenery, 0.3)
        paint = paint_sign if rng.random() < 0.8 else paint_clock
        paint(rng, scene, np.full(2, len(scene) / 2), size, pick(rng, typefaces))
        picture = (
            stream(rng, scene)
            if rng.random() < 0.25
            else photograph(rng, scene, rng.uniform(0.2, 0.9))
        )
        poses = aligner.align(picture, finder.find(picture))
        found += [around(picture, pose.spot, pose.line) for pose in poses[:2]]
    return found


def around(
    picture: Image, spot: Spot, line: Array | None = None, pin: Array | None = None
) -> TagPhoto:
    """The neighbourhood of a spot, as large as a rendered photograph of a tag that size."""
    shrink = max(spot.size / MIN_SIDE_PX, 1)
    side = max(round(spot.size / shrink) * 2, MIN_SIDE_PX)
    middle, centre = np.round([spot.x, spot.y]) + 0.5, np.full(2, side / 2 - 0.5)
    patch = cv2.getRectSubPix(picture, (round(side * shrink),) * 2, tuple(middle))
    patch = cv2.resize(patch, (side, side), interpolation=cv2.INTER_AREA)
    if line is not None:
        line = (line - np.outer(middle, (0, 0, 1))) / shrink + np.outer(centre, (0, 0, 1))
    pin = None if pin is None else (pin - middle) / shrink + centre
    return TagPhoto(patch, centre, spot.size / shrink, pin=pin, false_line=line)
