"""Pre-labelled frames, as CVAT and Label Studio import them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from herdmark.core.arrays import Array

IMAGES = "images/default"
CLASSES = ("pig", "tag")
_INTERFACE = """<View>
  <Image name="image" value="$image" zoom="true"/>
  <RectangleLabels name="label" toName="image">
    <Label value="pig"/>
    <Label value="tag"/>
  </RectangleLabels>
</View>
"""


class Prelabelled(NamedTuple):
    name: str
    width: int
    height: int
    boxes: Sequence[Array]
    """For each of `CLASSES`: rows of left, top, right and bottom."""


def write_labels(frames: Sequence[Prelabelled], folder: Path, name: str) -> None:
    """The pictures themselves belong in `IMAGES`. `name` is what the folder will be called."""
    images, tasks, annotations = [], [], list[dict[str, Any]]()
    for number, frame in enumerate(frames, 1):
        size, regions = (frame.width, frame.height), []
        images.append({"id": number, "file_name": frame.name, "width": size[0], "height": size[1]})
        for kind, boxes in enumerate(frame.boxes):
            for left, top, right, bottom in boxes.clip(0, size * 2).astype(float).round(1).tolist():
                box = [left, top, round(right - left, 1), round(bottom - top, 1)]
                if min(box[2:]) > 0:
                    annotations.append(_annotation(len(annotations) + 1, number, kind, box))
                    regions.append(_region(len(annotations), size, kind, box))
        picture = {"image": f"/data/local-files/?d={name}/{IMAGES}/{frame.name}"}
        tasks.append(
            {"data": picture, "predictions": [{"model_version": "herdmark", "result": regions}]}
        )
    categories = [
        {"id": kind, "name": own, "supercategory": ""} for kind, own in enumerate(CLASSES, 1)
    ]
    coco = {
        "info": {"description": "Model-labelled by herdmark"}, "licenses": [],
        "categories": categories, "images": images, "annotations": annotations,
    }  # fmt: skip
    (folder / "annotations").mkdir()
    (folder / "annotations/instances_default.json").write_text(json.dumps(coco))
    (folder / "label-studio.json").write_text(json.dumps(tasks))
    (folder / "label-studio.xml").write_text(_INTERFACE)


def _annotation(number: int, image: int, kind: int, box: list[float]) -> dict[str, Any]:
    return {
        "id": number, "image_id": image, "category_id": kind + 1, "bbox": box,
        "area": round(box[2] * box[3], 1), "segmentation": [], "iscrowd": 0,
    }  # fmt: skip


def _region(number: int, size: tuple[int, int], kind: int, box: list[float]) -> dict[str, Any]:
    shares = (100 * value / side for value, side in zip(box, size * 2, strict=True))
    value = dict(zip(("x", "y", "width", "height"), shares, strict=True))
    return {
        "id": f"box{number}", "type": "rectanglelabels", "from_name": "label", "to_name": "image",
        "original_width": size[0], "original_height": size[1],
        "value": {**value, "rotation": 0, "rectanglelabels": [CLASSES[kind]]},
    }  # fmt: skip
