"""How one part of the service is doing."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event
from typing import Literal

log = logging.getLogger(__name__)
Kind = Literal["camera", "station", "keeper", "broker"]
State = Literal["starting", "well", "overloaded", "down"]
_PATIENCE_S, _LONGEST_STEP_S = 120, 1800


@dataclass
class Status:
    kind: Kind
    name: str
    state: State = "starting"
    note: str = ""
    since: float = field(default_factory=time.time)
    frames: int = 0
    """Analysed since its process began."""
    dropped: int = 0
    """Frames that there was no time for."""
    cause: str = "the service was not running"
    """Of the gap that its next result ends, if any."""
    hung_at: float = field(default_factory=lambda: time.monotonic() + _PATIENCE_S)

    @property
    def writing(self) -> bool:
        return self.state in ("well", "overloaded")

    def busy(self, patience_s: float = _PATIENCE_S) -> None:
        """If nothing more is heard of it within this time, its process is started again."""
        self.hung_at = time.monotonic() + patience_s

    def well(self, overload: str = "") -> None:
        self._become("overloaded" if overload else "well", overload)
        self.cause = ""

    def down(self, cause: str) -> None:
        self._become("down", cause)
        self.cause = self.cause or cause

    def repeat(self, step: Callable[[], None], stop: Event) -> None:
        """For a keeper, which is well as long as its steps end."""
        while not stop.wait(0.2):
            self.busy(_LONGEST_STEP_S)
            step()
            self.well()

    def _become(self, state: State, note: str) -> None:
        self.busy()
        if (state, note) != (self.state, self.note) and (note or self.state != "starting"):
            level = logging.WARNING if note else logging.INFO
            log.log(level, "%s %s: %s", self.kind, self.name, note or "well again")
        if state != self.state:
            self.since = time.time()
        self.state, self.note = state, note
