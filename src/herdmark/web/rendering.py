"""From a template to a page."""

import math
from datetime import datetime
from typing import Any

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from herdmark.core.text import printable
from herdmark.core.times import duration
from herdmark.review.scenes import Box, Scene
from herdmark.web import charts


def _moment(at: datetime | None, form: str = "%Y-%m-%d %H:%M") -> str:
    return "never" if at is None else format(at, form)


def _before(at: datetime | None, now: datetime) -> str:
    return "never" if at is None else f"{duration(max(now.timestamp() - at.timestamp(), 0))} before"


def _neighbours(scene: Scene, track: int) -> list[Box]:
    """The other named pigs, nearest first."""
    own = next((pig.box for pig in scene.pigs if pig.track == track), (0, 0, 0, 0))
    others = (pig for pig in scene.pigs if pig.animal and pig.piece and pig.track != track)
    return sorted(others, key=lambda pig: math.dist(pig.box, own))


_PAGES = Environment(
    loader=PackageLoader("herdmark.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_PAGES.filters |= {
    "moment": _moment,
    "before": _before,
    "duration": duration,
    "percent": lambda share: f"{100 * share:.1f}%",
    "chance": lambda chance: "over 99.9%" if chance > 0.999 else f"{100 * chance:.1f}%",
    "neighbours": _neighbours,
    "timeline": charts.timeline,
    "trends": charts.trends,
}


def page(template: str, *, status: int = 200, **values: Any) -> HTMLResponse:
    text = _PAGES.get_template(f"{template}.html").render(template=template, **values)
    return HTMLResponse(printable(text), status)
