"""The commands for pictures and video: `read` and `detect`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

import herdmark
from herdmark.cli.options import Draw, ModelBarn, Output, RosterFile, spare_roster
from herdmark.cli.progress import Progress
from herdmark.core.pigs import PIG_CONFIDENCE
from herdmark.core.tags import READ_CONFIDENCE
from herdmark.formats.columns import DETECT_COLUMNS, READ_COLUMNS, Columns
from herdmark.formats.tables import write_table

Paths = Annotated[
    list[Path],
    typer.Argument(metavar="PATH...", readable=False, help="Pictures, videos or folders."),
]
Fps = Annotated[float | None, typer.Option(help="Frames to analyse a second.", show_default="all")]


def read(
    paths: Paths,
    roster: RosterFile = None,
    numbers: Annotated[
        str | None, typer.Option(help="The herd's tags, as 26-49 or 1,22,333.")
    ] = None,
    fps: Fps = None,
    mirrored: Annotated[
        bool | None,
        typer.Option(
            "--mirrored/--not-mirrored",
            help="Whether the camera mirrors.",
            show_default="worked out",
        ),
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(help="Give no number below this.")
    ] = READ_CONFIDENCE,
    barn: ModelBarn = None,
    draw: Draw = None,
    output: Output = None,
) -> None:
    """Read ear tags: a row for each tag in each frame."""
    spare_roster(roster, output)
    progress = Progress()
    rows = herdmark.read(
        paths, roster=roster, numbers=numbers, fps=fps, mirrored=mirrored,
        min_confidence=min_confidence, barn=barn, draw=draw, watcher=progress,
    )  # fmt: skip
    _print(rows, READ_COLUMNS, output, progress)


def detect(
    paths: Paths,
    min_confidence: Annotated[
        float, typer.Option(help="Leave out pigs below this.")
    ] = PIG_CONFIDENCE,
    fps: Fps = None,
    barn: ModelBarn = None,
    draw: Draw = None,
    output: Output = None,
) -> None:
    """Find pigs: a row for each pig in each frame."""
    progress = Progress()
    rows = herdmark.detect(
        paths, min_confidence=min_confidence, fps=fps, barn=barn, draw=draw, watcher=progress
    )
    _print(rows, DETECT_COLUMNS, output, progress)


def _print(
    rows: Iterable[object], columns: Columns, output: Path | None, progress: Progress
) -> None:
    write_table(progress.following(rows), columns, output)
    progress.finish()
