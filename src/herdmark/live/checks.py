"""Trying one camera or station for a few seconds."""

import time
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Literal, NamedTuple

import numpy as np

from herdmark.backs.isolation import blind_share
from herdmark.core.arrays import Image
from herdmark.core.depth import FRAME_S, Depth
from herdmark.core.errors import HerdmarkError
from herdmark.core.times import SET_SINCE, duration, seconds
from herdmark.formats.picture_file import as_jpeg
from herdmark.live.capture import captures
from herdmark.live.roles import source_kind, source_path
from herdmark.sources.depth_folders import depth_files
from herdmark.sources.files import VIDEOS, media_files
from herdmark.sources.frame_names import Names
from herdmark.sources.reels import Reel, reels
from herdmark.sources.streams import takes
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.colour_tags import tags_in
from herdmark.workflows.feeders.gathering import loader_for
from herdmark.workflows.feeders.measuring import CLIPPED, looked_at
from herdmark.workflows.models import barn_pipeline
from herdmark.workflows.pens.taking_reels import View, analyse

Verdict = Literal["ok", "warn", "fail"]
_SAMPLE_S, _KEYFRAME_S, _LEAST_FPS = 6, 4.1, 2.9
_FARTHEST_M = 3
_TRACKS_A_DAY, _VISITS_A_DAY = 80e6, 5e6
"""Bytes, for a busy pen and a busy feeder."""
_ALONE = Lock()
"""Work is timed for one device at a time."""


class Check(NamedTuple):
    subject: str
    verdict: Verdict
    text: str


@dataclass
class Examined:
    subject: str
    checks: list[Check] = field(default_factory=list)
    cores: float = 0
    bytes_a_day: float = 0
    kept_bytes: float = 0

    def found(self, verdict: Verdict, text: str) -> None:
        self.checks.append(Check(self.subject, verdict, text))


def examine(barn: Barn, kind: Literal["camera", "station"], name: str) -> Examined:
    """It asks nothing of the barn's database, so devices can be tried side by side."""
    source, own = barn.settings.sources(kind)[name], Examined(f"{kind} {name}")
    try:
        match kind, source_kind(source):
            case _, "stream":
                _stream(barn, source, own)
            case _, "realsense":
                with closing(captures(barn.folder, source, lambda: False)) as frames:
                    depth, colour = next((c.depth, c.colour) for c in frames if c.depth)
                _depth(barn, depth, colour, own)
            case "camera", _:
                file = _newest(barn, media_files(_folder(barn, source), VIDEOS), own, "video")
                _video(barn, next(reels(file)), own)
            case _:
                files = [Path(file) for file in depth_files(_folder(barn, source))]
                file = _newest(barn, files, own, "depth")
                _depth(barn, loader_for(barn, None, None).load(file, name), None, own)
    except HerdmarkError as error:
        own.found("fail", str(error))
    return own


def _folder(barn: Barn, source: str) -> Path:
    if not (path := source_path(barn.folder, source)).is_dir():
        raise HerdmarkError(f"{path}: no such folder")
    return path


def _stream(barn: Barn, address: str, own: Examined) -> None:
    with closing(takes(address, lambda: False, _SAMPLE_S)) as stream:
        take = next(stream)
    late_s = time.time() - take.start - take.reel.end_s
    image = _video(barn, take.reel, own)
    own.kept_bytes = len(as_jpeg(image)) * 1440 * barn.settings.live.keep_frames_days
    keys = [packet for packet in take.reel.packets if packet and packet.is_keyframe]
    if (apart_s := take.reel.end_s / max(len(keys), 1)) > _KEYFRAME_S:
        own.found("warn", f"a keyframe every {apart_s:.0f} s slows recovery; set one every 2 s")
    if late_s > 1.5:
        own.found("warn", f"its clock or its network lost {late_s:.1f} s in {_SAMPLE_S}")


def _video(barn: Barn, reel: Reel, own: Examined) -> Image:
    if not (first := next(reel.pictures(lambda damage: None), None)):
        raise HerdmarkError("no frame of its video can be decoded")
    image = first.colour()
    size, fps = (image.shape[1], image.shape[0]), 1 / reel.step_s
    with _ALONE:
        view, began = View(barn_pipeline(barn.folder), size, ()), time.thread_time()
        clip = analyse(reel, view).watched.clip
        own.cores = (time.thread_time() - began) / (reel.end_s - reel.start_s)
    pigs, tags = (len(clip.boxes) / len(clip.frames), len(clip.sightings)) if clip else (0, 0)
    own.bytes_a_day = _TRACKS_A_DAY
    own.found(
        "ok" if pigs else "warn",
        f"{size[0]}x{size[1]} at {fps:.3g} frames/s; {pigs:.0f} pigs in view, and {tags} "
        f"sightings of tags in {reel.end_s - reel.start_s:.0f} s",
    )
    if fps < _LEAST_FPS:
        own.found("warn", "pigs are followed best at 3 frames/s or more")
    return image


def _newest(barn: Barn, files: list[Path], own: Examined, kind: str) -> Path:
    """The last but one, since the last may be half written. Its name tells the recorder's clock."""
    file = sorted(files, key=lambda file: file.stat().st_mtime)[-2:][0]
    pattern = barn.settings.video.pattern if kind == "video" else barn.settings.depth.pattern
    moment = Names(pattern).read(file.absolute().as_posix(), file.suffix).moment
    if moment is None or moment.replace(tzinfo=None) < SET_SINCE:
        own.found("warn", f"{file.name}: its name has no date, or the recorder's clock is not set")
        return file
    behind_s = file.stat().st_mtime - seconds(moment, barn.zone)
    if not -60 < behind_s < (3900 if kind == "video" else 60):
        side = "behind" if behind_s > 0 else "ahead of"
        off = f"{duration(abs(behind_s))} {side}"
        own.found("warn", f"{file.name}: the time in its name is {off} when it was written")
    return file


def _depth(barn: Barn, depth: Depth, colour: Image | None, own: Examined) -> None:
    with _ALONE:
        pipeline, began = barn_pipeline(barn.folder), time.thread_time()
        _, look = looked_at(depth, barn.backbone)
        if colour is not None:
            tags_in(colour.view, pipeline)
        own.cores = 3 * (time.thread_time() - began) / FRAME_S  # cutting and naming cost the rest
    own.bytes_a_day = _VISITS_A_DAY
    metres = depth.values[depth.values > 0] * depth.unit_m
    if not len(metres):
        raise HerdmarkError("it measures no depth at all; is something against the lens?")
    near, usual = np.percentile(metres, (2, 50)).tolist()
    own.found(
        "ok",
        f"{depth.camera.width}x{depth.camera.height}, {'without' if colour is None else 'with'} "
        f"colour; depth from {near:.2f} m, typically {usual:.2f} m; "
        f"{'no' if look is None else 'a'} back in view",
    )
    if (blind := blind_share(depth)) > CLIPPED:
        own.found("warn", f"{blind:.0%} of the middle is too near to measure; raise the camera")
    if near > _FARTHEST_M:
        own.found(
            "warn", f"nothing is within {_FARTHEST_M} m, where a back is too coarse; lower it"
        )
