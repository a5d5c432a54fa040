"""One connection to an MQTT broker, on which every message is acknowledged."""

import json
from collections.abc import Iterable
from threading import Event
from typing import Any, Self

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from herdmark.core.errors import HerdmarkError
from herdmark.formats.settings_file import MqttSettings

Letter = tuple[str, dict[str, Any]]
"""A topic under the barn's, and a body."""
_PATIENCE_S = 10


class Broker:
    """`will` is what the broker says for us if we vanish."""

    def __init__(self, settings: MqttSettings, will: Letter | None = None) -> None:
        self._settings, self._answered, self._refusal = settings, Event(), "no answer"
        self._client = client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        client.username_pw_set(settings.user, settings.password)
        client.on_connect = self._on_connect
        if settings.tls:
            client.tls_set()
        if will:
            client.will_set(*self._packed(will), qos=1, retain=True)

    def __enter__(self) -> Self:
        own = self._settings
        try:
            self._client.connect(own.host, own.port or (8883 if own.tls else 1883), keepalive=15)
        except (OSError, ValueError) as error:
            raise HerdmarkError(f"no connection: {error}") from None
        self._client.loop_start()
        self._answered.wait(_PATIENCE_S)
        if self._refusal:
            self.__exit__()
            raise HerdmarkError(f"no connection: {self._refusal}")
        return self

    def __exit__(self, *_: object) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def send(self, letters: Iterable[Letter], *, retain: bool = False) -> None:
        """Returns once the broker has them all."""
        client = self._client
        sent = [client.publish(*self._packed(letter), 1, retain) for letter in letters]
        for _ in range(_PATIENCE_S * 100):
            if not client.is_connected() or any(message.rc for message in sent):
                break
            if not (sent := [message for message in sent if not message.is_published()]):
                return
            sent[0].wait_for_publish(0.01)
        raise HerdmarkError("the connection was lost")

    def _packed(self, letter: Letter) -> tuple[str, str]:
        return f"{self._settings.topic.rstrip('/')}/{letter[0]}", json.dumps(letter[1])

    def _on_connect(
        self, _client: object, _data: object, _flags: object, reason: Any, _: Any
    ) -> None:
        self._refusal = str(reason).lower() if reason.is_failure else ""
        self._answered.set()
