"""What a barn camera does to a scene."""

import cv2
import numpy as np

from herdmark.core.arrays import Image
from herdmark.synth.brush import as_bytes, blur, stroke
from herdmark.synth.chance import Rng, grain, log_uniform, pick, rotation


def motion_blur(image: Image, length_px: float, turn: float) -> Image:
    reach = int(length_px / 2) + 1
    side = 2 * reach + 1
    end = rotation(turn)[:, 0] * length_px * 2
    path = np.array([-end, end]) + side * 2 - 0.5
    fine = stroke(np.zeros((side * 4, side * 4), np.uint8), [path], 255, 2).astype(np.float32)
    kernel = cv2.resize(fine, (side, side), interpolation=cv2.INTER_AREA)
    return cv2.filter2D(image, -1, kernel / kernel.sum())


def stream(rng: Rng, scene: Image) -> Image:
    """A float `scene` as a network camera sends it: soft, smoothed, then heavily sharpened."""
    u = rng.uniform
    image: Image = blur(scene, u(0.5, 1.05)) * u(0.8, 1.2) + grain(rng, scene.shape) * u(0.3, 2.5)
    image = cv2.bilateralFilter(np.clip(image, 0, 255), 5, u(4, 22), 2)
    image = _sharpened(rng, image, u(0.2, 3))
    shoulder = np.tanh(np.maximum(image, 0) / 230) * 290 if rng.random() < 0.5 else image
    deblocked = blur(_compressed(as_bytes(shoulder), u(35, 92)), u(0.3, 0.65))
    return cv2.convertScaleAbs(deblocked, alpha=pick(rng, [1, 1, u(0.45, 1.2)]))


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
        image = _sharpened(rng, image, log_uniform(rng, 0.3, 3.2))
    gain = log_uniform(rng, 0.25, 1) if rng.random() < 0.3 else 1
    lift = u(0, 50) if rng.random() < 0.2 else 0
    tones = (np.arange(256) / 255) ** log_uniform(rng, 0.7, 1.45) * (255 - lift) * gain + lift
    picture = cv2.LUT(as_bytes(image), tones.astype(np.uint8))
    return picture if rng.random() < 0.15 else _compressed(picture, u(40, 98))


def _sharpened(rng: Rng, image: Image, amount: float) -> Image:
    edges = (image - blur(image, rng.uniform(0.8, 2.2))) * amount
    # Many cameras hold back the bright halo, which leaves a dark contour around everything.
    return image + np.minimum(edges, edges * pick(rng, [1, rng.uniform(0.15, 0.7)]))


def _compressed(picture: Image, quality: float) -> Image:
    _, jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(quality)])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED))
