"""The API's routes that change the barn."""

import math
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from herdmark.core.times import seconds
from herdmark.formats.columns import ROSTER_COLUMNS
from herdmark.formats.roster_file import roster_row
from herdmark.formats.settings_edits import save_outlines
from herdmark.formats.settings_file import Outline
from herdmark.review import acts, audit, cameras, uploads
from herdmark.store.acts import Act
from herdmark.store.audits import Kind
from herdmark.web.site import Here, Key, wait_for_names
from herdmark.workflows.barn import Barn

router = APIRouter(prefix="/api", tags=["acting"])
Text = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=100, pattern=r"^\P{Cc}*$")
]
Filled = Annotated[Text, Field(min_length=1)]
Wait = Annotated[bool, Query(description="For up to 3 s, until the names show it.")]
_FILE = {"requestBody": {"content": {"application/octet-stream": {}}, "required": True}}


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class Word(_Body):
    animal: Text | None = Field(description="Her name or her tag; null or empty for no name.")


class TrackWord(Word):
    start: datetime | None = None
    end: datetime | None = None


class Split(Word):
    at: datetime


class Swap(_Body):
    animal: Filled
    at: datetime


class Outlines(_Body):
    mask: Outline | None
    zones: Annotated[dict[Filled, Outline], Field(max_length=100)]


class RosterRow(_Body):
    tag: Text | None = None
    animal: Text | None = None
    colour: Text | None = None
    pen: Text | None = None
    first: Text | None = Field(default=None, alias="from")
    to: Text | None = None


async def _content(request: Request) -> bytes:
    return await request.body()


Content = Annotated[bytes, Depends(_content)]


@router.post("/tracks/{piece}/name")
def name_track(site: Here, piece: Key, word: TrackWord, wait: Wait = True) -> Act:
    """Confirm or rename a track, or its part between two times."""
    with site.barn() as barn:
        start = seconds(word.start, barn.zone) if word.start else -math.inf
        end = seconds(word.end, barn.zone) if word.end else math.inf
        act = acts.name_track(barn, piece, word.animal, (start, end))
        return _shown(barn, act, wait)


@router.post("/tracks/{piece}/split")
def split_track(site: Here, piece: Key, split: Split, wait: Wait = True) -> Act:
    """From a time on, it is another pig."""
    with site.barn() as barn:
        return _shown(barn, acts.split_track(barn, piece, split.at, split.animal), wait)


@router.post("/tracks/{piece}/swap")
def swap_tracks(site: Here, piece: Key, swap: Swap, wait: Wait = True) -> Act:
    """From a time on, this pig and the one who is named `animal` have each other's names."""
    with site.barn() as barn:
        return _shown(barn, acts.swap_tracks(barn, piece, swap.at, swap.animal), wait)


@router.post("/visits/{key}/name")
def name_visit(site: Here, key: Key, word: Word, wait: Wait = True) -> Act:
    with site.barn() as barn:
        return _shown(barn, acts.name_visit(barn, key, word.animal), wait)


@router.post("/strangers/{stranger}/name")
def name_stranger(site: Here, stranger: str, word: Word, wait: Wait = True) -> Act:
    """All her visits get the name, and she is enrolled."""
    with site.barn() as barn:
        return _shown(barn, acts.name_stranger(barn, stranger, word.animal), wait)


@router.post("/acts/{number}/undo")
def undo(site: Here, number: Key, wait: Wait = True) -> Act:
    with site.barn() as barn:
        return _shown(barn, acts.undo(barn, number), wait)


@router.post("/audit/{kind}/draw")
def draw(site: Here, kind: Kind) -> audit.Question | None:
    """The same one comes until it is answered. Null if there is nothing to draw from."""
    with site.barn() as barn:
        return audit.draw(barn, kind)


@router.post("/audit/{kind}/{number}")
def answer(site: Here, kind: Kind, number: Key, word: Word) -> audit.Verdict:
    """With no name, the person cannot tell. It changes no name in the barn."""
    with site.barn() as barn:
        return audit.answer(barn, kind, number, word.animal)


@router.put("/cameras/{name:path}")
def set_outlines(site: Here, name: str, outlines: Outlines) -> Outlines:
    """Its mask and all its zones, in the pixels of its first picture. They go into barn.toml."""
    with site.barn() as barn, barn.transaction:
        cameras.camera_view(barn, name)
        save_outlines(barn.folder / "barn.toml", name, outlines.mask, outlines.zones)
        barn.chores.ask()
    return outlines


@router.get("/roster", tags=["looking"])
def roster(site: Here) -> list[RosterRow]:
    with site.barn() as barn:
        rows = ([cell and str(cell) for cell in roster_row(e)] for e in barn.evidence.roster())
    return [RosterRow.model_construct(**dict(zip(ROSTER_COLUMNS, r, strict=True))) for r in rows]  # type: ignore[arg-type]


@router.put("/roster")
def edit_roster(site: Here, rows: list[RosterRow]) -> list[RosterRow]:
    """Rows of animals that have been seen are kept for their past, with an end."""
    with site.barn() as barn:
        uploads.edit_roster(barn, [row.model_dump(by_alias=True) for row in rows])
    return roster(site)


@router.put("/roster/file", openapi_extra=_FILE)
def upload_roster(site: Here, content: Content, name: str = "roster.csv") -> list[RosterRow]:
    """A CSV file or a workbook of at most 20 MB, as the body."""
    with site.barn() as barn:
        uploads.upload_roster(barn, name, content)
    return roster(site)


@router.put("/log/file", openapi_extra=_FILE)
def upload_log(site: Here, content: Content, name: str = "log.csv") -> int:
    """Add a feeder's log of at most 20 MB, as the body. Gives the number of its rows."""
    with site.barn() as barn:
        return uploads.upload_log(barn, name, content)


def _shown(barn: Barn, act: Act, wait: bool) -> Act:
    if wait:
        wait_for_names(barn)
    return act
