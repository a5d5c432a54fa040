"""The rendered photographs that all three tag networks train on."""

from collections.abc import Sequence
from dataclasses import dataclass

from herdmark.core.arrays import Image
from herdmark.synth.chance import Rng, pick
from herdmark.synth.tag_faces import Make, random_number, tag_face
from herdmark.synth.tag_photos import TagPhoto, lookalike_photo, sign_photo, tag_photo
from herdmark.synth.tag_scenes import TagScene, tag_scene
from herdmark.synth.typefaces import Typeface

CLEAR = 0.42
"""Below this clarity, next to nothing of the print survives."""


@dataclass
class PhotoBank:
    clear: list[TagPhoto]
    murky: list[TagPhoto]
    """Tags that blur or dirt has all but wiped out. They teach the reader to doubt."""
    lookalikes: list[TagPhoto]

    def extend(self, other: PhotoBank) -> None:
        self.clear += other.clear
        self.murky += other.murky
        self.lookalikes += other.lookalikes


def render_bank(
    rng: Rng,
    count: int,
    backdrops: Sequence[Image],
    typefaces: Sequence[Typeface],
    make: Make = "any",
) -> PhotoBank:
    """`count` photographs of tags, and nearly half as many of other things."""
    bank = PhotoBank([], [], [])
    for i in range(count):
        if i % 2 == 0:
            face = tag_face(rng, random_number(rng, make), pick(rng, typefaces), make)
        photo = tag_photo(rng, face, backdrops)
        (bank.clear if photo.clarity > CLEAR else bank.murky).append(photo)
        if i % 3 == 0:
            bank.lookalikes.append(lookalike_photo(rng, pick(rng, typefaces), backdrops))
        if i % 8 == 0:
            bank.lookalikes.append(sign_photo(rng, pick(rng, typefaces), backdrops))
    return bank


def render_scenes(
    rng: Rng, count: int, backdrops: Sequence[Image], typefaces: Sequence[Typeface]
) -> list[TagScene]:
    makes: list[Make] = ["any", "weaner"] * (count // 2)
    faces = [tag_face(rng, random_number(rng, make), pick(rng, typefaces), make) for make in makes]
    return [tag_scene(rng, faces, pick(rng, typefaces), backdrops) for _ in range(count)]
