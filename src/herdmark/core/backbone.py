"""What a way of knowing backs must offer. A back is whatever array the backbone likes."""

from collections.abc import Collection, Sequence
from typing import Protocol

from herdmark.core.arrays import Array
from herdmark.core.depth import Depth
from herdmark.core.visits import Opinion

Lesson = tuple[str, Array]
"""An animal, and her back on one visit."""


class Gallery(Protocol):
    """What is known of a herd's backs at one time. It never changes: learning makes another."""

    @property
    def animals(self) -> Collection[str]: ...

    def judge(self, back: Array, absent: Collection[str] = (), unmet: float = 0) -> Opinion:
        """Who it is, among the animals that are not `absent`. There must be at least one.

        For each of them, `unmet` more are in the herd and not yet in the gallery.
        """

    def judge_frame(self, look: Array) -> Opinion:
        """The same for a single frame. Only evaluation needs it."""

    def alike(self, one: Array, other: Array) -> bool:
        """Whether two backs, seen one just after the other, are one animal's."""

    def likeness(self, probes: Sequence[Array], backs: Sequence[Array]) -> Array:
        """(probe, back): the log-odds that two visits are one animal's. 0 if it cannot tell."""

    def restored(self, animal: str, earlier: Gallery | None) -> Gallery:
        """Knowing her as `earlier` did, or with none, not at all."""

    def enrolled(self, lessons: Sequence[Lesson]) -> Gallery:
        """After learning from labelled visits."""

    def recalibrated(self, lessons: Sequence[Lesson], trusted: Sequence[Lesson]) -> Gallery:
        """After learning from visits that it named itself. `trusted` are labelled ones."""

    def save(self) -> bytes: ...


class Backbone(Protocol):
    name: str

    def look(self, depth: Depth) -> Array | None:
        """What one frame shows of a back, if anything. Called from several threads."""

    def cut(self, looks: Sequence[Array]) -> list[tuple[int, Array]]:
        """For each animal in an unbroken run of frames: her first frame's place, and her back."""

    def join(self, backs: Sequence[Array]) -> Array:
        """One back from those of a visit's parts."""

    def gallery(self, saved: bytes | None = None) -> Gallery:
        """A saved gallery, or an empty one."""
