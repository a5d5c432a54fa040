"""Enrolling the animals whose tags have been read and whose backs are not known yet."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.visits import Decision
from herdmark.workflows.feeders.joining import back_of
from herdmark.workflows.feeders.learning import Learning

_SAME, _DIFFERENT = 3.0, -3.0
"""The log-odds past which two tagged backs are taken to be one animal's, or two animals'."""
_MOST_VISITS = 400


def enrol_by_tag(learning: Learning, doubted: Mapping[str, date]) -> set[tuple[int, ...]]:
    """One sure tag is enough, unless as many say otherwise. Gives the outvoted visits' parts.

    There is work to do only if such a tag was read today, or a profile was `doubted`. What came
    before the day on which it was has no say.
    """
    gallery = learning.gallery
    today = (visit.claims.tag for visit in learning.recent(0))
    if not doubted and all(tag is None or tag in gallery.animals for tag in today):
        return set()
    tagged = [
        visit
        for visit in learning.recent()
        if visit.claims.number
        and visit.claims.tag not in gallery.animals
        and learning.calendar.day_of(visit) >= doubted.get(visit.claims.tag or "", date.min)
        and not (visit.claims.back or visit.claims.label or visit.decision.basis == "person")
        and visit.decision.cause in (None, "outvoted")
        and learning.today.may_teach(visit.encounter)
    ][-_MOST_VISITS:]
    pool = [(v, back) for v in tagged if (back := back_of(learning.barn, v)) is not None]
    if not (lessons := [(visit.claims.tag, back) for visit, back in pool if visit.claims.tag]):
        return set()
    draft, backs = gallery.enrolled(lessons), [back for _, back in pool]
    names = np.array([visit.claims.tag or f"\n{visit.claims.number}" for visit, _ in pool])
    # A misread would upset the draft's odds, but a gallery of next to nobody has none.
    judge = gallery if 2 * len(gallery.animals) >= len(draft.animals) else draft
    upheld = _upheld(names, judge.likeness(backs, backs))
    kept = [(v, back) for (v, back), up in zip(pool, upheld, strict=True) if up and v.claims.tag]
    if len(kept) < len(lessons):
        draft = (
            gallery.enrolled([(v.claims.tag or "", back) for v, back in kept]) if kept else gallery
        )
    learning.gallery = draft
    learning.learned.update(key for visit, _ in kept for key in visit.encounter.parts)
    return {v.encounter.parts for (v, _), up in zip(pool, upheld, strict=True) if not up}


def hold(learning: Learning, outvoted: Collection[tuple[int, ...]]) -> None:
    """Take the name from those that still rest on their tag alone."""
    for visit in learning.recent() if outvoted else ():
        if visit.encounter.parts in outvoted and visit.decision.basis == "tag":
            held = replace(visit, decision=Decision(None, "conflict", cause="outvoted"))
            learning.put([held], learning.calendar.day_of(visit), learning.gallery)


def _upheld(names: Array, likeness: Array) -> Array:
    """Whether more visits bear each one out than put her name on another back, or the reverse."""
    likeness = (likeness + likeness.T) / 2
    np.fill_diagonal(likeness, np.inf)
    namesakes = names[:, None] == names
    support = (namesakes & (likeness > _DIFFERENT)).sum(1)
    rivals = (namesakes & (likeness <= _DIFFERENT)) | (~namesakes & (likeness > _SAME))
    return support > (rivals * support).max(1)
