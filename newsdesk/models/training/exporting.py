"""From a trained PyTorch module to the ONNX file that ships."""

import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from newsdesk.storage.files import write_atomically

# Smaller arrays, such as biases, are stored whole.
_FEWEST_TO_ROUND = 2000


def export_network(
    module: torch.nn.Module, example: Mapping[str, torch.Tensor], outputs: Sequence[str], path: Path, free_axes: int = 1
) -> None:
    """Inputs take the names in `example`, and may have any length along their first axes. Weights take a byte each."""
    exported = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # The exporter that keeps an LSTM's length free is the older one.
        torch.onnx.export(
            module.eval(),
            tuple(example.values()),
            exported,
            input_names=list(example),
            output_names=outputs,
            dynamic_axes={name: list(range(free_axes)) for name in example},
            opset_version=20,
            dynamo=False,
        )
    model = onnx.load_from_string(exported.getvalue())
    graph = model.graph
    for node in graph.node:
        # These hold the stack trace, with the paths of the machine that exported it.
        node.doc_string = ""
    for tensor in list(graph.initializer):
        name, weights = tensor.name, numpy_helper.to_array(tensor)
        if weights.dtype == np.float32 and weights.size >= _FEWEST_TO_ROUND:
            within = (1, 2, 3) if weights.ndim == 4 else -1
            steps = np.maximum(abs(weights).max(within, keepdims=True), 1e-9) / np.float32(127)
            tensor.CopyFrom(numpy_helper.from_array(np.rint(weights / steps).astype(np.int8), f"{name} rounded"))
            graph.initializer.append(numpy_helper.from_array(steps, f"{name} steps"))
            graph.node.insert(0, helper.make_node("Mul", [f"{name} cast", f"{name} steps"], [name]))
            graph.node.insert(0, helper.make_node("Cast", [tensor.name], [f"{name} cast"], to=onnx.TensorProto.FLOAT))
    write_atomically(path, model.SerializeToString())
