"""From the paths that a user gives to pictures and videos, and on to their frames."""

import os
from collections.abc import Iterator
from pathlib import Path

from herdmark.core.errors import UnreadableFileError
from herdmark.core.frames import Frame
from herdmark.sources.pictures import load_picture

PICTURES = frozenset(
    [".bmp", ".jpe", ".jpeg", ".jfif", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"]
)
VIDEOS = frozenset(
    [
        ".264",
        ".265",
        ".3gp",
        ".asf",
        ".avi",
        ".dav",
        ".flv",
        ".h264",
        ".h265",
        ".hevc",
        ".m2ts",
        ".m4v",
        ".mjpeg",
        ".mkv",
        ".mov",
        ".mp4",
        ".mpeg",
        ".mpg",
        ".mts",
        ".ogv",
        ".ts",
        ".webm",
        ".wmv",
    ]
)
DRAWN = ".drawn"
"""Ends the stem of a drawing, so that it is not taken for footage when its folder is read."""


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURES


def media_files(path: Path) -> list[Path]:
    """The file itself, or a folder's pictures and videos at any depth, in order of name."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a forbidden folder)
        return [path]

    def refuse(error: OSError) -> None:
        raise UnreadableFileError(error.filename, (error.strerror or "cannot be listed").lower())

    files = []
    for parent, folders, names in os.walk(path, onerror=refuse):
        folders[:] = sorted(folder for folder in folders if folder[0] != ".")
        visible = (Path(parent, name) for name in sorted(names) if name[0] != ".")
        media = (file for file in visible if file.suffix.lower() in PICTURES | VIDEOS)
        files += [file for file in media if not file.stem.endswith(DRAWN)]
    if not files:
        raise UnreadableFileError(path, "no pictures or videos in this folder")
    return files


def frames(path: Path, fps: float | None = None, *, report_damage: bool = True) -> Iterator[Frame]:
    """A picture's one frame, or a video's frames: all of them, or `fps` a second."""
    try:
        if path.stat().st_size == 0:
            raise UnreadableFileError(path, "the file is empty")
        if is_picture(path):
            yield Frame(str(path), 0, 0.0, load_picture(path))
        else:
            from herdmark.sources.video import video_frames  # PyAV is slow to import

            yield from video_frames(path, fps, report_damage=report_damage)
    except OSError as error:
        raise UnreadableFileError(path, (error.strerror or str(error)).lower()) from None
