"""Showing labelled pictures to a pipeline's stages, under a change of lighting."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.datasets import Labelled
from herdmark.core.tags import Spot, TagPose
from herdmark.networks.yolo import Yolo
from herdmark.sources.files import frames
from herdmark.synth.lighting import Change
from herdmark.workflows.pipeline import Pipeline
from herdmark.workflows.side_by_side import side_by_side


def picture_of(one: Labelled) -> Image:
    return next(frames(one.path)).image


def whole_picture(grey: Image) -> Spot:
    """For a picture that is a tag's box."""
    return Spot.in_box((0, 0, *grey.shape[::-1]), 0.99)


def crop_poses(pipeline: Pipeline, grey: Image) -> list[TagPose]:
    """Of the tag that fills a picture, likeliest first."""
    whole = whole_picture(grey)
    own = (
        [] if yolo_of(pipeline.finder) or yolo_of(pipeline.aligner) else pipeline.finder.find(grey)
    )
    poses = pipeline.aligner.align(grey, [whole, *(s for s in own if s.size > whole.size / 2)])
    return sorted(poses, key=lambda pose: -pose.spot.confidence)


def turn_to_pin(up: Array, pin: Array, size: Array) -> float:
    """The radians, clockwise, from `up` to the pin as seen from the centre of a crop of `size`."""
    (x, y), (pin_x, pin_y) = up, pin - size / 2
    return math.atan2(x * pin_y - y * pin_x, x * pin_x + y * pin_y)


def yolo_of(stage: object) -> Yolo | None:
    return model if isinstance(model := getattr(stage, "model", None), Yolo) else None


@dataclass(frozen=True)
class Bench:
    pipeline: Pipeline
    labelled: Sequence[Labelled]
    change: Change

    def each[T](self, look: Callable[[Image, Image], T]) -> Iterator[tuple[Labelled, Array, T]]:
        """Each picture, its true boxes in pixels, and what `look` makes of it and its grey."""

        def work(numbered: tuple[int, Labelled]) -> tuple[Array, T]:
            place, one = numbered
            boxes = one.boxes_in(image := picture_of(one))
            px = np.median((boxes[:, 2:] - boxes[:, :2]).prod(1)) ** 0.5 if len(boxes) else 0
            image = self.change(np.random.default_rng(place), image, px)
            return boxes, look(image, cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))

        for (_, one), (boxes, found) in side_by_side(work, enumerate(self.labelled)):
            yield one, boxes, found
