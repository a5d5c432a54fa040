"""How much each animal fed on each day, and on which days that cannot be known."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from herdmark.alerts.sensors import Outage
from herdmark.core.arrays import Array
from herdmark.core.depth import FRAME_S
from herdmark.core.times import SET_SINCE, day_of, day_start
from herdmark.core.visits import Decided
from herdmark.identity.roster import Roster, in_pen
from herdmark.workflows.barn import Barn

_NEARLY_ALL = 0.9
"""A day is whole if the frames cover the hours in which this share of the visits usually fall."""


@dataclass(frozen=True)
class FeedingDays:
    animals: list[str]
    days: list[date]
    seconds: Array
    """Animals by days, at the feeder. NaN where she was not due, or could have fed unseen."""
    kilograms: Array
    """The same from the log, and NaN where it lacks any of her visits."""
    unnamed: Array
    """Each day's visits that are neither a known animal's nor a stranger's."""


def feeding_days(
    barn: Barn,
    visits: Sequence[Decided],
    outages: Sequence[Outage],
    strangers: Collection[str],
    now: float,
) -> FeedingDays:
    """`visits` are in order, and there is at least one."""
    zone, roster = barn.zone, Roster(barn.evidence.roster())
    first = day_of(visits[0].encounter.start, zone)
    days = [first + timedelta(n) for n in range((day_of(now, zone) - first).days + 1)]
    edges = np.array([day_start(day, zone) for day in (*days, days[-1] + timedelta(1))])
    starts = np.array([visit.encounter.start for visit in visits])
    on_day = (np.searchsorted(edges, starts, "right") - 1).clip(0, len(days) - 1)
    animals = sorted({v.decision.animal for v in visits if v.decision.animal} | roster.animals)
    places = {animal: place for place, animal in enumerate(animals)}

    seconds, kilograms, maybe, counts = np.zeros((4, len(animals), len(days)))
    blind, unknown, unnamed = np.zeros((3, len(days)))
    for visit, day in zip(visits, on_day.tolist(), strict=True):
        length_s, said = visit.encounter.end - visit.encounter.start + FRAME_S, visit.claims
        if animal := visit.decision.animal:
            seconds[places[animal], day] += length_s
            kilograms[places[animal], day] += np.nan if visit.intake_kg is None else visit.intake_kg
            counts[places[animal], day] += 1
            continue
        blind[day] += not visit.encounter.usable
        unknown[day] += visit.decision.status in ("unknown", "no_gallery", "too_little")
        unnamed[day] += visit.stranger not in strangers
        closest = None if visit.stranger in strangers else said.closest
        for animal in {said.tag, said.back, said.label, closest} & places.keys():
            maybe[places[animal or ""], day] += length_s

    seen = np.cumsum(counts, 1) > 0
    # Until her back is known, any unknown visit may be hers. So may an unusual number with no back.
    daily = counts.sum(1, keepdims=True) / (counts > 0).sum(1, keepdims=True).clip(1)
    known = np.where(seen, blind - np.median(blind) < daily / 2, unknown == 0)
    known &= _present(barn, roster, animals, days, counts, edges)
    known &= _whole(starts - edges[on_day], on_day, now - edges[-2], len(days))
    for outage in outages:
        if outage.blinds:
            hit = np.array([animal in outage.regulars for animal in animals], bool)[:, None] | ~seen
            known &= ~(hit & (edges[:-1] < outage.end) & (edges[1:] > outage.start))
    kilograms[(maybe > 0) | (counts == 0)] = np.nan
    seconds, kilograms = np.where(known, [seconds + maybe, kilograms], np.nan)
    return FeedingDays(animals, days, seconds, kilograms, unnamed)


def _present(
    barn: Barn, roster: Roster, animals: list[str], days: list[date], counts: Array, edges: Array
) -> Array:
    """Whether each was in a pen with a station all day. On the day of a move, she was not."""
    stations = barn.settings.stations
    entries = roster.on(None).entries
    places = {animal: place for place, animal in enumerate(animals)}
    pens = {own.pen for own in stations.values() if own.pen}
    ordinals = np.array([day.toordinal() for day in days])
    stays = [
        (
            e,
            places[e.animal],
            (e.first_day.toordinal() < ordinals) & (ordinals < e.last_day.toordinal()),
        )
        for e in entries
        if e.animal in places
    ]
    stays = [(e, place, stay | (ordinals < SET_SINCE.toordinal())) for e, place, stay in stays]
    # A pen also has a station if its animals have been seen feeding.
    fed_in = {entry.pen for entry, place, stay in stays if counts[place, stay].any()}
    unlisted = np.array([animal not in roster.animals for animal in animals], bool)
    present = unlisted[:, None] & (np.cumsum(counts, 1) > 0)
    for entry, place, stay in stays:
        if entry.pen in fed_in or any(in_pen(entry, pen) for pen in pens):
            present[place] |= stay
    for said in barn.evidence.statements().values():
        if said.kind == "retire" and said.animal in places:
            present[places[said.animal]] &= edges[1:] < said.start
    return present


def _whole(times_s: Array, on_day: Array, last_s: float, days: int) -> Array:
    """For each day, whether the frames cover it. `times_s` are the visits' times of day."""
    whole = np.ones(days, bool)
    later, earlier = times_s[on_day > 0], times_s[on_day < days - 1]
    whole[0] = len(later) > 0 and (later >= times_s[0]).mean() >= _NEARLY_ALL
    whole[-1] &= len(earlier) > 0 and (earlier <= last_s).mean() >= _NEARLY_ALL
    return whole
