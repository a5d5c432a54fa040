"""Stage 4: what the number says, each way round that it may be."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.odds import chance, clamp, log_odds
from herdmark.core.tags import Reading, TagPose
from herdmark.networks.runtime import OnnxModel, quickest
from herdmark.tags import crops
from herdmark.tags.spelling import spell
from herdmark.tags.verdict import AT_ODDS, merged, wary_of_turning

_VIEWS = range(len(crops.VIEWS))
_WORTH_READING = 0.004
"""A view less likely than this is not read."""
_TRUST_IN_POSE = 0.6
"""Both networks see the digits, so their opinions on which way is up are not independent."""
_NO_LINE_PRIOR = 0.1
"""The odds that a pose holds no number, against any one view of a number."""
_TAG_RARITY, _TAG_SLOPE = 5.0, 0.8
"""The networks trained on far more tags among their candidates than a barn offers, and they share
their mistakes. These shift and flatten their summed log-odds that something is a tag."""
_MAX_SAY = 7.0
"""Clear digits alone do not make a tag."""
_WORTH_A_SECOND_FRAMING = 0.15
_CLEAR = 0.98
"""A tag that is read less surely than this is framed afresh and read again."""
_NUDGES = np.array(
    [
        np.eye(3),
        [[1.07, 0, 0.03], [0, 1.1, 0.08], [0, 0, 1]],
        [[1, 0, -0.04], [0, 1, -0.1], [0, 0, 1]],
    ]
)
"""Each changes a line's size and place a little. A misread seldom holds in all of them."""


@dataclass
class _Framing:
    """One strip of a tag, and what the network has made of the views that it was shown."""

    pose: TagPose
    line: Array
    strip: Image
    columns: dict[int, Array] = field(default_factory=dict)
    corrections: dict[int, Array] = field(default_factory=dict)
    opinions: list[Array] = field(default_factory=list)
    chances: list[float] = field(default_factory=list)
    """That each of the views is the right one, and last that the strip holds no number."""

    def note(self, view: int, columns: Array, opinion: Array, correction: Array) -> None:
        self.columns[view], self.corrections[view] = columns, correction
        self.opinions.append(opinion[[*(other ^ view for other in _VIEWS), -1]])
        up = min(max(self.pose.upright, 1e-4), 1 - 1e-4)
        prior = [up**_TRUST_IN_POSE, (1 - up) ** _TRUST_IN_POSE] * 2 + [_NO_LINE_PRIOR]
        mean = np.sum(self.opinions, 0, float) / len(self.opinions)
        weights = (np.exp(mean - mean.max()) + 1e-12) * prior
        self.chances = (weights / weights.sum()).tolist()

    @property
    def best_view(self) -> int:
        return max(self.columns, key=self.chances.__getitem__)

    def corrected(self) -> Array:
        view = self.best_view
        flip = np.array([*crops.directions(view), 1])
        return np.asarray(self.line + self.line[:, :2] * flip[:2] @ self.corrections[view] * flip)

    @property
    def is_tag(self) -> float:
        evidence = log_odds(self.pose.spot.confidence) - clamp(log_odds(self.chances[-1]), _MAX_SAY)
        return chance(_TAG_SLOPE * (evidence - _TAG_RARITY))

    def readings(self) -> tuple[Reading, ...]:
        any_view = sum(self.chances[:-1])
        legible = any_view * self.is_tag
        readings = []
        for view in _VIEWS:
            weight = self.chances[view] / any_view
            worthwhile = view in self.columns and self.chances[view] > _WORTH_READING / 2
            say = legible * min(weight / AT_ODDS, 1)  # the most, whichever way the camera is
            numbers = spell(np.exp(self.columns[view]), say) if worthwhile else {}
            scaled = {number: share * legible for number, share in numbers.items()}
            readings.append(Reading(bool(view & 1), bool(view & 2), weight, scaled))
        return wary_of_turning(readings)


class OnnxDigitReader:
    def __init__(self, path: Path | None = None) -> None:
        self.model = OnnxModel(path or quickest("reader"))

    def read(self, grey: Image, poses: Sequence[TagPose]) -> list[tuple[Reading, ...]]:
        framings = self._study(grey, [(pose, pose.line, 0) for pose in poses])
        results = [
            framing.readings() if framing.is_tag > _WORTH_A_SECOND_FRAMING else ()
            for framing in framings
        ]
        unclear = [
            i for i, readings in enumerate(results) if readings and _clearest(readings) < _CLEAR
        ]
        again = self._study(
            grey,
            [
                (poses[i], line, framings[i].best_view)
                for i in unclear
                for line in framings[i].corrected() @ _NUDGES
            ],
        )
        for place, i in enumerate(unclear):
            own = [framings[i], *again[place * len(_NUDGES) : (place + 1) * len(_NUDGES)]]
            every = chain(results[i], (reading for f in own[1:] for reading in f.readings()))
            results[i] = merged(every) if sum(f.is_tag for f in own) > len(own) / 2 else ()
        return results

    def _study(self, grey: Image, wanted: list[tuple[TagPose, Array, int]]) -> list[_Framing]:
        """Read each line in the given view, and then in every other that this leaves plausible."""
        strips = crops.strips(grey, [line for _, line, _ in wanted])
        framings = [_Framing(*own[:2], strip) for own, strip in zip(wanted, strips, strict=True)]
        self._show([(framing, view) for framing, (*_, view) in zip(framings, wanted, strict=True)])
        self._show(
            [
                (f, v)
                for f in framings
                for v in _VIEWS
                if v not in f.columns and f.chances[v] > _WORTH_READING
            ]
        )
        return framings

    def _show(self, views: list[tuple[_Framing, int]]) -> None:
        if views:
            outputs = self.model(
                np.stack([crops.flipped(framing.strip, view) for framing, view in views])
            )
            for (framing, view), *output in zip(views, *outputs, strict=True):
                framing.note(view, *output)


def _clearest(readings: tuple[Reading, ...]) -> float:
    return max(
        max(reading.numbers.values(), default=0) for reading in readings if reading.weight >= 0.25
    )
