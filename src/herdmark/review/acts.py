"""A person's word on a track, a visit or a stranger. Each is evidence, and can be undone."""

import math
from collections.abc import Sequence
from datetime import datetime

from herdmark.core.errors import HerdmarkError, NotFoundError
from herdmark.core.text import printable
from herdmark.core.timeline import Span
from herdmark.core.times import UNDATED_UNTIL, day_of, moment_at, seconds
from herdmark.core.tracks import BASES, piece_numbers
from herdmark.core.visits import Decided
from herdmark.identity.roster import Roster
from herdmark.review.scenes import scene_of
from herdmark.review.tracks import Track, track_of
from herdmark.review.visits import stored_visit, stranger_visits
from herdmark.store.acts import Act
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.gallery import say_who
from herdmark.workflows.pens.correct import words_along
from herdmark.workflows.pens.naming_blocks import roster_of

_Word = tuple[Track, str | None, Span]
_ALWAYS = -math.inf, math.inf


def name_track(barn: Barn, piece: int, animal: str | None, shown: Span = _ALWAYS) -> Act:
    """`shown` is the part that the person saw, in case the track has grown since."""
    with barn.transaction:
        track = track_of(barn, piece)
        animal = _on_track(barn, track, animal)
        verb = "confirmed as" if animal == track.animal else "named"
        text = f"{verb} {animal}" if animal else "left unnamed"
        return _correct(barn, [(track, animal, shown)], text)


def split_track(barn: Barn, piece: int, at: datetime, animal: str | None) -> Act:
    """From `at` on it is another pig. It keeps its name up to its last read before that."""
    with barn.transaction:
        track, time = track_of(barn, piece), seconds(at, barn.zone)
        animal = _on_track(barn, track, animal)
        if not track.start < time <= track.end + 1e-3:
            raise HerdmarkError("choose a moment after the track's start, and by its end")
        reads = [
            start
            for clip in track.clips
            for named, start in zip(
                clip.naming.pieces, clip.pigs.pieces["first"]["time_s"].tolist(), strict=True
            )
            if named["track"] == track.number and BASES[named["basis"]] == "tag" and start < time
        ]
        words: list[_Word] = [(track, track.animal, (-math.inf, max(reads)))] if reads else []
        words.append((track, animal, (time, math.inf)))
        return _correct(barn, words, f"split, and {animal or 'unnamed'} from then on", time)


def swap_tracks(barn: Barn, piece: int, at: datetime, animal: str) -> Act:
    """From `at` on this pig is `animal`, and the one who had that name takes this one's."""
    with barn.transaction:
        track, time = track_of(barn, piece), seconds(at, barn.zone)
        wanted, pigs = _on_track(barn, track, animal), []
        if clip := barn.clips.before(track.clips[0].camera, time + 1e-3):
            frame = int(abs(clip.frames["time_s"] - time).argmin())
            pigs = scene_of(barn, clip, frame).pigs
        others = (p for p in pigs if p.animal == wanted and p.track != track.number and p.piece)
        if not (other := next(others, None)):
            raise HerdmarkError(f"no other pig in that picture is {wanted}; rename this one")
        then = time, math.inf
        words = [(track_of(barn, other.piece or 0), track.animal, then), (track, wanted, then)]
        return _correct(barn, words, f"swapped {track.animal or 'no name'} for {wanted}", time)


def name_visit(barn: Barn, key: int, animal: str | None) -> Act:
    with barn.transaction:
        visit = stored_visit(barn, key)
        when = f"{moment_at(visit.encounter.start, barn.zone):%Y-%m-%d %H:%M}"
        return _say(barn, [visit], animal, f"The visit at {visit.encounter.station} of {when}")


def name_stranger(barn: Barn, stranger: str, animal: str | None) -> Act:
    with barn.transaction:
        return _say(barn, stranger_visits(barn, stranger), animal, f"The stranger {stranger}")


def undo(barn: Barn, number: int) -> Act:
    with barn.transaction:
        if not (act := barn.acts.take(number)):
            raise NotFoundError("that has already been undone")
        if act.correction:
            barn.chores.add("tracks", *barn.corrections.undo(act.correction))
        if act.statements:
            standing = barn.evidence.statements()
            for said in filter(None, (standing.pop(own, None) for own in act.statements)):
                barn.chores.add("visits", said.station, said.start, said.end)
            barn.evidence.let_stand(list(standing))
            barn.chores.ask()
        return act


def animal_meant(barn: Barn, typed: str | None, time: float, camera: str | None = None) -> str:
    """People type her tag as readily as her name. Empty if nothing was typed."""
    text = printable((typed or "").strip())
    entries = (roster_of(barn, camera) or []) if camera else barn.evidence.roster()
    roster = Roster(entries).on(day_of(time, barn.zone) if time > UNDATED_UNTIL else None)
    alike = [name for name in roster.animals if name.casefold() == text.casefold()]
    return text if text in alike else alike[0] if len(alike) == 1 else roster.animal(text)


def _on_track(barn: Barn, track: Track, typed: str | None) -> str | None:
    return animal_meant(barn, typed, track.start, track.clips[0].camera) or None


def _correct(barn: Barn, words: Sequence[_Word], text: str, time: float | None = None) -> Act:
    camera = words[0][0].clips[0].camera
    said = [
        word
        for track, animal, (start, end) in words
        for word in words_along(
            barn, track.clips[0], track.number, animal, (start, min(end, track.end))
        )
    ]
    if not said:
        raise HerdmarkError("the track does not reach into that time")
    start, end = min(word.time for word in said), max(word.time for word in said)
    for track, *_ in words:
        numbers = piece_numbers([c.key for c in track.clips], [c.naming for c in track.clips])
        hers = [own == track.number for c in track.clips for own in c.naming.pieces["track"]]
        barn.hours.settle(camera, track.start, track.end, numbers[hers].tolist())
    barn.chores.add("tracks", camera, start, end)
    when = f"{moment_at(time or start, barn.zone):%Y-%m-%d %H:%M:%S}"
    return barn.acts.add(
        f"A track of {camera} at {when}: {text}", barn.corrections.add(camera, said)
    )


def _say(barn: Barn, visits: Sequence[Decided], typed: str | None, subject: str) -> Act:
    animal, numbers = animal_meant(barn, typed, visits[-1].encounter.start), []
    for e in (visit.encounter for visit in visits):
        numbers.append(say_who(barn, animal, e.station, (e.start, e.end)))
        offset = barn.evidence.offset_s(e.station)
        barn.chores.add("visits", e.station, e.start - offset, e.end - offset)
    barn.chores.ask()
    return barn.acts.add(
        f"{subject}: {f'named {animal}' if animal else 'left unnamed'}", None, numbers
    )
