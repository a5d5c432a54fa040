"""From a user's labelled pictures to the photographs and scenes that the tag networks learn from.

No label says all that they need. What it leaves out is taken from the present models, so that they
go on doing what they did.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.datasets import Labelled
from herdmark.core.tags import Spot, TagPose
from herdmark.synth.camera import motion_blur, photograph
from herdmark.synth.chance import Rng, log_uniform, rotation
from herdmark.synth.tag_photos import TagPhoto
from herdmark.synth.tag_scenes import TagScene
from herdmark.tags.aligner import OnnxTagAligner
from herdmark.tags.finder import OnnxTagFinder
from herdmark.tags.reader import OnnxDigitReader
from herdmark.training.mining import around
from herdmark.training.real_numbers import boxed_line, placed
from herdmark.workflows.labels.bench import crop_poses, picture_of, turn_to_pin, whole_picture
from herdmark.workflows.pipeline import Pipeline

_SIZES_PX = 12, 38
"""The tags that the finder sees at one scale."""
_WINDOW_PX = 176
_MOST_FALSE = 6
_POSED = 0.98
"""If the aligner is less sure of a labelled tag, its pose there is not worth learning."""
_ASKEW = math.radians(25)


@dataclass
class RealTags:
    photos: list[TagPhoto] = field(default_factory=list)
    lookalikes: list[TagPhoto] = field(default_factory=list)
    scenes: list[TagScene] = field(default_factory=list)


class Labeller:
    """`files` are the networks to start from. Its stages turn next to nothing away."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._reader = OnnxDigitReader(files["reader"])
        self._finder = OnnxTagFinder(files["finder"], 0.1)
        self._aligner = OnnxTagAligner(files["aligner"], 0)

    def digits(self, one: Labelled) -> RealTags:
        grey = _grey(one)
        spots = sorted(self._finder.find(grey), key=lambda spot: -spot.confidence)[:30]
        poses = self._aligner.align(grey, [*spots, whole_picture(grey)])
        poses.sort(key=lambda pose: -pose.spot.confidence)
        photos = []
        for label in one.numbers:
            pose, number = placed(grey, label, poses[: 2 + 4 * len(one.numbers)], self._reader)
            if pose:
                poses = [other for other in poses if not _near(other.spot, pose.spot)]
            elif len(one.boxes):
                pose = TagPose(
                    whole_picture(grey), boxed_line(one.boxes_in(grey), grey.shape[1]), 1
                )
            if pose:
                photos.append(replace(_photo(grey, pose), number=number))
        return RealTags(photos)

    def pins(self, one: Labelled) -> RealTags:
        grey = _grey(one)
        if not len(boxes := one.boxes_in(grey)):
            return RealTags()
        pin = (boxes[0, :2] + boxes[0, 2:]) / 2
        pose = crop_poses(Pipeline(finder=self._finder, aligner=self._aligner), grey)[0]
        turn = turn_to_pin(-pose.line[:, 1], pin, np.array(grey.shape[::-1]))
        line, centre = pose.line, np.outer((pose.spot.x, pose.spot.y), (0, 0, 1))
        if abs(turn) > math.pi - _ASKEW:  # the number is found, and only which way is up is not
            line = line * (-1, -1, 1)
        elif abs(turn) > _ASKEW:
            line = rotation(turn) @ (line - centre) + centre
        return RealTags([_photo(grey, replace(pose, line=line, pin=tuple(pin)))])

    def tags(self, one: Labelled) -> RealTags:
        grey = _grey(one)
        rng = np.random.default_rng(list(one.path.name.encode(errors="replace")))
        true = [Spot.in_box(box, 0.99) for box in one.boxes_in(grey).tolist()]
        false = [s for s in self._finder.find(grey) if not any(_near(s, tag) for tag in true)][
            :_MOST_FALSE
        ]
        poses = (self._aligner.align(grey, [spot])[0] for spot in true)
        photos = [
            replace(_photo(grey, replace(pose, spot=spot)), clarity=pose.spot.confidence > _POSED)
            for pose, spot in zip(poses, true, strict=True)
            if spot.size >= _SIZES_PX[0]
        ]
        scenes = [_window(rng, grey, spot, true) for spot in true + false]
        return RealTags(photos, [around(grey, spot) for spot in false], scenes)


def varied(rng: Rng, photo: TagPhoto) -> TagPhoto:
    """As another frame might show it. A few photographs would else be learned by heart."""
    if rng.random() < 0.3:
        return photo
    scene = photo.image.astype(np.float32)
    if rng.random() < 0.3:
        scene = motion_blur(
            scene, photo.size * log_uniform(rng, 0.03, 0.1), rng.uniform(0, math.pi)
        )
    return replace(
        photo, image=photograph(rng, scene, log_uniform(rng, 0.2, 0.3 + photo.size / 50))
    )


def _grey(one: Labelled) -> Image:
    return cv2.cvtColor(picture_of(one), cv2.COLOR_BGR2GRAY)


def _near(one: Spot, other: Spot) -> bool:
    return math.hypot(one.x - other.x, one.y - other.y) < 0.7 * max(one.size, other.size)


def _photo(grey: Image, pose: TagPose) -> TagPhoto:
    photo = around(grey, pose.spot, pose.line, None if pose.pin is None else np.array(pose.pin))
    return replace(photo, line=photo.false_line, false_line=None, clarity=1)


def _window(rng: Rng, grey: Image, spot: Spot, true: list[Spot]) -> TagScene:
    """The picture around a spot, shrunk until the finder would see it."""
    scale = min(rng.uniform(18, 34) / spot.size, rng.uniform(0.9, 1.2))
    middle: Array = np.array([spot.x, spot.y]) + rng.uniform(-20, 20, 2) / scale
    middle, side = middle.clip(0, np.array(grey.shape[::-1]) - 1), round(_WINDOW_PX / scale)
    patch, corner = cv2.getRectSubPix(grey, (side, side), tuple(middle)), middle - (side - 1) / 2
    tags = np.reshape([(*((s.x, s.y) - corner) * scale, s.size * scale, 1) for s in true], (-1, 4))
    tags[:, 3] = (_SIZES_PX[0] <= tags[:, 2]) & (tags[:, 2] <= _SIZES_PX[1])
    return TagScene(cv2.resize(patch, (_WINDOW_PX,) * 2, interpolation=cv2.INTER_AREA), tags)
