"""Writes ONNX networks node by node, with their matrix products in eight bits."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

_CONTRIBUTED = ("DynamicQuantizeMatMul", "MultiHeadAttention", "MatMulNBits")
# One bit is left unused, so that the integer sums cannot overflow on processors without VNNI.
_LARGEST_WEIGHT = 63
# How far below zero the GELU function goes.
_GELU_DIP = 0.17


class Graph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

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
        steps = np.maximum(np.maximum(abs(matrix).max(axis=1), 1e-9) / _LARGEST_WEIGHT, coarseness * matrix.std(axis=1))
        rounded = np.rint(matrix.T / steps).astype(np.int8)
        if not after_gelu:
            return self.add("DynamicQuantizeMatMul", x, rounded, steps, "", bias)
        # A few positions have huge values here, and would take the whole range from the rest.
        peaks = self.add("Max", self.add("ReduceMax", x, [2]), np.float32(_GELU_DIP))
        product = self.add("DynamicQuantizeMatMul", self.add("Div", x, peaks), rounded, steps)
        return self.add("Add", self.add("Mul", product, peaks), bias)

    def serialised(self, name: str, inputs: Mapping[str, int], outputs: Sequence[str]) -> bytes:
        graph = helper.make_graph(
            self._nodes,
            name,
            [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        operators = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString())

    def _constant(self, value: object) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self._constants)}"))
        return self._constants[-1].name
