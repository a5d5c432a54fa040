"""A copy of a network whose convolutions run on bytes, about twice as fast on a processor."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import onnx
from onnx import numpy_helper

from herdmark.core.arrays import Array
from herdmark.networks.runtime import onnxruntime  # type: ignore[attr-defined]
from herdmark.training.fitting import Batch

_BATCHES, _AT_ONCE = 16, 48
_BYTE = {"rmin": np.float32(0), "rmax": np.float32(255)}
_IN_THE_BODY = re.compile(r"/(?!\w*head|context|mix|summary)[^/]+/")
_MOST = 64
"""With larger weights, sums overflow on processors that lack VNNI, and results would differ."""


def quantise(source: Path, target: Path, batches: Iterator[Batch]) -> None:
    """`batches` show the range of each layer. The heads stay exact."""
    from onnxruntime.quantization import QuantType, quantize_static

    # A range is the mean extreme of a few pictures, so that rare ones do not coarsen it.
    pixels = (
        {"pixels": few}
        for shown in (next(iter(batch.values())) for batch in islice(batches, _BATCHES))
        for few in np.array_split(shown, len(shown) // _AT_ONCE or 1)
    )
    folded = _folded(source)
    body = [
        node
        for node in folded.graph.node
        if node.op_type in ("Conv", "Add", "Relu") and _IN_THE_BODY.match(node.name)
    ]
    given, kernels = body[0].input[0], [node.input[1] for node in body if node.op_type == "Conv"]
    weights = {name: numpy_helper.to_array(_tensor(folded, name)) for name in kernels}
    raw = any(node.op_type == "Cast" and given in node.output for node in folded.graph.node)
    quantize_static(
        folded,
        target,
        SimpleNamespace(get_next=lambda: next(pixels, None)),
        per_channel=True,
        reduce_range=True,
        activation_type=QuantType.QUInt8,
        nodes_to_quantize=[node.name for node in body],
        extra_options={
            "CalibMovingAverage": True,
            "TensorQuantOverrides": {given: [_BYTE]} if raw else {},
        },
    )
    model = onnx.load(target)
    for name, own in weights.items():
        _keep_sums(model, name, own)
    for node in model.graph.node if raw else ():  # the pixels are bytes already
        if given in (*node.input, *node.output):
            node.CopyFrom(onnx.helper.make_node("Identity", node.input[:1], node.output))
    del model.graph.value_info[:]
    onnx.save(model, target)


def _folded(source: Path) -> onnx.ModelProto:
    """With each batch norm taken into its convolution."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    with TemporaryDirectory() as scratch:
        options.optimized_model_filepath = f"{scratch}/folded.onnx"
        onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])
        return onnx.load(options.optimized_model_filepath)


def _keep_sums(model: onnx.ModelProto, kernels: str, weights: Array) -> None:
    """Round so that each kernel keeps its sum, or mere brightness would look like an edge."""
    scales = numpy_helper.to_array(_tensor(model, f"{kernels}_scale"))
    sums = np.cumsum(weights.reshape(len(scales), -1) / scales[:, None], 1).round()
    rounded = np.diff(sums, prepend=0).clip(-_MOST, _MOST).astype(np.int8).reshape(weights.shape)
    stored = _tensor(model, f"{kernels}_quantized")
    stored.CopyFrom(numpy_helper.from_array(rounded, stored.name))


def _tensor(model: onnx.ModelProto, name: str) -> onnx.TensorProto:
    return next(tensor for tensor in model.graph.initializer if tensor.name == name)
