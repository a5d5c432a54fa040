"""One analysed frame of a camera, with its pigs as they are named."""

from dataclasses import dataclass
from datetime import datetime

import cv2
import numpy as np

from herdmark.core.errors import NotFoundError
from herdmark.core.times import moment_at
from herdmark.formats.picture_file import as_jpeg
from herdmark.store.clips import StoredClip
from herdmark.tracks.positions import positions
from herdmark.workflows.barn import Barn
from herdmark.workflows.pens.pen_pictures import picture_at, pictured_frames

_PICTURE_PX = 1920
_MINUTE_S = 60


@dataclass(frozen=True)
class Box:
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, in the camera's first picture size."""
    piece: int | None
    """A part of her track that keeps its number. None where she was missed, and is bridged."""
    track: int
    animal: str | None


@dataclass(frozen=True)
class Scene:
    camera: str
    size: tuple[int, int]
    time: datetime
    clip: int
    frame: int
    pictured: bool
    """Whether this frame's own picture is kept."""
    pigs: list[Box]


def scene_of(barn: Barn, clip: StoredClip, frame: int) -> Scene:
    rows, boxes = positions(clip.pigs, clip.naming), clip.boxes
    pieces = {
        tuple(box.tolist()): clip.key + int(piece)
        for _, piece, box in boxes[boxes["frame"] == frame]
    }
    names = *clip.naming.animals, None
    pigs = [
        Box(box, pieces.get(box), track, names[animal])
        for row in rows[rows["frame"] == frame]
        for box, (track, animal, *_) in [(tuple(row["box"].tolist()), row["named"].tolist())]
    ]
    moment = moment_at(round(float(clip.frames["time_s"][frame]), 3), barn.zone)
    pictured = frame in pictured_frames(barn, clip)
    return Scene(
        clip.camera, barn.videos.size(clip.camera), moment, clip.key, frame, pictured, pigs
    )


def scene_at(barn: Barn, camera: str, time: float) -> Scene | None:
    """The last by then, or the last with a picture if that is at most a minute earlier."""
    if not (last := barn.clips.before(camera, time)):
        return None
    near = barn.clips.between(camera, last.start - 1.5 * _MINUTE_S, last.end)
    clip = next((clip for clip in reversed(list(near)) if pictured_frames(barn, clip)), last)
    frames = np.array(pictured_frames(barn, clip) or range(len(clip.frames)))
    earlier = frames[clip.frames["time_s"][frames] <= time + 1e-3]
    return scene_of(barn, clip, int(earlier.max(initial=frames[0])))


def picture(barn: Barn, key: int, frame: int) -> bytes:
    """A JPEG of a clip's frame or, where that is not `pictured`, of the camera's first."""
    if not (clip := barn.clips.holding(key)) or not 0 <= frame < len(clip.frames):
        raise NotFoundError(f"no frame {frame} of clip {key}")
    time = float(clip.frames["time_s"][frame])
    if still := barn.stills.at(clip.camera, time):
        return still
    if frame not in pictured_frames(barn, clip) and (first := barn.videos.still(clip.camera)):
        return first
    if (image := picture_at(barn, barn.videos.get(clip.video), time)) is None:
        raise NotFoundError("this frame has no picture")
    zoom = min(_PICTURE_PX / max(image.shape), 1)
    return as_jpeg(cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA))
