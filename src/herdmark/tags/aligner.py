"""Stage 3: is it a tag, where is its pin, and how must it be turned to stand upright."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.odds import chance, clamp, log_odds
from herdmark.core.tags import Spot, TagPose
from herdmark.networks.runtime import OnnxModel, quickest
from herdmark.tags import crops
from herdmark.tags.rivals import distinct

_TRUST_IN_FINDER = 1.5
_TRUST_IN_LOOK = 0.6
"""The two looks at a tag share their mistakes, so neither counts in full."""
_WORTH_A_SECOND_LOOK = -1.5


class OnnxTagAligner:
    """A lower `min_confidence` keeps fainter tags, and more things that are not tags."""

    def __init__(self, path: Path | None = None, min_confidence: float = 0.85) -> None:
        self.model, self._min_log_odds = (
            OnnxModel(path or quickest("aligner")),
            log_odds(min_confidence) if min_confidence else -math.inf,
        )

    def align(self, grey: Image, spots: Sequence[Spot]) -> list[TagPose]:
        priors = [_TRUST_IN_FINDER * clamp(log_odds(spot.confidence), 3) for spot in spots]
        least = min(_WORTH_A_SECOND_LOOK, self._min_log_odds)
        rough = self._look(grey, [(spot, 0.0) for spot in spots], priors, 1, least)
        # The network is most exact on a tag that is already about upright and centred.
        turned = [(pose.spot, math.atan2(pose.line[1, 0], pose.line[0, 0])) for pose in rough]
        priors = [log_odds(pose.spot.confidence) for pose in rough]
        return self._look(grey, turned, priors, _TRUST_IN_LOOK, self._min_log_odds)

    def _look(
        self,
        grey: Image,
        places: list[tuple[Spot, float]],
        priors: list[float],
        trust: float,
        least: float,
    ) -> list[TagPose]:
        """The poses at those `places` (spot, turn) whose log-odds of being a tag reach `least`."""
        if not places:
            return []
        frames = np.array([crops.square_frame((s.x, s.y), s.size, turn) for s, turn in places])
        tag, *shape = self.model(crops.squares(grey, frames))
        tag = (tag + priors) * trust
        poses = _poses(*(values[tag >= least] for values in (frames, tag, *shape)))
        return [poses[place] for place in distinct([pose.spot for pose in poses])]


def _poses(frames: Array, *outputs: Array) -> list[TagPose]:
    """Carry what the network saw in each square back into the picture."""
    tag, centre, log_size, middle, pin_shows, pin, turns, axes = outputs
    rows, count = np.arange(len(frames))[:, None], turns.shape[1]
    chances = np.exp(turns - turns.max(1, keepdims=True)) + 1e-9
    best = np.argmax(chances + np.roll(chances, -1, 1), 1)[:, None]
    around = (best + np.arange(-1, 3)) % count
    this_way, other_way = chances[rows, around].sum(1), chances[rows, around - count // 2].sum(1)
    weights = chances[rows, around[:, 1:3], None, None]
    blended = (weights * axes[rows, around[:, 1:3]]).sum(1) / weights.sum(1)
    points = frames[..., :2] @ np.stack([centre, pin, middle], 2) + frames[..., 2:]
    lines = np.concatenate([frames[..., :2] @ blended, points[..., 2:]], 2)
    sizes = np.hypot(frames[:, 0, 0], frames[:, 1, 0]) * np.exp(log_size)
    table = np.column_stack(
        [points[..., 0], sizes, tag, this_way / (this_way + other_way), pin_shows, points[..., 1]]
    )
    return [
        TagPose(
            Spot(x, y, size, chance(odds)), line, upright, (pin_x, pin_y) if shows > 0 else None
        )
        for line, (x, y, size, odds, upright, shows, pin_x, pin_y) in zip(
            lines, table.tolist(), strict=True
        )
    ]
