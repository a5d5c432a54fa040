"""A roster or a feeder's log that is given on the page."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from herdmark.core.errors import HerdmarkError
from herdmark.core.roster import RosterEntry
from herdmark.core.text import file_safe
from herdmark.formats.feeder_log import load_log
from herdmark.formats.roster_file import load_roster, roster_of_rows
from herdmark.formats.sheets import Row
from herdmark.workflows.barn import Barn
from herdmark.workflows.rosters import adopt_roster


def edit_roster(barn: Barn, rows: Sequence[Mapping[str, str | None]]) -> None:
    typed = ({k: text for k, v in row.items() if (text := (v or "").strip())} for row in rows)
    filled = [Row(line, cells) for line, cells in enumerate(typed, 1) if cells]
    _adopt(barn, roster_of_rows(Path("roster"), filled, any_tag=_has_feeders(barn)))


def upload_roster(barn: Barn, name: str, content: bytes) -> None:
    with _as_file(name, content) as path:
        entries = load_roster(path, any_tag=_has_feeders(barn))
    _adopt(barn, entries)


def upload_log(barn: Barn, name: str, content: bytes) -> int:
    """Gives how many rows it had."""
    with _as_file(name, content) as path:
        records = load_log(path, barn.settings.log, barn.zone)
    with barn.transaction:
        barn.evidence.add_records(records)
        barn.chores.ask()
    return len(records)


def _adopt(barn: Barn, entries: Sequence[RosterEntry]) -> None:
    with barn.transaction:
        barn.chores.ask()
        adopt_roster(barn, entries)


def _has_feeders(barn: Barn) -> bool:
    return bool(barn.settings.stations or barn.evidence.stations())


@contextmanager
def _as_file(name: str, content: bytes) -> Iterator[Path]:
    """Of its name only the ending counts, and messages speak of the name as it was given."""
    with TemporaryDirectory() as folder:
        path = Path(folder, f"upload.{file_safe(name.rpartition('.')[2])}")
        path.write_bytes(content)
        try:
            yield path
        except HerdmarkError as error:
            raise HerdmarkError(str(error).replace(str(path), name)) from None
