"""The pages. Each shows what the API gives, and acts through it."""

from contextlib import suppress
from datetime import date, datetime
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query, Response

from herdmark.core.errors import NotFoundError
from herdmark.core.tags import COLOURS
from herdmark.core.visits import Decided
from herdmark.formats.sheets import MAX_BYTES
from herdmark.review import audit, herd
from herdmark.review.visits import VisitView
from herdmark.store.audits import Kind
from herdmark.web import acting, looking
from herdmark.web.monitoring import health_of
from herdmark.web.rendering import page
from herdmark.web.site import Blank, Here, Site

router = APIRouter(include_in_schema=False)


@router.get("/")
def today(site: Here) -> Response:
    with site.barn() as barn:
        found = herd.today(barn)
    return page("today", today=found, health=health_of(site.service), zone=barn.zone)


@router.get("/animals")
def animals(site: Here) -> Response:
    return page("animals", animals=looking.animals(site), strangers=looking.strangers(site))


@router.get("/animal")
def animal(site: Here, name: str, until: Annotated[date | None, Blank] = None) -> Response:
    return page("animal", history=looking.animal(site, name, until))


@router.get("/cameras")
def cameras(site: Here) -> Response:
    views = [looking.camera(site, name) for name in looking.camera_names(site)]
    return page("cameras", views=views, health=health_of(site.service))


@router.get("/camera")
def camera(site: Here, name: str, at: Annotated[datetime | None, Blank] = None) -> Response:
    return page("camera", view=looking.camera(site, name, at), live=at is None)


@router.get("/review")
def review(
    site: Here,
    kind: Literal["tracks", "visits", "strangers"] | None = None,
    key: Annotated[str, Query(pattern=r"^(\d{1,18}|s-\w+|)$")] = "",
) -> Response:
    """The one that is asked for, or else the weightiest doubt that is still there."""
    doubts, subject = looking.ranked_doubts(site), None
    if kind and key:
        subject = _subject(site, kind, key)
    for doubt in () if subject else doubts:
        with suppress(NotFoundError):
            subject, kind, key = _subject(site, doubt.kind, doubt.key), doubt.kind, doubt.key
            break
    with site.barn() as barn:
        names = herd.names(barn)
        backs = {
            name: own[0].encounter.parts[0]
            for name in (subject.candidates if isinstance(subject, VisitView) else ())
            if (own := [v for v in barn.decisions.of(name, count=5) if _can_compare(v, key)])
        }
    place = next((i for i, d in enumerate(doubts) if (d.kind, d.key) == (kind, key)), None)
    return page(
        "review", doubts=doubts, kind=kind, key=key, subject=subject, names=names, backs=backs,
        place=place, acts=looking.acts(site, 5),
    )  # fmt: skip


def _subject(site: Site, kind: str, key: str) -> object:
    if kind == "strangers":
        return looking.stranger(site, key)
    number = int(key) if key.isdecimal() else 0
    return looking.track(site, number) if kind == "tracks" else looking.visit(site, number)


def _can_compare(visit: Decided, key: str) -> bool:
    return visit.encounter.usable > 0 and str(visit.encounter.parts[0]) != key


@router.get("/audit")
def blind_audit(site: Here, kind: Kind | None = None) -> Response:
    with site.barn() as barn:
        scores = {own: audit.score(barn, own) for own in get_args(Kind)}
        kind = kind or ("visits" if barn.decisions.last_end() else "tracks")
        question, last = audit.question(barn, kind), barn.audits.answered_last(kind)
        names = herd.names(barn)
    return page("audit", kind=kind, scores=scores, question=question, last=last, names=names)


@router.get("/roster")
def roster(site: Here) -> Response:
    rows = [row.model_dump(by_alias=True) for row in acting.roster(site)]
    return page("roster", rows=rows, colours=COLOURS, limit=MAX_BYTES)


@router.get("/exports")
def exports(site: Here) -> Response:
    return page("exports", cameras=looking.camera_names(site))
