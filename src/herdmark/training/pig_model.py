"""The network that finds pigs, and what it learns from."""

from collections.abc import Iterator, Sequence
from typing import Self

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as f

from herdmark.core.arrays import Array, Image
from herdmark.pigs.detector import CELL_PX
from herdmark.synth.brush import blend, fill
from herdmark.synth.camera import motion_blur, photograph
from herdmark.synth.chance import Rng, blotches, clouds, log_uniform, pick
from herdmark.synth.pen_scenes import PenScene
from herdmark.synth.tag_painting import PLASTICS
from herdmark.training.backbone import load_imagenet, stages
from herdmark.training.fitting import Batch, Network, stack
from herdmark.training.layers import Residual, conv

_SIDE_PX = 256
_UNIT_PX = 32
_BATCH, _REAL = 12, 9


class PigNetwork(Network):
    """Every cell that shows a pig votes for that pig's box, so a half-hidden pig still gets one."""

    example_shape = (1, 64, 64, 3)
    free_axes = (0, 1, 2)
    outputs = ("cells",)

    def __init__(self) -> None:
        super().__init__()
        self.backbone = nn.ModuleList(stages())
        # The first stage knows real edges and textures better than renders could teach it.
        self.backbone[0].requires_grad_(False)
        self.from_8, self.from_16, self.from_32 = conv(64, 48, 1), conv(96, 96, 1), conv(128, 96, 1)
        self.at_16 = nn.Sequential(Residual(conv(96, 96)), conv(96, 48, 1))
        self.at_8 = nn.Sequential(conv(48, 48), Residual(conv(48, 48)))
        self.head = nn.Conv2d(48, 10, 1)
        nn.init.zeros_(self.head.weight)

    def pretrain(self) -> None:
        load_imagenet(self.backbone)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.backbone[0].eval()
        return self

    def forward(self, pictures: Tensor) -> Tensor:
        """From RGB bytes to, for each cell: a logit; in pixels, the distances to the box's four
        sides and the offsets of the pig's head and of the middle of what shows of it; and the logit
        that the cell shows a pig at all."""
        at_8 = self.backbone[1](self.backbone[0]((pictures.permute(0, 3, 1, 2).float() - 114) / 58))
        at_16 = self.backbone[2](at_8)
        at_32 = self.from_32(self.backbone[3](at_16))
        at_16 = self.at_16(self.from_16(at_16) + f.interpolate(at_32, scale_factor=2.0))
        out = self.head(self.at_8(self.from_8(at_8) + f.interpolate(at_16, scale_factor=2.0)))
        sides, points = f.softplus(out[:, 1:5] + 0.5) * _UNIT_PX, out[:, 5:9] * _UNIT_PX / 2
        return torch.cat([out[:, :1] - 2, sides, points, out[:, 9:]], 1)

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        out, cells = self(batch["picture"]).permute(0, 2, 3, 1), batch["cells"]
        core, on_pig = cells[..., 0], cells[..., 0] > 0
        guess, truth = out[on_pig], cells[on_pig]
        weight = truth[:, 9] / truth[:, 9].sum().clamp(min=1e-6)

        def area(sides: Tensor) -> Tensor:
            return (sides[:, 0] + sides[:, 2]) * (sides[:, 1] + sides[:, 3])

        shared = area(torch.minimum(guess[:, 1:5], truth[:, 1:5]))
        overlap = shared / (area(guess[:, 1:5]) + area(truth[:, 1:5]) - shared)
        # A cell's score learns how good its box is, which ranks the boxes of one pig rightly.
        wanted = torch.zeros_like(core)
        wanted[on_pig] = overlap.detach() * (core[on_pig] * 2).clamp(max=1)
        focus = (out[..., 0].sigmoid() - wanted).abs() ** 1.5 * (core >= 0)
        score = f.binary_cross_entropy_with_logits(out[..., 0], wanted, reduction="none") * focus
        known = truth[:, 5:9].isfinite()
        points = (
            (guess[:, 5:9] - truth[:, 5:9].nan_to_num()).abs()
            * known
            / area(truth[:, 1:5]).sqrt()[:, None]
        )
        return {
            "score": 3 * score.sum() / wanted.sum().clamp(min=20),
            "box": 2 * (weight * -overlap.clamp(min=1e-3).log()).sum(),
            "head": 0.8 * (weight * points[:, :2].sum(1)).sum(),
            "middle": 2 * (weight * points[:, 2:].sum(1)).sum(),
            "skin": f.binary_cross_entropy_with_logits(out[..., 9], (core != 0).float()),
        }


