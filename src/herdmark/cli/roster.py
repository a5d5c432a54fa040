"""The `herdmark roster` commands."""

from pathlib import Path
from typing import Annotated

import typer

import herdmark
from herdmark.cli.options import BarnFolder, Output, spare_roster
from herdmark.cli.progress import say
from herdmark.formats.columns import RISK_COLUMNS, ROSTER_COLUMNS
from herdmark.formats.tables import write_rows, write_table

app = typer.Typer(help="Choose and check tag numbers.", no_args_is_help=True)


@app.command()
def suggest(
    count: Annotated[int, typer.Argument(metavar="N")],
    digits: Annotated[int | None, typer.Option(show_default="the fewest that are safe")] = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Tags in use, to keep apart from.")
    ] = None,
    output: Output = None,
) -> None:
    """Propose N tag numbers that are hard to confuse, also upside down or mirrored."""
    spare_roster(roster, output)
    tags = herdmark.suggest_tags(count, digits=digits, roster=roster)
    write_rows(([tag] for tag in tags), {"tag": str}, output)


@app.command()
def check(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="The roster.")] = None,
    roster: Annotated[Path | None, typer.Option(metavar="FILE", help="The same.")] = None,
    min_risk: Annotated[
        float | None,
        typer.Option(min=0, max=1, show_default="0.002", help="Leave out lesser risks."),
    ] = None,
    output: Output = None,
) -> None:
    """A row for each pair of animals whose tags may be read as each other's."""
    if not (given := file or roster):
        raise typer.BadParameter("expected a roster", param_hint="FILE")
    spare_roster(given, output)
    pairs = herdmark.check_roster(given, min_risk=min_risk)
    write_table(pairs, RISK_COLUMNS, output)
    say(f"{len(pairs)} risky pair{'s' * (len(pairs) != 1)}")


@app.command()
def show(barn: BarnFolder, output: Output = None) -> None:
    """A barn's roster, with the rows that it keeps for their animals' past."""
    from herdmark.formats.roster_file import roster_row

    rows = map(roster_row, herdmark.stored_roster(barn))
    write_rows(rows, ROSTER_COLUMNS, output)
