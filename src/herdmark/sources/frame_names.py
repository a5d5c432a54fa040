"""What a file's name says: its station or camera, its time, and perhaps its animal."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from herdmark.core.errors import HerdmarkError

_CODES = {
    "%Y": r"(?P<Y>19[7-9]\d|20\d\d)",
    "%y": r"(?P<y>\d\d)",
    "%m": r"(?P<m>0[1-9]|1[0-2])",
    "%d": r"(?P<d>[0-3]\d)",
    "%H": r"(?P<H>[0-2]\d)",
    "%M": r"(?P<M>[0-5]\d)",
    "%S": r"(?P<S>[0-5]\d)",
    "%f": r"(?P<f>\d{1,9})",
    "%z": r"(?P<z>Z|[+-]\d\d:?\d\d)",
    "{unix}": r"(?P<unix>\d{1,10}(?:\.\d+)?)",
    "{unix_ms}": r"(?P<unix_ms>\d{1,13}(?:\.\d+)?)",
    "{station}": r"(?P<station>[^/]+?)",
    "{camera}": r"(?P<camera>[^/]+?)",
    "{animal}": r"(?P<animal>[^/]+?)",
    "*": r"[^/]*?",
}
_CALENDAR = r"%Y[-_.]?%m[-_.]?%d[-_T ]?%H[-_:.h]?%M[-_:.m]?%S(?:\.%f)?(?P<z>Z|\+\d\d:?\d\d)?"
_USUAL = re.compile(
    r"(?P<station>.*?)(?<!\d)(?:"
    + re.sub("%.", lambda code: _CODES[code[0]], _CALENDAR)
    + r"|(?P<unix_ms>1\d{12}(?:\.\d+)?)|(?P<unix>1\d{9}(?:\.\d+)?))(?!\d)(?P<rest>.*)"
)
_NOT_A_STATION = re.compile(r"(?i)(?:^|[\W_]+)(?:depth|frame|image|img|cloud)(?=[\W_]|$)")
_NOT_AN_ANIMAL = re.compile(
    r"(?i)(?:cam(?:era)?|station|feeder|pen|day|week|visit|session|batch|part|run|chunk|disk|frames?"
    r"|depth|data|raw|images?|clouds?|train|test|val\w*|unknown|unlabell?ed|unsorted|other)(?:[\W_]*\d+\w?|[\W_]\w)?"
    r"|(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d.*|.*__.*"
)


@dataclass(frozen=True)
class Name:
    station: str | None = None
    moment: datetime | None = None
    serial: int = 0
    """Orders frames of the same second."""
    animal: str | None = None


class Names:
    """Reads names by the usual forms, or by a `pattern` such as `{station}/%Y%m%d-%H%M%S_*`."""

    def __init__(self, pattern: str | None = None) -> None:
        self._pattern = None if pattern is None else _compiled(pattern)

    def read(self, path: str, suffix: str) -> Name:
        """`path` has forward slashes."""
        bare = path.removesuffix(suffix)
        match = self._pattern and (self._pattern.search(path) or self._pattern.search(bare))
        match = match or _USUAL.fullmatch(bare.rpartition("/")[2])
        if not match:
            return Name()
        fields = {name: text for name, text in match.groupdict().items() if text}
        station = fields.get("station") or fields.get("camera", "")
        if match.re is _USUAL:
            station = _NOT_A_STATION.sub("", station).strip("_-. ")
        counter = (
            re.search(r"\d{1,15}", fields.get("rest", ""))
            if match.re is _USUAL
            else re.search(r"\d{1,15}(?=\D*$)", bare)
        )
        return Name(
            station or None,
            _moment(fields),
            int(counter[0]) if counter else 0,
            fields.get("animal"),
        )


def could_be_an_animal(folder: str) -> bool:
    return not _NOT_AN_ANIMAL.fullmatch(folder)


def _compiled(pattern: str) -> re.Pattern[str]:
    parts = re.split(r"(%.|\{\w*\}|\*)", pattern)
    codes = [code for code in parts[1::2] if code != "*"]
    if wrong := [code for code in codes if code not in _CODES or codes.count(code) > 1]:
        raise HerdmarkError(
            f"pattern: {wrong[0]} is unknown or repeated; "
            f"use each of {' '.join(_CODES)} at most once"
        )
    calendar = {"%m", "%d", "%H", "%M", "%S"} <= set(codes) and {"%Y", "%y"} & set(codes)
    if not calendar and not {"{unix}", "{unix_ms}"} & set(codes):
        raise HerdmarkError(
            "pattern: expected a whole time: %Y %m %d %H %M %S, {unix} or {unix_ms}"
        )
    return re.compile(f"(?:^|/){''.join(_CODES.get(part) or re.escape(part) for part in parts)}$")


def _moment(fields: dict[str, str]) -> datetime | None:
    if "unix" in fields or "unix_ms" in fields:
        seconds = float(fields.get("unix") or float(fields["unix_ms"]) / 1000)
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
    year = fields.get("Y") or datetime.strptime(fields["y"], "%y").year
    try:
        return datetime.fromisoformat(
            "{year}-{m}-{d}T{H}:{M}:{S}.{f}{z}".format(**{"year": year, "f": 0, "z": "", **fields})
        )
    except ValueError:
        return None
