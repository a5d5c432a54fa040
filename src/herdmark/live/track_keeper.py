"""Naming new video and corrections at once, and then whole blocks; alerts; old pictures."""

import math
import time
from collections.abc import Callable
from threading import Event

from herdmark.live.retention import forget_old_pictures
from herdmark.live.status import Status
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.alerting import alerts_of
from herdmark.workflows.pens.naming_blocks import name_for_now, name_together, stale_blocks
from herdmark.workflows.pens.pen_hours import hours_of, sum_up

_FRESH_S = 1800
"""More video than this at once is left to be named with its block."""
_CALM_S = 3
"""A block takes seconds, in which the next correction would have to wait."""


def run(barn: Barn, status: Status, stop: Event) -> None:
    status.repeat(TrackKeeper(barn).step, stop)


class _Paced:
    """Work that rests in between, for longer the longer it takes."""

    def __init__(self, work: Callable[[], None], rest_s: float, rest_ratio: float) -> None:
        self._work, self._rest_s, self._ratio, self._due = work, rest_s, rest_ratio, 0.0

    def __call__(self) -> None:
        if (began := time.monotonic()) >= self._due:
            self._work()
            now = time.monotonic()
            self._due = now + max(self._rest_s, self._ratio * (now - began))


class TrackKeeper:
    def __init__(self, barn: Barn) -> None:
        self._barn, self._last_clip = barn, barn.clips.last_key()
        self._asked, self._alerted = -1, -1
        self._stale_since, self._urgent_until = math.inf, -math.inf
        self._named_at: dict[tuple[str, int], float] = {}
        self._unsummed: set[tuple[str, int]] = set()
        self._paced = (
            _Paced(self._name_new_clips, 1, 9),
            _Paced(self._sum_up, 2, 30),
            _Paced(self._name_a_block, 1, 0.5),
            _Paced(self._alert, 3, 50),
            _Paced(lambda: forget_old_pictures(self._barn), 600, 0),
        )

    def step(self) -> None:
        for work in self._paced:
            self._heed_people()
            work()

    def _heed_people(self) -> None:
        barn = self._barn
        if (asked := barn.chores.asked()) != self._asked:
            self._asked, self._barn = asked, barn.resettled()
            self._stale_since, self._urgent_until = -math.inf, time.time()
        for chore in barn.chores.of("tracks"):
            name_for_now(self._barn, chore.device, chore.start, chore.end)
            for hour in hours_of(chore.start, chore.end):
                sum_up(barn, chore.device, hour)
            with barn.transaction:
                barn.chores.done(chore)
            self._stale_since = min(self._stale_since, chore.start)
            self._urgent_until = time.time()

    def _name_new_clips(self) -> None:
        last = self._barn.clips.last_key()
        for camera, start, end in self._barn.clips.added(self._last_clip, last):
            self._barn = self._barn.resettled()
            if end - start < _FRESH_S:
                name_for_now(self._barn, camera, start, end)
                self._unsummed |= {(camera, hour) for hour in hours_of(start - 300, end)}
            else:
                self._urgent_until = time.time()
            self._stale_since = min(self._stale_since, start)
        self._last_clip = last

    def _sum_up(self) -> None:
        while self._unsummed:
            sum_up(self._barn, *self._unsummed.pop())

    def _name_a_block(self) -> None:
        """One that is still being filmed is named in full only once after a person's change."""
        since, now = math.inf, time.time()
        if self._stale_since == math.inf or 0 <= now - self._urgent_until < _CALM_S:
            return
        for block in stale_blocks(self._barn, self._stale_since):
            if (
                block.closes < now
                or self._named_at.get((block.camera, block.number), 0) < self._urgent_until
            ):
                name_together(self._barn, [block])
                self._named_at[block.camera, block.number] = now
                return
            since = min(since, block.closes - 1)
        self._stale_since, self._named_at = since, {}
        self._urgent_until = -math.inf

    def _alert(self) -> None:
        (written,) = self._barn.transaction.execute("PRAGMA data_version").fetchone()
        if written != self._alerted:
            alerts = alerts_of(self._barn)
            with self._barn.transaction:
                self._barn.alerts.put(alerts)
            self._alerted = written
