"""What is told to the broker of a visit, some seconds of video, an alert, or a device."""

from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np

from herdmark.core.times import moment_at
from herdmark.core.tracks import BASES
from herdmark.live.status import Status
from herdmark.store.decisions import UNTIMED
from herdmark.store.outbox import Change
from herdmark.tracks.positions import positions
from herdmark.workflows.barn import Barn


class Message(NamedTuple):
    subject: str
    """The last level of its topic."""
    body: dict[str, Any]
    gist: object
    """A change in anything else is not worth a revision."""


def level(name: str) -> str:
    """A name as one level of a topic, in which `/`, `+` and `#` would have a meaning."""
    return quote(name, safe="")


def message_of(barn: Barn, change: Change) -> Message | None:
    """None if there is no such thing any more."""
    if change.kind == "alerts":
        return _alert(barn, str(change.key))
    return (_visit if change.kind == "visits" else _sighting)(barn, int(change.key))


def availability(barn: Barn, status: Status) -> dict[str, Any]:
    return {
        "kind": status.kind,
        "name": status.name,
        "available": status.writing,
        "state": status.state,
        "note": status.note or None,
        "since": _time(barn, status.since),
    }


def _visit(barn: Barn, key: int) -> Message | None:
    if not (visit := barn.decisions.visit(key)) or visit.encounter.station == UNTIMED:
        return None
    e, d = visit.encounter, visit.decision
    gist = {
        "station": e.station, "start": _time(barn, e.start), "end": _time(barn, e.end),
        "animal": d.animal, "status": d.status, "basis": d.basis, "intake_kg": visit.intake_kg,
    }  # fmt: skip
    confidence = d.confidence and round(d.confidence, 4)
    return Message(e.station, {**gist, "confidence": confidence, "frames": e.frames}, gist)


def _sighting(barn: Barn, key: int) -> Message | None:
    if not (clip := barn.clips.holding(key)):
        return None
    rows, spans, animals = positions(clip.pigs, clip.naming), clip.frames["span_s"], []
    for place in np.unique(rows["named"]["animal"]).tolist():
        if place >= 0:
            own = rows[rows["named"]["animal"] == place]
            x, y = ((own["box"][-1, :2] + own["box"][-1, 2:]) / 2).tolist()
            *_, confidence, basis = own["named"][-1].tolist()
            animals.append(
                {
                    "animal": clip.naming.animals[place], "x": round(x), "y": round(y),
                    "seconds": round(float(spans[own["frame"]].sum()), 1),
                    "confidence": round(confidence, 4), "basis": BASES[basis],
                }
            )  # fmt: skip
    animals.sort(key=lambda animal: animal["animal"])
    unnamed_s = float(spans[rows["frame"][rows["named"]["animal"] < 0]].sum())
    body = {
        "camera": clip.camera, "start": _time(barn, clip.start), "end": _time(barn, clip.end),
        "animals": animals, "unnamed_s": round(unnamed_s, 1),
    }  # fmt: skip
    return Message(clip.camera, body, [(a["animal"], a["x"], a["y"]) for a in animals])


def _alert(barn: Barn, key: str) -> Message | None:
    if not (alert := barn.alerts.get(key, barn.zone)):
        return None
    body = {**vars(alert), "time": _time(barn, alert.time.timestamp())}
    return Message(alert.kind, body, alert.message)


def _time(barn: Barn, at: float) -> str:
    return moment_at(at, barn.zone).isoformat(timespec="milliseconds")