def pig_batches(
    rng: Rng, scenes: Sequence[PenScene], real: Sequence[PenScene] = ()
) -> Iterator[Batch]:
    """With `real` scenes, the drawn ones only keep it from forgetting."""
    count = _REAL * bool(real)
    while True:
        yield stack(
            [_sample(rng, pick(rng, scenes), drawn=True) for _ in range(_BATCH - count)]
            + [_sample(rng, pick(rng, real), drawn=False) for _ in range(count)]
        )


def _sample(rng: Rng, scene: PenScene, *, drawn: bool) -> dict[str, object]:
    sides, u = np.array(scene.image.shape[1::-1]), rng.uniform
    zoom = log_uniform(rng, 0.78, 1.2) * u(0.9, 1.1, 2)
    zoom = np.maximum(zoom, _SIDE_PX / sides * drawn)
    linear = np.diag(
        zoom * rng.choice([-1, 1], 2) if scene.overhead else zoom * (pick(rng, [-1, 1]), 1)
    )
    linear = linear[::-1] if scene.overhead and rng.random() < 0.5 else linear
    # The edges of a real frame must get their turn too.
    centre = sides / 2 + (u(-0.5, 0.5, 2) * (1 if drawn else 1.3)).clip(-0.5, 0.5) * (
        sides - _SIDE_PX / zoom
    )
    matrix = np.column_stack([linear, _SIDE_PX / 2 - linear @ centre])
    size, border = (_SIDE_PX, _SIDE_PX), cv2.BORDER_REPLICATE if drawn else cv2.BORDER_CONSTANT
    image = cv2.warpAffine(scene.image, matrix, size, borderMode=border)
    owners = cv2.warpAffine(scene.owners, matrix, size, flags=cv2.INTER_NEAREST)
    corners = scene.boxes.reshape(-1, 2, 2) @ linear.T + matrix[:, 2]
    boxes = np.hstack([corners.min(1), corners.max(1)]).clip(0, _SIDE_PX)
    if drawn and rng.random() < 0.15:
        _mask_off(rng, image, owners, boxes)
    heads = scene.heads @ linear.T + matrix[:, 2]
    if drawn and rng.random() < 0.6:
        _add_tags(rng, image, owners, boxes, heads)
    if drawn or rng.random() < 0.4:
        image = _develop(rng, image)
    else:
        image = cv2.convertScaleAbs(image, alpha=u(0.7, 1.2), beta=u(0, 15))
    return {"picture": image[..., ::-1], "cells": _targets(owners, boxes, heads)}


def _add_tags(rng: Rng, image: Image, owners: Image, boxes: Array, heads: Array) -> None:
    """Spots of plastic beside some of the heads that show. Each belongs to its wearer."""
    colour = np.array(pick(rng, list(PLASTICS.values()))) * rng.uniform(0.6, 1)
    for label, (box, head) in enumerate(zip(boxes, heads, strict=True), 1):
        if rng.random() < 0.4 and ((head >= 0) & (head < _SIDE_PX)).all():
            length = np.hypot(*(box[2:] - box[:2]))
            if owners[int(head[1]), int(head[0])] == label:
                at = (head + rng.normal(0, 0.045, 2) * length).tolist()
                spot = at, (rng.uniform((0.06, 0.03), 0.11) * length).tolist(), rng.uniform(0, 180)
                cv2.ellipse(image, spot, colour.tolist(), cv2.FILLED, cv2.LINE_AA)
                cv2.ellipse(owners, spot, label, cv2.FILLED)


