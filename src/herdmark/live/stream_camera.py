"""A camera that is an RTSP stream: its reels go through the same stages as a file's."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from threading import Event

from herdmark.core.arrays import Image
from herdmark.core.errors import HerdmarkError
from herdmark.core.timeline import Video
from herdmark.formats.picture_file import as_jpeg
from herdmark.live.queueing import OVERLOADED, latest
from herdmark.live.retention import has_room
from herdmark.live.status import Status
from herdmark.sources.streams import StreamError, Take, takes
from herdmark.workflows.barn import Barn
from herdmark.workflows.models import barn_pipeline
from herdmark.workflows.pens.taking_reels import (
    View,
    add_camera,
    analyse,
    covered,
    store,
    tag_zones,
)
from herdmark.workflows.side_by_side import workers

_CORES = ThreadPoolExecutor(workers())
"""Cameras take these in turn, so only these threads' heaps ever hold frames."""
_WAITING_REELS = 2
_VIDEO_S = 3600
"""A stream is stored as videos of this length, each set by this machine's clock afresh."""
_DRIFT_S = 2
_UNSTORED = sys.maxsize


def run(barn: Barn, status: Status, stop: Event) -> None:
    recorder = Recorder(barn, status)
    source = partial(takes, barn.settings.sources("camera")[status.name])
    for take, behind in latest(source, stop, _WAITING_REELS, recorder.drop):
        status.busy()
        _CORES.submit(recorder.add, take, hurry=bool(behind) and not stop.is_set()).result()
        take.reel.packets.clear()  # or they are held until the next reel is whole


class Recorder:
    """Takes the reels of one connection."""

    def __init__(self, barn: Barn, status: Status) -> None:
        self._barn, self._status, self._camera = barn, status, status.name
        self._pipeline = barn_pipeline(barn.folder)
        self._video: Video | None = None
        self._size: tuple[int, ...] = ()
        self._dropped = False

    def drop(self, take: Take) -> None:
        self._status.dropped += take.reel.next_index
        self._dropped = True

    def add(self, take: Take, *, hurry: bool = False) -> None:
        barn = self._barn = self._barn.resettled()
        first = next(take.reel.pictures(lambda damage: None), None)
        if first is None:
            raise StreamError("no frame of the stream can be decoded")
        image = first.colour()
        with barn.transaction:
            add_camera(barn, self._camera, image)
        video, cause = self._video_for(take, image)
        reel = take.placed(video.reels, video.frames, video.end - video.start)
        zones = tag_zones(barn.settings, self._camera)
        view = View(self._pipeline, barn.videos.size(self._camera), zones, 1 if hurry else None)
        done = analyse(reel, view, covered(barn, video, reel))
        if not (clip := done.watched.clip):
            raise HerdmarkError("the barn already has video of this time; is the clock set?")
        still = as_jpeg(image) if clip.frames["index"][0] == video.frames else None
        if not has_room(barn):
            still, done = None, replace(done, watched=replace(done.watched, crops={}))
        start, end = video.end, video.start + reel.end_s
        with barn.transaction:
            video = self._begun(video, cause) if video.key == _UNSTORED else video
            barn.videos.set_length(video, end, reel.next_index)
            store(barn, video, done)
            if still and barn.settings.live.keep_frames_days:
                barn.stills.add(self._camera, video.start + float(clip.frames["time_s"][0]), still)
            for station in barn.settings.tied_to(self._camera):
                offset = barn.evidence.offset_s(station)
                barn.chores.add("visits", station, start - offset, end - offset)
        self._video, self._size = barn.videos.get(video.key), image.shape
        self._status.frames += len(clip.frames)
        self._status.well(OVERLOADED * hurry)

    def _video_for(self, take: Take, image: Image) -> tuple[Video, str]:
        """The one that goes on, or a new one with the cause of any gap before it."""
        video, cause = self._video, self._status.cause
        if video and image.shape != self._size:
            cause = f"the picture's size changed to {image.shape[1]}x{image.shape[0]}"
        elif video and take.start - video.end > _DRIFT_S:
            cause = OVERLOADED if self._dropped else "frames were lost on the way"
        elif video and video.end - take.start < _DRIFT_S and video.end - video.start < _VIDEO_S:
            return video, ""
        return Video(_UNSTORED, self._camera, "stream", take.start, take.start, 0, 0, True), cause

    def _begun(self, video: Video, cause: str) -> Video:
        videos, self._dropped = self._barn.videos, False
        if cause and (last := videos.last_end(self._camera)) is not None:
            videos.add_fault((self._camera, last, max(video.start, last), "offline", "", cause))
        return videos.add(video, "", version("herdmark"), self._pipeline.weights())
