"""A RealSense camera in a process of its own, since its SDK hangs after days."""

import time
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from threading import Event
from typing import NamedTuple

from herdmark.core.arrays import Image
from herdmark.core.depth import FRAME_S, Depth
from herdmark.core.errors import HerdmarkError
from herdmark.live.child import Child, SilentChildError, from_parent
from herdmark.sources.realsense import device_frames
from herdmark.sources.recordings import RECORDINGS, recorded_pairs

_PATIENCE_S = 12


class Capture(NamedTuple):
    time: float
    depth: Depth | None
    """None in a recording's pauses."""
    colour: Image | None


def captures(barn: Path, source: str, stop: Callable[[], bool]) -> Generator[Capture]:
    """From `realsense`, `realsense:SERIAL`, or a recording that is played as if it were now."""
    with Child("herdmark.live.capture", barn, source) as child:
        while not stop():
            try:
                message = child.receive(_PATIENCE_S)
            except SilentChildError as error:
                raise HerdmarkError(f"the camera gives no frames: {error}") from None
            if isinstance(message, str):
                raise HerdmarkError(message)
            yield Capture(*message)


def _played(path: Path) -> Iterator[tuple[Depth | None, Image | None]]:
    shift_s, due = None, 0.0
    for recorded, depth, colour in recorded_pairs(path, None):
        shift_s = time.monotonic() - recorded if shift_s is None else shift_s
        while recorded + shift_s - time.monotonic() > FRAME_S + 0.1:
            time.sleep(FRAME_S)
            yield None, None
        if recorded >= due - 0.05:
            time.sleep(max(recorded + shift_s - time.monotonic(), 0))
            due = recorded + FRAME_S
            yield depth, colour
    raise HerdmarkError("the recording has ended")


def main() -> None:
    (barn, source), send = from_parent(Event())
    try:
        for pair in (
            _played(barn / Path(source).expanduser())
            if source.lower().endswith(RECORDINGS)
            else device_frames(source.partition(":")[2].strip())
        ):
            send((round(time.time(), 3), *pair))
    except HerdmarkError as error:
        send(str(error))


if __name__ == "__main__":
    main()
