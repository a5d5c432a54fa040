"""All that runs in a barn but its page."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from herdmark.formats.settings_file import Settings
from herdmark.live.crew import Crew
from herdmark.live.publisher import Publisher
from herdmark.live.status import Status
from herdmark.workflows.barn import open_barn


@dataclass(frozen=True)
class Service:
    folder: Path
    settings: Settings
    """As they were when it started."""
    statuses: Callable[[], list[Status]]

    def is_well(self) -> bool:
        """Whether all results are being written. Messages can wait for their broker."""
        return all(status.writing for status in self.statuses() if status.kind != "broker")


@contextmanager
def running(folder: Path) -> Iterator[Service]:
    """It holds the barn against other writers for as long as it runs."""
    folder, statuses = folder.absolute(), list[Status]()
    with ExitStack() as stack:
        barn = stack.enter_context(
            open_barn(folder, "create" if (folder / "barn.toml").exists() else "write")
        )
        crew = Crew(folder, barn.settings)
        if barn.settings.mqtt:
            with barn.transaction:
                mark = barn.outbox.open()
            publisher = Publisher(folder, barn.settings, mark, crew.statuses)
            statuses.append(stack.enter_context(publisher).status)
        stack.enter_context(crew)
        yield Service(folder, barn.settings, lambda: crew.statuses() + statuses)
