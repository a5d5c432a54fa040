"""What is really in a frame, for scoring."""

from dataclasses import dataclass

from herdmark.core.arrays import Array


@dataclass(frozen=True)
class TrueTag:
    frame: int
    x: float
    y: float
    size: float
    number: str
    colour: str
    box: tuple[float, float, float, float]
    """Left, top, right and bottom of the pig that wears it."""


@dataclass(frozen=True, eq=False)
class TruePigs:
    """Every pig of a pen in one frame. Each array has a row for each of `animals`."""

    animals: tuple[str, ...]
    boxes: Array
    """Left, top, right and bottom, hidden parts included."""
    shown: Array
    """The share of her that nothing covers."""
    legible: Array
