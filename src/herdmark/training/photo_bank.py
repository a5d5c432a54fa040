"""The rendered photographs that all three tag networks train on."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from herdmark.core.arrays import Image
from herdmark.synth.chance import Rng, pick
from herdmark.synth.tag_faces import TagFace, random_number, tag_face
from herdmark.synth.tag_photos import TagPhoto, lookalike_photo, tag_photo
from herdmark.tags import crops
from herdmark.training.fonts import training_typefaces

_CLEAR = 0.42
"""Below this `_clarity`, next to nothing of the print survives."""


@dataclass
class PhotoBank:
    clear: list[TagPhoto]
    murky: list[TagPhoto]
    """Tags that blur or dirt has all but wiped out. They teach the reader to doubt."""
    lookalikes: list[TagPhoto]

    def extend(self, other: "PhotoBank") -> None:
        self.clear += other.clear
        self.murky += other.murky
        self.lookalikes += other.lookalikes


def render_bank(rng: Rng, count: int, backdrops: Sequence[Image]) -> PhotoBank:
    """`count` photographs of tags, and a fifth as many of other things."""
    typefaces, bank = training_typefaces(rng), PhotoBank([], [], [])
    for i in range(count):
        if i % 2 == 0:
            face = tag_face(rng, random_number(rng), pick(rng, typefaces))
        photo = tag_photo(rng, face, backdrops)
        (bank.clear if _clarity(photo, face) > _CLEAR else bank.murky).append(photo)
        if i % 5 == 0:
            bank.lookalikes.append(lookalike_photo(rng, pick(rng, typefaces), backdrops))
    return bank


def _clarity(photo: TagPhoto, face: TagFace) -> float:
    """How closely the photographed number follows the printed one, from 0 to 1."""
    assert photo.line is not None
    seen = crops.cut(photo.image, photo.line, (32, 12), (0.85, 1)).astype(np.float32)
    printed = crops.cut(face.ink, face.line, (32, 12), (0.85, 1))
    a, b = (x - cv2.blur(x, (7, 7)) for x in (seen, printed))
    return float(abs(np.vdot(a, b)) / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-6))
