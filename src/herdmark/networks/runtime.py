"""Running an ONNX file."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from herdmark.core.arrays import Array

# ONNX Runtime reads this once, as it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

WEIGHTS = Path(__file__).parent / "weights"


@cache
def shipped_digest() -> str:
    files = sorted(WEIGHTS.glob("*.onnx"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


class OnnxModel:
    """A network with one input. It runs on the calling thread, since frames run side by side."""

    def __init__(self, path: Path) -> None:
        self._path = path
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        available = onnxruntime.get_available_providers()
        providers = [p for p in ("CUDAExecutionProvider", "CPUExecutionProvider") if p in available]
        self._session = onnxruntime.InferenceSession(path, options, providers)
        self._input = self._session.get_inputs()[0].name

    def __reduce__(self) -> tuple[Callable[[Path], "OnnxModel"], tuple[Path]]:
        """Another process loads the file for itself, once."""
        return _loaded, (self._path,)

    def __call__(self, batch: Array) -> list[Array]:
        return list(self._session.run(None, {self._input: batch}))


@cache
def _loaded(path: Path) -> OnnxModel:
    return OnnxModel(path)
