"""Stage 3: is it a tag, where is its pin, and how must it be turned to stand upright."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.odds import chance, clamp, log_odds
from herdmark.core.tags import Spot, TagPose
from herdmark.networks.runtime import WEIGHTS, OnnxModel
from herdmark.tags import crops
from herdmark.tags.rivals import distinct

_TRUST_IN_FINDER = 1.5
_TRUST_IN_LOOK = 0.6
"""The two looks at a tag share their mistakes, so neither counts in full."""
_WORTH_A_SECOND_LOOK = -1.5


class OnnxTagAligner:
    """A lower `min_confidence` keeps fainter tags, and more things that are not tags."""

    def __init__(self, path: Path = WEIGHTS / "aligner.onnx", min_confidence: float = 0.5) -> None:
        self._model, self._min_log_odds = OnnxModel(path), log_odds(min_confidence)

    def align(self, grey: Image, spots: Sequence[Spot]) -> list[TagPose]:
        priors = [_TRUST_IN_FINDER * clamp(log_odds(spot.confidence), 3) for spot in spots]
        rough = self._look(grey, [(spot, 0.0) for spot in spots], priors, 1, _WORTH_A_SECOND_LOOK)
        # The network is most exact on a tag that is already about upright and centred.
        turned = [(pose.spot, math.atan2(pose.line[1, 0], pose.line[0, 0])) for pose in rough]
        priors = [log_odds(pose.spot.confidence) for pose in rough]
        poses = self._look(grey, turned, priors, _TRUST_IN_LOOK, self._min_log_odds)
        return [poses[place] for place in distinct([pose.spot for pose in poses])]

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
        frames = [crops.square_frame((spot.x, spot.y), spot.size, turn) for spot, turn in places]
        tag, *shape = self._model(np.stack([crops.square(grey, frame) for frame in frames]))
        outputs = [(tag + priors) * trust, *shape]
        return [
            _pose(frames[i], *(output[i] for output in outputs))
            for i in np.flatnonzero(outputs[0] >= least)
        ]


def _pose(frame: Array, *outputs: Array) -> TagPose:
    """Carry what the network saw in a square back into the picture."""
    tag, centre, log_size, middle, pin_shows, pin, turns, axes = outputs
    count = len(turns)
    chances = np.exp(turns - turns.max()) + 1e-9
    best = int(np.argmax(chances + chances[np.arange(1 - count, 1)]))
    near = (best + np.arange(2)) % count
    blended = (chances[near] @ axes[near].reshape(2, 4)).reshape(2, 2) / chances[near].sum()
    around = (best + np.arange(-1, 3)) % count
    this_way, other_way = chances[around].sum(), chances[around - count // 2].sum()
    (x, pin_x, _), (y, pin_y, _) = points = (
        frame[:, :2] @ np.array([centre, pin, middle]).T + frame[:, 2:]
    )
    size = math.hypot(*frame[:, 0]) * math.exp(log_size)
    return TagPose(
        Spot(float(x), float(y), size, chance(float(tag))),
        np.column_stack([frame[:, :2] @ blended, points[:, 2]]),
        float(this_way / (this_way + other_way)),
        (float(pin_x), float(pin_y)) if pin_shows > 0 else None,
    )