def _mask_off(rng: Rng, image: Image, owners: Image, boxes: Array) -> None:
    """Black out one side, as a privacy mask or a letterbox does, and end the boxes there."""
    right, left = rng.uniform(-100, 180, 2)
    edge = np.array([(-300, -300), (600, -300), (600, right), (-300, left)])[
        :, :: pick(rng, [-1, 1])
    ]
    edge = edge if rng.random() < 0.5 else _SIDE_PX - edge
    hidden = fill(np.zeros_like(owners), edge) > 127
    cut = np.unique(owners[hidden])
    image[hidden], owners[hidden] = 0, 0
    for label in cut[cut > 0]:
        x, y, width, height = cv2.boundingRect((owners == label).view(np.uint8))
        boxes[label - 1] = x, y, x + width, y + height


def _develop(rng: Rng, image: Image) -> Image:
    """By day in any white balance, or by infrared with its bright middle."""
    u = rng.uniform
    colour = rng.random() < 0.72
    if rng.random() < 0.3:  # a dirty barn under harsh light
        image = (image / np.float32(255)) ** u(1, 2) * np.float32(u(200, 300))
        for cell_px in (u(20, 90), u(3, 15)):
            dung = np.array([u(0.3, 0.6), u(0.6, 0.72), 0.72], np.float32) * u(0.7, 1.2)
            blend(image, image * dung, blotches(rng, image.shape, cell_px, u(-0.5, 1)) * u(0.3, 1))
    saturation = u(0.4, 1.3) * colour
    mix = (np.eye(3) * saturation + (1 - saturation) / 3) * rng.normal(1, 0.04 * colour, (3, 1))
    scene = cv2.transform(image.astype(np.float32), mix if colour else mix[:1])
    if rng.random() < (0.15 if colour else 0.6):
        falloff = np.exp(clouds(rng, scene.shape, 220) * u(0.2, 0.6) - 0.3)
        scene *= falloff[..., None] if colour else falloff
    if rng.random() < 0.08:
        scene = motion_blur(scene, u(2, 6), u(0, 3.2))
    picture = photograph(rng, scene, log_uniform(rng, 0.2, 0.9))
    return picture if colour else cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)


def _targets(owners: Image, boxes: Array, heads: Array) -> Array:
    """For each cell: how central it is in its pig (-1 to ignore), the outputs, and a weight."""
    seen = owners[CELL_PX // 2 :: CELL_PX, CELL_PX // 2 :: CELL_PX]
    cells = np.zeros((*seen.shape, 10), np.float32)
    for label in np.unique(seen[seen > 0]):
        rows, columns = np.nonzero(seen == label)
        box, at = boxes[label - 1], (np.column_stack([columns, rows]) + 0.5) * CELL_PX
        extent = box[2:] - box[:2]
        if len(at) * CELL_PX**2 < max(0.1 * extent.prod(), 100) or extent.min() < 8:
            cells[rows, columns, 0] = -1
            continue
        middle = at.mean(0)
        offsets = at - middle
        precision = np.linalg.inv(offsets.T @ offsets / len(at) + 6 * np.eye(2))
        core = np.exp(-0.55 * (offsets @ precision * offsets).sum(1))
        sides = np.hstack([at - box[:2], box[2:] - at]).clip(0.5)
        # Cells at the edge matter too: tags lie there, and their votes say whose a tag is.
        weight = (core + 0.25) / (core + 0.25).sum() ** 0.7
        cells[rows, columns] = np.column_stack(
            [core + 1e-6, sides, heads[label - 1] - at, -offsets, weight]
        )
    return cells
