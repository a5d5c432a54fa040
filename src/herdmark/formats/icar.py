"""Visits as ICAR ADE feed intake events. ADE has no unnamed visit, so those are left out."""

import json
from collections.abc import Iterable
from datetime import UTC
from typing import IO, Any

from herdmark.core.visits import Visit

_SCHEME = "herdmark.barn"


def write_icar(visits: Iterable[Visit], file: IO[str], *, provenance: bool = False) -> None:
    file.write('{"member": [')
    for place, visit in enumerate(visit for visit in visits if visit.animal is not None):
        file.write(f"{',' * bool(place)}\n{json.dumps(_event(visit, provenance))}")
    file.write("\n]}\n")


def _event(visit: Visit, provenance: bool) -> dict[str, Any]:
    start, end = visit.start.astimezone(UTC), visit.end.astimezone(UTC)
    started = start.isoformat().replace("+00:00", "Z")
    event: dict[str, Any] = {
        "resourceType": "icarFeedIntakeEventResource",
        "id": f"{visit.station} {started}",
        "animal": {"scheme": _SCHEME, "id": visit.animal},
        "eventDateTime": started,
        "feedingStartingDateTime": started,
        "feedVisitDuration": {"unitCode": "SEC", "value": (end - start).total_seconds()},
        "device": {"id": visit.station},
    }
    if visit.intake_kg is not None:
        event["consumedRation"] = {
            "rationId": {"scheme": _SCHEME, "id": "feed"},
            "feedConsumption": {"unitCode": "KGM", "value": visit.intake_kg},
        }
    if provenance:
        event["remark"] = (
            f"herdmark {visit.version}; weights {visit.weights}; settings {visit.settings}"
        )
    return event
