"""`/health` and `/metrics`."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from herdmark.core.errors import HerdmarkError
from herdmark.formats.settings_file import load_settings
from herdmark.live.retention import RESERVE_BYTES
from herdmark.live.service import Service
from herdmark.live.status import Kind, State
from herdmark.web.site import Here, Site

router = APIRouter(tags=["monitoring"])


@dataclass(frozen=True)
class Part:
    kind: Kind
    name: str
    state: State
    note: str
    since: datetime


@dataclass(frozen=True)
class Health:
    ok: bool
    parts: list[Part]
    warnings: list[str]


def health_of(service: Service) -> Health:
    parts = [
        Part(s.kind, s.name, s.state, s.note, datetime.fromtimestamp(round(s.since), UTC))
        for s in service.statuses()
    ]
    return Health(service.is_well(), parts, list(_warnings(service)))


def _warnings(service: Service) -> Iterator[str]:
    if (free := shutil.disk_usage(service.folder).free) < RESERVE_BYTES:
        yield f"only {free / 1e6:.0f} MB of the disk are free, so no more pictures are stored"
    try:
        now, then = load_settings(service.folder / "barn.toml"), service.settings
    except HerdmarkError as error:
        yield f"{error}; the service goes on with its earlier settings"
        return
    fixed = [(s.sources("camera"), s.sources("station"), s.mqtt, s.web) for s in (now, then)]
    if fixed[0] != fixed[1]:
        yield "the sources, [mqtt] or [web] in barn.toml have changed; restart the service"


@router.get("/health", responses={503: {"model": Health}})
def health(site: Here, response: Response) -> Health:
    """Good only while every device's results are being written, and named."""
    found = health_of(site.service)
    response.status_code = 200 if found.ok else 503
    return found


class _Figures:
    def __init__(self, site: Site) -> None:
        self._site = site

    def collect(self) -> Iterator[Metric]:
        service, labels = self._site.service, ["kind", "name"]
        families: tuple[GaugeMetricFamily | CounterMetricFamily, ...] = (
            GaugeMetricFamily("herdmark_up", "Whether this part is at work.", labels=labels),
            GaugeMetricFamily("herdmark_overloaded", "Whether it skips frames.", labels=labels),
            CounterMetricFamily("herdmark_frames", "Frames analysed.", labels=labels),
            CounterMetricFamily("herdmark_dropped_frames", "Frames not analysed.", labels=labels),
        )
        for s in service.statuses():
            values = s.writing, s.state == "overloaded", s.frames, s.dropped
            for family, value in zip(families, values, strict=True):
                family.add_metric([s.kind, s.name], value)
        yield from families
        yield GaugeMetricFamily("herdmark_healthy", "As /health says.", service.is_well())
        free = shutil.disk_usage(service.folder).free
        yield GaugeMetricFamily("herdmark_disk_free_bytes", "On the barn's disk.", free)
        with self._site.barn() as barn:
            waiting, last = len(barn.outbox) if barn.settings.mqtt else 0, barn.decisions.last_end()
        yield GaugeMetricFamily("herdmark_waiting_messages", "For the broker.", waiting)
        yield GaugeMetricFamily("herdmark_last_visit_timestamp_seconds", "When it ended.", last)


@router.get("/metrics", response_class=Response)
def metrics(site: Here) -> Response:
    """For Prometheus."""
    return Response(generate_latest(_Figures(site)), media_type=CONTENT_TYPE_LATEST)
