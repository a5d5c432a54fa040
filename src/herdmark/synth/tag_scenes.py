"""Larger grey pictures with many tags, in which nothing but the tag gives its place away."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.synth.brush import overlap
from herdmark.synth.camera import photograph, stream
from herdmark.synth.chance import Rng, log_uniform, pick
from herdmark.synth.coats import lobe, paint_ear, paint_skin, skin_tone
from herdmark.synth.lookalikes import paint_lookalike
from herdmark.synth.tag_faces import TagFace
from herdmark.synth.tag_photos import backdrop
from herdmark.synth.tag_wear import clarity, obstruct, paint_worn_tag
from herdmark.synth.typefaces import Typeface

_CELLS, _CELL_PX = 4, 72


@dataclass(frozen=True)
class TagScene:
    image: Image
    tags: Array
    """A row for each tag: x, y, size and clarity."""


def tag_scene(
    rng: Rng, faces: Sequence[TagFace], typeface: Typeface, backdrops: Sequence[Image]
) -> TagScene:
    """Tags 13 to 38 pixels wide, among bare ears and lookalikes."""
    u, side, skin = rng.uniform, _CELLS * _CELL_PX, skin_tone(rng)
    image, eared = backdrop(rng, side, backdrops, 0.08), pick(rng, [0, 0.6, 0.9, 0.9, 0.9])
    for _ in range(rng.integers(5) if eared else 0):
        paint_skin(rng, image, lobe(rng, u(0, side, 2), u(40, 110)), skin * u(0.85, 1.1), 30)
    places = []
    for cell in np.ndindex(_CELLS, _CELLS):
        centre, size = (cell + u(0.2, 0.8, 2)) * _CELL_PX, log_uniform(rng, 13, 38)
        reach, on_ear = int(size * 2), rng.random() < eared
        near, _ = overlap(image.shape, (2 * reach, 2 * reach), *(centre.astype(int) - reach))
        corner = np.array([near[1].start, near[0].start])
        if on_ear:
            paint_ear(rng, image[near], centre - corner, size, skin * u(0.85, 1.1))
        places.append((image[near], corner, centre, size, on_ear))
    tags = []
    for view, corner, centre, size, on_ear in places:
        if rng.random() < 0.7:
            # Small tags mostly bear short numbers; the long ones are found in a shrunk picture.
            face = min(pick(rng, faces), pick(rng, faces), key=lambda face: len(face.number))
            line, _ = paint_worn_tag(rng, view, face, centre - corner, size, skin)
            tags.append((centre, size, line + np.outer(corner, (0, 0, 1)), face))
        else:
            paint_lookalike(rng, view, centre - corner, size, typeface, on_ear=on_ear)
            obstruct(rng, view, centre - corner, size, u(0, 7), skin)
    picture = stream(rng, image) if rng.random() < 0.6 else photograph(rng, image, u(0.2, 1))
    rows = [(*centre, size, clarity(picture, line, face)) for centre, size, line, face in tags]
    return TagScene(picture, np.reshape(rows, (-1, 4)))
