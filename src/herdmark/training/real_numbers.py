"""Where on a picture its labelled number is. A label gives the digits, and not how they lie."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional as f

from herdmark.core.arrays import Array, Image
from herdmark.core.tags import MAX_DIGITS, Spot, TagPose
from herdmark.synth.chance import rotation
from herdmark.tags import crops
from herdmark.tags.reader import OnnxDigitReader
from herdmark.tags.spelling import BLANK

_PLAUSIBLE = -2.2
"""The least log-chance, for each digit, at which a strip is taken to hold the labelled number."""
_MIRRORED = -2.0
_ZERO = 1.0
"""What a leading zero gains, since a frame that cuts it off spells the rest as well."""
_CORRECTIONS = 2
_TURNS = 12


def placed(
    grey: Image, number: str, poses: Sequence[TagPose], reader: OnnxDigitReader
) -> tuple[TagPose | None, str]:
    """Whichever of the poses, any way round, reads most like `number`, with its line set right.

    If the picture is mirrored, so are the line's axes. It also gives the number, with any leading
    zeros that the tag plainly has, since spreadsheets drop them.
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
            columns, ways, corrections = reader.model(crops.strips(grey, lines))
            now = _padded(columns, number).max(0)
            # A piece of a longer number spells a shorter one, but is no whole line.
            now += np.logaddexp.reduce(ways[:, :-1], 1) - np.logaddexp.reduce(ways, 1)
            now += _MIRRORED * (np.linalg.det(lines[:, :, :2]) < 0)
            best, fits = np.where((now > fits)[:, None, None], lines, best), np.maximum(now, fits)
            lines = lines + lines[:, :, :2] @ corrections
        if fits[place := int(fits.argmax())] > _PLAUSIBLE * len(number):
            columns = reader.model(crops.strips(grey, best[place]))[0]
            zeros = "0" * int(_padded(columns, number).argmax())
            return replace(candidates[place], line=best[place]), zeros + number
    return None, number


def _padded(columns: Array, number: str) -> Array:
    """Leading zeros by strips: the log-chance of the number with so many."""
    zeros = range(MAX_DIGITS + 1 - len(number))
    return np.array([log_chances(columns, "0" * n + number) + _ZERO * n for n in zeros])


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
