"""What the first stage sees. Positions are pixels from the picture's top left corner."""

from dataclasses import dataclass, field

from herdmark.core.arrays import Array

PIG_CONFIDENCE = 0.5
"""Raising it gives fewer false pigs, and misses more of the half-hidden ones."""


@dataclass(frozen=True)
class Pig:
    """A box around a whole pig, including parts that other pigs hide."""

    left: float
    top: float
    width: float
    height: float
    confidence: float
    head: tuple[float, float] | None = None
    skin: Array | None = field(default=None, repr=False, compare=False)
    """Evenly spaced points on what shows of her: x, y, and how surely each is hers."""
    shows_px: float | None = None
    """The area that is surely hers."""

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        return self.left, self.top, self.left + self.width, self.top + self.height


@dataclass(frozen=True)
class PigDetection:
    """A row of `herdmark detect`."""

    file: str
    frame: int
    time_s: float
    left: float
    top: float
    width: float
    height: float
    confidence: float
