"""The `herdmark` command."""

import io
import logging
import os
import sys
from pathlib import Path

# NumPy reads this once, as it is imported. Frames already run side by side.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import cv2
import typer

import herdmark
from herdmark.cli import evaluate, feeder, gallery, tags
from herdmark.cli.progress import NothingReadError, SayHandler, say

app = typer.Typer(
    help=herdmark.__doc__,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (tags.read, tags.detect, feeder.visits, feeder.match):
    app.command()(command)
app.add_typer(feeder.export, name="export")
app.add_typer(gallery.app, name="gallery")
app.add_typer(evaluate.app, name="evaluate")


@app.command()
def demo() -> None:
    """Render a pen and a feeder, read them, and score the results. Writes to ./herdmark-demo/."""
    from herdmark.workflows.demo import feeder_demo, pen_demo

    say("rendering a pen and reading it")
    print(pen_demo(Path("herdmark-demo")), flush=True)
    say("rendering sows at their feeders and naming them")
    print(feeder_demo(Path("herdmark-demo")))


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
        say(f"{error.filename or 'output'}: {(error.strerror or str(error)).lower()}")
        sys.exit(1)
