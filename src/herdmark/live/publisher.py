"""Telling the broker all that changes, at least once. What it has not acknowledged stays stored."""

import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from threading import Event, Thread
from typing import Self

from herdmark.core.digests import digest_of
from herdmark.core.errors import HerdmarkError
from herdmark.formats.settings_file import Settings
from herdmark.live.broker import Broker, Letter
from herdmark.live.messages import availability, level, message_of
from herdmark.live.status import Status
from herdmark.store.outbox import Change
from herdmark.workflows.barn import Barn, open_barn

_AT_ONCE, _RETRY_S = 50, 2
_WITHDRAWN = "withdrawn"


class Publisher:
    def __init__(
        self, folder: Path, settings: Settings, mark: str, statuses: Callable[[], list[Status]]
    ) -> None:
        self._folder, self._settings, self._mark = folder, settings, mark
        self._statuses, self._revision = statuses, 0
        self._stop, self._thread = Event(), Thread(target=self._run, daemon=True)
        self.status = Status("broker", "mqtt")

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join(5)

    def _run(self) -> None:
        while not self._stop.is_set():
            try:
                with open_barn(self._folder, "share", settings=self._settings) as barn:
                    self._converse(barn)
            except (HerdmarkError, OSError) as error:
                self.status.down(f"{error}; messages are kept until it is back")
                self._stop.wait(_RETRY_S)

    def _converse(self, barn: Barn) -> None:
        assert self._settings.mqtt
        hello, farewell = (self._presence("service", {"available": up}) for up in (True, False))
        told: dict[str, tuple[str, str]] = {}
        with Broker(self._settings.mqtt, farewell) as broker:
            broker.send([hello], retain=True)
            while not self._stop.wait(0.15):
                news = []
                for status in self._statuses():
                    topic, state = (
                        f"{status.kind}s/{level(status.name)}",
                        (status.state, status.note),
                    )
                    if status.kind != "keeper" and told.get(topic) != state:
                        told[topic] = state
                        news.append(self._presence(topic, availability(barn, status)))
                broker.send(news, retain=True)
                try:
                    self._deliver(barn, broker)
                except sqlite3.Error as error:  # availability is still told, as on a full disk
                    self.status.down(f"the barn cannot be written: {error}")
            broker.send([farewell], retain=True)

    def _deliver(self, barn: Barn, broker: Broker) -> None:
        if changes := barn.outbox.waiting(_AT_ONCE):
            with barn.transaction:
                letters = [letter for change in changes if (letter := self._letter(barn, change))]
            broker.send(letters)
            with barn.transaction:
                for change in changes:
                    barn.outbox.delivered(change)
        self.status.well()

    def _letter(self, barn: Barn, change: Change) -> Letter | None:
        if message := message_of(barn, change):
            subject, body, gist = *message[:2], digest_of(message.gist)
        elif told_under := barn.outbox.subject(change):
            subject, body, gist = told_under, {}, _WITHDRAWN
        else:
            return None
        if (revision := barn.outbox.revise(change, subject, gist)) is None:
            return None
        head = {"id": f"{self._mark}/{change.kind}/{change.key}", "revision": revision}
        return f"{change.kind}/{level(subject)}", {**head, _WITHDRAWN: not message, **body}

    def _presence(self, topic: str, body: dict[str, object]) -> Letter:
        """Its revision is a time, so that it needs no disk."""
        self._revision = max(self._revision + 1, round(time.time() * 1000))
        head = {"id": f"{self._mark}/availability/{topic}", "revision": self._revision}
        return f"availability/{topic}", {**head, **body}
