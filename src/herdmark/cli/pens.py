"""The commands for months of video: `inspect`, `track`, `correct` and `report`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

import herdmark
from herdmark.cli.options import (
    BarnFolder,
    Camera,
    Cluster,
    Draw,
    FirstDay,
    IntrinsicsFile,
    LastDay,
    RosterFile,
    UnitMm,
    Workers,
    day,
    moment_option,
)
from herdmark.cli.progress import Progress, point_to_report, say
from herdmark.core.times import duration

OwnCamera = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The camera of all these videos.", show_default="by name"),
]


def inspect(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", readable=False, help="Videos, depth frames or folders."),
    ],
    barn: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Use this folder's barn.toml.")
    ] = None,
    camera: OwnCamera = None,
    intrinsics: IntrinsicsFile = None,
    unit_mm: UnitMm = None,
) -> None:
    """Say within a minute whether footage will do, and what to change. Stores nothing."""
    found = herdmark.inspect(
        paths, barn=barn, camera=camera, intrinsics=intrinsics, unit_mm=unit_mm
    )
    print(found)
    raise typer.Exit(0 if found.cameras or found.stations else 1)


def track(
    barn: BarnFolder,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH...", readable=False, help="Videos or folders."),
    ] = None,
    roster: RosterFile = None,
    camera: OwnCamera = None,
    draw: Draw = None,
    fps: Annotated[
        float | None,
        typer.Option(help="Frames to analyse a second.", show_default="more while pigs move"),
    ] = None,
    boxes: Annotated[
        Path | None,
        typer.Option(metavar="MOT", help="Another detector's boxes: a file, or a folder of them."),
    ] = None,
    frame_rate: Annotated[
        float | None, typer.Option(help="Of a PATH that is a MOT file with no video.")
    ] = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Follow pigs through video, name them by their tags, and store that in a barn."""
    progress = Progress()
    done = herdmark.track(
        paths or [], barn, roster=roster, camera=camera, fps=fps, boxes=boxes,
        frame_rate=frame_rate, draw=draw, workers=workers, cluster=cluster, watcher=progress,
    )  # fmt: skip
    if done.videos:
        pace = f", at {progress.speed():.1f} times real time" * bool(done.new_seconds)
        say(
            f"{done.videos - done.known_videos} new videos, {duration(done.new_seconds)}{pace}; "
            f"{done.known_videos} already stored"
        )
    if done.videos or not paths:
        say(f"the barn's videos show {len(done.animals)} known animals")
        if not done.animals:
            say(
                "no tag was read often enough to name a pig; `herdmark inspect` says what to change"
            )
        else:
            point_to_report(barn)
    progress.finish()


def correct(
    barn: BarnFolder,
    track: Annotated[int | None, typer.Argument(help="As in `export positions`.")] = None,
    animal: Annotated[str | None, typer.Argument(help="Who she is.")] = None,
    unknown: Annotated[bool, typer.Option("--unknown", help="Give her no name.")] = False,
    start: Annotated[datetime | None, moment_option("--from", "Only from this time.")] = None,
    end: Annotated[datetime | None, moment_option("--to", "Only up to this time.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Withdraw the latest correction.")] = False,
) -> None:
    """Say who a track is. A person's word always wins."""
    if undo and track is None:
        herdmark.undo_correction(barn)
    elif not undo and track is not None and unknown == (animal is None):
        herdmark.correct(barn, track, animal, start=start, end=end)
    else:
        raise herdmark.HerdmarkError("expected TRACK ANIMAL, or TRACK --unknown, or --undo")


def report(
    barn: BarnFolder,
    camera: Camera = None,
    first: FirstDay = None,
    last: LastDay = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", show_default="report.html in the barn")
    ] = None,
) -> None:
    """Write one HTML page on who was named when, what they did, and the evidence."""
    print(herdmark.report(barn, output, camera=camera, first_day=day(first), last_day=day(last)))
