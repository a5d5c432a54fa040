"""From depth frames to encounters and tags. This is the costly part, and it needs no barn."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from herdmark.backs.isolation import blind_share
from herdmark.core.arrays import Array
from herdmark.core.backbone import Backbone
from herdmark.core.depth import Depth
from herdmark.core.errors import UnreadableFileError
from herdmark.core.visits import Encounter
from herdmark.store.decisions import UNTIMED
from herdmark.store.pictures import Picture
from herdmark.workflows.feeders.colour_tags import thinned
from herdmark.workflows.feeders.shots import Shot

BATCH = 32
CLIPPED = 0.3
"""A frame is passed over if this share of its middle is too near for the camera to measure."""
_SOMETHING_NEAR = 0.15


@dataclass
class Measured:
    frames: list[tuple[str, float, int]] = field(default_factory=list)
    """The keys of the frames that could be read."""
    encounters: list[Encounter] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    failures: list[UnreadableFileError] = field(default_factory=list)


@dataclass(eq=False)
class Seen:
    """What one frame shows."""

    key: tuple[str, float, int]
    new: bool
    """Whether the barn lacks its depth."""
    present: bool
    look: Array | None
    picture: Picture | None = None
    failure: UnreadableFileError | None = None
    """Of its colour frame."""

    @property
    def time(self) -> float:
        return self.key[1]


def looked_at(depth: Depth, backbone: Backbone) -> tuple[bool, Array | None]:
    """Whether an animal is there, and what shows of her back."""
    blind = blind_share(depth)
    look = None if blind > CLIPPED else backbone.look(depth)
    return look is not None or blind > _SOMETHING_NEAR, look


def batches(shots: Iterable[Shot], gap_s: float) -> Iterator[list[Shot]]:
    """Unbroken runs of frames at one station. Long ones are cut, but never into a short tail."""
    run: list[Shot] = []
    for shot in shots:
        if run and shot.key == run[-1].key:  # a copy
            continue
        if run and (
            (shot.station, shot.animal) != (run[-1].station, run[-1].animal)
            or not 0 <= shot.time - run[-1].time <= gap_s
        ):
            yield run
            run = []
        run.append(shot)
        if len(run) == BATCH * 3 // 2:
            yield run[:BATCH]
            run = run[BATCH:]
    if run:
        yield run


def see(shot: Shot, backbone: Backbone) -> Seen:
    present, look = (True, None) if shot.measured else looked_at(shot.load(), backbone)
    seen = Seen(shot.key, not shot.measured, present, look)
    try:
        if shot.tags:
            seen.picture = Picture(*shot.key, *(shot.tags() if present else ((), None)))
    except UnreadableFileError as error:
        seen.failure = error
    return seen


def measure(shots: Sequence[Shot], backbone: Backbone, gap_s: float) -> Measured:
    run, failures = [], []
    for shot in shots:
        try:
            run.append(see(shot, backbone))
        except UnreadableFileError as error:
            failures.append(error)
    done = measured(run, backbone, gap_s)
    done.failures += failures
    return done


def measured(run: Sequence[Seen], backbone: Backbone, gap_s: float) -> Measured:
    """`run` are frames of one station, in order."""
    presences: list[list[tuple[float, Array | None]]] = []
    for seen in (seen for seen in run if seen.new and seen.present):
        if not presences or seen.time - presences[-1][-1][0] > gap_s:
            presences.append([])
        presences[-1].append((seen.time, seen.look))
    return Measured(
        [seen.key for seen in run if seen.new],
        [e for presence in presences for e in _encounters(run[0].key[0], presence, backbone)],
        thinned([seen.picture for seen in run if seen.picture]),
        [seen.failure for seen in run if seen.failure],
    )


def _encounters(
    station: str, presence: list[tuple[float, Array | None]], backbone: Backbone
) -> Iterator[Encounter]:
    usable = [place for place, (_, look) in enumerate(presence) if look is not None]
    if not usable:
        yield Encounter(station, presence[0][0], presence[-1][0], len(presence), None, 0)
        return
    firsts, backs = zip(
        *backbone.cut([look for _, look in presence if look is not None]), strict=True
    )
    # Frames with no time have no order in which one animal could follow another.
    if station == UNTIMED and len(backs) > 1:
        firsts, backs = (0,), (backbone.join(backs),)
    # Clipped frames between two animals are shared out evenly.
    edges = [
        0,
        *((usable[first - 1] + usable[first] + 2) // 2 for first in firsts[1:]),
        len(presence),
    ]
    for (start, end), (first, last), back in zip(
        pairwise(edges), pairwise([*firsts, len(usable)]), backs, strict=True
    ):
        yield Encounter(
            station, presence[start][0], presence[end - 1][0], end - start, back, last - first
        )
