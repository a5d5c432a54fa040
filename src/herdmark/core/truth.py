"""What is really in a frame, for scoring."""

from dataclasses import dataclass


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
