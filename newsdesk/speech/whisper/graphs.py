"""Whisper's published weights as two ONNX networks that suit a CPU.

The exports on the hub hide the cross-attention, which is what times the words. These give that attention, and
do their matrix products in eight bits.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from safetensors import SafetensorError, safe_open

from newsdesk.core.errors import FileError
from newsdesk.runtime.graphs import Graph
from newsdesk.speech.arrays import Floats

_HEAD_SIZE = 64
_BLOCK = 128


class _WhisperGraph(Graph):
    def __init__(self, weights: Path, *, stepwise: bool) -> None:
        super().__init__()
        self._stepwise = stepwise
        try:
            self._file: Any = safe_open(weights, "numpy")
            self.width = len(self.weight("encoder.layer_norm.weight"))
        except SafetensorError as error:
            raise FileError(weights, "these are not Whisper's weights, or they are damaged") from error
        self.heads = self.width // _HEAD_SIZE

    def weight(self, name: str) -> Floats:
        result: Floats = self._file.get_tensor(f"model.{name}").astype(np.float32)
        return result

    def layers(self, half: str) -> list[str]:
        names = self._file.keys()
        count = sum(name.startswith(f"model.{half}") and name.endswith("fc1.weight") for name in names)
        return [f"{half}.layers.{number}" for number in range(count)]

    def norm(self, x: str, name: str) -> str:
        return self.add("LayerNormalization", x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"))

    def linear(self, x: str, name: str, scale: float = 1.0) -> str:
        matrix = self.weight(f"{name}.weight") * scale
        bias = "" if name.endswith(("k_proj", "embed_tokens")) else self.weight(f"{name}.bias") * scale
        if self._stepwise and not name.endswith("embed_tokens"):
            # A scale for each block of weights and of inputs: near exact, and as fast when there are few rows.
            blocks = matrix.reshape(len(matrix), -1, _BLOCK)
            steps = np.maximum(abs(blocks).max(axis=2), 1e-9) / 127
            rounded = (np.rint(blocks / steps[..., None]) + 128).astype(np.uint8)
            sizes = {"K": matrix.shape[1], "N": len(matrix), "block_size": _BLOCK}
            return self.add("MatMulNBits", x, rounded, steps, "", "", bias, bits=8, accuracy_level=4, **sizes)
        return self.product(x, matrix, bias, after_gelu=name.endswith("fc2"))

    def self_attention(self, x: str, layer: str, past: Sequence[str] = (), present: Sequence[str] = ()) -> str:
        normed = self.norm(x, f"{layer}.self_attn_layer_norm")
        inputs = [self.linear(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv"]
        if past:
            inputs += ["", "", "mask", *past]
        mixed = self.add("MultiHeadAttention", *inputs, outputs=[layer, *present], num_heads=self.heads)
        return self.add("Add", x, self.linear(mixed, f"{layer}.self_attn.out_proj"))

    def feed_forward(self, x: str, layer: str) -> str:
        hidden = self.add("Gelu", self.linear(self.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
        return self.add("Add", x, self.linear(hidden, f"{layer}.fc2"))


def write_encoder(weights: Path, target: Path) -> None:
    """From `bands` (1, 80, frames) to the keys and values that each layer of the decoder attends to."""
    graph = _WhisperGraph(weights, stepwise=False)
    x = "bands"
    for stride in (1, 2):
        filters, bias = (graph.weight(f"encoder.conv{stride}.{part}") for part in ("weight", "bias"))
        x = graph.add("Gelu", graph.add("Conv", x, filters, bias, pads=[1, 1], strides=[stride]))
    positions = graph.add("Slice", graph.weight("encoder.embed_positions.weight"), [0], graph.add("Shape", x, start=2))
    x = graph.add("Add", graph.add("Transpose", x, perm=[0, 2, 1]), positions)
    for layer in graph.layers("encoder"):
        x = graph.feed_forward(graph.self_attention(x, layer), layer)
    x = graph.norm(x, "encoder.layer_norm")
    outputs = []
    for number, layer in enumerate(graph.layers("decoder")):
        for part, order in (("k", [0, 2, 1, 3]), ("v", [0, 2, 3, 1])):
            projected = graph.linear(x, f"{layer}.encoder_attn.{part}_proj")
            by_head = graph.add("Reshape", projected, [0, 0, graph.heads, _HEAD_SIZE])
            outputs.append(graph.add("Transpose", by_head, outputs=[f"sound_{part}{number}"], perm=order))
    target.write_bytes(graph.serialised("whisper", {"bands": TensorProto.FLOAT}, outputs))


def write_decoder(weights: Path, alignment_heads: Sequence[Sequence[int]], target: Path) -> None:
    """One step: from `tokens` and `positions` (batch, hypotheses) to `logits`, `attention` and `present_*`."""
    graph = _WhisperGraph(weights, stepwise=True)
    embedded = graph.add("Gather", graph.weight("decoder.embed_tokens.weight").astype(np.float16), "tokens")
    position = graph.add("Gather", graph.weight("decoder.embed_positions.weight"), "positions")
    x = graph.add("Add", graph.add("Cast", embedded, to=TensorProto.FLOAT), position)
    sound, past, present, aligned = [], [], [], []
    for number, layer in enumerate(graph.layers("decoder")):
        sound += [f"sound_{part}{number}" for part in "kv"]
        past += [f"past_{part}{number}" for part in "kv"]
        present += [f"present_{part}{number}" for part in "kv"]
        x = graph.self_attention(x, layer, past[-2:], present[-2:])
        normed = graph.norm(x, f"{layer}.encoder_attn_layer_norm")
        query = graph.linear(normed, f"{layer}.encoder_attn.q_proj", _HEAD_SIZE**-0.5)
        query = graph.add("Reshape", query, [0, 0, graph.heads, _HEAD_SIZE])
        # The sound goes on the left of both products, where onnxruntime reads it in place, at twice the speed.
        scores = graph.add("MatMul", sound[-2], graph.add("Transpose", query, perm=[0, 2, 3, 1]))
        attention = graph.add("Softmax", graph.add("Transpose", scores, perm=[0, 1, 3, 2]))
        if heads := [head for where, head in alignment_heads if where == number]:
            aligned.append(graph.add("Gather", attention, heads, axis=1))
        mixed = graph.add("MatMul", sound[-1], graph.add("Transpose", attention, perm=[0, 1, 3, 2]))
        mixed = graph.add("Reshape", graph.add("Transpose", mixed, perm=[0, 3, 1, 2]), [0, 0, graph.width])
        x = graph.feed_forward(graph.add("Add", x, graph.linear(mixed, f"{layer}.encoder_attn.out_proj")), layer)
    logits = graph.linear(graph.norm(x, "decoder.layer_norm"), "decoder.embed_tokens")
    graph.add("Identity", logits, outputs=["logits"])
    graph.add("ReduceMean", graph.add("Concat", *aligned, axis=1), [1], outputs=["attention"], keepdims=0)
    inputs = {"tokens": TensorProto.INT64, "positions": TensorProto.INT64} | dict.fromkeys(
        ["mask", *sound, *past], TensorProto.FLOAT
    )
    target.write_bytes(graph.serialised("whisper", inputs, ["logits", "attention", *present]))
