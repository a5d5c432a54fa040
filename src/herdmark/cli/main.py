"""The `herdmark` command."""

import io
import logging
import os
import sys
from pathlib import Path
from typing import Annotated

# NumPy reads this once, as it is imported. Frames already run side by side.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import cv2
import typer

import herdmark
from herdmark.cli import evaluate, export, feeder, gallery, live, pens, roster, tags, train
from herdmark.cli.progress import NothingReadError, SayHandler, say

app = typer.Typer(
    help=herdmark.__doc__,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    *(pens.inspect, tags.read, tags.detect, pens.track, pens.correct),
    *(feeder.visits, feeder.match, pens.report),
    *(live.init, live.doctor, live.serve),
):
    app.command()(command)
app.add_typer(export.app, name="export")
app.add_typer(gallery.app, name="gallery")
app.add_typer(roster.app, name="roster")
app.add_typer(train.app, name="train")
app.add_typer(evaluate.app, name="evaluate")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"herdmark {version('herdmark')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show it and exit.")
    ] = False,
) -> None:
    pass


@app.command()
def demo() -> None:
    """Render pens and a feeder, name the animals, and score that. Writes to ./herdmark-demo/."""
    from herdmark.workflows.demo import feeder_demo, new_barn, pen_demo, track_demo

    folder = Path("herdmark-demo")
    say("rendering a pen and reading its tags")
    print(pen_demo(folder), flush=True)
    new_barn(folder)
    say("rendering a busy pen and tracking its pigs")
    print(track_demo(folder), flush=True)
    say("rendering sows at their feeders, whose tags teach their backs")
    print(feeder_demo(folder))
    print(f"Report: {herdmark.report(folder / 'barn', folder / 'report.html')}")


def main() -> None:
    logger = logging.getLogger("herdmark")
    logger.addHandler(SayHandler())
    logger.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    cv2.setNumThreads(1)
    try:
        app()
    except NothingReadError:
        sys.exit(1)
    except herdmark.HerdmarkError as error:
        say(error)
        sys.exit(1)
    except OSError as error:
        say(herdmark.UnreadableFileError.of(error.filename or "output", error))
        sys.exit(1)
