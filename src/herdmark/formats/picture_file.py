"""Saving a picture, in the format that its name's ending gives."""

from pathlib import Path

import cv2

from herdmark.core.arrays import Image


def save_picture(path: Path, image: Image) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
