"""The commands for a barn that runs live: `init`, `doctor` and `serve`."""

from pathlib import Path
from typing import Annotated

import typer

import herdmark
from herdmark.cli.progress import say
from herdmark.core.text import one_line

Here = Annotated[Path, typer.Option("--barn", metavar="DIR", help="The barn's folder.")]


def init(barn: Here = Path()) -> None:
    """Write a commented barn.toml."""
    print(herdmark.init(barn))
    say("name your cameras and stations in it, and then run `herdmark doctor`")


def doctor(barn: Here = Path()) -> None:
    """Check the streams, the clocks, the depth range, the disk and the processor's headroom."""
    checks = herdmark.doctor(barn)
    for check in checks:
        print(one_line(f"{check.verdict:5}{check.subject}: {check.text}"))
    raise typer.Exit(any(check.verdict == "fail" for check in checks))


def serve(
    barn: Here = Path(),
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes a free one.")] = 8080,
    host: Annotated[str, typer.Option(help="Any other address needs a token.")] = "127.0.0.1",
) -> None:
    """Run the cameras and stations in barn.toml, with a page to see, check and correct."""
    herdmark.serve(barn, port=port, host=host)
