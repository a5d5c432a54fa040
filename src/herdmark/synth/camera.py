"""What a barn camera does to a scene."""

import cv2
import numpy as np

from herdmark.core.arrays import Image
from herdmark.synth.brush import as_bytes, blur, stroke
from herdmark.synth.chance import Rng, grain, log_uniform, rotation


def motion_blur(image: Image, length_px: float, turn: float) -> Image:
    reach = int(length_px / 2) + 1
    side = 2 * reach + 1
    end = rotation(turn)[:, 0] * length_px * 2
    path = np.array([-end, end]) + side * 2 - 0.5
    fine = stroke(np.zeros((side * 4, side * 4), np.uint8), [path], 255, 2).astype(np.float32)
    kernel = cv2.resize(fine, (side, side), interpolation=cv2.INTER_AREA)
    return cv2.filter2D(image, -1, kernel / kernel.sum())


def photograph(rng: Rng, scene: Image, defocus_px: float) -> Image:
    """Focus, expose, denoise, sharpen and compress a float `scene` into bytes."""
    u = rng.uniform
    # A lens blurs light, which thins dark print on bright plastic. A codec blurs grey levels.
    image = (
        np.sqrt(blur(scene * scene, defocus_px)) if rng.random() < 0.4 else blur(scene, defocus_px)
    )
    image = image * u(0.75, 1.25) + grain(rng, image.shape) * log_uniform(rng, 0.4, 5)
    image = np.clip(image, 0, 255)
    if rng.random() < 0.4:
        image = cv2.bilateralFilter(image, 5, u(8, 30), 2)
    if rng.random() < (0.8 if defocus_px > 0.6 else 0.45):
        image += (image - blur(image, u(0.8, 2.2))) * log_uniform(rng, 0.3, 2.8)
    gain = log_uniform(rng, 0.25, 1) if rng.random() < 0.3 else 1
    lift = u(0, 50) if rng.random() < 0.2 else 0
    tones = (np.arange(256) / 255) ** log_uniform(rng, 0.7, 1.45) * (255 - lift) * gain + lift
    picture = cv2.LUT(as_bytes(image), tones.astype(np.uint8))
    if rng.random() < 0.15:
        return picture
    _, jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(u(40, 98))])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED))
