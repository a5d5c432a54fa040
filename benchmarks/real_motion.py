"""Naming and tracking on real pigs' motion, with simulated reads, beside ByteTrack."""

import argparse
import subprocess
from collections.abc import Iterator
from datetime import UTC
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.pigs import Pig
from herdmark.core.roster import RosterEntry
from herdmark.core.tags import Reading
from herdmark.core.tracks import Clip, Pen, Sighting
from herdmark.core.truth import TruePigs
from herdmark.metrics.tracks import TrackScore, score_tracks
from herdmark.sources.reels import REEL_S
from herdmark.tracks.positions import positions
from herdmark.workflows.pens.clip_maker import ClipMaker
from herdmark.workflows.pens.naming_tracks import name_tracks

RATE = 25
BURST_S, WRONG = 3, 0.05
Frames = list[tuple[int, TruePigs]]


def true_frames(path: Path, fps: int | None) -> Frames:
    """The keyframes, or frames between them at `fps`. A box that two pigs share is kept once."""
    rows = np.loadtxt(path, delimiter=",")
    rows = rows[np.lexsort((rows[:, 1], rows[:, 0]))]
    keys = np.unique(rows[:, 0]).astype(int) - 1
    boxes = rows[:, 2:6].reshape(len(keys), -1, 4)
    boxes[..., 2:] += boxes[..., :2]
    indices = keys if fps is None else np.arange(keys[0], keys[-1], RATE // fps)
    boxes = np.apply_along_axis(lambda side: np.interp(indices, keys, side), 0, boxes)
    frames = []
    for index, own in zip(indices.tolist(), boxes, strict=True):
        kept = np.sort(np.unique(own, axis=0, return_index=True)[1])
        names = tuple(str(26 + pig) for pig in kept)
        frames.append((index, TruePigs(names, own[kept], np.ones(len(kept)), kept < 0)))
    return frames


def clips_with_reads(frames: Frames, legible: float, seed: int) -> Iterator[Clip]:
    """A tag shows in bursts, read once a second. A wrong burst names a pen-mate throughout."""
    rng, second = np.random.default_rng(seed), -1
    herd = sorted({name for _, pigs in frames for name in pigs.animals})
    showing = dict.fromkeys(herd, "")
    for _, own in groupby(frames, lambda frame: frame[0] // (RATE * REEL_S)):
        maker = ClipMaker(1 / RATE, (1280, 720))
        for index, pigs in own:
            sizes = pigs.boxes[:, 2:] - pigs.boxes[:, :2]
            found = np.hstack([pigs.boxes[:, :2], sizes]).tolist()
            maker.add_pigs(index, index / RATE, [Pig(*box, 0.9) for box in found])
            if second == (second := index // RATE):
                continue
            for name, box, size in zip(pigs.animals, pigs.boxes, sizes, strict=True):
                if showing[name]:
                    showing[name] *= rng.random() > 1 / BURST_S
                elif rng.random() < legible / (1 - legible) / BURST_S:
                    others = [other for other in herd if other != name]
                    showing[name] = str(rng.choice(others)) if rng.random() < WRONG else name
                if showing[name]:
                    x, y = (box[:2] + size * 0.8).tolist()
                    reading = Reading(False, False, 1, {showing[name]: 0.97})
                    maker.add_tag(Sighting(0, x, y, 12, (reading,), None, ()))
        if clip := maker.clip((index + 1) / RATE):
            yield clip


def tracked(frames: Frames, legible: float, seed: int) -> tuple[TrackScore, Array]:
    """The score by the second, and rows of frame, id and box. An id is an animal, or a track."""
    clips, truth = list(clips_with_reads(frames, legible, seed)), dict(frames)
    listed = [RosterEntry(name) for name in sorted({n for _, pigs in frames for n in pigs.animals})]
    numbers = 1 + np.cumsum([0, *(len(clip.pieces) for clip in clips[:-1])])
    namings = name_tracks(clips, numbers.tolist(), Pen(UTC, listed, mirrored=False))
    seconds, rows = {}, []
    for clip, naming in zip(clips, namings, strict=True):
        found = positions(clip, naming)
        indices, named = clip.frames["index"][found["frame"]], found["named"]
        ids = np.where(named["animal"] < 0, 1000 + named["track"], named["animal"])
        rows.append(np.column_stack([indices, ids, found["box"]]))
        for index in clip.frames["index"].tolist():
            own = found[(indices == index) & (named["animal"] >= 0)]
            names = [naming.animals[animal] for animal in own["named"]["animal"]]
            seconds.setdefault(index // RATE, (truth[index], names, own["box"]))
    return score_tracks(seconds.values()), np.concatenate(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truth", type=Path, help=f"MOT keyframes of a video at {RATE} frames/s")
    parser.add_argument("--peer-python", required=True)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for fps in (5, None):
        frames, results = true_frames(options.truth, fps), {}
        print(f"\n{f'{fps} frames/s' if fps else 'keyframes alone'}: {len(frames)} frames")
        for legible in (0.11, 0.03, 0):
            name = f"herdmark, reads in {legible:.0%} of the seconds"
            score, results[name] = tracked(frames, legible, options.seed)
            if legible:
                print(f"{name}: {score.coverage:.1%} named, precision {score.precision:.2%}")
        results["truth"] = np.array(
            [
                (index, int(name), *box)
                for index, pigs in frames
                for name, box in zip(pigs.animals, pigs.boxes, strict=True)
            ]
        )
        with TemporaryDirectory() as folder:
            np.savez(file := Path(folder, "tracks.npz"), **results)
            peer, rate = (
                Path(__file__).with_name("tracks_peer.py"),
                len(frames) * RATE / frames[-1][0],
            )
            print(subprocess.check_output([options.peer_python, peer, file, str(rate)], text=True))


if __name__ == "__main__":
    main()
