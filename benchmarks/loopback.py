"""Real parts on 127.0.0.1, for the tests and the drills: MediaMTX, Mosquitto, and the service."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any, Self

import av
import httpx
import psutil
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

USER, PASSWORD = "barn", "s3cret@#word"
_PLACES = os.pathsep.join(
    [os.environ["PATH"], "/usr/sbin", str(Path(__file__).parents[1] / "build/mediamtx/bin")]
)


def program(name: str) -> str | None:
    return shutil.which(name, path=_PLACES)


def until(condition: Callable[[], Any], seconds: float = 60) -> Any:
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"not within {seconds} s")
        time.sleep(0.1)
    return outcome


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class _Program:
    process: subprocess.Popen[bytes]

    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        folder.mkdir(parents=True, exist_ok=True)
        self.log = folder / f"{type(self).__name__}.log"

    def command(self) -> list[Any]:
        raise NotImplementedError

    def start(self) -> Self:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self.command(), stdout=log, stderr=log, cwd=self.folder)
        until(self._listens)
        return self

    def _listens(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(self.log.read_text())
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def kill(self, number: int = signal.SIGKILL) -> int:
        self.process.send_signal(number)
        return self.process.wait(40)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.kill()


class MediaMtx(_Program):
    """Anyone may publish. Reading needs the password."""

    def command(self) -> list[Any]:
        settings = {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp"],
            **dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False),
            "readTimeout": "60s",
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {"user": USER, "pass": PASSWORD, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        (path := self.folder / "mediamtx.yml").write_text(json.dumps(settings))
        return [program("mediamtx"), path]

    def address(self, name: str) -> str:
        return f"rtsp://{USER}:{PASSWORD}@127.0.0.1:{self.port}/{name}"


class Streamer:
    """A camera: it sends a video round and round, in real time, and comes back if it is cut off."""

    def __init__(self, server: MediaMtx, name: str, video: Path) -> None:
        self.video, self.paused = video, False
        self._address, self._stop = f"rtsp://127.0.0.1:{server.port}/{name}", Event()
        self._thread = Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join(10)

    def _run(self) -> None:
        while not self._stop.is_set():
            with suppress(av.FFmpegError):
                self._send(self.video)
            self._stop.wait(0.3)

    def _send(self, video: Path) -> None:
        options = {"rtsp_transport": "tcp"}
        with av.open(video) as film, av.open(self._address, "w", "rtsp", options) as out:
            source, began = film.streams.video[0], time.monotonic()
            stream, shift = out.add_stream_from_template(source), 0
            while True:
                for packet in (p for p in film.demux(source) if p.dts is not None):
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    due_s = began + packet.dts * packet.time_base - time.monotonic()
                    if self._stop.wait(max(due_s, 0)) or video != self.video:
                        return
                    if not self.paused:
                        packet.stream = stream
                        out.mux(packet)
                shift += round(source.frames / source.average_rate / source.time_base)
                film.seek(0)


class Mosquitto(_Program):
    """With a listener, whose session the broker keeps on disk."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.heard: list[tuple[float, str, dict[str, Any]]] = []
        self._client = Client(CallbackAPIVersion.VERSION2, "listener", clean_session=False)
        self._client.reconnect_delay_set(0.05, 0.05)
        self._subscribed = Event()
        self._client.on_connect = lambda client, *_: client.subscribe("#", 1)
        self._client.on_subscribe = lambda *_: self._subscribed.set()
        self._client.on_message = lambda _, __, m: self.heard.append(
            (time.time(), m.topic, json.loads(m.payload))
        )

    def command(self) -> list[Any]:
        (path := self.folder / "mosquitto.conf").write_text(
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\nuser root\n"
            "persistence true\nautosave_on_changes true\nautosave_interval 1\n"
            "max_queued_messages 0\n"
        )
        return [program("mosquitto"), "-c", path]

    def __enter__(self) -> Self:
        self.start()
        self._client.connect("127.0.0.1", self.port)
        self._client.loop_start()
        until(self._subscribed.is_set)
        return self

    def __exit__(self, *_: object) -> None:
        self._client.disconnect()
        self._client.loop_stop()
        self.kill()

    def latest(self, kind: str) -> dict[str, dict[str, Any]]:
        """As a consumer should keep them: by id, the highest revision."""
        bodies = (body for _, topic, body in list(self.heard) if topic.split("/")[1] == kind)
        newest = {body["id"]: body for body in sorted(bodies, key=lambda body: body["revision"])}
        return {key: body for key, body in newest.items() if not body.get("withdrawn")}

    def settings(self) -> str:
        return f'[mqtt]\nhost = "127.0.0.1"\nport = {self.port}\n'


class Served(_Program):
    def __init__(self, barn: Path, *options: str) -> None:
        super().__init__(barn.absolute().parent)
        self.barn, self._options, self.url = (
            barn.absolute(),
            options,
            f"http://127.0.0.1:{self.port}",
        )
        self.log = self.barn.with_suffix(".log")
        self.web = httpx.Client(base_url=self.url, trust_env=False, timeout=60)

    def command(self) -> list[Any]:
        herdmark = Path(sys.executable).with_name("herdmark")
        return [herdmark, "serve", "--barn", self.barn, f"--port={self.port}", *self._options]

    def get(self, address: str, **query: object) -> Any:
        return self.web.get(address, params=query or None).raise_for_status().json()

    def post(self, address: str, **body: object) -> Any:
        answer = self.web.post(address, json=body)
        assert answer.is_success, answer.text
        return answer.json()

    def answer_s(self, address: str) -> float:
        return self.web.get(address).raise_for_status().elapsed.total_seconds()

    def state(self, name: str) -> str:
        parts = self.web.get("/health").json()["parts"]
        return next(part["state"] for part in parts if part["name"] == name)

    def is_well(self) -> bool:
        return self.web.get("/health").status_code == 200

    def figure(self, name: str) -> float:
        """A metric, summed over its labels."""
        lines = re.findall(rf"(?m)^herdmark_{name}\S* (\S+)$", self.web.get("/metrics").text)
        return sum(map(float, lines))

    def processes(self) -> list[psutil.Process]:
        own = psutil.Process(self.process.pid)
        return [own, *own.children(recursive=True)]
