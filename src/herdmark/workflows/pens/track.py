"""`herdmark track`: from videos to named tracks in a barn."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from herdmark.core.errors import HerdmarkError
from herdmark.core.ordering import natural
from herdmark.core.text import printable
from herdmark.formats.roster_file import load_roster
from herdmark.workflows.barn import backbone_name, open_barn
from herdmark.workflows.feeders.recalibrating import decide_days
from herdmark.workflows.frames.drawing import drawing_paths
from herdmark.workflows.frames.footage import check_rate
from herdmark.workflows.models import barn_pipeline
from herdmark.workflows.pens.drawing_tracks import draw_tracks
from herdmark.workflows.pens.naming_blocks import name_blocks
from herdmark.workflows.pens.placing import BOXES, listed_videos
from herdmark.workflows.pens.taking_video import Intake, Method
from herdmark.workflows.pipeline import Pipeline
from herdmark.workflows.pools import pool_for
from herdmark.workflows.rosters import adopt_roster, check_zeros
from herdmark.workflows.watching import PathLike, Watcher, as_paths


@dataclass(frozen=True)
class Tracked:
    videos: int
    """Those that could be read."""
    known_videos: int
    """Those of them that the barn already had."""
    new_seconds: float
    animals: tuple[str, ...]
    """All that the barn's videos may show."""


def track(
    paths: PathLike | Iterable[PathLike],
    barn: PathLike,
    *,
    roster: PathLike | None = None,
    camera: str | None = None,
    fps: float | None = None,
    boxes: PathLike | None = None,
    frame_rate: float | None = None,
    draw: PathLike | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    pipeline: Pipeline | None = None,
    watcher: Watcher | None = None,
) -> Tracked:
    """Add videos to a barn, which is made if need be, and name the pigs in them.

    With no paths, it only applies a new roster or new settings.
    """
    check_rate("fps", fps)
    check_rate("frame rate", frame_rate)
    if fps and fps < 1:
        raise HerdmarkError(
            f"pigs cannot be followed at fewer than 1 frame a second, such as {fps}"
        )
    given, watcher = as_paths(paths), watcher or Watcher()
    entries = None if roster is None else load_roster(Path(roster))
    with (
        pool_for(workers, cluster) as pool,
        open_barn(Path(barn), "create" if given else "write", backs=False) as opened,
    ):
        pipeline = pipeline or barn_pipeline(barn)
        method = Method(pipeline, fps, None if boxes is None else Path(boxes), frame_rate)
        camera = printable(camera.strip()) if camera else None
        files = listed_videos(given, opened.settings, opened.zone, camera, watcher)
        if method.boxes and not method.boxes.is_dir() and len(files) > 1:
            raise HerdmarkError(
                f"{boxes}: {len(files)} videos cannot share one file of boxes; name a folder"
            )
        films = [file.path for file in files if file.path.suffix.lower() not in BOXES]
        drawings = {} if draw is None else drawing_paths(films, Path(draw))
        if entries is not None:
            adopt_roster(opened, entries)
        intake = Intake(opened, method, watcher, one_camera=camera is not None)
        intake.take(files, pool)
        name_blocks(opened, watcher, pool)
        if backbone_name(opened.folder) == opened.backbone.name:
            decide_days(opened)  # a new roster, or a tied camera's tags, name visits too
        check_zeros(opened)
        for path, video in intake.taken.videos:
            if path in drawings:
                draw_tracks(opened, video, path, drawings[path])
        animals = tuple(sorted(opened.clips.animals(), key=natural))
        return Tracked(len(intake.taken.videos), intake.taken.known, intake.taken.seconds, animals)
