"""Small drawn data sets for each stage, in YOLO's layout."""

from itertools import islice

import cv2
import numpy as np

from herdmark.core.tags import Spot
from herdmark.formats.yolo_labels import write_yolo
from herdmark.synth.floors import floor
from herdmark.synth.paper_sets import digit_crops, pin_crops
from herdmark.synth.pen_video import PenVideo
from herdmark.synth.typefaces import stroke_typeface


def frames(count):
    for seed in range(count):
        yield PenVideo(["26", "38", "47", "59"], (640, 480), seed=seed).frame(0, 0)


def examples(stage, count):
    rng = np.random.default_rng(0)
    typefaces = [stroke_typeface(rng) for _ in range(5)]
    backdrops = [floor(rng, 200, 200)[..., 0].copy()]
    if stage in ("pins", "digits"):
        yield from islice(
            (pin_crops if stage == "pins" else digit_crops)(rng, typefaces, backdrops), count
        )
        return
    for image, tags in frames(count):
        if stage == "pigs":
            yield image, np.array([tag.box for tag in tags]) / (640, 480, 640, 480), [0] * len(tags)
        else:  # a crop of one pig, at 640 px
            left, top, right, bottom = np.add(tags[0].box, (-15, -15, 15, 15)).clip(
                0, (640, 480) * 2
            )
            box = np.subtract(Spot(tags[0].x, tags[0].y, tags[0].size, 1).box, (left, top) * 2)
            crop = cv2.resize(image[top:bottom, left:right], (640, 640))
            yield crop, (box / ((right - left, bottom - top) * 2))[None].clip(0, 1), [0]


def written(folder, stage, count=10, change=lambda image: image):
    for place, (image, *labels) in enumerate(examples(stage, count)):
        write_yolo(folder, f"{place:03}", change(image), *labels)
    return folder
