"""The feeder simulator, as frames for a barn or as the files that a recorder would write."""

import csv
import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import accumulate
from pathlib import Path

from herdmark.backs.isolation import isolate
from herdmark.backs.straightening import height_map
from herdmark.core.arrays import Array
from herdmark.core.depth import FRAME_S
from herdmark.core.errors import HerdmarkError
from herdmark.core.tracks import Sighting
from herdmark.core.visits import Record
from herdmark.formats.picture_file import save_picture
from herdmark.sources.depth_folders import DepthLoader, depth_files
from herdmark.synth import bodies
from herdmark.synth.feeder import FeederBarn
from herdmark.synth.feeder_tags import FeederTags
from herdmark.workflows.feeders.colour_tags import Tags
from herdmark.workflows.feeders.shots import Shot
from herdmark.workflows.side_by_side import side_by_side

_SOW_WIDTH_M = 0.33
"""Of the part of a sow's back that shows from above."""


def simulated_shots(barn: FeederBarn) -> Iterator[Shot]:
    """If its tags are legible, their reads are simulated too, and no colour frame is drawn."""
    tags = FeederTags(barn)
    for visit, frames in side_by_side(lambda visit: list(barn.frames(visit)), _in_order(barn)):
        for (time, depth), reads in zip(frames, tags.reads(visit), strict=True):
            shot = Shot.loaded(visit.feeder, time, depth)
            yield replace(shot, tags=partial(_as_read, reads)) if barn.plan.legible else shot


def _as_read(reads: list[Sighting]) -> Tags:
    return reads, None


def _in_order(barn: FeederBarn) -> list[Record]:
    return sorted(barn.truth, key=lambda visit: (visit.feeder, visit.start))


def write_simulation(barn: FeederBarn, folder: Path, log_days: int = 1) -> None:
    """`frames/` in the TARA authors' layout, `roster.csv`, and `log.csv` for any first days."""
    (folder / "frames").mkdir(parents=True, exist_ok=True)
    camera = next(iter(barn.stations.values())).camera
    fields = {
        "width": camera.width,
        "height": camera.height,
        "fx": camera.fx,
        "fy": camera.fy,
        "ppx": camera.cx,
        "ppy": camera.cy,
    }
    (folder / "frames/intrinsics.json").write_text(
        json.dumps({f"rectified.1.{k}": str(v) for k, v in fields.items()})
    )

    tags, visits = FeederTags(barn), _in_order(barn)

    def save(numbered: tuple[int, Record]) -> None:
        first, visit = numbered
        pictures = tags.pictures(visit) if barn.plan.legible else None
        for serial, (time, depth) in enumerate(barn.frames(visit), first):
            moment = datetime.fromtimestamp(time, UTC)
            stem = folder / f"frames/{visit.feeder}_{moment:%Y-%m-%d_%H-%M-%S}_{serial:06}"
            save_picture(Path(f"{stem}_depth.png"), depth.values)
            if pictures:
                save_picture(Path(f"{stem}_color.jpg"), next(pictures))

    firsts = accumulate((round((v.end - v.start) / FRAME_S) + 1 for v in visits), initial=0)
    for _ in side_by_side(save, zip(firsts, visits, strict=False)):
        pass
    (folder / "roster.csv").write_text("\n".join(["tag", *barn.sows, ""]))
    if log_days:
        _write_log(barn, folder, log_days)


def _write_log(barn: FeederBarn, folder: Path, log_days: int) -> None:
    with (folder / "log.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["SOW", "FEEDER", "Start", "End", "Intake kg"])
        for r in barn.log(log_days):
            start, end = (
                datetime.fromtimestamp(time, UTC).isoformat() for time in (r.start, r.end)
            )
            writer.writerow([r.animal, r.feeder, start, end, r.intake_kg])


def measured_shapes(folder: Path, loader: DepthLoader, needed: int) -> list[Array]:
    """The back in each frame of a folder, enlarged so that the herd is about as wide as sows."""
    animals = [
        animal
        for file in sorted(depth_files(folder))
        if (animal := isolate(loader.load(Path(file))))
    ]
    widths = sorted(2 * animal.ridge.half_width_m for animal in animals) or [_SOW_WIDTH_M]
    scale = _SOW_WIDTH_M / widths[len(widths) // 2]
    maps = (height_map(animal, bodies.CELL_M / scale) for animal in animals)
    shapes = [heights * scale / 1000 for heights in maps if heights is not None]
    if len(shapes) < needed:
        raise HerdmarkError(
            f"{folder}: expected the backs of {needed} animals, but found {len(shapes)}"
        )
    return shapes
