"""What the feeder simulator is asked for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    sows: int = 9
    stations: int = 3
    days: int = 4
    visits_a_day: int = 8
    frames: int = 20
    """In a typical visit."""
    strangers: int = 1
    """They come from the second day on."""
    wrong_labels: float = 0
    """The share of the log's rows that name another sow."""
    distance_m: float = 0.31
    unrest: float = 0.5
    """Scales how much postures and stations differ."""
    seed: int = 0
    likeness: float = 0.6
    """At 2, drawn sows differ from each other half as much as at 1."""
    width_px: int = 640
