"""Which tags a herd wears."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class RosterEntry:
    """One tag on one animal. A tag is text: `007` is not `7`."""

    tag: str
    animal: str | None = None
    colour: str | None = None
    pen: str | None = None
    first_day: date = date.min
    last_day: date = date.max

    def holds_on(self, day: date) -> bool:
        return self.first_day <= day <= self.last_day
