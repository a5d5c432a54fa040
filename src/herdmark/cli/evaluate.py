"""The `herdmark evaluate` commands."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import herdmark
from herdmark.cli.options import BackboneName, IntrinsicsFile, ModelBarn, backbone_for
from herdmark.cli.progress import Progress, say
from herdmark.core.plan import Plan

app = typer.Typer(help="Score herdmark on labelled or simulated data.", no_args_is_help=True)
_SIMULATOR = "Simulator, when no DATA is given"


def _simulated(least: float, most: float, help: str = "") -> typer.models.OptionInfo:
    return typer.Option(min=least, max=most, help=help, rich_help_panel=_SIMULATOR)


def _add(stage: Literal["pigs", "tags", "pins", "digits", "ids"], summary: str) -> None:
    @app.command(stage, help=summary)
    def command(
        dataset: Annotated[Path, typer.Argument(help="YOLO, COCO, or pictures and a numbers.csv.")],
        lighting: Annotated[
            bool, typer.Option("--lighting", help="Also darkened, brightened, Retinex and blurred.")
        ] = False,
        barn: ModelBarn = None,
        out: Annotated[Path, typer.Option(metavar="DIR", help="For the plots.")] = Path(
            "herdmark-evaluation"
        ),
    ) -> None:
        print(herdmark.evaluate(stage, dataset, lighting=lighting, barn=barn, out=out))
        say(f"the plots are in {out}")


_add("pigs", "Precision, recall and mAP of the pigs' boxes in whole frames.")
_add("tags", "Precision, recall and mAP of the tags' boxes.")
_add("pins", "How far out the angle is by which each cropped tag would be turned upright.")
_add("digits", "How many digits are read rightly, and which are confused.")
_add("ids", "Precision and recall of whole numbers, through all four stages.")


@app.command()
def visits(
    data: Annotated[
        Path | None,
        typer.Argument(metavar="[DATA]", help="Depth frames, sorted by animal or with --log."),
    ] = None,
    log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The feeders' log of all days.")
    ] = None,
    intrinsics: IntrinsicsFile = None,
    settings: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A barn.toml for DATA.")
    ] = None,
    backbone: BackboneName = "surface",
    sows: Annotated[int, _simulated(2, 500)] = Plan.sows,
    stations: Annotated[int, _simulated(1, 50)] = Plan.stations,
    days: Annotated[int, _simulated(2, 365)] = Plan.days,
    visits_a_day: Annotated[int, _simulated(1, 30, "Of each sow.")] = Plan.visits_a_day,
    frames: Annotated[int, _simulated(3, 600, "In a typical visit.")] = Plan.frames,
    strangers: Annotated[int, _simulated(0, 100)] = Plan.strangers,
    wrong_labels: Annotated[
        float, _simulated(0, 1, "The share of the log's rows.")
    ] = Plan.wrong_labels,
    distance_m: Annotated[float, _simulated(0.25, 2.5, "From camera to back.")] = Plan.distance_m,
    unrest: Annotated[
        float, _simulated(0, 3, "How much postures and stations differ.")
    ] = Plan.unrest,
    shapes: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Take the backs from these depth frames, one an animal.",
            rich_help_panel=_SIMULATOR,
        ),
    ] = None,
    seed: Annotated[int, _simulated(0, 2**32)] = Plan.seed,
) -> None:
    """The TARA paper's Table 1. Only the first day's labels are given to the backbone."""
    from herdmark.sources.depth_folders import DepthLoader
    from herdmark.synth.feeder import FeederBarn
    from herdmark.workflows.feeders.evaluating import as_text, evaluate_labelled, evaluate_simulated
    from herdmark.workflows.feeders.simulating import measured_shapes

    progress, chosen = Progress(), backbone_for(backbone)
    if data is None:
        plan = Plan(
            sows,
            stations,
            days,
            visits_a_day,
            frames,
            strangers,
            wrong_labels,
            distance_m,
            unrest,
            seed,
        )
        backs = (
            measured_shapes(shapes, DepthLoader(intrinsics, None, {}), sows + strangers)
            if shapes
            else []
        )
        rows = evaluate_simulated(FeederBarn(plan, backs), chosen, progress)
        source = (
            f"Simulated: {sows} sows with {'measured' if shapes else 'drawn'} backs, {stations} "
            f"stations, {days} days, seed {seed}"
        )
    else:
        rows, source = (
            evaluate_labelled(data, log, intrinsics, settings, chosen, progress),
            f"Data: {data}",
        )
    print(f"{source}; backbone {backbone}\n{as_text(rows)}")
    progress.finish()
