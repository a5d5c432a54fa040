"""The pixels of an analysed frame: from its video if that is still there, or a stream's still."""

from pathlib import Path

import cv2
import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.timeline import Video
from herdmark.sources.video import frame_at
from herdmark.store.clips import StoredClip
from herdmark.workflows.barn import Barn
from herdmark.workflows.pens.placing import BOXES


def has_pictures(barn: Barn, video: Video) -> bool:
    return bool(_film(barn, video) or barn.stills.times(video.camera, video.start, video.end))


def pictured_frames(barn: Barn, clip: StoredClip) -> list[int]:
    """The places of the clip's frames that have a picture. A still is of a clip's first."""
    if _film(barn, barn.videos.get(clip.video)):
        return list(range(len(clip.frames)))
    return [0] if barn.stills.times(clip.camera, clip.start, clip.end) else []


def picture_at(barn: Barn, video: Video, time: float) -> Image | None:
    if film := _film(barn, video):
        return frame_at(film, time - video.start)
    jpeg = barn.stills.at(video.camera, time)
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if jpeg else None


def _film(barn: Barn, video: Video) -> Path | None:
    source = barn.videos.source(video)
    return source if source and source.suffix.lower() not in BOXES else None
