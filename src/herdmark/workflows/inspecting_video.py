"""Looking over an archive of video within a fixed time, however large it is."""

import statistics
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile, zip_longest

import numpy as np

from herdmark.core.errors import UnreadableFileError
from herdmark.core.ordering import natural
from herdmark.core.pigs import PIG_CONFIDENCE
from herdmark.core.timeline import Video
from herdmark.core.times import moment_at
from herdmark.core.tracks import Clip, Pen
from herdmark.formats.findings import CameraFindings
from herdmark.sources.files import frames
from herdmark.sources.reels import REEL_S, Reel, reels
from herdmark.sources.video_names import header
from herdmark.workflows.barn import Barn
from herdmark.workflows.pens.clipping import watch
from herdmark.workflows.pens.gaps import as_gap, breaks
from herdmark.workflows.pens.placing import Listed
from herdmark.workflows.pipeline import Pipeline
from herdmark.workflows.settling_reads import clips_reads
from herdmark.workflows.side_by_side import side_by_side, workers
from herdmark.workflows.watching import Watcher

_OPENING_S, _SAMPLING_S = 12, 18
_MOST_REELS = 12
"""Of one camera."""


@dataclass
class _Camera:
    files: list[Listed] = field(default_factory=list)
    lengths_s: dict[Listed, float] = field(default_factory=dict)
    size: tuple[int, int] = (0, 0)
    fps: float = 0
    clips: list[Clip] = field(default_factory=list)
    work_s: float = 0


def inspect_cameras(
    files: list[Listed], barn: Barn, bad: Watcher
) -> tuple[list[CameraFindings], int]:
    """What is found of each camera, and how many files there was no time to open."""
    cameras: dict[str, _Camera] = defaultdict(_Camera)
    for file in files:
        cameras[file.camera].files.append(file)
    deadline, unopened = time.monotonic() + _OPENING_S, 0
    for file in _in_turn([_scattered(camera.files) for camera in cameras.values()]):
        camera = cameras[file.camera]
        if time.monotonic() > deadline + _OPENING_S / 2 * (not camera.lengths_s):
            unopened += 1
            continue
        try:
            if not camera.lengths_s:
                height, width = next(frames(file.path, report_damage=False)).image.shape[:2]
                camera.size, camera.fps = (width, height), 1 / next(reels(file.path)).step_s
            camera.lengths_s[file] = header(file.path)[1] or max(r.end_s for r in reels(file.path))
        except UnreadableFileError as error:
            camera.files.remove(file)
            bad.failed(error)
    _sample([camera for camera in cameras.values() if camera.lengths_s], bad)
    return [_found(name, own, barn) for name, own in cameras.items() if own.lengths_s], unopened


def _sample(cameras: list[_Camera], bad: Watcher) -> None:
    deadline, pipeline = time.monotonic() + _SAMPLING_S, Pipeline()

    def chosen(camera: _Camera) -> Iterator[tuple[_Camera, Reel]]:
        files = list(camera.lengths_s)[:_MOST_REELS]
        for file in files:
            stride = max(int(camera.lengths_s[file] / REEL_S / (_MOST_REELS // len(files))), 1)
            try:
                for reel in islice(reels(file.path), 0, None, min(stride, 15)):
                    yield camera, reel
                    if reel.number >= min(stride, 15) * (_MOST_REELS // len(files) - 1):
                        break
            except UnreadableFileError as error:
                bad.failed(error)

    def work(job: tuple[_Camera, Reel]) -> tuple[Clip | None, float]:
        (camera, reel), began = job, time.monotonic()
        clip = watch(reel, camera.size, pipeline, lambda _: None, deadline=deadline).clip
        return clip, time.monotonic() - began

    jobs = _in_turn([chosen(camera) for camera in cameras])
    timely = takewhile(lambda _: time.monotonic() < deadline, jobs)
    for (camera, _), (clip, work_s) in side_by_side(work, timely):
        if clip:
            camera.clips.append(clip)
            camera.work_s += work_s


def _found(name: str, camera: _Camera, barn: Barn) -> CameraFindings:
    usual_s, videos = statistics.median(camera.lengths_s.values()), list[Video]()
    for key, file in enumerate(camera.files):
        length_s = camera.lengths_s.get(file, usual_s)
        start = file.start(
            length_s, lambda a, b: [(v.start, v.end) for v in videos if v.end > a and v.start < b]
        )
        videos.append(Video(key, name, str(file.path), start, start + length_s))
    videos.sort(key=lambda video: video.start)
    zone, dated = camera.files[0].zone, any(file.moment for file in camera.files)
    seconds = sum(video.end - video.start for video in videos)
    sampled_s = float(sum(clip.frames["span_s"].sum() for clip in camera.clips))
    pigs_s = sum(
        clip.frames["span_s"][clip.boxes["frame"]]
        @ (clip.pieces["score"][clip.boxes["piece"]] > PIG_CONFIDENCE)
        for clip in camera.clips
    )
    reads, mirrored = clips_reads(
        camera.clips, Pen(zone, mirrored=barn.settings.camera(name).mirrored)
    )
    sure = [read for read in reads if read.sure]
    sizes = [read.size for read in reads if read.confidence > 0.5]
    return CameraFindings(
        name, len(videos), seconds,
        moment_at(videos[0].start, barn.zone) if dated else None,
        moment_at(max(video.end for video in videos), barn.zone) if dated else None,
        camera.size, camera.fps, [as_gap(fault, barn.zone) for fault in breaks(videos, zone)],
        sampled_s, float(pigs_s / (sampled_s or 1)),
        statistics.median(sizes) if len(sizes) > 2 else None,
        len(sure), sorted({read.number for read in sure}, key=natural), mirrored,
        camera.work_s / sampled_s * seconds / workers() if sampled_s else None,
    )  # fmt: skip


def _scattered[T](items: Sequence[T]) -> list[T]:
    """An order in which the first few already range over all of them."""
    return [items[i] for i in np.random.default_rng(0).permutation(len(items)).tolist()]


def _in_turn[T](groups: Sequence[Iterable[T]]) -> Iterator[T]:
    return (item for items in zip_longest(*groups) for item in items if item is not None)
