"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from herdmark.core.backbone import Backbone
from herdmark.core.errors import HerdmarkError

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write a .csv, .parquet or .xlsx file, not stdout."),
]
BarnFolder = Annotated[Path, typer.Option("--barn", metavar="DIR", help="The barn's folder.")]
ModelBarn = Annotated[
    Path | None, typer.Option("--barn", metavar="DIR", help="Use this barn's own models.")
]
RosterFile = Annotated[
    Path | None,
    typer.Option("--roster", metavar="FILE", help="The herd's tags, as CSV or workbook."),
]
Draw = Annotated[
    Path | None, typer.Option(metavar="OUT", help="Save annotated copies to this file or folder.")
]
IntrinsicsFile = Annotated[
    Path | None,
    typer.Option(
        "--intrinsics",
        metavar="FILE",
        help="RealSense or Open3D JSON.",
        show_default="intrinsics.json beside the frames",
    ),
]
UnitMm = Annotated[
    float | None,
    typer.Option(min=1e-6, max=1e6, help="Millimetres in one step of depth.", show_default="1"),
]
Workers = Annotated[
    int | None,
    typer.Option(metavar="N", help="Processes on this machine.", show_default="up to 8 cores"),
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers read the files."),
]
BackboneName = Literal["surface", "pointnet"]
Camera = Annotated[str | None, typer.Option(metavar="NAME", help="Only this camera.")]
FirstDay = Annotated[
    datetime | None, typer.Option("--from", formats=["%Y-%m-%d"], help="Only from this day.")
]
LastDay = Annotated[
    datetime | None, typer.Option("--to", formats=["%Y-%m-%d"], help="Only to the end of this day.")
]


def day(option: datetime | None) -> date | None:
    return option and option.date()


def spare_roster(roster: Path | None, output: Path | None) -> None:
    if roster and output and roster.resolve() == output.resolve():
        raise HerdmarkError(f"{output}: the output would replace the roster")


def moment_option(flag: str, summary: str) -> Any:
    return typer.Option(flag, parser=datetime.fromisoformat, metavar="TIME", help=summary)


@contextmanager
def needing_torch(job: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise HerdmarkError(f"{job} needs `pip install 'herdmark[train]'` ({error})") from None


def backbone_for(name: str) -> Backbone:
    if name != "pointnet":
        from herdmark.backs.surface import SurfaceBackbone

        return SurfaceBackbone()
    with needing_torch("the pointnet backbone"):
        from herdmark.training.tara import PointNetBackbone
    return PointNetBackbone()


def backbone_of(barn: Path) -> Backbone:
    from herdmark.workflows.barn import backbone_name

    return backbone_for(backbone_name(barn))
