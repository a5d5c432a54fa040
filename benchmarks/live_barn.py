"""A simulated barn for the service: rendered pens as RTSP streams, and sows in recordings."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from loopback import MediaMtx, Mosquitto, Served, Streamer
from software_camera import write_recording

import herdmark
from herdmark.core.depth import FRAME_S
from herdmark.core.plan import Plan
from herdmark.core.times import DAY_S
from herdmark.synth.busy_pen import BusyPen, PenPlan
from herdmark.synth.feeder import FIRST_DAY, FeederBarn
from herdmark.synth.feeder_tags import FeederTags
from herdmark.workflows.barn import open_barn
from herdmark.workflows.feeders.gathering import gather
from herdmark.workflows.feeders.simulating import simulated_shots
from herdmark.workflows.feeders.visits import settle
from herdmark.workflows.pens.filming import film_pen

FOLDER = Path("build/benchmark/live")
SOWS = Plan(sows=12, stations=3, days=3, visits_a_day=4, width_px=848, clocks_set=True, legible=0.6)
_PEN_S, _EMPTY_S = 240, 12


@dataclass
class LiveBarn:
    served: Served
    rtsp: MediaMtx
    broker: Mosquitto
    streamers: list[Streamer]


def prepare() -> None:
    """Render what is missing: a pen, a barn that knows the sows, and their next day."""
    if not (FOLDER / "pen.mp4").exists():
        pen = BusyPen(PenPlan([str(tag) for tag in range(26, 50)], _PEN_S))
        film_pen(pen, FOLDER / "unfinished.mp4", 5)
        (FOLDER / "unfinished.mp4").replace(FOLDER / "pen.mp4")
    if (FOLDER / "Camera3.db3").exists():
        return
    sows, last_day = FeederBarn(SOWS), FIRST_DAY + (SOWS.days - 1) * DAY_S
    shutil.rmtree(FOLDER / "enrolled", ignore_errors=True)
    with open_barn(FOLDER / "enrolled", "create") as barn:
        gather(barn, (s for s in simulated_shots(sows) if s.time < last_day), herdmark.Watcher())
        settle(barn)
    tags = FeederTags(sows)
    for place, station in enumerate(sows.stations):
        frames, colours, stamps_ms, now = [], [], [], FIRST_DAY
        visits = (v for v in sows.truth if v.start > last_day and v.animal in sows.sows[place::3])
        for visit in (visit for visit in visits if visit.feeder == station):
            for (_, depth), colour in zip(sows.frames(visit), tags.pictures(visit), strict=False):
                frames.append(depth), colours.append(colour), stamps_ms.append(1000 * now)
                now += FRAME_S
            now += _EMPTY_S
        write_recording(FOLDER / f"{station}.db3", frames, stamps_ms, colours=colours)


@contextmanager
def live_barn(name: str, cameras: int, stations: int) -> Iterator[LiveBarn]:
    prepare()
    shutil.rmtree(work := FOLDER.absolute() / name, ignore_errors=True)
    barn = shutil.copytree(FOLDER / "enrolled", work / "barn")
    with ExitStack() as stack:
        rtsp, broker = stack.enter_context(MediaMtx(work)), stack.enter_context(Mosquitto(work))
        names = [f"pen{number + 1}" for number in range(cameras)]
        streamers = [stack.enter_context(Streamer(rtsp, n, FOLDER / "pen.mp4")) for n in names]
        tables = [f'[cameras.{name}]\nsource = "{rtsp.address(name)}"\n' for name in names] + [
            f'[stations.Camera{n}]\nsource = "{FOLDER.absolute()}/Camera{n}.db3"\n'
            for n in range(1, stations + 1)
        ]
        (barn / "barn.toml").write_text("".join([*tables, broker.settings()]))
        yield LiveBarn(stack.enter_context(Served(barn)), rtsp, broker, streamers)
