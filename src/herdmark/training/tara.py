"""The `pointnet` backbone: TARA as its paper describes it. A back is a visit's point clouds."""

import copy
import io
import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch.nn import functional as f

from herdmark.backs.clouds import unit_cloud
from herdmark.core.arrays import Array
from herdmark.core.backbone import Gallery, Lesson
from herdmark.core.depth import Depth
from herdmark.core.visits import Opinion
from herdmark.training.pointnet import PointNet

log = logging.getLogger(__name__)
TAU, K, GAMMA = 0.99, 10, 0.5
_BATCH, _RATE, _FINE_TUNING_RATE = 32, 0.001, 0.0001
_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def consensus(chances: Array, animals: Sequence[str]) -> Opinion:
    """The vote of a visit's frames, from (frame, animal). Its confidence is the paper's rho."""
    valid = chances[chances.max(1) >= TAU]
    votes = np.bincount(valid.argmax(1), minlength=len(animals))
    closest = animals[int((votes if len(valid) else chances.sum(0)).argmax())]
    strength = float(votes.max() / max(len(valid), 1))
    if len(valid) < K:
        return Opinion(closest, strength, "too_little")
    return Opinion(
        closest, strength, "named" if strength >= GAMMA else "ambiguous", strength >= GAMMA
    )


@dataclass(frozen=True)
class PointNetGallery:
    epochs: int
    animals: tuple[str, ...] = ()
    network: PointNet | None = None

    def judge(self, back: Array, absent: Collection[str] = (), unmet: float = 0) -> Opinion:
        return consensus(
            self._chances(back) * [a not in absent for a in self.animals], self.animals
        )

    def judge_frame(self, look: Array) -> Opinion:
        chances = self._chances(look[None])[0]
        best = float(chances.max())
        return Opinion(
            self.animals[chances.argmax()], best, "named" if best >= TAU else "ambiguous"
        )

    def alike(self, one: Array, other: Array) -> bool:
        """The paper cuts visits at gaps alone."""
        return True

    def likeness(self, probes: Sequence[Array], backs: Sequence[Array]) -> Array:
        return np.zeros((len(probes), len(backs)))

    def restored(self, animal: str, earlier: Gallery | None) -> Gallery:
        """One network holds all the animals, so it goes back whole or not at all."""
        return earlier if earlier and set(earlier.animals) == set(self.animals) else self

    def enrolled(self, lessons: Sequence[Lesson]) -> PointNetGallery:
        new = tuple(sorted({animal for animal, _ in lessons} - set(self.animals)))
        if not new:
            return self.recalibrated(lessons, ())
        torch.manual_seed(0)
        network = PointNet(len(self.animals + new)).to(_DEVICE)
        if self.network:  # keep all that it knows, and add outputs
            for old, grown in zip(
                self.network.state_dict().values(), network.state_dict().values(), strict=True
            ):
                grown[tuple(map(slice, old.shape))] = old
        return replace(self, animals=self.animals + new, network=network)._trained(
            lessons, self.epochs, _RATE
        )

    def recalibrated(self, lessons: Sequence[Lesson], trusted: Sequence[Lesson]) -> PointNetGallery:
        return self._trained([*lessons, *trusted], max(self.epochs // 6, 1), _FINE_TUNING_RATE)

    def save(self) -> bytes:
        file = io.BytesIO()
        torch.save(
            {"animals": self.animals, "weights": self.network and self.network.state_dict()}, file
        )
        return file.getvalue()

    def _chances(self, clouds: Array) -> Array:
        assert self.network
        with torch.no_grad():
            batches = torch.tensor(clouds, device=_DEVICE).float().split(_BATCH)
            return (
                torch.cat([self.network.eval()(batch)[0].softmax(1) for batch in batches])
                .cpu()
                .numpy()
            )

    def _trained(self, lessons: Sequence[Lesson], epochs: int, rate: float) -> PointNetGallery:
        """Train on four fifths of each animal's visits; keep the epoch that is best on the rest."""
        rng, seen = np.random.default_rng(0), dict.fromkeys(self.animals, 0)
        parts: list[list[tuple[int, Array]]] = [[], []]
        for place in rng.permutation(len(lessons)):
            animal, clouds = lessons[place]
            parts[seen[animal] % 5 == 2] += [
                (self.animals.index(animal), cloud) for cloud in clouds
            ]
            seen[animal] += 1
        (labels, clouds), (answers, held_out) = (
            [np.array(column) for column in zip(*part or parts[0], strict=True)] for part in parts
        )
        learner = copy.deepcopy(self)
        assert learner.network
        torch.manual_seed(0)
        optimiser = torch.optim.Adam(learner.network.parameters(), rate)
        best, best_share = self, -1.0
        for epoch in range(1, epochs + 1):
            learner.network.train()
            # Batch norm needs more than one cloud, so the last batch is filled from the first.
            order = np.resize(rng.permutation(len(labels)), -(-len(labels) // _BATCH) * _BATCH)
            for batch in order.reshape(-1, _BATCH):
                logits, skew = learner.network(torch.tensor(clouds[batch], device=_DEVICE).float())
                optimiser.zero_grad()
                (
                    f.cross_entropy(logits, torch.tensor(labels[batch], device=_DEVICE)) + skew
                ).backward()
                optimiser.step()
            share = float(np.mean(learner._chances(held_out).argmax(1) == answers))
            log.info(
                "PointNet epoch %d of %d: %.1f%% of held-out frames right",
                epoch,
                epochs,
                100 * share,
            )
            if share >= best_share:
                best, best_share = copy.deepcopy(learner), share
        return best


@dataclass
class PointNetBackbone:
    epochs: int = 24
    """Of the first training. Each fine-tuning takes a sixth as many."""
    name: str = "pointnet"

    def look(self, depth: Depth) -> Array | None:
        return unit_cloud(depth)

    def cut(self, looks: Sequence[Array]) -> list[tuple[int, Array]]:
        return [(0, np.stack(looks))]

    def join(self, backs: Sequence[Array]) -> Array:
        return np.concatenate(backs)

    def gallery(self, saved: bytes | None = None) -> PointNetGallery:
        if saved is None:
            return PointNetGallery(self.epochs)
        state = torch.load(io.BytesIO(saved), map_location=_DEVICE)
        network = PointNet(len(state["animals"])).to(_DEVICE)
        network.load_state_dict(state["weights"])
        return PointNetGallery(self.epochs, tuple(state["animals"]), network)
