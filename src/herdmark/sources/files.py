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


def is_media(path: Path, kinds: frozenset[str]) -> bool:
    return path.suffix.lower() in kinds and not path.stem.endswith(DRAWN)


def media_files(path: Path, kinds: frozenset[str] = PICTURES | VIDEOS) -> list[Path]:
    """The file itself, or a folder's pictures and videos at any depth, in order of name."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a forbidden folder)
        return [path]

    media = (file for file in map(Path, visible_files(path)) if is_media(file, kinds))
    files = sorted(media, key=lambda file: (file.parent.parts, file.name))
    if not files:
        pictures = "pictures or " * bool(kinds & PICTURES)
        raise UnreadableFileError(path, f"no {pictures}videos in this folder")
    return files


def visible_files(folder: str | Path) -> Iterator[os.DirEntry[str]]:
    """Every file under `folder` that is not hidden, in no order."""
    try:
        with os.scandir(folder) as entries:
            for entry in (entry for entry in entries if entry.name[0] != "."):
                if entry.is_dir(follow_symlinks=False):
                    yield from visible_files(entry.path)
                elif not entry.is_dir():
                    yield entry
    except OSError as error:
        raise UnreadableFileError.of(folder, error) from None


def refuse_empty(path: Path) -> None:
    if path.stat().st_size == 0:
        raise UnreadableFileError(path, "the file is empty")


def frames(path: Path, fps: float | None = None, *, report_damage: bool = True) -> Iterator[Frame]:
    """A picture's one frame, or a video's frames: all of them, or `fps` a second."""
    try:
        if is_picture(path):
            refuse_empty(path)
            yield Frame(str(path), 0, 0.0, load_picture(path))
        else:
            from herdmark.sources.video import video_frames  # PyAV is slow to import

            yield from video_frames(path, fps, report_damage=report_damage)
    except OSError as error:
        raise UnreadableFileError.of(path, error) from None
