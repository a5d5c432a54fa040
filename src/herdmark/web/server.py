"""`herdmark serve`."""

import logging
import os
import signal
import socket
import threading
from contextlib import ExitStack, suppress
from ipaddress import ip_address
from pathlib import Path

import uvicorn

from herdmark.core.errors import HerdmarkError
from herdmark.formats.settings_file import load_settings
from herdmark.live.service import running
from herdmark.web.app import app_for
from herdmark.workflows.watching import PathLike

log = logging.getLogger(__name__)
_SHORTEST_TOKEN = 16


def serve(barn: PathLike, *, port: int = 8080, host: str = "127.0.0.1") -> None:
    """Run the devices in `barn.toml`, and the page, until SIGTERM or Ctrl-C."""
    folder = Path(barn)
    token = os.environ.get("HERDMARK_TOKEN") or load_settings(folder / "barn.toml").web.token
    if token and len(token) < _SHORTEST_TOKEN:
        raise HerdmarkError(f"the token must have at least {_SHORTEST_TOKEN} characters")
    with (
        ExitStack() as stack,
        _listening(host, port, guarded=bool(token)) as listener,
        running(folder) as service,
    ):
        address, port = listener.getsockname()[:2]
        config = uvicorn.Config(
            app_for(service, token or None),
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        server = uvicorn.Server(config)
        if threading.current_thread() is threading.main_thread():
            # uvicorn raises the signal again as it ends, which would cut the last work short.
            for number in (signal.SIGTERM, signal.SIGINT):
                stack.callback(signal.signal, number, signal.signal(number, server.handle_exit))
        shown = f"[{address}]" if ":" in address else address
        log.info("serving %s on http://%s:%d", folder, shown, port)
        server.run([listener])


def _listening(host: str, port: int, *, guarded: bool) -> socket.socket:
    local = host == "localhost"
    with suppress(ValueError):
        local = ip_address(host).is_loopback
    if not local and not guarded:
        raise HerdmarkError(
            f"{host} can be reached from other machines, so it needs a token: set token under "
            "[web] in barn.toml, or HERDMARK_TOKEN"
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise HerdmarkError(f"cannot listen on {host}, port {port}: {cause}".lower()) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    return listener
