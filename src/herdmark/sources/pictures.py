"""Still pictures, from a file or from memory."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageOps, UnidentifiedImageError

from herdmark.core.arrays import Image
from herdmark.core.errors import HerdmarkError, UnreadableFileError

MAX_PIXELS = 80_000_000
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM")


def load_picture(path: Path) -> Image:
    """BGR bytes, turned as the file's EXIF says."""
    too_large = UnreadableFileError(
        path, f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"
    )
    with path.open("rb") as file:
        try:
            picture = Pillow.open(file, formats=_FORMATS)
            if picture.width * picture.height > MAX_PIXELS:
                raise too_large
            ImageOps.exif_transpose(picture, in_place=True)
            if picture.mode.startswith(("I", "F")):  # 10 to 16 bits, from an infrared camera
                return as_bgr(
                    cv2.normalize(
                        np.asarray(picture, np.float32), None, 255, 0, cv2.NORM_INF, cv2.CV_8U
                    )
                )
            rgb = picture if picture.mode == "RGB" else picture.convert("RGB")
            return np.frombuffer(rgb.tobytes("raw", "BGR"), np.uint8).reshape(
                rgb.height, rgb.width, 3
            )
        except UnidentifiedImageError:
            raise UnreadableFileError(path, "not a picture") from None
        except Pillow.DecompressionBombError, Pillow.DecompressionBombWarning:
            raise too_large from None
        except (OSError, SyntaxError, ValueError) as error:
            raise UnreadableFileError(path, f"a damaged picture ({error})") from None


def as_bgr(pixels: Image) -> Image:
    """A caller's grey, BGR or BGRA frame as BGR."""
    channels = 1 if pixels.ndim == 2 else pixels.shape[2] if pixels.ndim == 3 else 0
    if pixels.dtype != np.uint8 or channels not in (1, 3, 4) or not pixels.size:
        raise HerdmarkError(
            "a frame must be uint8 and shaped (rows, columns) or (rows, columns, 3), "
            f"but this is {pixels.dtype} and shaped {pixels.shape}"
        )
    pixels = np.ascontiguousarray(pixels)
    return (
        pixels
        if channels == 3
        else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR if channels == 1 else cv2.COLOR_BGRA2BGR)
    )
