"""Naming from pixels on rendered pens, beside the reads alone and the tracker alone."""

import argparse
import pickle
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cut_outs import real_pigs

import herdmark
from herdmark.core.tracks import Pen
from herdmark.core.truth import TruePigs
from herdmark.metrics.tracks import on_her
from herdmark.synth.busy_pen import BusyPen, PenPlan
from herdmark.workflows.barn import open_barn
from herdmark.workflows.pens.filming import film_pen, score_film
from herdmark.workflows.pens.naming_tracks import name_tracks
from herdmark.workflows.pens.pen_rows import Selection, position_rows

FOLDER, FPS = Path("build/benchmark/pens"), 5
PENS = {
    f"{pigs} pigs, {light}": (pigs, light == "night")
    for pigs in (10, 24)
    for light in ("day", "night")
}


def reads_alone(video: Path, numbers: str) -> Iterator[herdmark.Position]:
    """The paper's way: a pig has a name only in a frame in which her tag is read."""
    for tag in herdmark.read(video, numbers=numbers, fps=1):
        if tag.number and tag.left is not None:
            box = tag.left, tag.top, tag.width, tag.height
            yield herdmark.Position(None, "", "", tag.frame, 0, tag.number, *box, None, None)


def tracker_alone(
    truth: Mapping[int, TruePigs], unnamed: Sequence[herdmark.Position]
) -> Iterator[herdmark.Position]:
    """No tag is read. Each pig's first track is given her true name, and keeps it."""
    names: dict[int, str] = {}
    for row in unnamed:
        if row.frame in truth and row.track not in names:
            box = row.left, row.top, row.left + row.width, row.top + row.height
            free = [name for name in truth[row.frame].animals if name not in names.values()]
            fits = on_her(truth[row.frame], free, [box] * len(free))
            if any(fits):
                names[row.track] = free[fits.index(True)]
        yield row._replace(animal=names.get(row.track))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cut-outs", type=Path, help="see cut_outs.py; else pigs are drawn")
    parser.add_argument("--seconds", type=int, default=1200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--girth", type=float, default=PenPlan.girth, help="less makes a crush")
    options = parser.parse_args()
    sprites = real_pigs(options.cut_outs) if options.cut_outs else []
    print("Simulated. Visible animal-seconds rightly named, and precision.")
    print(f"{'':22} visible legible {'herdmark':>14} {'reads alone':>14} {'tracker alone':>14}")
    for place, (name, (pigs, night)) in enumerate(PENS.items()):
        tags, seed = [str(26 + pig) for pig in range(pigs)], 1000 + 4 * options.seed + place
        folder = FOLDER / f"{seed}-{options.seconds}-{options.girth}-{len(sprites)}"
        video, saved, barn = (
            folder / "pen_2026-03-02_08-00-00.mp4",
            folder / "truth",
            folder / "barn",
        )
        if not saved.exists():
            plan = PenPlan(tags, options.seconds, night=night, girth=options.girth, seed=seed)
            saved.write_bytes(pickle.dumps(film_pen(BusyPen(plan, sprites), video, FPS)))
        truth = pickle.loads(saved.read_bytes())
        shutil.rmtree(barn, ignore_errors=True)
        (roster := folder / "roster.csv").write_text("\n".join(["tag", *tags]))
        herdmark.track(video, barn, roster=roster)
        ours = score_film(truth, herdmark.stored_positions(barn))
        scores = (
            ours,
            score_film(truth, reads_alone(video, f"26-{tags[-1]}")),
            score_film(truth, tracker_alone(truth, without_tags(barn))),
        )
        shares = ours.visible / len(truth) / pigs, ours.legible / ours.visible
        print(
            f"{name:22} {shares[0]:7.0%} {shares[1]:7.0%}",
            *(f"{score.coverage:7.1%} {score.precision:6.1%}" for score in scores),
            flush=True,
        )


def without_tags(folder: Path) -> list[herdmark.Position]:
    """The barn's tracks, as motion alone joins them."""
    with open_barn(folder, "write") as barn:
        stored = list(barn.clips.between("pen"))
        namings = name_tracks([c.pigs for c in stored], [c.key for c in stored], Pen(barn.zone))
        for clip, naming in zip(stored, namings, strict=True):
            barn.clips.set_naming(clip, naming)  # never committed
        return list(position_rows(barn, Selection()))


if __name__ == "__main__":
    main()
