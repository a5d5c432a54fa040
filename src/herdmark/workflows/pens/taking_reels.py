"""One reel of a file or a stream: analysing it, which needs no barn, and storing the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.timeline import GapKind, Span, Video
from herdmark.core.tracks import PAUSE_S
from herdmark.formats.mot import MotBoxes
from herdmark.formats.picture_file import as_jpeg
from herdmark.formats.settings_file import Settings
from herdmark.sources.reels import Reel
from herdmark.sources.video import Damage
from herdmark.tracks.floor import Polygon
from herdmark.workflows.barn import Barn
from herdmark.workflows.pens.clipping import Watched, watch
from herdmark.workflows.pipeline import Pipeline

_STILL_PX = 960


@dataclass(frozen=True)
class View:
    """How a camera's reels are analysed."""

    pipeline: Pipeline
    size: tuple[int, int]
    zones: Sequence[Polygon]
    """Of the stations that are tied to the camera."""
    fps: float | None = None
    boxes: MotBoxes | None = None


@dataclass(frozen=True)
class Analysed:
    reel: Reel
    """Without its packets."""
    watched: Watched
    damage: list[Damage]
    covered: Sequence[Span]


def add_camera(barn: Barn, camera: str, image: Image) -> None:
    zoom = min(_STILL_PX / max(image.shape), 1)
    small = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    barn.videos.add_camera(camera, (image.shape[1], image.shape[0]), as_jpeg(small, 75))


def tag_zones(settings: Settings, camera: str) -> list[Polygon]:
    return [zone for station in settings.tied_to(camera) if (zone := settings.tag_zone(station))]


def covered(barn: Barn, video: Video, reel: Reel) -> list[Span]:
    """What the camera's earlier videos show of a reel's time, in its own video's seconds."""
    others = barn.videos.of(video.camera, video.start + reel.start_s, video.start + reel.end_s)
    return [(v.start - video.start, v.end - video.start) for v in others if v.key < video.key]


def analyse(reel: Reel, view: View, covered: Sequence[Span] = ()) -> Analysed:
    damage: list[Damage] = []
    watched = watch(
        reel, view.size, view.pipeline, damage.append, view.fps, view.boxes, covered,
        zones=view.zones,
    )  # fmt: skip
    return Analysed(replace(reel, packets=[]), watched, damage, covered)


def store(barn: Barn, video: Video, done: Analysed) -> None:
    reel, watched = done.reel, done.watched
    if watched.clip:
        barn.clips.add(video, watched.clip.shifted(video.start), watched.crops)
    faults: list[tuple[float, float | None, GapKind]] = [
        (start_s, (None if reel.last else reel.end_s) if end_s is None else end_s, "damaged")
        for start_s, end_s in done.damage
    ]
    faults += [(*span, "offline") for span in _pauses(done)]
    for start_s, end_s, kind in faults:
        end = None if end_s is None else video.start + end_s
        barn.videos.add_fault((video.camera, video.start + start_s, end, kind, video.file, None))
    barn.videos.set_progress(video, reel.number + 1, reel.last or video.finished)


def _pauses(done: Analysed) -> list[Span]:
    """The times at which a sound video has no frames, as when it records only on motion."""
    seen = [*done.covered, *((start, np.inf if end is None else end) for start, end in done.damage)]
    if clip := done.watched.clip:
        times = clip.frames["time_s"]
        seen += zip(times.tolist(), (times + clip.frames["span_s"]).tolist(), strict=True)
    pauses, reached, end_s = [], done.reel.start_s, done.reel.end_s
    for start, end in [*sorted(seen), (end_s, end_s)]:
        if min(start, end_s) - reached > PAUSE_S / 2:
            pauses.append((reached, min(start, end_s)))
        reached = max(reached, end)
    return pauses
