"""What a camera's tags say, once all of them have had a say on whether it mirrors."""

from collections.abc import Collection, Sequence

from herdmark.core.tracks import Clip, Pen, Sighting
from herdmark.identity.herd import Read
from herdmark.tags.colour import colour_name
from herdmark.tags.mirroring import Mirroring
from herdmark.tags.verdict import likeliest, weigh


def clips_reads(clips: Sequence[Clip], pen: Pen) -> tuple[list[Read], bool]:
    colours = {entry.colour for entry in pen.listed or () if entry.colour}
    return settled_reads(
        [tag for clip in clips for tag in clip.timed_tags()], pen.mirrored, colours
    )


def settled_reads(
    tags: Sequence[tuple[float, Sighting]], mirrored: bool | None, colours: Collection[str]
) -> tuple[list[Read], bool]:
    """A read for each time and sighting, and whether the tags show that the camera mirrors."""
    mirroring = Mirroring(mirrored)
    for _, tag in tags:
        mirroring.add(tag.readings)
    reads = []
    for time, tag in tags:
        numbers, _ = weigh(tag.readings, mirroring.apart_from(tag.readings))
        colour = colour_name(tag.plastic, colours)
        reads.append(Read(time, tag.x, tag.y, tag.size, numbers, likeliest(numbers)[0], colour))
    return reads, mirroring.discovered
