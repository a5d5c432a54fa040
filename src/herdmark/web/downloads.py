"""Exports as downloads. Each is the command's own, streamed from a process of its own."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import date
from subprocess import DEVNULL, PIPE
from typing import Annotated, Literal

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from herdmark.core.errors import HerdmarkError
from herdmark.web.site import Blank, Here

router = APIRouter(prefix="/api", tags=["exports"])
Table = Literal["visits", "alerts", "days", "positions", "reads", "contacts", "gaps"]
Format = Literal["csv", "xlsx", "parquet", "icar", "mot", "via"]
_ENDINGS = {"icar": "json", "mot": "txt", "via": "csv"}
_FEEDERS = "visits", "alerts"
_CHUNK = 1 << 18
MaybeDay = Annotated[date | None, Blank]


@router.get("/export", response_class=StreamingResponse)
async def export(
    site: Here,
    table: Table,
    format: Format = "csv",
    camera: str = "",
    first: MaybeDay = None,
    last: MaybeDay = None,
) -> StreamingResponse:
    """As `herdmark export` gives it. A camera and days can be chosen for the pens' tables."""
    options = {"barn": site.service.folder, "format": format}
    chosen = {"camera": camera.replace("\0", ""), "from": first, "to": last}
    if table in _FEEDERS and any(chosen.values()):
        raise HerdmarkError(f"{table} are exported whole; leave the camera and the days empty")
    if format in _ENDINGS and table != ("visits" if format == "icar" else "positions"):
        raise HerdmarkError(f"{table} cannot be exported as {format}")
    flags = [f"--{name}={value}" for name, value in {**options, **chosen}.items() if value]
    command = sys.executable, "-P", "-m", "herdmark", "export", table, *flags
    process = await asyncio.create_subprocess_exec(
        *command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE
    )
    assert process.stdout
    assert process.stderr
    out, said = process.stdout, asyncio.ensure_future(process.stderr.read())
    if not (chunk := await out.read(_CHUNK)) and await process.wait():
        raise HerdmarkError((await said).decode().rpartition("herdmark: ")[2].strip())

    async def chunks(chunk: bytes) -> AsyncIterator[bytes]:
        try:
            while chunk:
                yield chunk
                chunk = await out.read(_CHUNK)
            if await process.wait():  # the download must fail, and not merely be short
                raise ConnectionAbortedError((await said).decode())
        finally:
            with suppress(ProcessLookupError):
                process.kill()

    name = f'attachment; filename="{table}.{_ENDINGS.get(format, format)}"'
    kind = "text/csv" if format == "csv" else "application/octet-stream"
    return StreamingResponse(chunks(chunk), headers={"content-disposition": name}, media_type=kind)
