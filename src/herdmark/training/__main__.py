"""`python -m herdmark.training DATA [MODEL]...` rebuilds shipped models."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import torch
import typer

from herdmark.core.errors import HerdmarkError
from herdmark.networks.runtime import WEIGHTS
from herdmark.training.materials import Materials
from herdmark.training.recipes import RECIPES, rebuild


def main(
    data: Annotated[Path, typer.Argument(help="Holds piglets/, textures/ and pig-mesh/.")],
    models: Annotated[
        list[str] | None, typer.Argument(help=f"Any of {', '.join(RECIPES)}.")
    ] = None,
    work: Annotated[Path, typer.Option(help="For renders and checkpoints.")] = Path(
        "build/training"
    ),
    out: Annotated[
        Path, typer.Option(help="For the ONNX files.", show_default="the package's")
    ] = WEIGHTS,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    effort: Annotated[float, typer.Option(min=0, help="Scales the renders and the steps.")] = 1,
    from_shipped: Annotated[bool, typer.Option(help="Start from the shipped weights.")] = False,
) -> None:
    """Render, train and export. Run again after an interruption, it carries on."""
    if unknown := set(models or ()) - set(RECIPES):
        raise typer.BadParameter(f"no model named {min(unknown)}; choose from {', '.join(RECIPES)}")
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("herdmark").setLevel(logging.INFO)
    torch.set_flush_denormal(True)
    try:
        materials = Materials(data, work / f"seed-{seed}-effort-{effort:g}", seed, effort)
        for name in models or RECIPES:
            rebuild(name, materials, out, from_shipped=from_shipped)
    except HerdmarkError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    typer.run(main)
