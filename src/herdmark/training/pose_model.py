"""The network that finds a tag's pin and the frame of its number, and what it learns from."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as f

from herdmark.synth.chance import Rng, log_uniform, pick, rotation
from herdmark.tags import crops
from herdmark.training.fitting import Batch, Network, stack
from herdmark.training.layers import Residual, conv, standardise
from herdmark.training.photo_bank import PhotoBank

TURNS = 12
"""Each turn gets its own guess at the frame, so that two plausible turns are never averaged."""


class PoseNetwork(Network):
    example_shape = (2, crops.SQUARE_PX, crops.SQUARE_PX)
    outputs = ("tag", "centre", "log_size", "middle", "pin_shows", "pin", "turns", "axes")
    anchors: Tensor
    typical: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(1, 32, 5, 2), conv(32, 48, 3, 2), Residual(conv(48, 48)), Residual(conv(48, 48)),
            conv(48, 96, 3, 2), Residual(conv(96, 96)), conv(96, 40, 1), nn.Flatten(),
            nn.Linear(1000, 192, bias=False), nn.BatchNorm1d(192), nn.ReLU(),
            Residual(nn.Linear(192, 192, bias=False), nn.BatchNorm1d(192), nn.ReLU()),
        )  # fmt: skip
        self.head = nn.Linear(192, 9 + 5 * TURNS)
        nn.init.zeros_(self.head.weight)
        anchors = np.array([rotation(k * 2 * math.pi / TURNS) for k in range(TURNS)], np.float32)
        self.register_buffer("anchors", torch.from_numpy(anchors))
        self.register_buffer("typical", torch.tensor([[0.45, 0], [0, 0.2]]))

    def forward(self, squares: Tensor) -> tuple[Tensor, ...]:
        out = self.head(self.body(standardise(squares)))
        axes = self.anchors @ (self.typical + out[:, 9 + TURNS :].reshape(-1, TURNS, 2, 2) * 0.05)
        centre, middle, pin = out[:, 1:3] * 0.05, out[:, 4:6] * 0.05, out[:, 7:9] * 0.1
        return (
            out[:, 0],
            centre,
            out[:, 3] * 0.1,
            middle,
            out[:, 6],
            pin,
            out[:, 9 : 9 + TURNS],
            axes,
        )

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        posed = batch["posed"]
        tag, *rest = self(batch["square"])
        centre, log_size, middle, pin_shows, pin, turns, axes = (out[posed] for out in rest)
        truth = {name: value[posed] for name, value in batch.items()}
        true_axes, rows = truth["line"][:, :, :2], torch.arange(len(axes))[:, None]
        position = torch.atan2(true_axes[:, 1, 0], true_axes[:, 0, 0]) * TURNS / (2 * math.pi)
        share = torch.stack([1 - position % 1, position % 1], 1)
        near = (position.floor().long()[:, None] + torch.arange(2).to(axes.device)) % TURNS
        # Errors count as they will show in the strip. The opposite turn learns the same frame.
        to_strip = torch.linalg.inv(true_axes) * torch.tensor([[1.5], [0.7]]).to(axes.device)
        guesses = torch.cat([axes[rows, near], -axes[rows, (near + TURNS // 2) % TURNS]], 1)
        errors = (to_strip[:, None] @ (guesses - true_axes[:, None])).abs().sum((2, 3))
        shift = to_strip @ (middle - truth["line"][:, :, 2])[..., None]
        return {
            "tag": 2.5 * f.binary_cross_entropy_with_logits(tag, batch["tag"]),
            "turn": -(turns.log_softmax(1)[rows, near] * share).sum(1).mean(),
            "axes": 3 * (errors * torch.cat([share + 0.3, share * 0.3], 1)).sum(1).mean() / 1.9,
            "middle": 4 * shift.abs().sum((1, 2)).mean(),
            "outline": 4 * f.l1_loss(centre, truth["centre"])
            + 2 * f.l1_loss(log_size, truth["log_size"]),
            "pin": 0.3 * f.binary_cross_entropy_with_logits(pin_shows, truth["pin_shows"])
            + ((pin - truth["pin"]).abs().mean(1) * truth["pin_shows"]).mean(),
        }


def pose_batches(rng: Rng, bank: PhotoBank) -> Iterator[Batch]:
    while True:
        yield stack([_sample(rng, bank) for _ in range(192)])


def _sample(rng: Rng, bank: PhotoBank) -> dict[str, object]:
    kind = rng.random()
    photo = pick(rng, bank.lookalikes if kind < 0.28 else bank.murky if kind < 0.3 else bank.clear)
    # A third of the squares are second looks, already about upright and centred.
    second_look = rng.random() < 0.35
    spread = 0.04 if second_look else 0.1
    size = photo.size * math.exp(rng.normal(0, spread * 2))
    centre = photo.centre + rng.normal(0, spread, 2) * photo.size
    misfit = kind > 0.94
    if misfit and photo.size > 30:  # a piece of a tag must not pass for a whole one
        size, centre = (
            photo.size * log_uniform(rng, 0.22, 0.45),
            centre + rng.normal(0, 0.2, 2) * photo.size,
        )
    elif misfit:  # nor the ear around one
        size = photo.size * rng.uniform(1.75, 2.8)
    turn = rng.uniform(0, 2 * math.pi)
    seen = photo.false_line if photo.line is None else photo.line
    if second_look and seen is not None:
        turn = math.atan2(seen[1, 0], seen[0, 0]) + rng.normal(0, 0.15)
        turn += math.pi * (rng.random() < 0.5)
    frame = crops.square_frame(centre, size, turn)
    hand = pick(rng, [1, -1])
    frame[:, 0] *= hand
    to_square = np.linalg.inv(frame[:, :2])
    line = np.eye(2, 3) if photo.line is None else photo.line - np.outer(centre, (0, 0, 1))
    return {
        "square": crops.squares(photo.image, frame)[0],
        "tag": float(photo.line is not None and not misfit),
        "posed": photo.line is not None and not misfit and photo.clarity > 0,
        "centre": to_square @ (photo.centre - centre),
        "log_size": math.log(photo.size / size),
        "line": to_square @ line * (hand, 1, 1),
        "pin_shows": float(photo.pin is not None),
        "pin": np.zeros(2) if photo.pin is None else to_square @ (photo.pin - centre),
    }
