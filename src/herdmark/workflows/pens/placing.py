"""Putting video files on their cameras' timelines."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path

from herdmark.core.errors import UnreadableFileError
from herdmark.core.ordering import natural
from herdmark.core.timeline import Span
from herdmark.core.times import UNDATED_UNTIL, is_repeated, seconds
from herdmark.formats.settings_file import Settings
from herdmark.sources.files import VIDEOS, media_files
from herdmark.sources.frame_names import Names
from herdmark.sources.video_names import header, numbered_camera, origin_by_name
from herdmark.workflows.watching import Watcher

BOXES = (".txt", ".csv")
_SLACK_S = 10


@dataclass(frozen=True)
class Listed:
    path: Path
    camera: str
    moment: datetime | None
    """From its name, or failing that from its metadata."""
    zone: tzinfo
    """Of the camera's clock."""
    dated_by_name: bool

    @property
    def time(self) -> float | None:
        return None if self.moment is None else seconds(self.moment, self.zone)

    def start(self, length_s: float, taken: Callable[[float, float], Sequence[Span]]) -> float:
        """`taken` gives the camera's videos that reach into a span of time."""
        if self.moment is None:
            return max((end for _, end in taken(-1, UNDATED_UNTIL)), default=0.0)
        first, second = (seconds(self.moment.replace(fold=fold), self.zone) for fold in (0, 1))
        if not is_repeated(self.moment, self.zone):
            return first
        # The clocks went back, so this time of day came twice.
        made = None if self.path.suffix.lower() in BOXES else header(self.path)[0]
        if made and abs(made.timestamp() - second) < _SLACK_S:
            return second
        slack_s = min(_SLACK_S, length_s / 3)
        clashes = [taken(at + slack_s, at + length_s - slack_s) for at in (first, second)]
        return second if clashes[0] and not clashes[1] else first


def listed_videos(
    paths: Iterable[Path], settings: Settings, zone: tzinfo, camera: str | None, watcher: Watcher
) -> list[Listed]:
    """In order of camera and time."""
    names, found = Names(settings.video.pattern), {}
    for path in paths:
        try:
            for file in media_files(path, VIDEOS):
                found[os.path.abspath(file)] = _listed(file, names, settings, zone, camera)  # noqa: PTH100
        except UnreadableFileError as error:
            watcher.failed(error)
    return sorted(found.values(), key=lambda f: (f.camera, f.time or 0, _in_order(f.path)))


def _listed(
    path: Path, names: Names, settings: Settings, zone: tzinfo, camera: str | None
) -> Listed:
    origin = origin_by_name(path, names)
    own, moment = origin.camera, origin.moment
    try:
        if moment is None and (moment := header(path)[0]):
            own = numbered_camera(path)
    except UnreadableFileError:
        pass  # it is reported when its turn comes
    zone = settings.camera(camera or own).time_zone or zone
    return Listed(path, camera or own, moment, zone, origin.moment is not None)


def _in_order(path: Path) -> tuple[object, ...]:
    """`part2` comes before `part10`."""
    return path.parent.parts, natural(path.stem)
