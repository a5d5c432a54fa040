"""The network that reads a strip, and what it learns from."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as f

from herdmark.core.arrays import Array
from herdmark.synth.chance import Rng, log_uniform, pick, rotation
from herdmark.tags import crops
from herdmark.tags.spelling import BLANK
from herdmark.training.fitting import Batch, Network, stack
from herdmark.training.layers import Residual, conv, normed, standardise
from herdmark.training.photo_bank import PhotoBank

_SHARES = (0.65, 0.075, 0.095, 0.06, 0.12)
"""How often a strip is each of `crops.VIEWS`, or no number line at all."""
_NO_LINE = len(crops.VIEWS)


class DigitNetwork(Network):
    example_shape = (2, *crops.STRIP_SIZE[::-1])
    outputs = ("columns", "view", "correction")

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(1, 32, 5, 2), conv(32, 32), conv(32, 64, 3, 2), Residual(conv(64, 64)),
            conv(64, 80, 3, (2, 1)), normed(nn.Conv2d(80, 128, (3, 1), bias=False)), _along(1),
        )  # fmt: skip
        self.context = nn.Conv2d(128, 128, 1)
        self.mix = _along(2)
        self.column_head = nn.Conv2d(128, 11, 1)
        self.summary = conv(128, 64, 1)
        self.view_head = nn.Linear(128, len(_SHARES))
        self.correction_head = nn.Linear(64 * 16, 6)
        nn.init.zeros_(self.correction_head.weight)

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Log-probabilities of a digit or a blank in each column; log-likelihoods of views; and
        how far off the strip's frame is, in that frame's own axes."""
        features = self.body(standardise(strips))
        features = self.mix(features + self.context(features.mean(3, keepdim=True)))
        summary = self.summary(features)[:, :, 0]
        view = self.view_head(torch.cat([summary.mean(2), summary.amax(2)], 1))
        correction = self.correction_head(summary.flatten(1)).reshape(-1, 2, 3) * 0.02
        return self.column_head(features)[:, :, 0].transpose(1, 2).log_softmax(2), view, correction

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        columns, view, correction = self(batch["strip"])
        upright = batch["view"] == 0
        columns, lengths = columns[upright].transpose(0, 1), batch["length"][upright]
        widths = torch.full_like(lengths, len(columns))
        spelling = f.ctc_loss(columns, batch["digits"][upright], widths, lengths, BLANK, "none")
        # Adding the shares here keeps them out of the shipped output.
        prior = torch.tensor(_SHARES).log().to(view.device)
        return {
            "digits": spelling.mean(),
            "view": 1.5 * f.cross_entropy(view + prior, batch["view"]),
            "correction": 10 * f.l1_loss(correction[upright], batch["correction"][upright]),
        }


def _along(dilation: int) -> Residual:
    layer = nn.Conv2d(128, 128, (1, 3), 1, (0, dilation), (1, dilation), bias=False)
    return Residual(normed(layer))


def digit_batches(rng: Rng, bank: PhotoBank) -> Iterator[Batch]:
    while True:
        yield stack([_sample(rng, bank, view) for view in rng.choice(len(_SHARES), 160, p=_SHARES)])


def _sample(rng: Rng, bank: PhotoBank, view: int) -> dict[str, object]:
    lookalike = view == _NO_LINE and rng.random() < 0.75
    photo = pick(
        rng, bank.lookalikes if lookalike else bank.murky if rng.random() < 0.05 else bank.clear
    )
    if photo.false_line is not None:
        line = photo.false_line
    elif photo.line is None:
        turn = rotation(rng.uniform(0, 7) if rng.random() < 0.6 else 0)
        line = np.column_stack(
            [turn * photo.size * rng.uniform((0.35, 0.14), (0.7, 0.33)), photo.centre]
        )
    else:
        line = _misplaced(rng, photo.line) if view == _NO_LINE else photo.line
    # About the errors that the pose network makes.
    slip = rng.normal(0, [[0.05, 0.035, 0.035], [0.11, 0.085, 0.1]]) * log_uniform(rng, 0.35, 1.9)
    slip[1, 1] = np.expm1(slip[1, 1] * 1.2)
    slipped = line + line[:, :2] @ slip
    strip = crops.strips(photo.image, slipped)[0]
    return {
        "strip": crops.flipped(strip, view if view != _NO_LINE else int(rng.integers(4))),
        "view": view,
        "correction": np.linalg.solve(slipped[:, :2], line - slipped),
        "digits": [int(digit) for digit in photo.number.ljust(6, "0")],
        "length": len(photo.number),
    }


def _misplaced(rng: Rng, line: Array) -> Array:
    """A frame that would give a wrong number: too wide, across, above, or on a part."""
    across, down, middle = line.T
    kind, u = rng.random(), rng.uniform
    if kind < 0.3:
        return line * (u(1.7, 2.3), u(1.7, 2.6), 1)
    if kind < 0.6:
        turn = rotation(pick(rng, [-1, 1]) * u(0.9, 2.2))
        return np.column_stack([turn @ across * u(0.7, 1), turn @ down * u(0.9, 1.4), middle])
    if kind < 0.82:
        return np.column_stack(
            [across * u(0.7, 1), down * u(0.5, 0.9), middle - down * u(1.6, 2.2)]
        )
    return np.column_stack(
        [across * u(0.4, 0.6), down, middle + across * pick(rng, [-1, 1]) * u(0.4, 0.6)]
    )
