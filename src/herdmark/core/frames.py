"""One picture, and where it came from."""

from dataclasses import dataclass, field

from herdmark.core.arrays import Image


@dataclass(frozen=True)
class Frame:
    file: str
    index: int
    """Counts from 0 in its file."""
    time_s: float
    """From the start of its file."""
    image: Image = field(repr=False)
    """Bytes: rows by columns by blue, green and red, the way up that a player shows it."""
