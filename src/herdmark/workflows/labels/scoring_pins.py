"""Scoring how well cropped tags are turned upright."""

import math

import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.scores import Failure, StageScore
from herdmark.core.tags import TagPose
from herdmark.workflows.labels.bench import Bench, crop_poses, turn_to_pin
from herdmark.workflows.labels.scoring_boxes import score_yolo_boxes, with_boxes

_UPRIGHT_DEGREES = 15


def score_pins(bench: Bench) -> StageScore:
    """The angle is from the picture's centre to the pin, by which the paper turns a tag."""

    def look(_: Image, grey: Image) -> tuple[Array, TagPose | None]:
        return np.array(grey.shape[::-1]), next(iter(crop_poses(bench.pipeline, grey)), None)

    errors, confidences, failures = [], [], []
    for one, truth, (size, pose) in bench.each(look):
        if not len(truth):
            continue
        error = 180.0
        if pose:
            up = -pose.line[:, 1] if pose.pin is None else pose.pin - size / 2
            error = abs(math.degrees(turn_to_pin(up, (truth[0, :2] + truth[0, 2:]) / 2, size)))
            errors.append(error)
            confidences.append(pose.upright)
        caption = f"{error:.0f} degrees out" if pose else "no tag found"
        failures.append(Failure(one.path, error * (error > _UPRIGHT_DEGREES), caption, truth))
    angles, count = np.array(errors), len(failures) or 1
    figures = {
        "Found": len(angles) / count,
        "Median error, degrees": float(np.median(angles)) if errors else math.nan,
        f"Within {_UPRIGHT_DEGREES} degrees": (angles <= _UPRIGHT_DEGREES).sum() / count,
        "Upside down": (angles > 90).sum() / count,
    }
    merit = float((1 - angles / 45).clip(0).sum() / count)
    score = StageScore(
        figures, merit, np.array(confidences), angles <= _UPRIGHT_DEGREES, count, failures
    )
    return with_boxes(score_yolo_boxes(bench, bench.pipeline.aligner), score)
