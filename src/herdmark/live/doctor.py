"""`herdmark doctor`: whether this machine and its devices are fit to run. It stores nothing."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from herdmark.core.errors import HerdmarkError
from herdmark.core.times import DAY_S, SET_SINCE, duration, moment_at
from herdmark.live.broker import Broker
from herdmark.live.checks import Check, Examined, examine
from herdmark.live.retention import RESERVE_BYTES
from herdmark.store.database import FILE
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.side_by_side import workers
from herdmark.workflows.watching import PathLike

_COMFORTABLE, _FEW_DAYS = 0.75, 30
_NAMING_CORES = 0.025
"""Of each camera, for a busy pen."""


def doctor(barn: PathLike) -> list[Check]:
    folder = Path(barn)
    if not any((folder / name).exists() for name in (FILE, "barn.toml")):
        raise HerdmarkError(f"{folder}: no barn here; `herdmark init` makes one")
    with TemporaryDirectory() as scratch:
        stored = (folder / FILE).exists()
        place = folder if stored else Path(scratch)
        with open_barn(place, "read" if stored else "create", like=folder) as opened:
            devices = [
                (kind, name)
                for kind in ("camera", "station")
                for name in opened.settings.sources(kind)
            ]
            with ThreadPoolExecutor(len(devices) or 1) as pool:
                examined = list(pool.map(lambda device: examine(opened, *device), devices))
            none = Check("devices", "warn", "barn.toml gives no camera or station a source")
            return [
                *([check for own in examined for check in own.checks] or [none]),
                *_clock(opened),
                _disk(folder, examined),
                _processor(examined, len(opened.settings.sources("camera"))),
                *_broker(opened),
            ]


def _clock(barn: Barn) -> Iterator[Check]:
    now = time.time()
    ends = (barn.videos.last_end(camera) or 0 for camera in barn.videos.cameras())
    shown = f"{moment_at(now, barn.zone):%Y-%m-%d %H:%M:%S} in {barn.zone.key}"
    if now < max(SET_SINCE.timestamp(), barn.decisions.last_end() - 60, *(at - 60 for at in ends)):
        yield Check("clock", "fail", f"it shows {shown}, which is before what the barn holds")
    elif barn.settings.zone and barn.settings.zone.key != barn.zone.key:
        yield Check("clock", "fail", f"the barn's zone is {barn.zone.key}; barn.toml has another")
    elif _is_synchronised():
        yield Check("clock", "ok", f"{shown}, and synchronised")
    else:
        yield Check("clock", "warn", f"{shown}; no time server is known to keep it right")


def _is_synchronised() -> bool:
    with suppress(OSError, subprocess.SubprocessError):
        command = ["timedatectl", "show", "--property=NTPSynchronized", "--value"]
        return subprocess.run(command, capture_output=True, timeout=5).stdout.strip() == b"yes"
    return False


def _disk(folder: Path, examined: list[Examined]) -> Check:
    free = shutil.disk_usage(folder).free
    text = f"{free / 1e9:.1f} GB free"
    if not os.access(folder, os.W_OK):
        return Check("disk", "fail", f"this user cannot write to {folder}")
    if free < RESERVE_BYTES:
        return Check("disk", "fail", f"{text}, which is too little to store pictures")
    if not (daily := sum(own.bytes_a_day for own in examined)):
        return Check("disk", "ok", text)
    days = (free - RESERVE_BYTES - sum(own.kept_bytes for own in examined)) / daily
    text += f", enough for about {duration(max(days, 0) * DAY_S)}"
    return Check("disk", "ok" if days > _FEW_DAYS else "warn", text)


def _processor(examined: list[Examined], cameras: int) -> Check:
    needed, cores = sum(own.cores for own in examined) + _NAMING_CORES * cameras, workers()
    text = f"the devices need about {needed:.1f} of {cores} cores, going by these few seconds"
    if needed > cores:
        return Check("processor", "fail", f"{text}; lower the cameras' frame rate or size")
    return Check("processor", "ok" if needed < _COMFORTABLE * cores else "warn", text)


def _broker(barn: Barn) -> Iterator[Check]:
    if barn.settings.mqtt:
        try:
            with Broker(barn.settings.mqtt):
                yield Check("broker", "ok", f"connected to {barn.settings.mqtt.host}")
        except HerdmarkError as error:
            yield Check("broker", "fail", str(error))
