"""From stored encounters to visits: joining those that are one animal's unbroken stay."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from herdmark.core.arrays import Array
from herdmark.core.backbone import Backbone, Gallery
from herdmark.core.visits import Decided, Encounter, Label, Opinion
from herdmark.workflows.barn import Barn

_SCRAP_FRAMES = 2
"""So few frames that are like nobody are taken for a bad view of the animal beside them."""


def corrected(barn: Barn, keys: Iterable[int]) -> list[Encounter]:
    """Encounters of one station, on the corrected clock."""
    parts = [barn.evidence.encounter(key) for key in keys]
    offset = barn.evidence.offset_s(parts[0].station)
    return [replace(e, start=e.start + offset, end=e.end + offset) for e in parts]


def back_of(barn: Barn, stored: Decided) -> Array | None:
    return _joined(corrected(barn, stored.encounter.parts), barn.backbone).back


def joined_visits(
    run: list[Encounter],
    backbone: Backbone,
    gallery: Gallery,
    label_of: Callable[[Encounter], Label | None],
    opinion_of: Callable[[Encounter, Gallery], Opinion | None],
) -> list[Encounter]:
    """`run` are encounters that follow each other with no gap."""

    def continues(group: list[Encounter], part: Encounter, scrap_frames: int) -> bool:
        if len({label.animal for label in map(label_of, (*group[-2:], part)) if label}) > 1:
            return False
        # A frame or two says little, so the comparison is with the best of the latest parts.
        last = max(group[-3:], key=lambda e: e.usable)
        if last.back is None or part.back is None or gallery.alike(last.back, part.back):
            return True
        scrap = min(last, part, key=lambda e: e.usable)
        if scrap.usable > scrap_frames:
            return False
        opinion = opinion_of(scrap, gallery)
        return not opinion or opinion.status != "named"

    for scrap_frames in (0, _SCRAP_FRAMES):
        groups = [[run[0]]]
        for part in run[1:]:
            if continues(groups[-1], part, scrap_frames):
                groups[-1].append(part)
            else:
                groups.append([part])
        run = [_joined(group, backbone) for group in groups]
    return run


def _joined(parts: list[Encounter], backbone: Backbone) -> Encounter:
    if len(parts) == 1:
        return parts[0]
    most = max(part.usable for part in parts)
    backs = [part.back for part in parts if part.back is not None and 4 * part.usable >= most]
    return Encounter(
        parts[0].station,
        parts[0].start,
        max(part.end for part in parts),
        sum(part.frames for part in parts),
        backbone.join(backs) if backs else None,
        sum(part.usable for part in parts),
        tuple(key for part in parts for key in part.parts),
    )
