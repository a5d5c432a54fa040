"""The routes put together, and what becomes of an error."""

import sqlite3
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from herdmark.core.errors import HerdmarkError, NotFoundError
from herdmark.core.text import printable
from herdmark.live.service import Service
from herdmark.web import acting, downloads, login, looking, monitoring, pages
from herdmark.web.guard import Guard
from herdmark.web.rendering import page


def app_for(service: Service, token: str | None) -> FastAPI:
    app = FastAPI(
        title="herdmark",
        version=version("herdmark"),
        docs_url=None,  # these pages load scripts from the internet
        redoc_url=None,
    )
    app.state.service, app.state.token = service, token
    for routes in (looking, acting, downloads, monitoring, login, pages):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(packages=[("herdmark.web", "static")]))
    for kind in (HerdmarkError, OSError, OverflowError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explained)
    app.add_middleware(Guard, token=token, hosts=service.settings.web.hosts)
    return app


def _explained(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            code, detail = error.status_code, error.detail
        case RequestValidationError():
            first = error.errors()[0]
            code, detail = 422, f"{'.'.join(map(str, first['loc'][1:])) or 'body'}: {first['msg']}"
        case OverflowError():
            code, detail = 422, "that date is out of range"
        case NotFoundError():
            code, detail = 404, str(error)
        case _:
            failed = isinstance(error.__cause__, sqlite3.Error) or isinstance(error, OSError)
            code, detail = 503 if failed else 400, str(error)
    if "text/html" in request.headers.get("accept", ""):
        return page("error", status=code, detail=detail)
    return JSONResponse({"detail": printable(detail)}, code)
