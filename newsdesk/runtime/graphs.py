"""Writes ONNX networks node by node, with their matrix products in eight bits."""

from collections.abc import Mapping, Sequence
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from onnx import GraphProto, ModelProto, NodeProto, helper, numpy_helper

_CONTRIBUTED = ("DynamicQuantizeMatMul", "MatMulIntegerToFloat", "MultiHeadAttention", "MatMulNBits")
# One bit is left unused, so that the integer sums cannot overflow on processors without VNNI.
LARGEST_WEIGHT = 63
# How far below zero the GELU function goes.
_GELU_DIP = 0.17


class Graph:
    """Constants go to `file` as they come, so that a large network is never in memory. `finish` adds the rest."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._nodes: list[NodeProto] = []
        self._constants = 0

    def add(self, kind: str, *inputs: object, outputs: Sequence[str] = (), **attributes: Any) -> str:
        """Append a node and return its first output. An input that is not a name becomes a constant."""
        names = [entry if isinstance(entry, str) else self._constant(entry) for entry in inputs]
        outputs = outputs or [f"value{len(self._nodes)}"]
        domain = "com.microsoft" if kind in _CONTRIBUTED else None
        self._nodes.append(helper.make_node(kind, names, outputs, domain=domain, **attributes))
        return outputs[0]

    def product(
        self, x: str, matrix: NDArray[Any], bias: object, *, after_gelu: bool = False, coarseness: float = 0
    ) -> str:
        """x · matrixᵀ + bias. Weights are rounded to at least `coarseness` times their row's standard deviation."""
        steps = np.maximum(np.maximum(abs(matrix).max(axis=1), 1e-9) / LARGEST_WEIGHT, coarseness * matrix.std(axis=1))
        rounded = np.rint(matrix.T / steps).astype(np.int8)
        if not after_gelu:
            return self.add("DynamicQuantizeMatMul", x, rounded, steps, "", bias)
        # A few positions have huge values here, and would take the whole range from the rest.
        peaks = self.add("Max", self.add("ReduceMax", x, [2]), np.float32(_GELU_DIP))
        product = self.add("DynamicQuantizeMatMul", self.add("Div", x, peaks), rounded, steps)
        return self.add("Add", self.add("Mul", product, peaks), bias)

    def finish(self, name: str, inputs: Mapping[str, int], outputs: Mapping[str, int]) -> None:
        sources, results = (
            [helper.make_tensor_value_info(*each, None) for each in side.items()] for side in (inputs, outputs)
        )
        graph = helper.make_graph(self._nodes, name, sources, results)
        operators = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        self._file.write(helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString())

    def _constant(self, value: object) -> str:
        self._constants += 1
        tensor = numpy_helper.from_array(np.asarray(value), f"constant{self._constants}")
        # Protocol buffers that follow one another are read as one message.
        self._file.write(ModelProto(graph=GraphProto(initializer=[tensor])).SerializeToString())
        return tensor.name
