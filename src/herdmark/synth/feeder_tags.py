"""The ear tags of a simulated barn's sows, as a colour camera beside the depth camera sees them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.depth import FRAME_S
from herdmark.core.tags import Reading
from herdmark.core.times import DAY_S
from herdmark.core.tracks import Sighting
from herdmark.core.visits import Record
from herdmark.synth.brush import as_bytes, blur, overlap
from herdmark.synth.camera import motion_blur
from herdmark.synth.chance import Rng, blotches, grain, pick, rotation
from herdmark.synth.feeder import FIRST_DAY, FeederBarn
from herdmark.synth.floors import slatted_concrete
from herdmark.synth.sprites import Sprite, drawn_pig, lay
from herdmark.synth.tag_faces import TagFace, tag_face
from herdmark.synth.tag_painting import PLASTICS, paint_tag, placement
from herdmark.synth.typefaces import stroke_typeface

SIZE = 480, 270
_SOW_PX, _TAG_PX = 460, 34
_FACING = 0.35
"""The share of a legible visit's frames in which the tag faces the camera."""


class FeederTags:
    """Strangers wear no tag."""

    def __init__(self, barn: FeederBarn) -> None:
        self._barn, plan, rng = barn, barn.plan, np.random.default_rng([barn.plan.seed, 2])
        losers = rng.permutation(barn.sows)[: round(plan.lost_tags * plan.sows)].tolist()
        self.lost: dict[str, float] = {
            sow: FIRST_DAY + DAY_S * (plan.lost_after or rng.uniform(0, plan.days))
            for sow in losers
        }
        """When each loses hers."""
        self._typeface, self._floor = stroke_typeface(rng), slatted_concrete(rng, SIZE, _SOW_PX)
        self._face, self._sprite = cache(self._drawn_face), cache(self._drawn_sow)

    def shown(self, visit: Record) -> list[str | None]:
        """For each frame of one of the barn's `truth`, the number that faces the camera."""
        plan, rng = self._barn.plan, self._rng(visit, 0)
        facing = rng.random(round((visit.end - visit.start) / FRAME_S) + 1) < _FACING
        facing[rng.integers(1, len(facing) - 1)] = True
        if not self._wears_one(visit) or rng.random() >= plan.legible:
            return [None] * len(facing)
        others = [sow for sow in self._barn.sows if sow != visit.animal]
        number = pick(rng, others) if rng.random() < plan.wrong_reads else visit.animal
        return [number if shows else None for shows in facing]

    def reads(self, visit: Record) -> Iterator[list[Sighting]]:
        """What a reader might make of each frame, with no picture drawn."""
        rng = self._rng(visit, 1)
        for number in self.shown(visit):
            x, y = rng.normal((330, 135), 25)
            reading = Reading(False, False, 1, {number or "": round(rng.uniform(0.9, 1), 4)})
            yield [Sighting(0, x, y, _TAG_PX, (reading,), None, ())] if number else []

    def pictures(self, visit: Record) -> Iterator[Image]:
        """Where her tag does not face the camera, it is edge on, under her ear, or caked in mud."""
        rng, animal = self._rng(visit, 1), visit.animal or ""
        sprite = self._sprite(animal)
        assert sprite.ears is not None
        for number in self.shown(visit):
            image, heading = self._floor.copy(), rng.normal(0, 0.12)
            centre, linear = rng.normal((180, 110), (14, 8)), rotation(heading) * _SOW_PX
            lay(image, sprite, centre, linear, 0.5)
            ear = centre + linear @ sprite.ears[0]
            near, _ = overlap(image.shape, (4 * _TAG_PX,) * 2, *(ear.astype(int) - 2 * _TAG_PX))
            if number or (self._wears_one(visit) and rng.random() < 0.6):
                at = ear - (near[1].start, near[0].start)
                _paint(rng, image[near], self._face(number or animal), at, heading, bool(number))
            noise = grain(rng, image.shape[:2])[..., None] * 2
            yield as_bytes(blur(image, 0.6) * rng.uniform(0.75, 1.1) + noise)

    def _wears_one(self, visit: Record) -> bool:
        return visit.animal in self._barn.sows and visit.start < self.lost.get(
            visit.animal, math.inf
        )

    def _rng(self, visit: Record, use: int) -> Rng:
        plan = self._barn.plan
        return np.random.default_rng([plan.seed, 3, use, int(visit.start), *visit.feeder.encode()])

    def _drawn_face(self, number: str) -> TagFace:
        return tag_face(
            np.random.default_rng(self._barn.plan.seed), number, self._typeface, "plain"
        )

    def _drawn_sow(self, animal: str) -> Sprite:
        return drawn_pig(np.random.default_rng([self._barn.plan.seed, *animal.encode()]), _SOW_PX)


def _paint(rng: Rng, image: Image, face: TagFace, at: Image, heading: float, legible: bool) -> None:
    u, edge_on = rng.uniform, not legible and rng.random() < 0.5
    caked = not legible and not edge_on
    mud = blotches(rng, face.plate.shape, 25, u(-1.8, -1) if caked else u(1, 2.5))
    soiled = replace(face, ink=face.ink * (1 - mud), relief=face.relief * (1 - 0.6 * mud))
    squash = u(0.08, 0.2) if edge_on else u(0.6, 1)
    turn = heading + rng.normal(0, 0.5)
    matrix = placement(soiled, at, _TAG_PX * u(0.85, 1.15), turn, squash, u(0, math.pi))
    paint_tag(image, soiled, matrix, PLASTICS["yellow"], 25, np.array([1, 1, 0.35]))
    if rng.random() < 0.3:
        image[:] = motion_blur(image, u(1, 6), u(0, math.pi))
