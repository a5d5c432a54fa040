"""Score the names that a live camera gives at once, beside those that it settles on."""

import argparse
import shutil
from pathlib import Path

from live_barn import FOLDER

import herdmark
from herdmark.synth.busy_pen import BusyPen, PenPlan
from herdmark.workflows.barn import open_barn
from herdmark.workflows.pens.filming import film_pen, score_film
from herdmark.workflows.pens.naming_blocks import name_for_now
from herdmark.workflows.pens.pen_rows import clip_positions


def at_once(folder: Path) -> list[herdmark.Position]:
    """Each clip as it is named when it is the latest. This uses the barn up."""
    rows = []
    with open_barn(folder, "write") as barn:
        (video,), db = barn.videos.every(), barn.transaction
        with db:
            db.execute("CREATE TEMP TABLE later AS SELECT * FROM clips")
            db.executescript("DELETE FROM clips; DELETE FROM namings")
        for key, start, end in db.execute("SELECT key, start, end FROM later").fetchall():
            with db:
                db.execute("INSERT INTO clips SELECT * FROM later WHERE key = ?", (key,))
            name_for_now(barn, video.camera, start, end)
            rows += clip_positions(barn.clips.holding(key), video, barn.zone)
    return rows


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    tags = [str(tag) for tag in range(26, 50)]
    film, folder = FOLDER / "names.mp4", FOLDER / "names"
    truth = film_pen(BusyPen(PenPlan(tags, 900, seed=5)), film, 5)
    shutil.rmtree(folder, ignore_errors=True)
    (roster := FOLDER / "names.csv").write_text("\n".join(["tag", *tags]))
    herdmark.track(film, folder, roster=roster)
    settled = list(herdmark.stored_positions(folder))
    for name, rows in (("settled", settled), ("at once", at_once(folder))):
        score = score_film(truth, rows)
        print(f"{name}: {score.coverage:.1%} rightly named, at {score.precision:.1%} precision")


if __name__ == "__main__":
    main()
