"""Letting a browser in by the token."""

from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Request, Response

from herdmark.core.times import DAY_S
from herdmark.web.guard import COOKIE, is_token, pass_for
from herdmark.web.rendering import page

router = APIRouter(include_in_schema=False)
_KEPT_S = 90 * DAY_S


@router.get("/login")
def login_page() -> Response:
    return page("login")


@router.post("/login", status_code=204)
def login(request: Request, response: Response, token: Annotated[str, Body(embed=True)]) -> None:
    if own := request.app.state.token:
        if not is_token(token.strip(), own):
            raise HTTPException(401, "that is not this barn's token")
        secure = request.url.scheme == "https"
        response.set_cookie(COOKIE, pass_for(own), _KEPT_S, httponly=True, secure=secure)
