"""`herdmark export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import herdmark
from herdmark.cli.options import BarnFolder, Camera, FirstDay, LastDay, Output, day

app = typer.Typer(help="Print what a barn holds.", no_args_is_help=True)
_FORMAT = typer.Option(show_default="by the file's ending, or csv")
Provenance = Annotated[
    bool,
    typer.Option("--provenance", help="Add the version, weights and settings that made the rows."),
]


@app.command()
def positions(
    barn: BarnFolder,
    format: Annotated[Literal["csv", "parquet", "xlsx", "mot", "via"] | None, _FORMAT] = None,
    camera: Camera = None,
    first: FirstDay = None,
    last: LastDay = None,
    file: Annotated[Path | None, typer.Option(help="Only this video.")] = None,
    named: Annotated[bool, typer.Option("--named", help="Only pigs with a name.")] = False,
    provenance: Provenance = False,
    output: Output = None,
) -> None:
    """A row for each pig in each analysed frame."""
    herdmark.export_tracks(
        barn, "positions", output, format=format, camera=camera, first_day=day(first),
        last_day=day(last), file=file, named=named, provenance=provenance,
    )  # fmt: skip


def _add(table: Literal["reads", "days", "contacts", "gaps"], summary: str) -> None:
    @app.command(table, help=summary)
    def command(
        barn: BarnFolder,
        format: Annotated[Literal["csv", "parquet", "xlsx"] | None, _FORMAT] = None,
        camera: Camera = None,
        first: FirstDay = None,
        last: LastDay = None,
        provenance: Provenance = False,
        output: Output = None,
    ) -> None:
        herdmark.export_tracks(
            barn, table, output, format=format, camera=camera, first_day=day(first),
            last_day=day(last), provenance=provenance,
        )  # fmt: skip


_add("reads", "A row for each tag that was seen while tracking.")
_add("days", "A row for each animal and day: time named, distance, activity and zones.")
_add("contacts", "A row for each pair of animals and day: how long they were near each other.")
_add("gaps", "A row for each break, overlap and clock change in a camera's timeline.")


@app.command()
def visits(
    barn: BarnFolder,
    format: Annotated[Literal["csv", "parquet", "xlsx", "icar"] | None, _FORMAT] = None,
    evidence: Annotated[
        bool, typer.Option("--evidence", help="Add what the tag, the back and a label each said.")
    ] = False,
    provenance: Provenance = False,
    output: Output = None,
) -> None:
    """A row for each feeder visit."""
    herdmark.export_visits(barn, output, format=format, evidence=evidence, provenance=provenance)


@app.command()
def alerts(
    barn: BarnFolder,
    format: Annotated[Literal["csv", "parquet", "xlsx"] | None, _FORMAT] = None,
    output: Output = None,
) -> None:
    """A row for each lost tag, missed or smaller meal, stranger, conflict and sensor outage."""
    herdmark.export_alerts(barn, output, format=format)


@app.command()
def dataset(
    barn: BarnFolder,
    frames: Annotated[int, typer.Option(help="At most this many.")] = 50,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", show_default="dataset in the barn"),
    ] = None,
) -> None:
    """The frames that are most worth labelling, pre-labelled, for CVAT or Label Studio."""
    print(herdmark.export_dataset(barn, output, frames=frames))
