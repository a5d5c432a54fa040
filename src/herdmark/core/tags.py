"""What the tag stages pass on. Positions are pixels from the picture's top left corner."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from herdmark.core.arrays import Array
from herdmark.core.pigs import Pig

COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "white")
MAX_DIGITS = 6
READ_CONFIDENCE = 0.85
"""Raising it gives fewer wrong numbers, and leaves more tags unread."""
_BOX = 1.1
"""The side of a square as large as a tag's box, in widths of the tag."""


@dataclass(frozen=True)
class Spot:
    """A place that may hold a tag."""

    x: float
    y: float
    size: float
    """The tag's width if it faced the camera."""
    confidence: float
    shape: float = 1
    """Its box's width over its height."""

    @classmethod
    def in_box(cls, box: Sequence[float], confidence: float) -> Spot:
        left, top, right, bottom = box
        size = math.sqrt((right - left) * (bottom - top)) / _BOX
        shape = (right - left) / (bottom - top)
        return cls((left + right) / 2, (top + bottom) / 2, size, confidence, shape)

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        x, y = (self.size * _BOX * self.shape**power / 2 for power in (0.5, -0.5))
        return self.x - x, self.y - y, self.x + x, self.y + y


@dataclass(frozen=True, eq=False)
class TagPose:
    """How a tag lies in the picture."""

    spot: Spot
    line: Array
    """2 by 3. Its columns lead from the number's middle to the tag's right edge, and to the foot
    of the digits; the third is that middle."""
    upright: float
    """The chance that `line` is the right way up, and not half a turn out."""
    pin: tuple[float, float] | None = None


@dataclass(frozen=True)
class Reading:
    """What a tag says if it is looked at in one way."""

    upside_down: bool
    mirrored: bool
    weight: float
    """The chance that this is the right way, were half of all cameras mirroring."""
    numbers: Mapping[str, float]
    """The chance of each number. What is missing from 1 is the chance of none of these."""


@dataclass(frozen=True)
class TagEvidence:
    """All that one frame shows of one tag, before a roster or a threshold has any say."""

    pose: TagPose
    readings: tuple[Reading, ...]
    plastic: tuple[float, float, float] | None
    """The tag's blue, green and red; None in a grey picture."""
    pig: Pig | None


@dataclass(frozen=True)
class TagRead:
    """A row of `herdmark read`, with the probabilities behind it."""

    file: str
    frame: int
    time_s: float
    x: float
    y: float
    size: float
    angle: float
    """Degrees clockwise from the top of the picture to the top of the tag."""
    number: str | None
    """None when the tag cannot be read surely."""
    colour: str | None
    confidence: float
    """The chance that the likeliest number is right, whether or not it is given."""
    left: float | None
    top: float | None
    width: float | None
    height: float | None
    digits: Array = field(repr=False, compare=False)
    """A row for each place of the likeliest number: the chances of 0 to 9, with no roster."""
    line: Array = field(repr=False, compare=False)
    """As `TagPose.line`, but the way round that the number reads."""
    evidence: TagEvidence = field(repr=False, compare=False)
