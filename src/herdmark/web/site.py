"""What every route is handed: the service, and a way to open its barn."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import Depends, Path, Request
from pydantic import BeforeValidator

from herdmark.live.service import Service
from herdmark.store.chores import Job
from herdmark.workflows.barn import Barn, open_barn

_WAIT_S = 3
Key = Annotated[int, Path(ge=0, lt=2**62)]
Blank = BeforeValidator(lambda text: text or None)
"""A form sends a field that was left empty all the same."""


class Site:
    def __init__(self, request: Request) -> None:
        self.service: Service = request.app.state.service

    @contextmanager
    def barn(self) -> Iterator[Barn]:
        """A connection belongs to one thread, so each route opens its own."""
        with open_barn(self.service.folder, "share", settings=self.service.settings) as barn:
            yield barn.resettled()


def wait_for_names(barn: Barn) -> None:
    """So that what is asked for next shows what was just said, unless that takes long."""
    jobs: tuple[Job, ...] = "visits", "tracks"

    def waiting() -> set[int]:
        return {chore.id for job in jobs for chore in barn.chores.of(job)}

    mine, deadline = waiting(), time.monotonic() + _WAIT_S
    while mine & waiting() and time.monotonic() < deadline:
        time.sleep(0.03)


Here = Annotated[Site, Depends(Site)]
