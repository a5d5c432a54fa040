"""`herdmark export`: a barn's tracks, and what follows from them, as rows."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from itertools import count, starmap
from pathlib import Path
from typing import Any, Literal

import numpy as np

from herdmark.core.blocks import Block, Coded
from herdmark.core.errors import HerdmarkError
from herdmark.core.ordering import natural
from herdmark.core.timeline import Contact, Day, Video
from herdmark.formats.columns import (
    CONTACT_COLUMNS,
    DAY_COLUMNS,
    GAP_COLUMNS,
    PEN_READ_COLUMNS,
    POSITION_COLUMNS,
    PROVENANCE_COLUMNS,
    Columns,
)
from herdmark.formats.mot import write_mot
from herdmark.formats.output import output
from herdmark.formats.tables import write_rows
from herdmark.formats.via import write_via
from herdmark.workflows.barn import Barn
from herdmark.workflows.pens.gaps import gap_rows
from herdmark.workflows.pens.naming_blocks import named_barn
from herdmark.workflows.pens.pen_days import pen_days
from herdmark.workflows.pens.pen_rows import (
    Selection,
    position_blocks,
    position_rows,
    read_rows,
)
from herdmark.workflows.watching import PathLike

Table = Literal["positions", "reads", "days", "contacts", "gaps"]
_FORMATS, _TRACK_FORMATS = ("csv", "parquet", "xlsx"), {"mot": write_mot, "via": write_via}
_UNNAMED_FROM = 2_000_000


class _Stored[T]:
    """A table's rows, in order of camera and time. The days are the barn's own, and both count."""

    def __init__(self, rows: Callable[[Barn, Selection], Iterable[T]], columns: Columns) -> None:
        self.rows, self.columns = rows, columns

    def __call__(
        self,
        barn: PathLike,
        *,
        camera: str | None = None,
        first_day: date | None = None,
        last_day: date | None = None,
    ) -> Iterator[T]:
        with named_barn(Path(barn)) as opened:
            yield from self.rows(opened, Selection(camera, first_day, last_day))


def _day_rows(barn: Barn, selection: Selection) -> Iterator[Day]:
    return (row for day in pen_days(barn, selection) for row in day.rows())


def _contact_rows(barn: Barn, selection: Selection) -> Iterator[Contact]:
    return (row for day in pen_days(barn, selection) for row in day.contacts())


stored_positions = _Stored(position_rows, POSITION_COLUMNS)
stored_reads = _Stored(read_rows, PEN_READ_COLUMNS)
stored_days = _Stored(_day_rows, DAY_COLUMNS)
stored_contacts = _Stored(_contact_rows, CONTACT_COLUMNS)
stored_gaps = _Stored(gap_rows, GAP_COLUMNS)
_TABLES: dict[str, _Stored[Any]] = {
    "positions": stored_positions,
    "reads": stored_reads,
    "days": stored_days,
    "contacts": stored_contacts,
    "gaps": stored_gaps,
}


def export_tracks(
    barn: PathLike,
    table: Table,
    path: PathLike | None = None,
    *,
    format: str | None = None,
    camera: str | None = None,
    first_day: date | None = None,
    last_day: date | None = None,
    file: PathLike | None = None,
    named: bool = False,
    provenance: bool = False,
) -> None:
    """To `path` or standard output. With no `format`, the path's ending gives it; .txt is mot.

    `file` and `named` keep only the positions of one video, and those with a name.
    """
    out = None if path is None else Path(path)
    format = format or (out.suffix.lower()[1:].replace("txt", "mot") if out else "csv")
    formats = (*_FORMATS, *_TRACK_FORMATS) if table == "positions" else _FORMATS
    for word, known in ((table, tuple(_TABLES)), (format, formats)):
        if word not in known:
            raise HerdmarkError(f"expected one of {', '.join(known)}, but found {word!r}")
    if provenance and format in _TRACK_FORMATS:
        raise HerdmarkError(f"{format} has no place for provenance; export csv for that")
    selection = Selection(camera, first_day, last_day, None if file is None else str(file), named)
    with named_barn(Path(barn)) as opened:
        opened.refuse_own(out)
        selection.check(opened)
        if format in _TRACK_FORMATS:
            numbered = _numbered(opened, selection)
            with output(out, binary=False) as text:
                _TRACK_FORMATS[format](numbered, text)
            return
        made = _provenance(opened) if provenance else {}
        more = PROVENANCE_COLUMNS if provenance else {}
        if table == "positions":
            from herdmark.formats.long_tables import write_blocks  # PyArrow is slow to import

            blocks = (
                block | {name: Coded.same(text, len(block["frame"])) for name, text in made.items()}
                for _, block in position_blocks(opened, selection)
            )
            write_blocks(blocks, {**POSITION_COLUMNS, **more}, out, format)
            return
        rows, columns = _TABLES[table].rows(opened, selection), _TABLES[table].columns
        if table == "days":
            rows, columns = _with_zones(opened, selection, rows)
        write_rows(((*row, *made.values()) for row in rows), {**columns, **more}, out, format)


def _provenance(barn: Barn) -> dict[str, str]:
    chosen = barn.settings.model_dump(mode="json", include={"video", "cameras"}, exclude_none=True)
    made = *barn.videos.made_by(), json.dumps({**chosen, "zone": barn.zone.key})
    return dict(zip(PROVENANCE_COLUMNS, made, strict=True))


def _with_zones(
    barn: Barn, selection: Selection, days: Iterable[Day]
) -> tuple[Iterator[Sequence[Any]], Columns]:
    zones = dict.fromkeys(z for c in selection.cameras(barn) for z in barn.settings.camera(c).zones)
    columns = dict(DAY_COLUMNS)
    for zone in zones:
        columns |= {f"zone_{zone}_s": 1, f"zone_{zone}_visits": int}
    rows = ((*d[:-1], *(v for z in zones for v in d.zones.get(z, (None, None)))) for d in days)
    return rows, columns


def _numbered(barn: Barn, selection: Selection) -> Iterator[Block]:
    """Positions with a frame that counts on through the camera's files, and an id."""
    videos = selection.videos(barn)
    if len(cameras := sorted({video.camera for video in videos})) > 1:
        raise HerdmarkError(
            f"this format holds one camera; choose among {', '.join(cameras)} with --camera"
        )
    firsts, frames = {}, 0
    for video in videos:
        firsts[video.key], frames = frames, frames + video.frames
    names = sorted(barn.clips.animals(), key=natural)
    ids = {n: int(n) for n in names if n.isascii() and n.isdigit() and n[0] != "0" and len(n) < 7}
    ids |= dict(zip((name for name in names if name not in ids), count(1_000_001)))

    def numbered(video: Video, block: Any) -> Block:
        animals, places = block["animal"]
        own = np.array([ids.get(animal, 0) for animal in animals])[places]
        own = np.where(own, own, _UNNAMED_FROM + block["track"])
        return block | {"frame": block["frame"].astype(int) + firsts[video.key], "id": own}

    return starmap(numbered, position_blocks(barn, selection))
