"""The training loop, with checkpoints."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from herdmark.core.arrays import Array
from herdmark.training.optimiser import Muon

log = logging.getLogger(__name__)
Batch = dict[str, Array]
Curves = dict[str, list[float]]
_SAVE_S = 20


class Network(nn.Module):
    """A model whose `forward` is what ships, and which knows its own loss."""

    example_shape: tuple[int, ...]
    free_axes: tuple[int, ...] = (0,)
    outputs: tuple[str, ...]

    def pretrain(self) -> None:
        """Take whatever public weights training from nothing starts with."""

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """Terms that add up to the loss."""
        raise NotImplementedError


@dataclass(frozen=True)
class Course:
    """Training ends after `steps` or `seconds`, whichever comes first."""

    steps: int
    rate: float
    seconds: float = math.inf


def fit(network: Network, batches: Iterator[Batch], course: Course, checkpoint: Path) -> Curves:
    """Train, carrying on from `checkpoint` if it exists. Gives each term's loss at each step.

    Weights under a `head` are outputs, and those under a `backbone` are pretrained and move slowly.
    """
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimisers, step, spent_s = _optimisers(network, course.rate), 0, 0.0
    curves: Curves = defaultdict(list)
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        network.load_state_dict(saved["network"])
        for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
        step, spent_s = saved["steps"], saved["seconds"]
        curves.update(saved["curves"])
        log.info("carrying on from step %d", step)
    began, saved_s, saved_step = time.monotonic() - spent_s, spent_s, step
    while (done := max(step / course.steps, spent_s / course.seconds)) < 1:
        step += 1
        pace = min(step / 60, 1, 0.01 + (1 - done) / 0.7)
        terms = network.losses(
            {k: torch.from_numpy(v).to(device) for k, v in next(batches).items()}
        )
        torch.stack(list(terms.values())).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * pace
            optimiser.step()
            optimiser.zero_grad()
        for name, term in terms.items():
            curves[name].append(term.item())
        spent_s = time.monotonic() - began
        if step == course.steps or spent_s >= min(saved_s + _SAVE_S, course.seconds):
            means = ", ".join(f"{k} {np.mean(v[saved_step:]):.3f}" for k, v in curves.items())
            done = min(max(step / course.steps, spent_s / course.seconds), 1)
            log.info("step %d, %.0f%% done: %s", step, 100 * done, means)
            state = {
                "network": network.state_dict(),
                "optimisers": [optimiser.state_dict() for optimiser in optimisers],
                "steps": step,
                "seconds": spent_s,
                "curves": dict(curves),
            }
            torch.save(state, partial := checkpoint.with_suffix(".partial"))
            partial.replace(checkpoint)
            saved_s, saved_step = spent_s, step
    network.cpu().eval()
    return dict(curves)


def _optimisers(network: Network, rate: float) -> list[torch.optim.Optimizer]:
    groups: dict[tuple[bool, float], list[Tensor]] = defaultdict(list)
    for name, weight in network.named_parameters():
        if weight.requires_grad:
            hidden = weight.ndim > 1 and weight.shape[1] > 1 and "head" not in name
            groups[hidden, rate * (0.3 if "backbone" in name else 1)].append(weight)
    muon, adam = (
        [
            {"params": weights, "peak": peak}
            for (hidden, peak), weights in groups.items()
            if hidden == wanted
        ]
        for wanted in (True, False)
    )
    return [
        Muon(muon, rate, weight_decay=0.05),
        torch.optim.Adam(adam, betas=(0.9, 0.99), fused=True),
    ]


def stack(samples: list[dict[str, object]]) -> Batch:
    arrays = {name: np.array([sample[name] for sample in samples]) for name in samples[0]}
    return {name: a.astype(np.float32) if a.dtype == float else a for name, a in arrays.items()}
