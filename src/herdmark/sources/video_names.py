"""Which camera made a video, and when, by its name or its metadata."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import av

from herdmark.core.text import printable
from herdmark.core.times import SET_SINCE
from herdmark.sources import video
from herdmark.sources.frame_names import Names

_SAMPLE_BYTES = 65_536
_CAMERA = re.compile(
    r"(?i)(?<![a-z])(?:pen|cam(?:era)?|ch(?:annel)?)[\W_]?(?:\d+[a-z]?|[a-z])(?![a-z])"
)
_COUNTER = re.compile(r"[\W_]*\d{3,}$")
_DATE_FOLDER = re.compile(r"\d{4}[\d_.-]*|\d\d")


@dataclass(frozen=True)
class Origin:
    camera: str
    moment: datetime | None
    """With no zone, it is on the camera's own clock."""


def origin_by_name(path: Path, names: Names) -> Origin:
    name = names.read(path.absolute().as_posix(), path.suffix)
    if name.moment is None:
        return Origin(printable(path.stem), None)
    in_name = _CAMERA.search(path.stem)
    return Origin(
        printable(name.station or (in_name[0] if in_name else _folder(path))), name.moment
    )


def numbered_camera(path: Path) -> str:
    """The camera of a file that is dated by its metadata alone, such as `GOPR0012.MP4`."""
    return printable(_COUNTER.sub("", path.stem) or _folder(path))


def header(path: Path) -> tuple[datetime | None, float]:
    """When the video says that it was made, and its seconds; 0 if it does not say."""
    with video.opened(path) as container:
        made = None
        with suppress(KeyError, ValueError):
            made = datetime.fromisoformat(container.metadata["creation_time"])
            made = None if made.replace(tzinfo=None) < SET_SINCE else made
        seconds = (container.duration or 0) / av.time_base
        return made and made.replace(tzinfo=made.tzinfo or UTC), seconds


def fingerprint(path: Path) -> str:
    """The same for a copy of the file. It reads only samples, so an archive is quick to check."""
    size = path.stat().st_size
    digest = hashlib.blake2b(str(size).encode(), digest_size=12)
    with path.open("rb") as file:
        for share in (0, 0.25, 0.5, 0.75, 1):
            file.seek(int(max(size - _SAMPLE_BYTES, 0) * share))
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()


def _folder(path: Path) -> str:
    """Recorders file their videos in folders of years, days and hours, under the camera's."""
    folders = path.absolute().parent.parts[:0:-1]
    return next((name for name in folders if not _DATE_FOLDER.fullmatch(name)), "camera")
