"""Who may ask, by which name, from which page, and with how much."""

import hmac
import socket
from collections.abc import Collection
from ipaddress import ip_address

from starlette.datastructures import URL, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from herdmark.formats.sheets import MAX_BYTES

COOKIE = "herdmark"
_OPEN = "/login", "/static/page.css", "/static/page.js", "/static/icon.svg"
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def pass_for(token: str) -> str:
    """What a browser keeps in place of the token."""
    return hmac.new(token.encode(errors="replace"), b"herdmark page", "sha256").hexdigest()


def is_token(given: str, token: str) -> bool:
    return hmac.compare_digest(pass_for(given), pass_for(token))


class Guard:
    def __init__(self, app: ASGIApp, token: str | None, hosts: Collection[str]) -> None:
        self._app, self._token = app, token
        own = socket.gethostname().lower()
        self._hosts = {"localhost", *(host.lower() for host in hosts)}
        self._hosts |= {own, f"{own}.local"} if token else set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, with_headers)

    def _refusal(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        if not self._is_ours(headers.get("host", "")):
            return _no(400, "this name is not among the hosts under [web] in barn.toml")
        if request.method not in ("GET", "HEAD"):
            origin = headers.get("origin", f"://{headers['host']}").partition("://")[2]
            site = headers.get("sec-fetch-site", "none")
            if origin.lower() != headers["host"].lower() or site not in ("same-origin", "none"):
                return _no(403, "a change must come from this barn's own page")
        if "transfer-encoding" in headers:
            return _no(411, "the request must state its length")
        if int(headers.get("content-length", 0)) > (1000 if path in _OPEN else MAX_BYTES):
            return _no(413, f"larger than the limit of {MAX_BYTES // 10**6} MB")
        if path in _OPEN or self._is_admitted(request):
            return None
        if request.method == "GET" and "text/html" in headers.get("accept", ""):
            return RedirectResponse("/login", 303)
        return _no(401, "send the token, as `Authorization: Bearer TOKEN`")

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine, but not an address."""
        try:
            name = URL(f"//{host}").hostname or ""
            return name in self._hosts or ip_address(name).is_loopback or bool(self._token)
        except ValueError:
            return False

    def _is_admitted(self, request: Request) -> bool:
        if not self._token:
            return True
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        kept = request.cookies.get(COOKIE, "").encode()
        return (scheme.lower() == "bearer" and is_token(given.strip(), self._token)) or (
            hmac.compare_digest(kept, pass_for(self._token).encode())
        )


def _no(code: int, detail: str) -> Response:
    return JSONResponse(
        {"detail": detail}, code, {"www-authenticate": "Bearer"} if code == 401 else None
    )
