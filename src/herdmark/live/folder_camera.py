"""A camera whose recorder leaves its videos in a folder."""

from pathlib import Path
from threading import Event

from herdmark.live.folders import Folder
from herdmark.live.status import Status
from herdmark.sources.files import VIDEOS, is_media
from herdmark.workflows.barn import Barn
from herdmark.workflows.models import barn_pipeline
from herdmark.workflows.pens.placing import listed_videos
from herdmark.workflows.pens.taking_video import Intake, Method

_SETTLE_S = 10
_LEAST_QUIET_S = 600


def run(barn: Barn, status: Status, stop: Event) -> None:
    folder = Folder(barn, status, lambda file: is_media(Path(file), VIDEOS), _SETTLE_S)
    method, camera = Method(barn_pipeline(barn.folder)), status.name
    length_s = 3600.0
    while folder.wait(stop):
        barn = barn.resettled()
        given = None if folder.shared else camera
        for file in listed_videos(folder.new_files(), barn.settings, barn.zone, given, folder):
            if stop.is_set():
                return
            if file.camera == camera:
                status.busy()
                intake = Intake(barn, method, folder, one_camera=True)
                intake.take([file])
                for _, video in intake.taken.videos:
                    length_s = video.end - video.start
        folder.report(max(2.5 * length_s, _LEAST_QUIET_S))
