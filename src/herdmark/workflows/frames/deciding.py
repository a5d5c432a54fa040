"""From the evidence in a frame to its rows: mirroring, roster and threshold."""

import math
from dataclasses import dataclass, replace

from herdmark.core.pigs import Pig
from herdmark.core.tags import TagEvidence, TagRead
from herdmark.identity.roster import Roster
from herdmark.tags.colour import colour_name
from herdmark.tags.crops import as_read
from herdmark.tags.mirroring import Mirroring
from herdmark.tags.verdict import digit_chances, likeliest, weigh
from herdmark.workflows.frames.footage import Seen

Evidence = Seen[tuple[list[Pig], list[TagEvidence]]]


@dataclass(frozen=True)
class Judge:
    roster: Roster
    min_confidence: float

    def reads(self, seen: Evidence, mirroring: Mirroring) -> list[TagRead]:
        """A frame's tags, surest first. A tag that only one animal wears is given only once."""
        reads = sorted(
            (self._read(seen, tag, mirroring) for tag in seen.found[1]), key=lambda r: -r.confidence
        )
        present = set()
        for place, read in enumerate(reads):
            if read.number and (wearer := self.roster.wearer(read.number, read.colour)):
                if wearer in present:
                    reads[place] = replace(read, number=None)
                present.add(wearer)
        return reads

    def _read(self, seen: Evidence, tag: TagEvidence, mirroring: Mirroring) -> TagRead:
        numbers, reading = weigh(tag.readings, mirroring.apart_from(tag.readings))
        # The picture alone picks the number. The roster only has a say in how sure it is.
        number, _ = likeliest(numbers)
        confidence = self.roster.confidence(number, numbers)
        line = as_read(tag.pose.line, reading)
        spot, pig = tag.pose.spot, tag.pig
        return TagRead(
            file=seen.file,
            frame=seen.frame,
            time_s=seen.time_s,
            x=spot.x,
            y=spot.y,
            size=spot.size,
            angle=math.degrees(math.atan2(-line[0, 1], line[1, 1])) % 360,
            number=number if number and confidence >= self.min_confidence else None,
            colour=colour_name(tag.plastic, self.roster.colours),
            confidence=confidence,
            left=pig.left if pig else None,
            top=pig.top if pig else None,
            width=pig.width if pig else None,
            height=pig.height if pig else None,
            digits=digit_chances(numbers),
            line=line,
            evidence=tag,
        )
