"""How each shipped model is made."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from herdmark.networks.runtime import WEIGHTS
from herdmark.synth.chance import Rng
from herdmark.training.digit_model import DigitNetwork, digit_batches
from herdmark.training.export import export, restore
from herdmark.training.finder_model import FinderNetwork, finder_batches
from herdmark.training.fitting import Batch, Course, Network, fit
from herdmark.training.materials import Materials
from herdmark.training.pig_model import PigNetwork, pig_batches
from herdmark.training.pose_model import PoseNetwork, pose_batches
from herdmark.training.quantising import quantise


@dataclass(frozen=True)
class Recipe:
    network: Callable[[], Network]
    batches: Callable[[Rng, Materials], Iterator[Batch]]
    steps: int
    rate: float


RECIPES = {
    "pigs": Recipe(PigNetwork, lambda rng, m: pig_batches(rng, m.pens()), 5600, 0.003),
    "finder": Recipe(
        FinderNetwork,
        lambda rng, m: finder_batches(rng, m.tag_scenes(), m.photos(), m.scenery),
        30_000,
        0.008,
    ),
    "aligner": Recipe(PoseNetwork, lambda rng, m: pose_batches(rng, m.photos()), 14_000, 0.004),
    "reader": Recipe(DigitNetwork, lambda rng, m: digit_batches(rng, m.photos()), 16_000, 0.004),
}


def rebuild(name: str, materials: Materials, out: Path, *, from_shipped: bool = False) -> None:
    """Train, or finish training, and write `<name>.onnx` and its int8 copy to `out`."""
    recipe = RECIPES[name]
    torch.manual_seed(materials.seed)
    network, batches = (
        recipe.network(),
        recipe.batches(np.random.default_rng(materials.seed), materials),
    )
    if from_shipped:
        restore(network, WEIGHTS / f"{name}.onnx")
    else:
        network.pretrain()
    checkpoint = materials.work / f"{name}{'-from-shipped' * from_shipped}.pt"
    fit(network, batches, Course(materials.scaled(recipe.steps), recipe.rate), checkpoint)
    out.mkdir(parents=True, exist_ok=True)
    export(network, out / f"{name}.onnx")
    quantise(out / f"{name}.onnx", out / f"{name}.int8.onnx", batches)
