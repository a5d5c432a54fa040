"""Saving annotated copies of footage as its results pass by.

Results can be held back for many frames while mirroring is worked out, so the frames are decoded
a second time rather than kept.
"""

import os
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

from herdmark.core.arrays import Image
from herdmark.core.errors import HerdmarkError
from herdmark.formats.picture_file import save_picture
from herdmark.sources.files import DRAWN, PICTURES, VIDEOS, is_picture
from herdmark.workflows.frames.footage import Footage, Seen

_PICTURES, _VIDEOS = (".jpg", ".jpeg", ".png"), (".mp4", ".mkv", ".mov")


def drawn[T](
    results: Iterator[Seen[T]], footage: Footage, out: Path, paint: Callable[[Image, T], Image]
) -> Iterator[Seen[T]]:
    """Pass `results` on, and save each frame as `paint` draws it. `out` is a file or a folder."""
    files = footage.files if footage.image is None else [Path("frame.png")]
    return _saving(results, footage, drawing_paths(files, out), paint)


def _saving[T](
    results: Iterator[Seen[T]],
    footage: Footage,
    targets: dict[Path, Path],
    paint: Callable[[Image, T], Image],
) -> Iterator[Seen[T]]:
    for file, of_file in groupby(results, lambda seen: seen.file):
        target = targets[Path(file or "frame.png")]
        target.parent.mkdir(parents=True, exist_ok=True)
        pairs = zip(of_file, footage.again(file), strict=False)
        if is_picture(target):
            for seen, frame in pairs:
                save_picture(target, paint(frame.image, seen.found))
                yield seen
        else:
            from herdmark.formats.video_file import VideoWriter  # PyAV is slow to import

            with VideoWriter(target) as video:
                for seen, frame in pairs:
                    video.write(paint(frame.image, seen.found), seen.time_s)
                    yield seen


def drawing_paths(files: list[Path], out: Path) -> dict[Path, Path]:
    """Where each file's drawing goes. No two share a name, and none replaces footage."""
    if out.suffix.lower() in PICTURES | VIDEOS and not out.is_dir():
        if len(files) > 1:
            raise HerdmarkError(
                f"{out}: {len(files)} files cannot be drawn into one; name a folder"
            )
        targets = dict.fromkeys(files, out)
        for file in files:
            kinds = _PICTURES if is_picture(file) else _VIDEOS
            if out.suffix.lower() not in kinds:
                raise HerdmarkError(
                    f"{out}: the drawing of {file} must end in one of {', '.join(kinds)}"
                )
    else:
        places = {file: Path(os.path.abspath(file)) for file in files}  # noqa: PTH100 (links stay as named)
        root = os.path.commonpath([place.parent for place in places.values()] or [Path()])
        targets, taken = {}, set()
        for file, place in places.items():
            suffix = ".jpg" if is_picture(file) else ".mp4"
            target = out / place.relative_to(root).with_suffix(DRAWN + suffix)
            if target in taken:
                target = target.with_name(file.name + DRAWN + suffix)
            targets[file] = target
            taken.add(target)
    sources = {file.resolve() for file in files}
    for target in targets.values():
        if target.resolve() in sources:
            raise HerdmarkError(f"{target}: the drawing would replace a file that is being read")
    return targets
