"""The commands for depth frames: `visits` and `match`."""

from pathlib import Path
from typing import Annotated

import typer

import herdmark
from herdmark.cli.options import (
    BackboneName,
    BarnFolder,
    Cluster,
    IntrinsicsFile,
    Output,
    RosterFile,
    UnitMm,
    Workers,
    backbone_for,
    backbone_of,
)
from herdmark.cli.progress import Progress, point_to_report, say
from herdmark.formats.columns import MATCH_COLUMNS
from herdmark.formats.tables import write_table


def visits(
    barn: BarnFolder,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...",
            readable=False,
            help="Depth frames with any colour frames, recordings or folders.",
        ),
    ] = None,
    log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The feeders' log, as CSV or workbook.")
    ] = None,
    roster: RosterFile = None,
    intrinsics: IntrinsicsFile = None,
    unit_mm: UnitMm = None,
    backbone: Annotated[
        BackboneName | None, typer.Option(show_default="the barn's, or surface")
    ] = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Cut depth frames into feeder visits, name them by tag and back, and store them in a barn."""
    progress = Progress()
    summary = herdmark.visits(
        paths or (), barn, log=log, roster=roster, intrinsics=intrinsics, unit_mm=unit_mm,
        workers=workers, cluster=cluster,
        backbone=backbone_for(backbone) if backbone else backbone_of(barn), watcher=progress,
    )  # fmt: skip
    if progress.failures and not summary.new_frames and not summary.statuses:
        progress.finish()
    statuses = ", ".join(f"{count} {status}" for status, count in summary.statuses.items())
    say(
        f"{summary.new_frames} new frames, {summary.usable_frames} with a back; "
        f"{summary.colour_frames} new colour frames; "
        f"{summary.known_frames} already stored"
    )
    say(f"the barn holds {sum(summary.statuses.values())} visits{': ' * bool(statuses)}{statuses}")
    if set(summary.statuses) == {"no_gallery"}:
        say(
            "no animal is enrolled yet: give colour frames that show listed tags, or --log, "
            "or use `herdmark gallery enrol`"
        )
    elif summary.statuses:
        point_to_report(barn)
    progress.finish()


def match(
    gallery: Annotated[Path, typer.Argument(help="A folder of depth frames for each animal.")],
    probes: Annotated[Path, typer.Argument(help="A folder of depth frames for each visit.")],
    intrinsics: IntrinsicsFile = None,
    unit_mm: UnitMm = None,
    output: Output = None,
) -> None:
    """Say which animal each visit is, by the back. Needs no barn."""
    progress = Progress()
    rows = herdmark.match(gallery, probes, intrinsics=intrinsics, unit_mm=unit_mm, watcher=progress)
    write_table(rows, MATCH_COLUMNS, output)
    progress.finish()
