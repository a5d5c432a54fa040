"""`herdmark export visits` and `alerts`: what a barn knows of its feeders, as rows."""

from collections.abc import Iterator
from pathlib import Path

from herdmark.core.errors import HerdmarkError
from herdmark.core.visits import Visit
from herdmark.formats.columns import (
    ALERT_COLUMNS,
    EVIDENCE_COLUMNS,
    FEED_COLUMNS,
    PROVENANCE_COLUMNS,
    VISIT_COLUMNS,
)
from herdmark.formats.icar import write_icar
from herdmark.formats.output import output
from herdmark.formats.tables import write_table
from herdmark.workflows.barn import open_barn
from herdmark.workflows.feeders.alerting import alerts_of
from herdmark.workflows.watching import PathLike

FORMATS = ("csv", "parquet", "xlsx", "icar")


def stored_visits(barn: PathLike) -> Iterator[Visit]:
    """In order of their starts."""
    with open_barn(Path(barn), "read") as opened:
        yield from opened.decisions.visits(opened.zone)


def export_visits(
    barn: PathLike,
    path: PathLike | None = None,
    *,
    format: str | None = None,
    evidence: bool = False,
    provenance: bool = False,
) -> None:
    """To `path` or standard output. With no `format`, the path's ending gives it; .json is icar."""
    file = None if path is None else Path(path)
    format = format or (file.suffix.lower()[1:].replace("json", "icar") if file else "csv")
    if format not in FORMATS:
        raise HerdmarkError(f"expected a format among {', '.join(FORMATS)}, but found {format!r}")
    with open_barn(Path(barn), "read") as opened:
        opened.refuse_own(file)
        rows = opened.decisions.visits(opened.zone)
        if format == "icar":
            with output(file, binary=False) as text:
                write_icar(rows, text, provenance=provenance)
        else:
            columns = {
                **VISIT_COLUMNS,
                **(FEED_COLUMNS if opened.decisions.carry_feed() else {}),
                **(EVIDENCE_COLUMNS if evidence else {}),
                **(PROVENANCE_COLUMNS if provenance else {}),
            }
            write_table(rows, columns, file, format)


def export_alerts(
    barn: PathLike, path: PathLike | None = None, *, format: str | None = None
) -> None:
    """To `path` or standard output, as csv, parquet or xlsx."""
    file = None if path is None else Path(path)
    with open_barn(Path(barn), "read") as opened:
        opened.refuse_own(file)
        write_table(alerts_of(opened), ALERT_COLUMNS, file, format)
