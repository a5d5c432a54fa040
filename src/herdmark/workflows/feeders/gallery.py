"""`herdmark gallery`: what a person can do to a barn's gallery. Each act can be rolled back."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path

from herdmark.core.backbone import Backbone
from herdmark.core.errors import HerdmarkError
from herdmark.core.times import seconds
from herdmark.core.visits import Statement
from herdmark.identity.labels import SLACK_S
from herdmark.store.galleries import Version
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.feeders.gathering import gather_files, loader_for
from herdmark.workflows.feeders.recalibrating import decide_days
from herdmark.workflows.feeders.strangers import strangers_of
from herdmark.workflows.feeders.visits import settle
from herdmark.workflows.watching import PathLike, Watcher, as_paths


def gallery_history(barn: PathLike) -> list[Version]:
    with open_barn(Path(barn), "read") as opened:
        return opened.galleries.history()


def enrol(
    barn: PathLike,
    animal: str,
    paths: PathLike | Iterable[PathLike] = (),
    *,
    station: str | None = None,
    at: datetime | None = None,
    stranger: str | None = None,
    intrinsics: PathLike | None = None,
    unit_mm: float | None = None,
    backbone: Backbone | None = None,
    watcher: Watcher | None = None,
) -> None:
    """Say that some frames, the visit at a `station` and time, or a `stranger` is `animal`."""
    files, animal = as_paths(paths), animal.strip()
    ways = bool(files) + (at is not None) + (stranger is not None)
    if not animal or ways != 1 or (station is None) != (at is None):
        raise HerdmarkError(
            "expected an animal, and either her frames, the station and time of a visit of hers, "
            "or a stranger"
        )
    with (
        open_barn(Path(barn), "create" if files else "write", backbone) as opened,
        _noted(opened, f"{animal} enrolled by a person"),
    ):
        if stranger is not None:
            if not (own := strangers_of(opened).get(stranger.strip().lower())):
                raise HerdmarkError(
                    f"no stranger {stranger}; `herdmark gallery strangers` lists them"
                )
            for visit in (visit.encounter for visit in own):
                say_who(opened, animal, visit.station, (visit.start, visit.end))
        elif station is not None and at is not None:
            if not (span := opened.decisions.at(station, seconds(at, opened.zone), SLACK_S)):
                raise HerdmarkError(
                    f"no visit at {station} at {at.isoformat()}; "
                    "`herdmark export visits` lists them"
                )
            say_who(opened, animal, station, span)
        else:
            loader = loader_for(opened, None if intrinsics is None else Path(intrinsics), unit_mm)
            gathered = gather_files(opened, files, loader, watcher or Watcher(), animal)
            if not gathered.usable_frames and not gathered.known_frames:
                raise HerdmarkError(f"{animal} is not enrolled: no back shows in her frames")


def retire(
    barn: PathLike, animal: str, *, at: datetime | None = None, backbone: Backbone | None = None
) -> None:
    """Give her name to no more backs, from `at` or else from the barn's last visit on."""
    with open_barn(Path(barn), "write", backbone) as opened, _noted(opened, f"{animal} retired"):
        if animal not in opened.gallery_before(date.max).animals:
            raise HerdmarkError(f"{animal} is not in the gallery")
        start = opened.decisions.last_end() + 1e-3 if at is None else seconds(at, opened.zone)
        opened.evidence.add_statement(Statement("retire", animal, "", start, math.inf))


def rollback(
    barn: PathLike, version: int | None = None, *, backbone: Backbone | None = None
) -> int:
    """Go back to `version`, or else by one step, and name the visits since then again.

    What was learned since is forgotten, and what people did since is withdrawn. Gives the version.
    """
    with open_barn(Path(barn), "write", backbone) as opened:
        decide_days(opened)
        versions = {v.version: v for v in opened.galleries.history()}
        if version is None:
            version = next((v.parent for v in versions.values() if v.state == "current"), None)
        if version is None or version not in versions:
            wanted = "earlier version" if version is None else f"version {version}"
            raise HerdmarkError(f"the gallery has no {wanted}")
        target = versions[version]
        with _noted(opened, f"rolled back to version {version}", target):
            opened.evidence.let_stand(target.statements)
            if target.until < (end := opened.decisions.last_end()):
                opened.evidence.add_statement(Statement("forget", "", "", target.until + 1e-3, end))
        return version


def say_who(barn: Barn, animal: str, station: str, span: tuple[float, float]) -> int:
    """Of a visit, on the corrected clock. Gives the statement's number."""
    start, end = (time - barn.evidence.offset_s(station) for time in span)
    return barn.evidence.add_statement(Statement("person", animal, station, start, end))


@contextmanager
def _noted(barn: Barn, change: str, like: Version | None = None) -> Iterator[None]:
    """Store what the block says, decide again, and give the outcome a version of its own."""
    decide_days(barn)
    parent = like.parent if like else barn.galleries.before(date.max)
    with barn.transaction:
        yield
    settle(barn)
    with barn.transaction:
        barn.galleries.note(change, parent)
