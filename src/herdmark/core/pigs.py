"""What the first stage sees. Positions are pixels from the picture's top left corner."""

from dataclasses import dataclass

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
