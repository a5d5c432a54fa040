"""A camera as its page shows it: a frame with names, its outlines, and its latest gaps."""

import math
from dataclasses import dataclass
from datetime import datetime

from herdmark.core.errors import NotFoundError
from herdmark.core.ordering import natural
from herdmark.core.timeline import Gap
from herdmark.core.times import seconds
from herdmark.formats.settings_file import Outline
from herdmark.review.scenes import Scene, scene_at
from herdmark.workflows.barn import Barn
from herdmark.workflows.pens.gaps import as_gap

_GAPS = 8


@dataclass(frozen=True)
class CameraView:
    camera: str
    scene: Scene | None
    mask: Outline | None
    zones: dict[str, Outline]
    gaps: list[Gap]


def camera_names(barn: Barn) -> list[str]:
    return sorted({*barn.videos.cameras(), *barn.settings.sources("camera")}, key=natural)


def camera_view(barn: Barn, camera: str, at: datetime | None = None) -> CameraView:
    if camera not in camera_names(barn):
        raise NotFoundError(f"no camera {camera}")
    scene = scene_at(barn, camera, math.inf if at is None else seconds(at, barn.zone))
    gaps = [as_gap(fault, barn.zone) for fault in barn.videos.latest_faults(camera, _GAPS)]
    own = barn.settings.camera(camera)
    return CameraView(camera, scene, own.mask, own.zones, gaps)
