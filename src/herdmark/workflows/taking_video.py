"""Putting videos into a barn, a reel at a time, so that a killed run loses only seconds."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from herdmark.core.errors import UnreadableFileError
from herdmark.core.text import printable
from herdmark.core.timeline import GapKind, Span, Video
from herdmark.core.tracks import PAUSE_S
from herdmark.formats.mot import MotBoxes
from herdmark.sources.files import frames, is_picture
from herdmark.sources.reels import Reel, blank_reels, reels
from herdmark.sources.video import Damage, log_damage
from herdmark.sources.video_names import fingerprint, header
from herdmark.tracks.floor import Polygon
from herdmark.workflows.barn import Barn
from herdmark.workflows.clipping import Watched, watch
from herdmark.workflows.pipeline import Pipeline
from herdmark.workflows.placing import BOXES, Listed
from herdmark.workflows.side_by_side import side_by_side
from herdmark.workflows.watching import Watcher

log = logging.getLogger(__name__)
_STILL_PX = 960
_NOTABLE_S = 5


@dataclass(frozen=True)
class Method:
    pipeline: Pipeline
    fps: float | None = None
    boxes: Path | None = None
    """A MOT file, or a folder with one for each video."""
    frame_rate: float | None = None
    """Of a MOT file that comes with no video."""


@dataclass
class Taken:
    videos: list[tuple[Path, Video]] = field(default_factory=list)
    """All that were given and could be read, old and new."""
    known: int = 0
    seconds: float = 0
    """Of video that was analysed now."""


@dataclass(frozen=True)
class _Job:
    listed: Listed
    video: Video
    reel: Reel
    size: tuple[int, int]
    boxes: MotBoxes | None
    covered: Sequence[Span]
    """What earlier videos of the camera show, in this one's seconds."""
    zones: Sequence[Polygon]
    """Of the stations that are tied to the camera."""


