"""Which files under a path are depth frames, and which intrinsics go with them."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from pathlib import Path

from herdmark.core.depth import Depth, Intrinsics
from herdmark.core.errors import UnreadableFileError
from herdmark.sources.depth_files import FRAMES, load_depth
from herdmark.sources.files import visible_files
from herdmark.sources.intrinsics import load_intrinsics
from herdmark.sources.recordings import RECORDINGS

_OTHER_STREAM = re.compile(
    r"(?i)(?:^|(?<!to)[\W_])(?:colou?r|rgb|infrared|ir|mask|metadata)(?:[\W_\d]|$)"
)
_ROW_OF_DEPTHS = re.compile(r"(?:[\d.e+-]+[,;\t ]){32}")


def depth_files(path: Path) -> Iterator[str]:
    """The file itself, or a folder's depth frames and recordings at any depth, in no order."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a forbidden folder)
        if not os.path.exists(path):  # noqa: PTH110
            raise UnreadableFileError(path, "no such file or directory")
        yield str(path)
        return
    found = False
    for file in visible_files(path):
        if holds_depth(file):
            found = True
            yield file.path
    if not found:
        raise UnreadableFileError(
            path, f"no depth frames in this folder ({' '.join(FRAMES + RECORDINGS)})"
        )


def holds_depth(file: os.DirEntry[str]) -> bool:
    stem, dot, suffix = file.name.rpartition(".")
    suffix = dot + suffix.lower()
    if suffix not in FRAMES + RECORDINGS or (
        suffix not in RECORDINGS and _OTHER_STREAM.search(stem)
    ):
        return False
    if suffix == ".csv":  # a log or a roster may lie among the frames
        with Path(file).open(encoding="utf-8-sig", errors="replace") as text:
            return bool(_ROW_OF_DEPTHS.match(text.read(1000)))
    # The Viewer saves a colourised picture beside each raw frame.
    return not (
        suffix == ".png" and stem.endswith("Depth") and Path(file).with_suffix(".raw").exists()
    )


class DepthLoader:
    """Intrinsics are the file's own, its station's, those `given`, or those beside it."""

    def __init__(
        self, given: Path | None, unit_mm: float | None, by_station: Mapping[str, Path]
    ) -> None:
        self._unit_m = unit_mm / 1000 if unit_mm else None
        self._given = load_intrinsics(given) if given else []
        self._by_station = {station: load_intrinsics(path) for station, path in by_station.items()}
        self._beside = lru_cache(256)(self._search)

    def load(self, path: Path, station: str = "") -> Depth:
        return self.later(path, station)()

    def later(self, path: Path, station: str = "") -> Callable[[], Depth]:
        """A way to load the file that can be sent to another process."""
        cameras = (
            self._by_station.get(station) or self._given or self._beside(path.absolute().parent)
        )
        return partial(load_depth, path, cameras, self._unit_m)

    def _search(self, folder: Path) -> list[Intrinsics]:
        if os.path.isfile(folder / "intrinsics.json"):  # noqa: PTH113
            return load_intrinsics(folder / "intrinsics.json")
        return self._beside(folder.parent) if folder != folder.parent else []
