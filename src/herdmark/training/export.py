"""From a trained network to the ONNX file that ships, and back."""

import warnings
from pathlib import Path

import onnx
import torch

from herdmark.training.fitting import Network


def export(network: Network, path: Path) -> None:
    example = torch.zeros(network.example_shape, dtype=torch.uint8)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (example,),
            path,
            input_names=["pixels"],
            output_names=list(network.outputs),
            dynamic_axes={"pixels": {axis: f"axis{axis}" for axis in network.free_axes}},
            opset_version=17,
            dynamo=False,
            # Keeps every weight under its own name. ONNX Runtime does the folding as it loads.
            do_constant_folding=False,
        )


def restore(network: Network, path: Path) -> None:
    """Give `network` the weights in a file that `export` wrote."""
    graph = onnx.load(path).graph
    saved = {
        tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in graph.initializer
    }
    # The exporter stores equal tensors once.
    copies = (node for node in graph.node if node.op_type == "Identity" and node.input[0] in saved)
    saved |= {node.output[0]: saved[node.input[0]] for node in copies}
    state = network.state_dict()
    network.load_state_dict(
        {k: v if k.endswith("num_batches_tracked") else saved[k] for k, v in state.items()}
    )
