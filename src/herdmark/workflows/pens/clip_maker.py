"""Gathering the pigs and tags of some frames into a clip."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.pigs import Pig
from herdmark.core.tags import Spot
from herdmark.core.tracks import FRAME, PAUSE_S, Clip, Sighting
from herdmark.identity.herd import SURE
from herdmark.pigs.wearer import wearers
from herdmark.tags.verdict import best_number
from herdmark.tracks.follower import Follower
from herdmark.tracks.looks import states


class ClipMaker:
    """Give it each frame's pigs, and then the tags that were seen in that frame."""

    def __init__(self, step_s: float, size: tuple[int, int]) -> None:
        self._step_s, self._size, self._follower = step_s, size, Follower()
        self._frames: list[tuple[int, float, float, Array]] = []
        self._pigs: Sequence[Pig] = ()
        self._boxes_before = 0
        self._runs = np.zeros(0, int)
        self._sightings: list[Sighting] = []
        self._last_reads: dict[int, tuple[str, int]] = {}
        self._cuts: set[tuple[int, int]] = set()

    def add_pigs(
        self, index: int, time_s: float, pigs: Sequence[Pig], image: Image | None = None
    ) -> Array:
        """Gives the run that each lies on."""
        step_s = time_s - self._frames[-1][1] if self._frames else 1.0
        zoom = np.ones(2) if image is None else np.divide(image.shape[1::-1], self._size)
        seen = states(time_s, step_s, pigs, image, zoom)
        self._frames.append((index, time_s, self._step_s, zoom))
        self._boxes_before += len(self._pigs)
        self._pigs, self._runs = pigs, self._follower.add(time_s, seen)
        return self._runs

    def add_tag(self, tag: Sighting) -> int | None:
        """Gives the run of its wearer, if both she and its number are sure."""
        frame, chances = len(self._frames) - 1, wearers(Spot(tag.x, tag.y, tag.size, 1), self._pigs)
        boxes = [(self._boxes_before + i, round(p, 3)) for i, p in chances.items() if p > 0.02]
        x, y, size = np.divide((tag.x, tag.y, tag.size), self._frames[-1][3][[0, 1, 0]]).tolist()
        self._sightings.append(Sighting(frame, x, y, size, tag.readings, tag.plastic, tuple(boxes)))
        number, confidence = best_number(tag.readings)
        run = next((int(self._runs[i]) for i, p in chances.items() if p > 0.8), None)
        if run is None or confidence < SURE:
            return None
        # Should a later read contradict this one, the pigs were swapped somewhere in between.
        earlier, then = self._last_reads.get(run, ("", frame - 1))
        if earlier != number:
            self._cuts |= {(run, then + 1), (run, frame)}
        self._last_reads[run] = number, frame
        return run

    def clip(self, end_s: float) -> Clip | None:
        """The last frame stands for the time until `end_s`. None if there was no frame."""
        if not self._frames:
            return None
        frames = np.array(self._frames, FRAME)
        spans = np.diff(frames["time_s"], append=end_s)
        frames["span_s"] = np.where(spans <= max(PAUSE_S, 2 * self._step_s), spans, self._step_s)
        after_reads = {(run, frame + 1) for run, (_, frame) in self._last_reads.items()}
        boxes, pieces = self._follower.pieces(self._cuts | after_reads)
        sightings = (
            replace(tag, wearers=tuple((int(boxes["piece"][box]), p) for box, p in tag.wearers))
            for tag in self._sightings
        )
        return Clip(frames, boxes, pieces, tuple(sightings))
