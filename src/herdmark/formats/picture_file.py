"""A picture as a file, as bytes, or within a page."""

import base64
from pathlib import Path

import cv2

from herdmark.core.arrays import Image


def save_picture(path: Path, image: Image) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def as_jpeg(image: Image, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def as_png(image: Image) -> bytes:
    return cv2.imencode(".png", image)[1].tobytes()


def data_address(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
