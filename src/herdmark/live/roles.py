"""The service's processes, and which parts each runs."""

from pathlib import Path
from typing import Literal, NamedTuple

from herdmark.formats.settings_file import Settings, is_stream
from herdmark.live.status import Kind, Status
from herdmark.sources.recordings import RECORDINGS

SourceKind = Literal["stream", "realsense", "folder"]


class Role(NamedTuple):
    """Each is a process, so that none holds up another's Python."""

    kind: Kind
    names: list[str]
    niceness: int
    """Visits are due within seconds, and the page at once. Video can wait."""

    def statuses(self) -> list[Status]:
        return [Status(self.kind, name) for name in self.names]


def roles(settings: Settings) -> list[Role]:
    every = (
        Role("camera", list(settings.sources("camera")), 10),
        Role("station", list(settings.sources("station")), 2),
        Role("keeper", ["visits"], 2),
        Role("keeper", ["tracks"], 10),
    )
    return [role for role in every if role.names]


def source_kind(source: str) -> SourceKind:
    if is_stream(source):
        return "stream"
    sdk = source.lower().partition(":")[0] == "realsense" or source.lower().endswith(RECORDINGS)
    return "realsense" if sdk else "folder"


def source_path(barn: Path, source: str) -> Path:
    return barn / Path(source).expanduser()
