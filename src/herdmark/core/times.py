"""Between the time on a barn's wall and seconds since 1970 in UTC."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta, timezone, tzinfo

SET_SINCE = datetime(2005, 1, 1)
"""A clock that shows an earlier time was never set, so it knows no summer time."""
UNDATED_UNTIL = 1e9
"""Video with no date is placed before this time."""
DAY_S, _HALF_AN_HOUR = 86_400, 1800


def seconds(moment: datetime, zone: tzinfo) -> float:
    """A time without a zone is taken to be in `zone`."""
    if moment.tzinfo is None:
        if moment < SET_SINCE:
            zone = timezone(zone.utcoffset(datetime(1970, 1, 1)) or timedelta())
        moment = moment.replace(tzinfo=zone)
    return moment.timestamp()


def is_repeated(moment: datetime, zone: tzinfo) -> bool:
    """Whether the wall clock shows this time twice, on the night that it goes back."""
    return seconds(moment.replace(fold=1), zone) > seconds(moment, zone)


def in_order(moments: Iterable[datetime], zone: tzinfo) -> Iterator[float]:
    """Seconds for times written in order, which tells the repeated hour's passes apart."""
    latest = None
    for moment in moments:
        first = seconds(moment, zone)
        if latest is not None and 0 < latest - first - _HALF_AN_HOUR < 3 * _HALF_AN_HOUR:
            first = max(first, seconds(moment.replace(fold=1), zone))
        latest = first
        yield first


def day_of(at: float, zone: tzinfo) -> date:
    return moment_at(at, zone).date()


def day_start(day: date, zone: tzinfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()


def moment_at(at: float, zone: tzinfo) -> datetime:
    return (datetime.fromisoformat("1970-01-01T00:00Z") + timedelta(seconds=at)).astimezone(zone)


def duration(length_s: float) -> str:
    """For people to read."""
    for unit, unit_s in (("days", DAY_S), ("h", 3600), ("min", 60)):
        if length_s >= 2 * unit_s:
            return f"{length_s / unit_s:.1f} {unit}"
    return f"{length_s:.{int(length_s < 10)}f} s"
