"""Putting videos into a barn, a reel at a time, so that a killed run loses only seconds."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from herdmark.core.arrays import Image
from herdmark.core.errors import UnreadableFileError
from herdmark.core.text import printable
from herdmark.core.timeline import Span, Video
from herdmark.formats.mot import MotBoxes
from herdmark.sources.files import frames, is_picture
from herdmark.sources.reels import Reel, blank_reels, reels
from herdmark.sources.video import log_damage
from herdmark.sources.video_names import fingerprint, header
from herdmark.workflows.barn import Barn
from herdmark.workflows.pens.analysing_ahead import Ahead, Plan, analysed_ahead
from herdmark.workflows.pens.placing import BOXES, Listed
from herdmark.workflows.pens.taking_reels import (
    Analysed,
    View,
    add_camera,
    analyse,
    covered,
    store,
    tag_zones,
)
from herdmark.workflows.pipeline import Pipeline
from herdmark.workflows.pools import Pool
from herdmark.workflows.side_by_side import side_by_side
from herdmark.workflows.watching import Watcher

log = logging.getLogger(__name__)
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
    reel: Reel | Analysed
    view: View
    covered: Sequence[Span]


class Intake:
    def __init__(self, barn: Barn, method: Method, watcher: Watcher, one_camera: bool) -> None:
        self._barn, self._method, self._watcher = barn, method, watcher
        self._one_camera, self._failed, self._begun = one_camera, set[Path](), set[int]()
        self.taken, self._told_of_dates = Taken(), False
        self._sizes: dict[str, tuple[int, int]] = {}

    def take(self, files: list[Listed], pool: Pool | None = None) -> None:
        self._watcher.started([file.path for file in files])
        given = analysed_ahead(pool, files, self._plan) if pool else ((f, None) for f in files)
        for job, outcome in side_by_side(_analyse, self._jobs(given)):
            if isinstance(outcome, UnreadableFileError):
                self._fail(job.listed, outcome)
            elif job.listed.path not in self._failed:
                self._store(job.listed, job.video, outcome)

    def _jobs(self, files: Iterable[tuple[Listed, Ahead | None]]) -> Iterator[_Job]:
        for file, ahead in files:
            try:
                yield from self._reels(file, ahead)
            except UnreadableFileError as error:
                self._fail(file, error)
            except OSError as error:
                self._fail(file, UnreadableFileError.of(error.filename or file.path, error))

    def _stored(self, file: Listed) -> tuple[str, Video | None]:
        """Its mark, and what the barn has of it."""
        if is_picture(path := file.path):
            raise UnreadableFileError(path, "a picture cannot be tracked; `herdmark read` takes it")
        mark = f"{fingerprint(path)} {file.moment or ''}"
        anywhere = not (file.dated_by_name or self._one_camera)
        alike = self._barn.videos.with_fingerprint(mark)
        return mark, next((v for v in alike if anywhere or v.camera == file.camera), None)

    def _view(self, camera: str, size: tuple[int, int], boxes: MotBoxes | None) -> View:
        zones = tag_zones(self._barn.settings, camera)
        return View(self._method.pipeline, size, zones, self._method.fps, boxes)

    def _plan(self, file: Listed) -> Plan | None:
        """None if a worker has nothing to do. A bad file is reported when its turn comes."""
        with suppress(UnreadableFileError, OSError):
            _, video = self._stored(file)
            if (video and video.finished) or file.path.suffix.lower() in BOXES:
                return None
            camera = video.camera if video else file.camera
            size = self._barn.videos.size(camera) or self._sizes.get(camera)
            if not size:
                height, width = _first_image(file).shape[:2]
                size = self._sizes[camera] = width, height
            return self._view(camera, size, self._boxes(file.path)), video.reels if video else 0
        return None

    def _reels(self, file: Listed, ahead: Ahead | None) -> Iterator[_Job]:
        videos, path, (mark, video) = self._barn.videos, file.path, self._stored(file)
        if video and (video.finished or video.key in self._begun):
            with self._barn.transaction:
                videos.set_source(video, path)
            self.taken.known += 1
            self.taken.videos.append((path, video))
            return
        boxes = self._boxes(path)
        with self._barn.transaction:
            video = video or self._added(file, mark, boxes)
            videos.set_source(video, path)
        self.taken.videos.append((path, video))
        self._begun.add(video.key)
        if path.suffix.lower() in BOXES:
            assert boxes and self._method.frame_rate
            cut: Iterator[Reel] = iter(blank_reels(path, boxes, self._method.frame_rate))
        else:
            cut = reels(path)
        view = self._view(video.camera, videos.size(video.camera), boxes)
        work: Iterable[Reel | Analysed] = islice(cut, video.reels, None)
        if ahead and ahead.size == view.size:
            work = ahead.reels
        for item in work:
            reel = item.reel if isinstance(item, Analysed) else item
            if reel.last:
                with self._barn.transaction:
                    videos.set_length(video, video.start + reel.end_s, reel.next_index)
            if (spans := covered(self._barn, video, reel)) and item is not reel:
                item = next(own for own in cut if own.number == reel.number)  # no worker knew
            yield _Job(file, video, item, view, spans)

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
        videos = self._barn.videos
        if file.path.suffix.lower() in BOXES:
            assert boxes and self._method.frame_rate
            videos.add_camera(file.camera, boxes.extent, None)
            length_s = (max(boxes) + 1) / self._method.frame_rate
        else:
            add_camera(self._barn, file.camera, _first_image(file))
            length_s = header(file.path)[1]
        if file.moment is None and not self._told_of_dates:
            self._told_of_dates = True
            log.info(
                "%s: no date in its name or metadata, so such files' times count from 1970; a "
                "name like pen1_2026-03-02_08-00-00.mp4 gives camera and start",
                file.path,
            )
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

    def _store(self, file: Listed, video: Video, done: Analysed) -> None:
        with self._barn.transaction:
            store(self._barn, video, done)
        reel = done.reel
        for start_s, end_s in done.damage:
            log_damage(file.path, start_s, reel.end_s if end_s is None and not reel.last else end_s)
        self.taken.seconds += reel.end_s - reel.start_s
        self._watcher.tracked(file.path, reel.end_s - reel.start_s)

    def _fail(self, file: Listed, error: UnreadableFileError) -> None:
        if file.path not in self._failed:
            self._failed.add(file.path)
            name = printable(str(file.path))
            with self._barn.transaction:
                self._barn.videos.add_fault(
                    (file.camera, file.time, None, "unreadable", name, error.cause)
                )
            self._watcher.failed(error)


def _first_image(file: Listed) -> Image:
    return next(frames(file.path, report_damage=False)).image


def _analyse(job: _Job) -> Analysed | UnreadableFileError:
    if isinstance(job.reel, Analysed):
        return job.reel
    try:
        return analyse(job.reel, job.view, job.covered)
    except UnreadableFileError as error:
        return error
