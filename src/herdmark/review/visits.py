"""A feeder visit as a person checks it: its name, and the pictures behind that."""

from dataclasses import dataclass
from datetime import datetime

import cv2
import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.errors import NotFoundError
from herdmark.core.times import moment_at
from herdmark.core.visits import Claims, Decided, Status
from herdmark.formats.picture_file import data_address
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.alerting import conflict_text
from herdmark.workflows.feeders.joining import back_of
from herdmark.workflows.feeders.station_tags import visit_crops
from herdmark.workflows.feeders.strangers import strangers_of

_CELL_PX, _RELIEF_MM = 6, 160
_WHY: dict[Status, str] = {
    "unknown": "like no enrolled animal",
    "ambiguous": "like more than one animal",
    "too_little": "too little was seen",
    "no_gallery": "no animal was enrolled yet",
}


@dataclass(frozen=True)
class VisitView:
    key: int
    station: str
    start: datetime
    end: datetime
    animal: str | None
    status: Status
    basis: str | None
    confidence: float | None
    why: str | None
    """It has no name."""
    claims: Claims
    intake_kg: float | None
    has_back: bool
    crops: list[str]
    """Of her tag, as `data:` addresses."""

    @property
    def seconds(self) -> float:
        return self.end.timestamp() - self.start.timestamp()

    @property
    def candidates(self) -> list[str]:
        said = self.claims
        return list(dict.fromkeys(filter(None, (self.animal, said.label, said.tag, said.closest))))


def stored_visit(barn: Barn, key: int) -> Decided:
    if not (visit := barn.decisions.visit(key)):
        raise NotFoundError(f"no visit {key}; it may have been joined with another")
    return visit


def stranger_visits(barn: Barn, stranger: str) -> list[Decided]:
    if not (visits := strangers_of(barn).get(stranger)):
        raise NotFoundError(f"no stranger {stranger}")
    return visits


def view_of(barn: Barn, visit: Decided, crops: int = 4) -> VisitView:
    e, d = visit.encounter, visit.decision
    start, end = (moment_at(round(at, 3), barn.zone) for at in (e.start, e.end))
    tags = [data_address("jpeg", crop) for crop in visit_crops(barn, e)[:crops]] if crops else []
    return VisitView(
        e.parts[0], e.station, start, end, d.animal, d.status, d.basis, d.confidence,
        why_unnamed(visit), visit.claims, visit.intake_kg, e.usable > 0, tags,
    )  # fmt: skip


def why_unnamed(visit: Decided) -> str | None:
    if visit.decision.status == "conflict":
        return conflict_text(visit)
    if visit.decision.basis == "person" and not visit.decision.animal:
        return "a person left it unnamed"
    return _WHY.get(visit.decision.status)


def back_picture(barn: Barn, key: int) -> Image:
    """Her height map, lit from one side, with her spine from left to right."""
    if (back := back_of(barn, stored_visit(barn, key))) is None:
        raise NotFoundError(f"no back showed in visit {key}")
    seen = ~np.isnan(heights := back.T.astype(np.float32))
    below = np.where(seen, np.nanmax(heights) - heights, _RELIEF_MM).astype(np.float32)
    depth = cv2.resize(below, None, fx=_CELL_PX, fy=_CELL_PX, interpolation=cv2.INTER_LINEAR)
    levels = (255 * (1 - depth / _RELIEF_MM).clip(0, 1)).astype(np.uint8)
    light = (1 - 0.12 * np.sum(np.gradient(depth), 0)).clip(0.6, 1.25)
    picture = (cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS) * light[..., None]).clip(0, 255)
    return (picture * np.kron(seen, np.ones((_CELL_PX,) * 2))[..., None]).astype(np.uint8)
