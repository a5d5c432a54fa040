"""Keeping a network's answers on drawn pictures as they were, while it learns from others.

Labelled tags are all legible. From labels alone it would grow bolder on tags that are not.
"""

from collections.abc import Iterator
from copy import deepcopy
from typing import Self

import numpy as np
import torch
from torch import Tensor

from herdmark.training.fitting import Batch, Network

_PULL = 10
_CERTAIN = 9
"""Log-odds beyond this are all alike."""


class Anchored(Network):
    """Training this trains `network`, on batches from `with_anchors`."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network, self.present = network, deepcopy(network).requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        """Batch norms stay as they are, or the two would differ from the first step."""
        return super().train(False)

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        anchors = batch.pop("anchor")
        new, old = (
            [output.clamp(-_CERTAIN, _CERTAIN) for output in network(anchors)]
            for network in (self.network, self.present)
        )
        drifts = [((a - b) ** 2).mean() / b.var(0).mean() for a, b in zip(new, old, strict=True)]
        return self.network.losses(batch) | {"drift": _PULL * torch.stack(drifts).sum()}


def with_anchors(batches: Iterator[Batch], drawn: Iterator[Batch]) -> Iterator[Batch]:
    halves = (half for batch in drawn for half in np.split(next(iter(batch.values())), 2))
    return (batch | {"anchor": half} for batch, half in zip(batches, halves, strict=False))
