"""What a camera's tags say, once all of them have had a say on whether it mirrors."""

from collections.abc import Sequence

from herdmark.core.tracks import Clip, Pen
from herdmark.identity.herd import Read
from herdmark.tags.colour import colour_name
from herdmark.tags.mirroring import Mirroring
from herdmark.tags.verdict import likeliest, weigh


def settled_reads(clips: Sequence[Clip], pen: Pen) -> tuple[list[Read], bool]:
    """A read for each sighting, and whether the tags show that the camera mirrors."""
    mirroring, colours = Mirroring(pen.mirrored), {e.colour for e in pen.listed or () if e.colour}
    tags = [(float(c.frames["time_s"][tag.frame]), tag) for c in clips for tag in c.sightings]
    for _, tag in tags:
        mirroring.add(tag.readings)
    reads = []
    for time, tag in tags:
        numbers, _ = weigh(tag.readings, mirroring.apart_from(tag.readings))
        colour = colour_name(tag.plastic, colours)
        reads.append(Read(time, tag.x, tag.y, tag.size, numbers, likeliest(numbers)[0], colour))
    return reads, mirroring.discovered
