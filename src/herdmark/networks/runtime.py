"""Running an ONNX file."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

from herdmark.core.arrays import Array
from herdmark.core.digests import digest
from herdmark.core.errors import HerdmarkError

# ONNX Runtime reads this once, as it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

WEIGHTS = Path(__file__).parent / "weights"
_CUDA = "CUDAExecutionProvider"
_sessions, _loading = WeakValueDictionary[tuple[Path, str], Any](), Lock()
"""Cameras share each network, since a session keeps the most memory that it has ever needed."""


def quickest(name: str) -> Path:
    """A shipped network, on bytes unless there is a GPU."""
    gpu = _CUDA in onnxruntime.get_available_providers()
    return WEIGHTS / f"{name}{'' if gpu else '.int8'}.onnx"


@cache
def shipped_digest() -> str:
    files = sorted(WEIGHTS.glob("*.onnx"))
    return digest(b"".join(file.read_bytes() for file in files))


class OnnxModel:
    """A network with one input. It runs on the calling thread, since frames run side by side."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.digest = digest(path.read_bytes())
            with _loading:
                self.session = _sessions.get((path, self.digest)) or _session(path)
                _sessions[path, self.digest] = self.session
        except Exception as error:  # its own errors share no other base
            cause = str(error).rpartition(":")[2].strip() if path.is_file() else "no such file"
            raise HerdmarkError(f"{path}: not an ONNX model that can be run ({cause})") from None
        self._input = self.session.get_inputs()[0].name

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        """Another process loads the file for itself, once."""
        return loaded, (OnnxModel, self.path)

    def __call__(self, batch: Array) -> list[Array]:
        return list(self.session.run(None, {self._input: batch}))


def _session(path: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # it would keep a plan for every size of crop, for ever
    available = onnxruntime.get_available_providers()
    providers = [p for p in (_CUDA, "CPUExecutionProvider") if p in available]
    return onnxruntime.InferenceSession(path, options, providers)


@cache
def loaded(kind: Callable[..., OnnxModel], *arguments: object) -> OnnxModel:
    return kind(*arguments)
