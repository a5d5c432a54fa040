"""The `herdmark gallery` commands."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

import herdmark
from herdmark.cli.options import (
    BarnFolder,
    IntrinsicsFile,
    Output,
    UnitMm,
    backbone_of,
    moment_option,
)
from herdmark.cli.progress import Progress, say
from herdmark.formats.columns import HISTORY_COLUMNS, STRANGER_COLUMNS
from herdmark.formats.tables import write_table

app = typer.Typer(
    help="See and change what a barn knows of its animals' backs.", no_args_is_help=True
)
Animal = Annotated[str, typer.Argument(metavar="ANIMAL")]
At = Annotated[datetime | None, moment_option("--at", "Such as 2026-03-02T06:14:07.")]


@app.command()
def history(barn: BarnFolder, output: Output = None) -> None:
    """A row for each version of the gallery."""
    write_table(herdmark.gallery_history(barn), HISTORY_COLUMNS, output)


@app.command()
def strangers(barn: BarnFolder, output: Output = None) -> None:
    """A row for each unknown back that has come repeatedly."""
    write_table(herdmark.stored_strangers(barn), STRANGER_COLUMNS, output)


@app.command()
def rollback(
    barn: BarnFolder,
    version: Annotated[
        int | None, typer.Argument(metavar="[VERSION]", show_default="one step back")
    ] = None,
) -> None:
    """Go back to a version, and name the visits since then again."""
    say(f"rolled back to version {herdmark.rollback(barn, version, backbone=backbone_of(barn))}")


@app.command()
def enrol(
    animal: Animal,
    barn: BarnFolder,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", readable=False, help="Her depth frames."),
    ] = None,
    station: Annotated[
        str | None, typer.Option(help="With --at, names a stored visit of hers.")
    ] = None,
    at: At = None,
    stranger: Annotated[
        str | None, typer.Option(metavar="ID", help="Names all the visits of this stranger.")
    ] = None,
    intrinsics: IntrinsicsFile = None,
    unit_mm: UnitMm = None,
) -> None:
    """Teach the gallery an animal, from her frames, a stored visit or a stranger's visits."""
    progress = Progress()
    herdmark.enrol(
        barn, animal, paths or (), station=station, at=at, stranger=stranger,
        intrinsics=intrinsics, unit_mm=unit_mm, backbone=backbone_of(barn), watcher=progress,
    )  # fmt: skip
    say(f"enrolled {animal}")
    progress.finish()


@app.command()
def retire(animal: Animal, barn: BarnFolder, at: At = None) -> None:
    """Give an animal's name to no more visits: from --at, or else from the last visit on."""
    herdmark.retire(barn, animal, at=at, backbone=backbone_of(barn))
    say(f"retired {animal}")
