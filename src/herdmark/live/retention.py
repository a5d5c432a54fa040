"""Keeping pictures from filling the disk. What was read in them is never removed."""

import shutil
import time

from herdmark.core.times import DAY_S
from herdmark.store.database import recall, remember
from herdmark.workflows.barn import Barn

RESERVE_BYTES = 1_000_000_000
"""With less free space, no more pictures are stored."""


def has_room(barn: Barn) -> bool:
    return shutil.disk_usage(barn.folder).free > RESERVE_BYTES


def forget_old_pictures(barn: Barn) -> None:
    """Only those from since a device was first run live: an archive's are its owner's to remove."""
    live, now, db = barn.settings.live, time.time(), barn.transaction
    until = now - live.keep_crops_days * DAY_S
    with db:
        for camera in barn.settings.sources("camera"):
            barn.stills.forget(camera, now - live.keep_frames_days * DAY_S)
            barn.clips.forget_crops(camera, _live_since(barn, f"camera {camera}", now), until)
        for station in barn.settings.sources("station"):
            offset, since = barn.evidence.offset_s(station), _live_since(barn, station, now)
            barn.pictures.forget_crops(station, since - offset, until - offset)


def _live_since(barn: Barn, device: str, now: float) -> float:
    if (since := recall(barn.transaction, f"live {device}")) is None:
        remember(barn.transaction, f"live {device}", since := now)
    return float(since)
