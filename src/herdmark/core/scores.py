"""How a stage did on some labelled pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from herdmark.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Failure:
    path: Path
    badness: float
    caption: str
    true_boxes: Array = field(default_factory=lambda: np.zeros((0, 4)))
    false_boxes: Array = field(default_factory=lambda: np.zeros((0, 4)))
    """What was missed, and what was given wrongly, in pixels."""


@dataclass(frozen=True, eq=False)
class StageScore:
    figures: Mapping[str, float]
    """A row of the table, by column."""
    merit: float
    """One figure by which to compare two models. The most is 1."""
    confidences: Array = field(repr=False)
    right: Array = field(repr=False)
    """For each answer that has a confidence, whether it is right."""
    wanted: int
    """How many right answers there could have been."""
    failures: Sequence[Failure] = field(repr=False)
    confusions: Array | None = field(default=None, repr=False)
    """How often each true digit (row) was read as each. The eleventh of either is no digit."""
