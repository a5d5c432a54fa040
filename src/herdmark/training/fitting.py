"""The training loop, with checkpoints."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from herdmark.core.arrays import Array
from herdmark.training.optimiser import Muon

log = logging.getLogger(__name__)
Batch = dict[str, Array]


class Network(nn.Module):
    """A model whose `forward` is what ships, and which knows its own loss."""

    example_shape: tuple[int, ...]
    free_axes: tuple[int, ...] = (0,)
    outputs: tuple[str, ...]

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """Terms that add up to the loss."""
        raise NotImplementedError


def fit(
    network: Network, batches: Iterator[Batch], steps: int, rate: float, checkpoint: Path
) -> None:
    """Train for `steps`, carrying on from `checkpoint` if it exists.

    Weights under a `head` are outputs, and those under a `backbone` are pretrained and move slowly.
    """
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimisers, done = _optimisers(network, rate), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        network.load_state_dict(saved["network"])
        for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
        done = saved["steps"]
    history: dict[str, list[float]] = defaultdict(list)
    last_saved = time.monotonic()
    for step in range(done + 1, steps + 1):
        pace = min(step / 60, 1, 0.01 + (1 - step / steps) / 0.7)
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
            history[name].append(term.item())
        if step == steps or time.monotonic() - last_saved > 45:
            means = ", ".join(f"{name} {np.mean(values):.3f}" for name, values in history.items())
            log.info("step %d of %d: %s", step, steps, means)
            states = [optimiser.state_dict() for optimiser in optimisers]
            partial = checkpoint.with_suffix(".partial")
            torch.save(
                {"network": network.state_dict(), "optimisers": states, "steps": step}, partial
            )
            partial.replace(checkpoint)
            history.clear()
            last_saved = time.monotonic()
    network.cpu().eval()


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
