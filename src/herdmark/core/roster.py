"""Which tags a herd wears."""

from dataclasses import dataclass
from datetime import date

from herdmark.core.tags import MAX_DIGITS

MAX_TAGS = 100_000


@dataclass(frozen=True)
class RosterEntry:
    """One tag on one animal. A tag is text: `007` is not `7`."""

    tag: str
    animal: str | None = None
    colour: str | None = None
    pen: str | None = None
    first_day: date = date.min
    last_day: date = date.max

    @property
    def readable(self) -> bool:
        """Whether it could be an ear tag's number, and not only a feeder's name for her."""
        return self.tag.isascii() and self.tag.isdigit() and len(self.tag) <= MAX_DIGITS

    def holds_on(self, day: date) -> bool:
        return self.first_day <= day <= self.last_day

    def overlaps(self, other: RosterEntry) -> bool:
        return self.first_day <= other.last_day and other.first_day <= self.last_day