class Intake:
    def __init__(self, barn: Barn, method: Method, watcher: Watcher, one_camera: bool) -> None:
        self._barn, self._method, self._watcher = barn, method, watcher
        self._one_camera, self._failed, self._begun = one_camera, set[Path](), set[int]()
        self.taken, self._told_of_dates = Taken(), False

    def take(self, files: list[Listed]) -> None:
        self._watcher.started([file.path for file in files])
        with self._barn.transaction:
            for job, outcome in side_by_side(partial(_analyse, self._method), self._jobs(files)):
                if isinstance(outcome, UnreadableFileError):
                    self._fail(job.listed, outcome)
                elif job.listed.path not in self._failed:
                    self._store(job, *outcome)

    def _jobs(self, files: Iterable[Listed]) -> Iterator[_Job]:
        for file in files:
            try:
                yield from self._reels(file)
            except UnreadableFileError as error:
                self._fail(file, error)
            except OSError as error:
                self._fail(file, UnreadableFileError.of(error.filename or file.path, error))

    def _reels(self, file: Listed) -> Iterator[_Job]:
        videos, path = self._barn.videos, file.path
        if is_picture(path):
            raise UnreadableFileError(path, "a picture cannot be tracked; `herdmark read` takes it")
        mark = f"{fingerprint(path)} {file.moment or ''}"
        anywhere = not (file.dated_by_name or self._one_camera)
        video = next(
            (v for v in videos.with_fingerprint(mark) if anywhere or v.camera == file.camera), None
        )
        if video and (video.finished or video.key in self._begun):
            videos.set_source(video, path)
            self.taken.known += 1
            self.taken.videos.append((path, video))
            return
        boxes = self._boxes(path)
        video = video or self._added(file, mark, boxes)
        self.taken.videos.append((path, video))
        self._begun.add(video.key)
        videos.set_source(video, path)
        if path.suffix.lower() in BOXES:
            assert boxes and self._method.frame_rate
            cut: Iterable[Reel] = blank_reels(path, boxes, self._method.frame_rate)
        else:
            cut = reels(path)
        settings = self._barn.settings
        tied = (name for name, own in settings.stations.items() if own.camera == video.camera)
        zones = [zone for station in tied if (zone := settings.tag_zone(station))]
        for reel in islice(cut, video.reels, None):
            end = video.start + reel.end_s
            if reel.last:
                videos.set_length(video, end, reel.next_index)
            covered = [
                (other.start - video.start, other.end - video.start)
                for other in videos.of(video.camera, video.start + reel.start_s, end)
                if other.key < video.key
            ]
            yield _Job(file, video, reel, videos.size(video.camera), boxes, covered, zones)

    def _boxes(self, path: Path) -> MotBoxes | None:
        given = self._method.boxes
        if path.suffix.lower() not in BOXES:
            if given is None:
                return None
            return MotBoxes(given / f"{path.stem}.txt" if given.is_dir() else given)
        boxes = MotBoxes(path)
        if not self._method.frame_rate:
            raise UnreadableFileError(
                path, "boxes with no video need --frame-rate; or give the video, and --boxes"
            )
        return boxes

    def _added(self, file: Listed, mark: str, boxes: MotBoxes | None) -> Video:
        videos, still = self._barn.videos, None
        if file.path.suffix.lower() in BOXES:
            assert boxes and self._method.frame_rate
            size, length_s = boxes.extent, (max(boxes) + 1) / self._method.frame_rate
        else:
            image = next(frames(file.path, report_damage=False)).image
            size, length_s = (image.shape[1], image.shape[0]), header(file.path)[1]
            zoom = min(_STILL_PX / max(size), 1)
            small = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
            still = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()
        if file.moment is None and not self._told_of_dates:
            self._told_of_dates = True
            log.info(
                "%s: no date in its name or metadata, so such files' times count from 1970; a "
                "name like pen1_2026-03-02_08-00-00.mp4 gives camera and start",
                file.path,
            )
        videos.add_camera(file.camera, size, still)
        start = file.start(
            length_s, lambda *span: [(v.start, v.end) for v in videos.of(file.camera, *span)]
        )
        if others := videos.of(file.camera, start + _NOTABLE_S, start + length_s - _NOTABLE_S):
            log.warning(
                "%s: overlaps %s of camera %s, so that time is passed over; if it is another "
                "camera's, name it with --camera",
                *(file.path, others[0].file, file.camera),
            )
        video = Video(0, file.camera, printable(str(file.path)), start, start + length_s)
        return videos.add(video, mark, version("herdmark"), self._method.pipeline.weights())

    def _store(self, job: _Job, watched: Watched, damage: list[Damage]) -> None:
        video, reel, barn = job.video, job.reel, self._barn
        if watched.clip:
            barn.clips.add(video, watched.clip.shifted(video.start), watched.crops)
        faults: list[tuple[float, float | None, GapKind]] = [
            (start_s, (None if reel.last else reel.end_s) if end_s is None else end_s, "damaged")
            for start_s, end_s in damage
        ]
        faults += [(*span, "offline") for span in _pauses(job, watched, damage)]
        for start_s, end_s, kind in faults:
            end = None if end_s is None else video.start + end_s
            barn.videos.add_fault(
                (video.camera, video.start + start_s, end, kind, video.file, None)
            )
            if kind == "damaged":
                log_damage(job.listed.path, start_s, end_s)
        barn.videos.set_progress(video, reel.number + 1, reel.last)
        barn.transaction.commit()
        self.taken.seconds += reel.end_s - reel.start_s
        self._watcher.tracked(job.listed.path, reel.end_s - reel.start_s)

    def _fail(self, file: Listed, error: UnreadableFileError) -> None:
        if file.path not in self._failed:
            self._failed.add(file.path)
            name = printable(str(file.path))
            self._barn.videos.add_fault(
                (file.camera, file.time, None, "unreadable", name, error.cause)
            )
            self._barn.transaction.commit()
            self._watcher.failed(error)


def _analyse(method: Method, job: _Job) -> tuple[Watched, list[Damage]] | UnreadableFileError:
    damage: list[Damage] = []
    reel = job.reel
    try:
        return watch(
            reel, job.size, method.pipeline, damage.append, method.fps, job.boxes, job.covered,
            zones=job.zones,
        ), damage  # fmt: skip
    except UnreadableFileError as error:
        return error


def _pauses(job: _Job, watched: Watched, damage: list[Damage]) -> list[Span]:
    """The times at which a sound video has no frames, as when it records only on motion."""
    seen = [*job.covered, *((start, np.inf if end is None else end) for start, end in damage)]
    if watched.clip:
        times = watched.clip.frames["time_s"]
        seen += zip(times.tolist(), (times + watched.clip.frames["span_s"]).tolist(), strict=True)
    pauses, reached = [], job.reel.start_s
    for start, end in [*sorted(seen), (job.reel.end_s, job.reel.end_s)]:
        if min(start, job.reel.end_s) - reached > PAUSE_S / 2:
            pauses.append((reached, min(start, job.reel.end_s)))
        reached = max(reached, end)
    return pauses
