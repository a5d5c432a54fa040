"""An overhead pen of tagged pigs that shuffle about, drawn wholly by code."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.truth import TrueTag
from herdmark.synth.brush import as_bytes, blur, overlap
from herdmark.synth.chance import grain, pick, rotation
from herdmark.synth.floors import slatted_concrete
from herdmark.synth.sprites import Sprite, drawn_pig, lay
from herdmark.synth.tag_faces import TagFace, tag_face
from herdmark.synth.tag_painting import PLASTICS, paint_tag, placement
from herdmark.synth.typefaces import stroke_typeface


@dataclass(frozen=True)
class _Walker:
    sprite: Sprite
    face: TagFace
    colour: str
    home: Array
    heading: float
    ear: int
    phases: Array
    rates: Array


class PenVideo:
    """One pig for each of `numbers`, in a picture of `size` (width, height)."""

    def __init__(
        self,
        numbers: Sequence[str],
        size: tuple[int, int] = (1280, 720),
        tag_px: float = 30,
        seed: int = 0,
    ) -> None:
        rng = self._rng = np.random.default_rng(seed)
        width, height = size
        columns = math.ceil(math.sqrt(len(numbers) * width / height))
        cell = np.array([width / columns, height / math.ceil(len(numbers) / columns)])
        self._pig_px, self._tag_px = min(cell.min() * 0.8, 300), tag_px
        self._floor = slatted_concrete(rng, size, self._pig_px)
        typeface = stroke_typeface(rng)
        self._walkers = [
            _Walker(
                drawn_pig(rng, int(self._pig_px)),
                tag_face(rng, number, typeface, "plain"),
                pick(rng, list(PLASTICS)),
                (np.array([place % columns, place // columns]) + 0.5) * cell,
                rng.uniform(0, 2 * math.pi),
                int(rng.integers(2)),
                rng.uniform(0, 2 * math.pi, 4),
                rng.uniform(0.5, 1.2, 4) * (1, 1, 0.6, 2),
            )
            for place, number in enumerate(numbers)
        ]

    def frame(self, index: int, time_s: float) -> tuple[Image, list[TrueTag]]:
        image = self._floor.copy()
        truth = [self._paint(image, walker, index, time_s) for walker in self._walkers]
        picture = as_bytes(blur(image, 0.55) + grain(self._rng, image.shape[:2])[..., None] * 1.5)
        clock = f"2026-03-02 08:{int(time_s) // 60 % 60:02}:{int(time_s) % 60:02}"
        cv2.putText(
            picture, clock, (12, 30), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255, 255, 255), 2, cv2.LINE_AA
        )
        return picture, truth

    def _paint(self, image: Image, walker: _Walker, index: int, time_s: float) -> TrueTag:
        sway_x, sway_y, turning, flapping = np.sin(walker.phases + walker.rates * time_s)
        centre = walker.home + np.array([sway_x, sway_y]) * self._pig_px * 0.09
        heading = walker.heading + turning * 0.9
        linear = rotation(heading) * self._pig_px
        there, cover = lay(image, walker.sprite, centre, linear, 0.5)
        left, top, width, height = cv2.boundingRect((cover > 0.5).view(np.uint8))
        left, top = left + there[1].start, top + there[0].start

        assert walker.sprite.ears is not None
        ear, reach = centre + linear @ walker.sprite.ears[walker.ear], int(self._tag_px * 1.2)
        near, _ = overlap(image.shape, (2 * reach, 2 * reach), *(ear.astype(int) - reach))
        turn = heading + (math.pi if walker.ear else 0) + flapping * 0.3
        at = ear - (near[1].start, near[0].start)
        matrix = placement(
            walker.face, at, self._tag_px, turn, 0.85 + 0.15 * flapping, walker.phases[0]
        )
        paint_tag(
            image[near], walker.face, matrix, PLASTICS[walker.colour], 25, np.array([1, 1, 0.35])
        )
        box = left, top, left + width, top + height
        return TrueTag(index, ear[0], ear[1], self._tag_px, walker.face.number, walker.colour, box)
