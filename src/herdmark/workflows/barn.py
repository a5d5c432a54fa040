"""An open barn: its settings, its zone, its backbone and its store."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

from threadpoolctl import threadpool_limits
from tzlocal import get_localzone_name

from herdmark.backs.surface import SurfaceBackbone
from herdmark.core.backbone import Backbone, Gallery
from herdmark.core.errors import HerdmarkError
from herdmark.formats.settings_file import Settings, load_settings
from herdmark.store.acts import Acts
from herdmark.store.alerts import Alerts
from herdmark.store.audits import Audits
from herdmark.store.chores import Chores
from herdmark.store.clips import Clips
from herdmark.store.corrections import Corrections
from herdmark.store.database import Mode, connect, recall, remember
from herdmark.store.decisions import Decisions
from herdmark.store.evidence import Evidence
from herdmark.store.galleries import Galleries
from herdmark.store.hours import Hours
from herdmark.store.outbox import Outbox
from herdmark.store.pictures import Pictures
from herdmark.store.stills import Stills
from herdmark.store.videos import Videos


@dataclass(frozen=True)
class Barn:
    folder: Path
    settings: Settings
    zone: ZoneInfo
    backbone: Backbone
    transaction: sqlite3.Connection
    """What is stored in a `with` block of this is stored whole, or not at all."""
    evidence: Evidence
    pictures: Pictures
    galleries: Galleries
    decisions: Decisions
    videos: Videos
    clips: Clips
    corrections: Corrections
    stills: Stills
    hours: Hours
    chores: Chores
    acts: Acts
    audits: Audits
    alerts: Alerts
    outbox: Outbox

    def resettled(self) -> Barn:
        """With `barn.toml` as it is now, unless a person is halfway through an edit of it."""
        try:
            return replace(self, settings=load_settings(self.folder / "barn.toml"))
        except HerdmarkError:
            return self

    def refuse_own(self, output: Path | None) -> None:
        own = output and output.resolve().parent == self.folder.resolve()
        if output and own and output.name.startswith(("barn.sqlite", "barn.toml")):
            raise HerdmarkError(f"{output}: the output would replace the barn's own file")

    def gallery_before(self, day: date) -> Gallery:
        return self.backbone.gallery(self.galleries.saved(self.galleries.before(day)))

    def settings_text(self) -> str:
        """All that bears on the name of a visit, as JSON."""
        clocks = {station: vars(clock) for station, clock in self.evidence.clocks().items()}
        chosen = self.settings.model_dump(
            mode="json", exclude_none=True, include={"depth", "stations", "log"}
        )
        return json.dumps({**chosen, "zone": self.zone.key, "clocks": clocks}, sort_keys=True)


@contextmanager
def open_barn(
    folder: Path,
    mode: Mode,
    backbone: Backbone | None = None,
    *,
    backs: bool = True,
    like: Path | None = None,
    settings: Settings | None = None,
) -> Iterator[Barn]:
    """A barn keeps the zone and the backbone with which its first evidence came.

    A job that leaves `backs` alone may open it with any backbone. `like` is another folder whose
    settings to use, unless `settings` are given.
    """
    folder_of_settings, backbone = like or folder, backbone or SurfaceBackbone()
    settings = settings or load_settings(folder_of_settings / "barn.toml")
    # The matrices are so small that threads slow them down.
    holds = mode in ("write", "create")
    with connect(folder, mode) as db, threadpool_limits(1, "blas") if holds else nullcontext():
        evidence, videos = Evidence(db), Videos(db)
        if holds and evidence.is_empty():
            with db:
                if not videos.cameras():
                    remember(db, "zone", (settings.zone or own_zone()).key)
                remember(db, "backbone", backbone.name)
        zone = ZoneInfo(recall(db, "zone", "UTC"))
        if holds:
            if settings.zone and settings.zone.key != zone.key:
                raise HerdmarkError(
                    f"{folder}: its times were read in {zone.key}, but barn.toml says "
                    f"{settings.zone.key}; "
                    "change that back, or start a new barn"
                )
            if backs and (own := recall(db, "backbone")) != backbone.name:
                raise HerdmarkError(
                    f"{folder}: it holds backs of the {own} backbone, which {backbone.name} "
                    "cannot use; start a new barn"
                )
        yield Barn(
            folder_of_settings, settings, zone, backbone, db, evidence, Pictures(db),
            Galleries(db), Decisions(db), videos, Clips(db), Corrections(db), Stills(db),
            Hours(db), Chores(db), Acts(db), Audits(db), Alerts(db), Outbox(db),
        )  # fmt: skip


def backbone_name(folder: Path) -> str:
    """Of the barn in `folder`, or the default if there is none."""
    try:
        with connect(folder, "read") as db:
            return str(recall(db, "backbone", SurfaceBackbone.name))
    except HerdmarkError:
        return SurfaceBackbone.name


def own_zone() -> ZoneInfo:
    try:
        return ZoneInfo(get_localzone_name() or "UTC")
    except LookupError, ValueError:
        raise HerdmarkError(
            'this machine\'s time zone has no name; set one in barn.toml, as zone = "Europe/Berlin"'
        ) from None
