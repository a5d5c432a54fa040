"""The network that marks where tags may be, and what it learns from."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as f

from herdmark.core.arrays import Array, Image
from herdmark.synth.chance import Rng, pick
from herdmark.synth.tag_photos import TagPhoto
from herdmark.synth.tag_scenes import TagScene
from herdmark.tags.finder import CELL_PX, TYPICAL_PX
from herdmark.training.fitting import Batch, Network, stack
from herdmark.training.layers import Residual, conv
from herdmark.training.photo_bank import CLEAR, PhotoBank

_SIDE_PX = 128
_MIDDLES = (np.indices((_SIDE_PX // CELL_PX,) * 2)[::-1] + 0.5) * CELL_PX - 0.5
_LARGEST_PX = 36
"""Larger tags are found in a smaller copy of the picture."""


class FinderNetwork(Network):
    """It takes the picture as blocks of 4 by 4 pixels, since bytes are slow in one channel."""

    example_shape = (1, 64, 64)
    free_axes = (0, 1, 2)
    outputs = ("cells",)

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(16, 16, 2), conv(16, 24, 3, 2), conv(24, 24), conv(24, 40, 3, 2),
            Residual(conv(40, 40)), Residual(conv(40, 40)), conv(40, 96, 1),
        )  # fmt: skip
        self.head = nn.Conv2d(96, 16, 1)
        with torch.no_grad():
            self.head.get_parameter("bias")[:4] = -4

    def forward(self, pictures: Tensor) -> Tensor:
        """For each cell: a tag's logit, its offset in cells, and its log size over typical."""
        count, rows, columns = (padded := f.pad(pictures, (4, 0, 4, 0))).shape
        blocks = padded.reshape(count, rows // 4, 4, columns // 4, 4).transpose(2, 3).flatten(3)
        return f.pixel_shuffle(self.head(self.body(blocks.permute(0, 3, 1, 2).float())), 2)

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        out, heat, near = self(batch["picture"]), batch["cells"][:, 0], batch["cells"][:, 4]
        logit, peak = out[:, 0], heat == 1
        chance = logit.sigmoid()
        missed = -f.logsigmoid(logit) * (1 - chance) * peak
        false = -f.logsigmoid(-logit) * chance * (1 - heat) ** 4
        shape = (out[:, 1:] - batch["cells"][:, 1:4]).abs() * near[:, None]
        return {
            "missed": missed.sum() / peak.sum(),
            "false": false.sum() / peak.sum(),
            "offset": shape[:, :2].sum() / near.sum() * 0.5,
            "size": shape[:, 2].sum() / near.sum() * 1.5,
        }


def finder_batches(
    rng: Rng, scenes: Sequence[TagScene], bank: PhotoBank, scenery: Sequence[Image]
) -> Iterator[Batch]:
    """`scenery` shows no tag."""
    nothing = np.empty((0, 4))
    while True:
        chosen = [pick(rng, scenes) for _ in range(32)]
        chosen += [TagScene(pick(rng, scenery), nothing) for _ in range(24)]
        chosen += [
            _close_up(rng, pick(rng, photos)) for photos in [bank.clear, bank.lookalikes] * 4
        ]
        yield stack([_sample(rng, scene) for scene in chosen])


def _close_up(rng: Rng, photo: TagPhoto) -> TagScene:
    """A picture that one thing all but fills, shrunk and given a margin as the finder does."""
    scale = min(rng.uniform(15, _LARGEST_PX) / photo.size, 1)
    image = cv2.resize(photo.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    centre, size = (photo.centre + 0.5) * scale - 0.5, photo.size * scale
    before, after = size * rng.uniform(0.45, 1, (2, 2))
    (left, top), (right, bottom) = (
        np.maximum(centre - before, 0).astype(int),
        (centre + after).astype(int) + 1,
    )
    image = np.pad(image[top:bottom, left:right], 64, "edge")
    tags = [] if photo.line is None else [(*(centre - (left, top) + 64), size, 1)]
    return TagScene(image, np.reshape(tags, (-1, 4)))


def _sample(rng: Rng, scene: TagScene) -> dict[str, object]:
    top, left = rng.integers(np.array(scene.image.shape) - _SIDE_PX + 1)
    picture, tags = scene.image[top:, left:][:_SIDE_PX, :_SIDE_PX], scene.tags - (left, top, 0, 0)
    for _ in range(rng.integers(1, 4)):
        picture, tags = picture.T, tags[:, [1, 0, 2, 3]]
        if rng.random() < 0.5:
            picture, tags[:, 0] = picture[:, ::-1], _SIDE_PX - 1 - tags[:, 0]
    return {
        "picture": cv2.convertScaleAbs(picture, alpha=rng.uniform(0.8, 1.25)),
        "cells": _targets(tags),
    }


def _targets(tags: Array) -> Array:
    """For each cell: heat (1 on a tag's own cell), the other outputs, and whether they count."""
    cells = np.zeros((5, *_MIDDLES.shape[1:]), np.float32)
    for x, y, size, clarity in tags.tolist():
        inside = min(x, y, _SIDE_PX - x, _SIDE_PX - y)
        if inside < -CELL_PX:
            continue
        offset = (np.array([[[x]], [[y]]]) - _MIDDLES) / CELL_PX
        distance = np.hypot(*offset)
        heat = np.exp(-(distance**2) / 1.6) * 0.99
        # A tag that is cut off or wiped out is neither wanted nor held against the network.
        if inside > 0.25 * size and clarity > CLEAR:
            heat.flat[distance.argmin()], near = 1, distance < 1.1
            cells[1:3, near], cells[3, near], cells[4, near] = (
                offset[:, near],
                math.log(size / TYPICAL_PX),
                1,
            )
        cells[0] = np.maximum(cells[0], heat)
    return cells
