"""The API's routes that change nothing. The pages show what these give."""

import math
from datetime import date, datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response

from herdmark.core.ordering import spread
from herdmark.core.times import day_of
from herdmark.core.visits import Alert, Stranger
from herdmark.formats.picture_file import as_png
from herdmark.review import audit, cameras, doubts, herd, history, scenes, tracks, visits
from herdmark.store.acts import Act
from herdmark.store.audits import Kind
from herdmark.store.decisions import UNTIMED
from herdmark.web.site import Here, Key
from herdmark.workflows.feeders.strangers import stranger_rows

router = APIRouter(prefix="/api", tags=["looking"])
Count = Annotated[int, Query(ge=1, le=1000)]


class Png(Response):
    media_type = "image/png"


class Jpeg(Response):
    media_type = "image/jpeg"


@router.get("/today")
def today(site: Here) -> herd.Today:
    """Who has not fed, and who has not been seen."""
    with site.barn() as barn:
        return herd.today(barn)


@router.get("/animals")
def animals(site: Here) -> list[herd.Animal]:
    with site.barn() as barn:
        return herd.animals(barn)


@router.get("/animals/{name:path}")
def animal(site: Here, name: str, until: date | None = None) -> history.History:
    with site.barn() as barn:
        return history.history(barn, name, until)


@router.get("/alerts")
def alerts(site: Here) -> list[Alert]:
    """Latest first."""
    with site.barn() as barn:
        return barn.alerts.since(-math.inf, barn.zone)


@router.get("/cameras")
def camera_names(site: Here) -> list[str]:
    with site.barn() as barn:
        return cameras.camera_names(barn)


@router.get("/cameras/{name:path}")
def camera(site: Here, name: str, at: datetime | None = None) -> cameras.CameraView:
    with site.barn() as barn:
        return cameras.camera_view(barn, name, at)


@router.get("/pictures/{clip}/{frame}", response_class=Jpeg)
def picture(site: Here, clip: Key, frame: Key) -> Jpeg:
    """Of a scene."""
    with site.barn() as barn:
        return Jpeg(scenes.picture(barn, clip, frame))


@router.get("/doubts")
def ranked_doubts(site: Here, count: Count = 30) -> list[doubts.Doubt]:
    """By the animal-time that they affect."""
    with site.barn() as barn:
        return doubts.doubts(barn, count)


@router.get("/tracks/{piece}")
def track(site: Here, piece: Key) -> tracks.TrackView:
    with site.barn() as barn:
        return tracks.track_view(barn, piece)


@router.get("/visits")
def visits_of_a_day(site: Here, day: date | None = None) -> list[visits.VisitView]:
    """By default the last day that has any."""
    with site.barn() as barn:
        day = day or day_of(barn.decisions.last_end(), barn.zone)
        own = (v for v in barn.decisions.between(day, day) if v.encounter.station != UNTIMED)
        return [visits.view_of(barn, visit, crops=0) for visit in own]


@router.get("/visits/{key}")
def visit(site: Here, key: Key) -> visits.VisitView:
    with site.barn() as barn:
        return visits.view_of(barn, visits.stored_visit(barn, key))


@router.get("/visits/{key}/back", response_class=Png)
def back(site: Here, key: Key) -> Png:
    with site.barn() as barn:
        return Png(as_png(visits.back_picture(barn, key)))


@router.get("/strangers")
def strangers(site: Here) -> list[Stranger]:
    with site.barn() as barn:
        return stranger_rows(barn)


@router.get("/strangers/{stranger}")
def stranger(site: Here, stranger: str, count: Count = 8) -> list[visits.VisitView]:
    """Some of her visits, spread over time."""
    with site.barn() as barn:
        own = spread(visits.stranger_visits(barn, stranger), count)
        return [visits.view_of(barn, visit) for visit in own]


@router.get("/acts")
def acts(site: Here, count: Count = 30) -> list[Act]:
    """What people have said and not undone, latest first."""
    with site.barn() as barn:
        return barn.acts.latest(count)


@router.get("/audit/{kind}")
def audit_score(site: Here, kind: Kind) -> audit.Score:
    with site.barn() as barn:
        return audit.score(barn, kind)


@router.get("/audit/visits/back", response_class=Png)
def audit_back(site: Here) -> Png:
    """Of the visit that waits for an answer."""
    with site.barn() as barn:
        sample = barn.audits.waiting("visits")
        return Png(as_png(visits.back_picture(barn, sample.key if sample else 0)))
