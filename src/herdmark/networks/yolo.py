"""A YOLO detector that Ultralytics exported to ONNX, in the v8, v10 or v11 layout."""

import ast
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.datasets import Stage, wanted_classes
from herdmark.core.errors import HerdmarkError
from herdmark.networks.runtime import OnnxModel, loaded

YOLO_CONFIDENCE = 0.25
_USUAL_PX, _PADDING = 640, 114
_SAME = 0.7
_SAME_DIGIT = 0.5
"""Of two digits that overlap by this much, only one can be there."""


class Found(NamedTuple):
    """Surest first. Boxes are left, top, right and bottom, in the given picture's pixels."""

    boxes: Array
    confidences: Array
    classes: Array


class Yolo(OnnxModel):
    """It gives only the classes that `stage` wants, or those `chosen` by name."""

    def __init__(self, path: Path, stage: Stage, chosen: Collection[str] = ()) -> None:
        super().__init__(path)
        self._made_with, self._stage = (path, stage, tuple(chosen)), stage
        given, noted = (
            self.session.get_inputs()[0],
            self.session.get_modelmeta().custom_metadata_map,
        )
        try:
            names = ast.literal_eval(noted.get("names", "{}"))
            usual = np.resize(ast.literal_eval(noted.get("imgsz", str(_USUAL_PX))), 2).tolist()
            batch, channels, *sides = given.shape
            rows, columns = (
                s if isinstance(s, int) else u for s, u in zip(sides, usual, strict=True)
            )
            self._size, self._channels = (columns, rows), 1 if channels == 1 else 3
            self._batch = batch if isinstance(batch, int) else 1
            self._type = np.float16 if "float16" in given.type else np.float32
            _, height, width = self._run(np.zeros((rows, columns, 3), np.uint8)).shape
        except Exception as error:  # ONNX Runtime's own errors share no other base
            raise HerdmarkError(
                f"{path}: expected a YOLO detector, which takes (1, 3, rows, columns) and gives "
                f"(1, 4 + classes, boxes) or (1, boxes, 6), but it takes {given.shape} ({error})"
            ) from None
        # v10 gives its final boxes as rows. v8 and v11 give a column for every anchor.
        self._final = width == 6 and height != 4 + len(names)
        names = dict(enumerate(names)) if isinstance(names, list) else names
        count = (10 if stage == "digits" else 1) if self._final else height - 4
        self._count = len(names) or count
        names = {key: str(name) for key, name in (names or dict(enumerate(range(count)))).items()}
        self._wanted = wanted_classes(stage, names, path, chosen)

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        return loaded, (Yolo, *self._made_with)

    def detect(self, image: Image, min_confidence: float = YOLO_CONFIDENCE) -> Found:
        """A frame keeps its shape, between bars. A crop is stretched to fit, as in the paper."""
        full, size = np.array(image.shape[1::-1]), np.array(self._size)
        inner = (full * (size / full).min()).round().clip(1) if self._stage == "pigs" else size
        (left, top), (width, height) = (size - inner.astype(int)) // 2, inner.astype(int).tolist()
        canvas = np.full((*self._size[::-1], 3), _PADDING, np.uint8)
        canvas[top : top + height, left : left + width] = np.atleast_3d(
            cv2.resize(image, (width, height))
        )
        out = self._run(canvas)[0].astype(np.float32)
        if self._final:
            boxes, confidences, kinds = out[:, :4], out[:, 4], out[:, 5].astype(int)
        else:
            scores = out[4 : 4 + self._count]
            boxes = np.r_[out[:2] - out[2:4] / 2, out[:2] + out[2:4] / 2].T
            confidences, kinds = scores.max(0), scores.argmax(0)
        boxes = ((boxes - (left, top, left, top)) * np.tile(full / inner, 2)).clip(
            0, np.tile(full, 2)
        )
        kept = np.flatnonzero(
            (confidences >= min_confidence)
            & np.isin(kinds, list(self._wanted))
            & (boxes[:, 2:] > boxes[:, :2]).all(1)
        )
        same = _SAME_DIGIT if self._stage == "digits" else 1 if self._final else _SAME
        corners = np.c_[boxes[kept, :2], boxes[kept, 2:] - boxes[kept, :2]]
        kept = kept[list(cv2.dnn.NMSBoxes(corners.tolist(), confidences[kept].tolist(), 0, same))]
        return Found(
            boxes[kept], confidences[kept], np.array([self._wanted[k] for k in kinds[kept]], int)
        )

    def _run(self, canvas: Image) -> Array:
        planes = canvas.transpose(2, 0, 1)[::-1][: self._channels] / 255
        return self(np.repeat(planes[None].astype(self._type), self._batch, 0))[0]
