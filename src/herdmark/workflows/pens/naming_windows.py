"""Naming a span of one camera's clips, with a margin on each side and the names from before."""

from dataclasses import dataclass

import numpy as np

from herdmark.core.roster import RosterEntry
from herdmark.core.timeline import Span
from herdmark.core.times import UNDATED_UNTIL, day_of
from herdmark.core.tracks import Naming, Pen
from herdmark.store.clips import StoredClip
from herdmark.tracks.chains import carried_on
from herdmark.workflows.barn import Barn


def pen_during(barn: Barn, camera: str, roster: list[RosterEntry] | None, span: Span) -> Pen:
    if roster and span[0] > UNDATED_UNTIL:
        first, last = (day_of(at, barn.zone) for at in span)
        roster = [e for e in roster if e.first_day <= last and first <= e.last_day]
    settings, said = barn.settings.camera(camera), barn.corrections.between(camera, *span)
    return Pen(barn.zone, roster, said, settings.mask, settings.mirrored)


@dataclass(frozen=True)
class Window:
    """Once it is loaded it needs no barn, so another process can name it."""

    clips: list[StoredClip]
    first: int
    last: int
    pen: Pen

    @classmethod
    def of(cls, barn: Barn, camera: str, span: Span, margin_s: float, pen: Pen) -> Window:
        since, until = span[0] - margin_s, span[1] + margin_s
        reaching = barn.clips.between(camera, since, until, named=False)
        clips = [clip for clip in reaching if clip.start >= since]
        first, last = np.searchsorted([clip.start for clip in clips], span).tolist()
        return cls(clips, first, last, pen)

    @property
    def own(self) -> list[StoredClip]:
        """Those that start within the span."""
        return self.clips[self.first : self.last]

    def namings(self) -> list[Naming]:
        """For each of its `own`."""
        from herdmark.workflows.pens.naming_tracks import name_tracks  # SciPy is slow to import

        if not self.own:
            return []
        clips, first = self.clips, self.first
        inherits = first and clips[0].is_named and clips[first - 1].is_named
        known = clips[0].naming if inherits else None
        namings = name_tracks([c.clip for c in clips], [c.key for c in clips], self.pen, known)
        before = (clips[first - 1].naming, namings[first - 1]) if inherits else None
        return carried_on(namings[first : self.last], [clip.key for clip in self.own], before)

    def store(self, barn: Barn, namings: list[Naming]) -> None:
        for clip, naming in zip(self.own, namings, strict=True):
            barn.clips.set_naming(clip, naming)
