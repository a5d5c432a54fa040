"""One station's frames as they come: each visit is stored as soon as it is seen to be over."""

import math

from herdmark.store.videos import Fault
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.gathering import store_measured
from herdmark.workflows.feeders.measuring import BATCH, Measured, Seen, measured, see
from herdmark.workflows.feeders.shots import Shot

_IDLE_S = 60
"""An empty station's frames are noted this far apart, to show that it was watched."""
_NEXT_FRAMES = 2
"""Backs that must follow a jump before it counts as another animal's arrival."""


class StationFeed:
    """Frames that may come `again`, as files do, are all noted, so that they are known then."""

    def __init__(self, barn: Barn, station: str, *, again: bool = False) -> None:
        self._barn, self._station, self._gap_s = barn, station, barn.settings.depth.gap_s
        self._run: list[Seen] = []
        self._compared: Seen | None = None
        self._idle_s, self._noted = 0 if again else _IDLE_S, -math.inf
        with barn.transaction:
            barn.chores.end_visit(station)

    def add(self, shot: Shot) -> Seen:
        seen = see(shot, self._barn.backbone)
        self.nothing_before(shot.time)
        if seen.present or self._run:
            self._run.append(seen)
        elif abs(seen.time - self._noted) >= self._idle_s:
            self._store(self._measured([seen]))
        if len(self._run) == BATCH * 3 // 2:
            self._store(self._measured(self._run[:BATCH]), going=True)
        return seen

    def nothing_before(self, time: float) -> None:
        """No frame will come before this time, which may end the visit."""
        last = max((seen.time for seen in self._run if seen.present), default=self._noted)
        if self._run and not 0 <= time - last <= self._gap_s:
            self._store(self._measured(self._run))

    def look_for_a_change(self) -> None:
        """One animal may follow another with no gap."""
        usable = [seen for seen in self._run if seen.look is not None]
        if len(usable) > _NEXT_FRAMES and usable[-1] is not self._compared:
            self._compared = usable[-1]
            *earlier, last = self._measured(self._run).encounters
            if earlier and last.usable >= _NEXT_FRAMES:
                self._store(self._measured([s for s in self._run if s.time < last.start]))

    def note_gap(self, last: float, now: float, cause: str) -> None:
        """Between two frames, by the station's own clock. A frame that comes again adds none."""
        barn, station = self._barn, self._station
        start, end = (at + barn.evidence.offset_s(station) for at in (last, now))
        fault: Fault = station, start, end, "offline", "", cause
        with barn.transaction:
            if fault not in barn.videos.latest_faults(station, 1):
                barn.videos.add_fault(fault)

    def _measured(self, run: list[Seen]) -> Measured:
        return measured(run, self._barn.backbone, self._gap_s)

    def _store(self, done: Measured, going: bool = False) -> None:
        barn, times = self._barn, [time for _, time, _ in done.frames]
        self._run = self._run[len(times) :]
        with barn.transaction:
            store_measured(barn, done)
            if done.encounters:
                barn.chores.add("open visit", self._station, times[0], times[-1])
            if not going:
                barn.chores.end_visit(self._station)
        self._noted = times[-1]
