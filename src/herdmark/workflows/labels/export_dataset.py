"""`herdmark export dataset`: the frames whose labels would teach the most, pre-labelled."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from herdmark.core.errors import HerdmarkError
from herdmark.formats import number_list
from herdmark.formats.labelling import IMAGES, Prelabelled, write_labels
from herdmark.formats.picture_file import save_picture
from herdmark.tags.mirroring import Mirroring
from herdmark.tags.verdict import best_number
from herdmark.workflows.barn import Barn
from herdmark.workflows.labels.moments import Moment, moments, pictured
from herdmark.workflows.labels.own_examples import save_tag
from herdmark.workflows.models import barn_pipeline
from herdmark.workflows.pens.naming_blocks import named_barn
from herdmark.workflows.watching import PathLike

MOST_FRAMES = 5000
_APART_S = 3


def export_dataset(barn: PathLike, path: PathLike | None = None, *, frames: int = 50) -> Path:
    """Write a new folder, by default `dataset` in the barn, and give its path."""
    out = Path(barn, "dataset") if path is None else Path(path)
    if not 1 <= frames <= MOST_FRAMES:
        raise HerdmarkError(f"expected 1 to {MOST_FRAMES} frames, not {frames}")
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise HerdmarkError(f"{out}: it is not empty, and may hold labels; name a new folder")
    partial, labelled, numbers = out.absolute().with_name(f".{out.resolve().name}.partial"), [], []
    shutil.rmtree(partial, ignore_errors=True)
    with named_barn(Path(barn)) as opened:
        pipeline = barn_pipeline(barn)
        mirroring = _mirroring(opened, found := moments(opened))
        for moment, image in pictured(opened, _most_useful(found, frames)):
            save_picture(partial / IMAGES / (name := f"{moment.stem}.jpg"), image)
            # Tracking looks only at some pigs' tags, and a label that is left out teaches wrongly.
            tags = np.reshape([tag.pose.spot.box for tag in pipeline.look(image)[1]], (-1, 4))
            labelled.append(Prelabelled(name, image.shape[1], image.shape[0], (moment.pigs, tags)))
            for place, (tag, number) in enumerate(moment.tags):
                crop = save_tag(partial / "tags", moment, place, image, tag)
                odds = mirroring[moment.video.camera].apart_from(tag.readings)
                numbers.append((crop, number or best_number(tag.readings, odds)[0]))
    if not labelled:
        raise HerdmarkError(f"{barn}: no frame of its videos could be read")
    if numbers:
        number_list.write_numbers(partial / "tags", numbers)
    write_labels(labelled, partial, out.resolve().name)
    return partial.replace(out)


def _mirroring(barn: Barn, found: Sequence[Moment]) -> dict[str, Mirroring]:
    cameras = {
        name: Mirroring(barn.settings.camera(name).mirrored) for name in barn.videos.cameras()
    }
    for moment in found:
        for tag, _ in moment.tags:
            cameras[moment.video.camera].add(tag.readings)
    return cameras


def _most_useful(found: Sequence[Moment], count: int) -> list[Moment]:
    """The most doubtful of each part of the footage, so that they are unlike each other."""
    chosen: list[Moment] = []
    for places in np.array_split(np.arange(len(found)), count):
        last = chosen[-1] if chosen else None
        apart = [
            moment
            for moment in (found[place] for place in places.tolist())
            if not last or moment.video != last.video or moment.time - last.time >= _APART_S
        ]
        chosen += [max(apart, key=lambda moment: moment.doubts)] if apart else []
    return chosen
