"""Where on a picture its labelled number is. A label gives the digits, and not how they lie."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional as f

from herdmark.core.arrays import Array, Image
from herdmark.core.tags import Spot, TagPose
from herdmark.synth.chance import rotation
from herdmark.tags import crops
from herdmark.tags.reader import OnnxDigitReader
from herdmark.tags.spelling import BLANK

_PLAUSIBLE = -2.2
"""The least log-chance, for each digit, at which a strip is taken to hold the labelled number."""
_MIRRORED = -2.0
_CORRECTIONS = 2
_TURNS = 12


def placed(
    grey: Image, number: str, poses: Sequence[TagPose], reader: OnnxDigitReader
) -> TagPose | None:
    """Whichever of the poses, any way round, reads most like `number`, with its line set right.

    If the picture is mirrored, so are the line's axes.
    """
    views = [np.array([*crops.directions(view), 1]) for view in range(len(crops.VIEWS))]
    tries = [replace(pose, line=pose.line * view) for pose in poses for view in views]
    turned = [
        _turned(pose.spot, k * 2 * math.pi / _TURNS) for pose in poses[:2] for k in range(_TURNS)
    ]
    for candidates in filter(None, (tries, turned)):
        lines = np.array([pose.line for pose in candidates])
        best, fits = lines, np.full(len(lines), -np.inf)
        for _ in range(_CORRECTIONS + 1):
            columns, _, corrections = reader.model(
                np.stack([crops.strip(grey, line) for line in lines])
            )
            now = log_chances(columns, number) + _MIRRORED * (np.linalg.det(lines[:, :, :2]) < 0)
            best, fits = np.where((now > fits)[:, None, None], lines, best), np.maximum(now, fits)
            lines = lines + lines[:, :, :2] @ corrections
        if fits[place := int(fits.argmax())] > _PLAUSIBLE * len(number):
            return replace(candidates[place], line=best[place])
    return None


def boxed_line(boxes: Array, width_px: int) -> Array:
    """Of upright digits in a picture that is as wide as their tag."""
    (left, top), (right, bottom) = boxes[:, :2].min(0), boxes[:, 2:].max(0)
    half_width = max(0.45 * width_px, (right - left) / 2)
    return np.array(
        [[half_width, 0, (left + right) / 2], [0, 0.45 * (bottom - top), (top + bottom) / 2]]
    )


def _turned(spot: Spot, turn: float) -> TagPose:
    axes = rotation(turn) * spot.size * (0.48, 0.19)
    return TagPose(spot, np.column_stack([axes, (spot.x, spot.y) + axes[:, 1] / 2]), 0.5)


def log_chances(columns: Array, number: str) -> Array:
    count, width, _ = columns.shape
    digits = torch.tensor([list(map(int, number))] * count)
    lengths = (width,) * count, (len(number),) * count
    return -f.ctc_loss(
        torch.from_numpy(columns).transpose(0, 1), digits, *lengths, BLANK, "none"
    ).numpy()
