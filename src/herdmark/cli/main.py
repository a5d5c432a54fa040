"""The `herdmark` command."""

import io
import logging
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import cv2
import typer

import herdmark
from herdmark.cli.progress import NothingReadError, Progress, SayHandler, say
from herdmark.formats.tables import DETECT_COLUMNS, READ_COLUMNS, Columns, write_table
from herdmark.workflows.pipeline import PIG_CONFIDENCE
from herdmark.workflows.read import READ_CONFIDENCE

app = typer.Typer(
    help=herdmark.__doc__,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Paths = Annotated[
    list[Path],
    typer.Argument(metavar="PATH...", readable=False, help="Pictures, videos or folders."),
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write a .csv or .parquet file, not stdout.")
]
Fps = Annotated[float | None, typer.Option(help="Frames to analyse a second.", show_default="all")]
Draw = Annotated[
    Path | None, typer.Option(metavar="OUT", help="Save annotated copies to this file or folder.")
]


@app.command()
def read(
    paths: Paths,
    roster: Annotated[
        Path | None, typer.Option(help="The herd's tags, as CSV or workbook.")
    ] = None,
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
    draw: Draw = None,
    output: Output = None,
) -> None:
    """Read ear tags: a row for each tag in each frame."""
    if roster and output and roster.resolve() == output.resolve():
        raise herdmark.HerdmarkError(f"{output}: the output would replace the roster")
    progress = Progress()
    rows = herdmark.read(
        paths, roster=roster, numbers=numbers, fps=fps, mirrored=mirrored,
        min_confidence=min_confidence, draw=draw, watcher=progress,
    )  # fmt: skip
    _print(rows, READ_COLUMNS, output, progress)


@app.command()
def detect(
    paths: Paths,
    min_confidence: Annotated[
        float, typer.Option(help="Leave out pigs below this.")
    ] = PIG_CONFIDENCE,
    fps: Fps = None,
    draw: Draw = None,
    output: Output = None,
) -> None:
    """Find pigs: a row for each pig in each frame."""
    progress = Progress()
    rows = herdmark.detect(
        paths, min_confidence=min_confidence, fps=fps, draw=draw, watcher=progress
    )
    _print(rows, DETECT_COLUMNS, output, progress)


@app.command()
def demo() -> None:
    """Render a short pen video, read it, and score the result. Writes to ./herdmark-demo/."""
    from herdmark.workflows.demo import run_demo

    say("rendering a pen and reading it")
    print(run_demo(Path("herdmark-demo")))


def _print(
    rows: Iterable[object], columns: Columns, output: Path | None, progress: Progress
) -> None:
    write_table(progress.following(rows), columns, output)
    raise typer.Exit(1 if progress.failures else 0)


def main() -> None:
    logging.getLogger("herdmark").addHandler(SayHandler())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    cv2.setNumThreads(1)  # frames already run side by side
    try:
        app()
    except NothingReadError:
        sys.exit(1)
    except herdmark.HerdmarkError as error:
        say(error)
        sys.exit(1)
    except OSError as error:
        say(f"{error.filename or 'output'}: {(error.strerror or str(error)).lower()}")
        sys.exit(1)
