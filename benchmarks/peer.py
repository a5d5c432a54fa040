"""The fastest assembly of public parts: PyAV, YOLO26n and PP-OCR, on OpenVINO.

Runs in an environment of its own (see the Makefile), started by `speed.py`. No public YOLO weights
know ear tags, so the network has random weights, which cost the same, and the tags' places are
handed in. The peer pays nothing for start-up, for turning tags upright or for finding their text.
"""

import csv
import json
import os
import sys
import time
from collections import defaultdict
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

os.environ.update(OPENVINO_TELEMETRY_OPTOUT="1", YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0")

import av
import cv2
import numpy as np
import openvino as ov

WIDTH, HEIGHT = 1920, 1088
FRAMES = 20


def yolo_file(folder: Path) -> Path:
    path = folder / "yolo26n.onnx"
    if not path.exists():
        os.environ["YOLO_CONFIG_DIR"] = str(folder)
        import torch
        from ultralytics.nn.tasks import DetectionModel

        model = DetectionModel("yolo26n.yaml", nc=2, verbose=False).eval().fuse(verbose=False)
        model.model[-1].export, model.model[-1].format = True, "onnx"
        torch.onnx.export(model, (torch.zeros(1, 3, HEIGHT, WIDTH),), path, dynamo=False)
    return path


def compiled(path: Path, shape: list[int], hint: str) -> ov.CompiledModel:
    """The model, taking bytes with the channels last so that OpenVINO does the conversion."""
    core = ov.Core()
    model = core.read_model(path)
    model.reshape(shape)
    steps = ov.preprocess.PrePostProcessor(model)
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout("NCHW"))
    steps.input().preprocess().convert_element_type(ov.Type.f32).scale(255.0)
    return core.compile_model(steps.build(), "CPU", {"PERFORMANCE_HINT": hint})


def frames_a_second(video: str, tags: dict[int, list], yolo: Path, hint: str) -> float:
    recogniser = next(Path(find_spec("rapidocr").origin).parent.glob("models/*_rec_*.onnx"))
    detections = ov.AsyncInferQueue(compiled(yolo, [1, 3, HEIGHT, WIDTH], hint))
    # A crop 96 px wide is enough for a tag, and far cheaper than PP-OCR's usual 320.
    readings = ov.AsyncInferQueue(compiled(recogniser, [1, 3, 48, 96], hint))
    with av.open(video) as container:
        container.streams.video[0].thread_type = "AUTO"
        for index, frame in enumerate(islice(container.decode(video=0), FRAMES)):
            if index == 4:
                detections.wait_all()
                readings.wait_all()
                start = time.perf_counter()
            image = frame.to_ndarray(format="rgb24")
            padded = cv2.copyMakeBorder(image, 0, HEIGHT - len(image), 0, 0, cv2.BORDER_CONSTANT)
            detections.start_async(padded[None])
            for x, y, size in tags.get(index, ()):
                crop = cv2.getRectSubPix(image, (round(size),) * 2, (x, y))
                readings.start_async(np.asarray(cv2.resize(crop, (96, 48)))[None])
    detections.wait_all()
    readings.wait_all()
    return (index + 1 - 4) / (time.perf_counter() - start)


if __name__ == "__main__":
    video, reads, folder = sys.argv[1:]
    tags = defaultdict(list)
    for row in csv.DictReader(Path(reads).read_text().splitlines()):
        tags[int(row["frame"])].append([float(row[name]) for name in ("x", "y", "size")])
    yolo = yolo_file(Path(folder))
    rates = {
        name: max(frames_a_second(video, places, yolo, hint) for hint in ("LATENCY", "THROUGHPUT"))
        for name, places in (("whole", tags), ("detector", {}))
    }
    print(json.dumps(rates))
