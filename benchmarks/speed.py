"""Time `herdmark read` beside its fastest peer, on the same 1080p H.264 video."""

import argparse
import json
import subprocess
from pathlib import Path

import av
import cv2
from timing import timed

from herdmark.synth.pen_video import PenVideo
from herdmark.workflows.demo import film

FOLDER = Path("build/benchmark")


def simulated_pen() -> Path:
    """The paper's pen: 24 pigs with tags 26 to 49. Here every tag shows in every frame."""
    path = FOLDER / "pen.mp4"
    if not path.exists():
        film(PenVideo([str(n) for n in range(26, 50)], (1920, 1080), 24), path, 400, 20)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", nargs="?", type=Path, help="1920x1080; simulated if left out")
    parser.add_argument("--peer-python", required=True)
    options = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    video, reads, picture = (
        options.video or simulated_pen(),
        FOLDER / "reads.csv",
        FOLDER / "frame.jpg",
    )
    with av.open(video) as container:
        frames = container.decode(video=0)
        cv2.imwrite(picture, next(frames).to_ndarray(format="bgr24"))
        count = 1 + sum(1 for _ in frames)

    picture_s, _ = timed("read", picture, "-o", reads)
    video_s, megabytes = timed("read", video, "-o", reads)
    rate, tags = count / video_s, len(reads.read_text().splitlines()) - 1
    command = [options.peer_python, Path(__file__).with_name("peer.py"), video, reads, FOLDER]
    peer = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])

    print(f"{video}: {count} frames, {tags / count:.1f} tags a frame")
    print(f"herdmark read, start-up included  {rate:5.1f} frames/s, {megabytes:.0f} MB")
    for name, key in (("YOLO26n and PP-OCR", "whole"), ("YOLO26n alone", "detector")):
        print(f"{name:33} {peer[key]:5.1f} frames/s; herdmark is {rate / peer[key]:.1f}x as fast")
    print(f"one picture, start to exit        {picture_s:5.2f} s")


if __name__ == "__main__":
    main()
