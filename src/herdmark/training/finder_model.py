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
from herdmark.tags.finder import CELL_PX, TYPICAL_PX
from herdmark.training.fitting import Batch, Network, stack
from herdmark.training.layers import Residual, conv
from herdmark.training.photo_bank import PhotoBank

_TILE_PX, _TILES = 64, 4
_LARGEST_PX = 36
"""Larger tags are found in a smaller copy of the picture."""


class FinderNetwork(Network):
    example_shape = (1, 64, 64)
    free_axes = (0, 1, 2)
    outputs = ("cells",)

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(1, 16, 6, 4), conv(16, 24, 3, 2), conv(24, 24), conv(24, 40, 3, 2),
            Residual(conv(40, 40)), conv(40, 96, 1),
        )  # fmt: skip
        self.head = nn.Conv2d(96, 16, 1)
        with torch.no_grad():
            self.head.get_parameter("bias")[:4] = -4

    def forward(self, pictures: Tensor) -> Tensor:
        """For each cell: a tag's logit, its offset in cells, and its log size over typical."""
        return f.pixel_shuffle(self.head(self.body(pictures.float()[:, None])), 2)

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


def finder_batches(rng: Rng, bank: PhotoBank, scenery: Sequence[Image]) -> Iterator[Batch]:
    """Patchworks of photographs, and as much again of `scenery`, which shows no tag."""
    while True:
        yield stack(
            [_patchwork(rng, bank) for _ in range(8)] + [_scenery(rng, scenery) for _ in range(8)]
        )


def _blank() -> tuple[Image, Array]:
    side = _TILE_PX * _TILES
    return np.empty((side, side), np.uint8), np.zeros(
        (5, side // CELL_PX, side // CELL_PX), np.float32
    )


def _scenery(rng: Rng, scenery: Sequence[Image]) -> dict[str, object]:
    picture, cells = _blank()
    side = len(picture) // 2
    for top, left in np.ndindex(2, 2):
        source = np.rot90(pick(rng, scenery), int(rng.integers(4)))
        y, x = rng.integers(np.array(source.shape) - side + 1)
        picture[top * side :, left * side :][:side, :side] = source[y : y + side, x : x + side]
    return {"picture": picture, "cells": cells}


def _patchwork(rng: Rng, bank: PhotoBank) -> dict[str, object]:
    picture, cells = _blank()
    count = _TILE_PX // CELL_PX
    middles = (np.mgrid[:count, :count][::-1] + 0.5) * CELL_PX - 0.5
    for row, column in np.ndindex(_TILES, _TILES):
        photo = pick(rng, bank.lookalikes if rng.random() < 0.25 else bank.clear)
        image, centre, size = photo.image, photo.centre, photo.size
        if size > _LARGEST_PX:
            scale = rng.uniform(15, _LARGEST_PX) / size
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            centre, size = (centre + 0.5) * scale - 0.5, size * scale
            if rng.random() < 0.3:  # a tag that fills its picture
                corner = np.maximum(centre - size * rng.uniform(0.45, 0.7, 2), 0).astype(int)
                end = (centre + size * rng.uniform(0.45, 0.7, 2)).astype(int) + 1
                image, centre = image[corner[1] : end[1], corner[0] : end[0]], centre - corner
        shift = (_TILE_PX / 2 - centre + rng.uniform(-4, 4, 2)).round()
        tile = cv2.warpAffine(
            image,
            np.column_stack([np.eye(2), shift]),
            (_TILE_PX,) * 2,
            None,
            cv2.INTER_NEAREST,
            cv2.BORDER_REPLICATE,
        )
        centre = centre + shift
        if rng.random() < 0.5:
            tile, centre = tile.T, centre[::-1]
        picture[row * _TILE_PX :, column * _TILE_PX :][:_TILE_PX, :_TILE_PX] = tile
        if photo.line is not None:
            target = cells[:, row * count :, column * count :][:, :count, :count]
            target[1:3] = (centre[:, None, None] - middles) / CELL_PX
            distance = np.hypot(target[1], target[2])
            target[0] = np.where(distance == distance.min(), 1, np.exp(-(distance**2) / 1.6) * 0.99)
            target[3], target[4] = math.log(size / TYPICAL_PX), distance < 1.1
    return {"picture": picture, "cells": cells}
