"""The barn's own precision, from names that are drawn at random and checked blind."""

import random
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from herdmark.core.errors import NotFoundError
from herdmark.core.times import DAY_S, moment_at
from herdmark.core.tracks import BASES
from herdmark.review.acts import animal_meant
from herdmark.review.scenes import Scene, scene_of
from herdmark.review.tracks import track_view
from herdmark.review.visits import stored_visit, view_of
from herdmark.store.audits import Kind, Sample
from herdmark.store.hours import HOUR_S
from herdmark.workflows.barn import Barn
from herdmark.workflows.pens.pen_pictures import pictured_frames

WINDOW_DAYS = 7
_TRIES = 60


@dataclass(frozen=True)
class Question:
    """Nothing in it tells the name."""

    id: int
    device: str
    time: datetime
    crops: list[str]
    has_back: bool
    scene: Scene | None
    """With only the pig in question."""


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    key: int
    claimed: str
    answer: str | None


@dataclass(frozen=True)
class Score:
    right: int
    told: int
    untold: int
    precision: float | None
    interval: tuple[float, float] | None
    """Wilson's, at 95%."""


def score(barn: Barn, kind: Kind) -> Score:
    share, untold = barn.audits.score(kind)
    if not share.whole:
        return Score(0, 0, untold, None, None)
    low, high = share.interval
    return Score(*share, untold, share.part / share.whole, (max(low, 0), min(high, 1)))


def question(barn: Barn, kind: Kind) -> Question | None:
    """The one that waits. It stays until it is answered, so that none can be passed over."""
    if not (sample := barn.audits.waiting(kind)):
        return None
    try:
        return (_of_visit if kind == "visits" else _of_track)(barn, sample)
    except NotFoundError:  # it was joined with another, or masked, since it was drawn
        return Question(sample.id, "", moment_at(sample.time, barn.zone), [], False, None)


def draw(barn: Barn, kind: Kind, rng: random.Random | None = None) -> Question | None:
    """A named visit, or a named pig-second with a picture, from the last week that has any."""
    with barn.transaction:
        drawing = _draw_visit if kind == "visits" else _draw_track
        if not barn.audits.waiting(kind) and (drawn := drawing(barn, rng or random.Random())):
            barn.audits.add(kind, *drawn)
    return question(barn, kind)


def answer(barn: Barn, kind: Kind, number: int, typed: str | None) -> Verdict:
    """With no name, the person cannot tell."""
    with barn.transaction:
        if not (sample := barn.audits.waiting(kind)) or sample.id != number:
            raise NotFoundError("that one has already been answered")
        clip = barn.clips.holding(sample.key) if kind == "tracks" else None
        animal = animal_meant(barn, typed, sample.time, clip.camera if clip else None)
        barn.audits.answer(number, animal)
    return Verdict(kind, sample.key, sample.claimed, animal or None)


def _draw_visit(barn: Barn, rng: random.Random) -> tuple[int, float, str] | None:
    recent = barn.decisions.named_since(barn.decisions.last_end() - WINDOW_DAYS * DAY_S)
    if not (keys := sorted(set(recent) - barn.audits.drawn("visits"))):
        return None
    visit = stored_visit(barn, key := rng.choice(keys))
    return key, visit.encounter.start, visit.decision.animal or ""


def _draw_track(barn: Barn, rng: random.Random) -> tuple[int, float, str] | None:
    end = max((barn.videos.last_end(camera) or 0 for camera in barn.videos.cameras()), default=0)
    hours, drawn = barn.hours.between(end - WINDOW_DAYS * DAY_S, end), barn.audits.drawn("tracks")
    for hour in rng.choices(hours, [hour.named_s for hour in hours], k=_TRIES) if hours else ():
        clips = list(barn.clips.between(hour.camera, hour.hour * HOUR_S, hour.last + 1e-3))
        # The first that fits, in a random order, is as likely to be any that fits.
        for clip in rng.sample(clips, len(clips)):
            if hour.animal in clip.naming.animals and (frames := pictured_frames(barn, clip)):
                frame, boxes = rng.choice(frames), clip.boxes
                pieces = boxes["piece"][boxes["frame"] == frame]
                named = clip.naming.pieces[pieces]
                hers = named["animal"] == clip.naming.animals.index(hour.animal)
                for piece in pieces[hers & (named["basis"] != BASES.index("person"))].tolist():
                    if clip.key + piece not in drawn:
                        time = float(clip.frames["time_s"][frame])
                        return clip.key + piece, time, hour.animal
    return None


def _of_visit(barn: Barn, sample: Sample) -> Question:
    view = view_of(barn, stored_visit(barn, sample.key))
    return Question(sample.id, view.station, view.start, view.crops, view.has_back, None)


def _of_track(barn: Barn, sample: Sample) -> Question:
    crops, clip = track_view(barn, sample.key).crops, barn.clips.holding(sample.key)
    assert clip
    scene = scene_of(barn, clip, int(np.abs(clip.frames["time_s"] - sample.time).argmin()))
    pigs = [
        replace(p, animal=None, piece=None, track=0) for p in scene.pigs if p.piece == sample.key
    ]
    pictures = [crop.picture for crop in crops]
    return Question(sample.id, clip.camera, scene.time, pictures, False, replace(scene, pigs=pigs))
