"""The feeder simulator, as frames for a barn or as the files that a recorder would write."""

import csv
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import cv2

from herdmark.backs.isolation import isolate
from herdmark.backs.straightening import height_map
from herdmark.core.arrays import Array
from herdmark.core.errors import HerdmarkError
from herdmark.sources.depth_folders import DepthLoader, depth_files
from herdmark.synth import bodies
from herdmark.synth.feeder import FeederBarn
from herdmark.workflows.shots import Shot
from herdmark.workflows.side_by_side import side_by_side

_SOW_WIDTH_M = 0.33
"""Of the part of a sow's back that shows from above."""


def simulated_shots(barn: FeederBarn) -> Iterator[Shot]:
    in_order = sorted(barn.truth, key=lambda visit: (visit.feeder, visit.start))
    for visit, frames in side_by_side(lambda visit: list(barn.frames(visit)), in_order):
        yield from (Shot.loaded(visit.feeder, time, depth) for time, depth in frames)


def write_simulation(barn: FeederBarn, folder: Path, log_days: int = 1) -> None:
    """`frames/`, in the TARA authors' layout, and `log.csv` for the first days, in UTC."""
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

    def save(numbered: tuple[int, Shot]) -> None:
        serial, shot = numbered
        moment = datetime.fromtimestamp(shot.time, UTC)
        name = f"{shot.station}_{moment:%Y-%m-%d_%H-%M-%S}_{serial:06}_depth.png"
        (folder / "frames" / name).write_bytes(
            cv2.imencode(".png", shot.load().values)[1].tobytes()
        )

    for _ in side_by_side(save, enumerate(simulated_shots(barn))):
        pass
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
