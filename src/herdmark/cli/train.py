"""The `herdmark train` commands."""

from pathlib import Path
from typing import Annotated

import typer

import herdmark
from herdmark.cli.options import BarnFolder, Output, needing_torch
from herdmark.cli.progress import say
from herdmark.core.datasets import Stage
from herdmark.formats.columns import TRAINING_COLUMNS
from herdmark.formats.tables import write_table

app = typer.Typer(help="Adapt the models to a barn. Needs the train extra.", no_args_is_help=True)


def _add(stage: Stage, summary: str) -> None:
    @app.command(stage, help=summary)
    def command(
        barn: BarnFolder,
        dataset: Annotated[
            Path | None,
            typer.Argument(metavar="[DATASET]", help="YOLO, COCO, or pictures and a numbers.csv."),
        ] = None,
        minutes: Annotated[
            float | None, typer.Option(help="Train this long.", show_default="at most 5")
        ] = None,
        steps: Annotated[
            int | None, typer.Option(help="Train each network this many steps.")
        ] = None,
    ) -> None:
        with needing_torch("training"):
            train = herdmark.train
        print(trained := train(stage, dataset, barn, minutes=minutes, steps=steps))
        say(f"its curves are in {trained.folder}")


_add("pigs", "Learn from pigs' boxes in whole frames.")
_add("tags", "Learn from tags' boxes in frames or in crops of pigs.")
_add("pins", "Learn which way up a tag is, from pins' boxes in crops of tags.")
_add("digits", "Learn from labelled numbers, or with no DATASET from the barn's named tracks.")


@app.command()
def undo(
    barn: BarnFolder,
    stage: Annotated[Stage | None, typer.Argument(metavar="[STAGE]", show_default="any")] = None,
) -> None:
    """Go back to the models from before the latest training."""
    undone = herdmark.undo_training(barn, stage)
    say(f"undid training {undone.number}, of {undone.stage}")


@app.command()
def history(barn: BarnFolder, output: Output = None) -> None:
    """A row for each training."""
    write_table(herdmark.training_history(barn), TRAINING_COLUMNS, output)
