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
    clocks_set: bool = False
    legible: float = 0
    """The share of visits in which her tag can be read. At 0 there are no colour frames."""
    wrong_reads: float = 0
    """The share of those in which it shows another sow's number throughout."""
    lost_tags: float = 0
    """The share of sows who lose their tag."""
    lost_after: int | None = None
    """The last day on which they have it. Any day, if None."""
