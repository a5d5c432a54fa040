"""`herdmark match`: which enrolled animal each folder of depth frames shows. It needs no barn."""

import logging
from collections.abc import Iterator
from datetime import UTC
from itertools import groupby
from pathlib import Path

from herdmark.backs.gallery import SurfaceGallery
from herdmark.backs.surface import SurfaceBackbone
from herdmark.core.arrays import Array
from herdmark.core.depth import Depth
from herdmark.core.errors import HerdmarkError, UnreadableFileError
from herdmark.core.ordering import spread
from herdmark.core.times import seconds
from herdmark.core.visits import Match
from herdmark.sources.depth_folders import DepthLoader, depth_files
from herdmark.sources.frame_names import Names
from herdmark.sources.recordings import RECORDINGS, recorded_frames
from herdmark.workflows.feeders.measuring import BATCH, looked_at
from herdmark.workflows.side_by_side import side_by_side
from herdmark.workflows.watching import PathLike, Watcher

log = logging.getLogger(__name__)
_APART_S = 60
"""An animal's frames that are this far apart in time, or in different folders, are two visits."""
_MOST_FRAMES = 2 * BATCH


def match(
    gallery: PathLike,
    probes: PathLike,
    *,
    intrinsics: PathLike | None = None,
    unit_mm: float | None = None,
    watcher: Watcher | None = None,
) -> list[Match]:
    """`gallery` has a folder for each animal, and `probes` one for each visit."""
    loader = DepthLoader(None if intrinsics is None else Path(intrinsics), unit_mm, {})
    watcher = watcher or Watcher()
    animals, visitors = _folders(Path(gallery), "animal"), _folders(Path(probes), "visit")
    lessons = [
        (folder.name, back)
        for folder, back in _backs(animals, loader, watcher, whole=False)
        if back is not None
    ]
    if not lessons:
        raise HerdmarkError(f"{gallery}: no back shows in any of its frames")
    for missing in sorted({folder.name for folder in animals} - {animal for animal, _ in lessons}):
        log.warning("%s is not enrolled: no back shows in her frames", missing)
    seen = dict(_backs(visitors, loader, watcher, whole=True))
    backs = {folder: back for folder, back in seen.items() if back is not None}
    judged = SurfaceGallery().enrolled(lessons).judge_together(list(backs.values()))
    opinions = dict(zip(backs, judged, strict=True))
    matches = []
    for folder in seen:
        if opinion := opinions.get(folder):
            animal = opinion.closest if opinion.status == "named" else None
            matches.append(Match(folder.name, opinion.closest, animal, opinion.confidence))
        else:
            log.warning("%s: no back shows, so its closest means nothing", folder)
            matches.append(Match(folder.name, lessons[0][0], None, 0.0))
    return matches


def _folders(parent: Path, each: str) -> list[Path]:
    try:
        folders = sorted(path for path in parent.iterdir() if path.is_dir() and path.name[0] != ".")
    except OSError as error:
        raise UnreadableFileError.of(parent, error) from None
    if not folders:
        raise HerdmarkError(f"{parent}: expected a folder for each {each}, but found none")
    return folders


def _backs(
    folders: list[Path], loader: DepthLoader, watcher: Watcher, *, whole: bool
) -> Iterator[tuple[Path, Array | None]]:
    """Each folder's visits, or with `whole` its one visit, but for those that cannot be read."""
    backbone = SurfaceBackbone()

    def visits() -> Iterator[tuple[Path, list[Path]]]:
        for folder in folders:
            try:
                files = sorted(map(Path, depth_files(folder)))
            except UnreadableFileError as error:
                watcher.failed(error)
            else:
                yield from ((folder, visit) for visit in ([files] if whole else _visits(files)))

    def frames(file: Path) -> Iterator[Depth]:
        if file.suffix.lower() in RECORDINGS:
            yield from (depth for _, depth in recorded_frames(file, None))
        else:
            yield loader.load(file)

    def work(visit: tuple[Path, list[Path]]) -> tuple[Array | None, int, list[UnreadableFileError]]:
        looks: list[Array | None] = []
        failures = []
        for file in spread(visit[1], _MOST_FRAMES):
            try:
                looks += (looked_at(depth, backbone)[1] for depth in frames(file))
            except UnreadableFileError as error:
                failures.append(error)
        usable = spread([look for look in looks if look is not None], _MOST_FRAMES)
        return backbone.join(usable) if usable else None, len(looks), failures

    for (folder, _), (back, count, failures) in side_by_side(work, visits()):
        watcher.measured(count)
        for failure in failures:
            watcher.failed(failure)
        if count:
            yield folder, back


def _visits(files: list[Path]) -> Iterator[list[Path]]:
    names = Names()
    for _, together in groupby(files, lambda file: file.parent):
        visit: list[Path] = []
        last = 0.0
        for file in together:
            moment = names.read(file.name, file.suffix).moment
            time = seconds(moment, UTC) if moment else 0
            if visit and abs(time - last) > _APART_S:
                yield visit
                visit = []
            visit.append(file)
            last = time
        yield visit
