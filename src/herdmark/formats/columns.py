"""The columns of every table that herdmark writes."""

from collections.abc import Mapping
from datetime import date, datetime

Columns = Mapping[str, type | int]
"""Each column's type; a whole number means a float with that many decimals."""

_FRAME: Columns = {"file": str, "frame": int, "time_s": 3}
_BOX: Columns = {"left": 1, "top": 1, "width": 1, "height": 1}
READ_COLUMNS: Columns = {
    **_FRAME, "x": 1, "y": 1, "size": 1, "angle": 1,
    "number": str, "colour": str, "confidence": 4, **_BOX,
}  # fmt: skip
DETECT_COLUMNS: Columns = {**_FRAME, **_BOX, "confidence": 4}
VISIT_COLUMNS: Columns = {
    "start": datetime, "end": datetime, "station": str, "animal": str,
    "status": str, "basis": str, "confidence": 4, "frames": int,
}  # fmt: skip
FEED_COLUMNS: Columns = {"intake_kg": 3, "weight_kg": 3}
EVIDENCE_COLUMNS: Columns = dict.fromkeys(("number", "tag", "back", "label", "stranger"), str)
ALERT_COLUMNS: Columns = {
    "time": datetime, "kind": str, "animal": str, "station": str, "message": str,
}  # fmt: skip
STRANGER_COLUMNS: Columns = {
    "stranger": str, "visits": int, "first": datetime, "last": datetime, "station": str,
    "number": str,
}  # fmt: skip
ROSTER_COLUMNS: Columns = {
    "tag": str, "animal": str, "colour": str, "pen": str, "from": date, "to": date,
}  # fmt: skip
RISK_COLUMNS: Columns = {
    "tag": str, "other": str, "animal": str, "other_animal": str, "risk": 4, "cause": str,
}  # fmt: skip
TRAINING_COLUMNS: Columns = {"number": int, "stage": str, "state": str}
PROVENANCE_COLUMNS: Columns = {"version": str, "weights": str, "settings": str}
MATCH_COLUMNS: Columns = {"probe": str, "closest": str, "animal": str, "confidence": 4}
HISTORY_COLUMNS: Columns = {
    "version": int,
    "day": str,
    "animals": int,
    "change": str,
    "state": str,
    "weights": str,
}
_MOMENT: Columns = {"time": datetime, "camera": str, "file": str, "frame": int}
POSITION_COLUMNS: Columns = {
    **_MOMENT, "track": int, "animal": str, **dict.fromkeys(_BOX, float),
    "confidence": 4, "basis": str,
}  # fmt: skip
PEN_READ_COLUMNS: Columns = {
    **_MOMENT, "x": 1, "y": 1, "size": 1, "number": str, "colour": str, "confidence": 4,
    "track": int, "animal": str,
}  # fmt: skip
_ANIMAL_DAY: Columns = {"day": date, "camera": str, "animal": str}
DAY_COLUMNS: Columns = {
    **_ANIMAL_DAY, "observed_s": 1, "named_s": 1, "distance_m": 2, "distance_px": 0, "active_s": 1,
}  # fmt: skip
CONTACT_COLUMNS: Columns = {
    **_ANIMAL_DAY, "other": str, "both_named_s": 1, "near_s": 1, "contacts": int,
}  # fmt: skip
GAP_COLUMNS: Columns = {
    "start": datetime, "end": datetime, "camera": str, "kind": str, "seconds": 1,
    "file": str, "note": str,
}  # fmt: skip
