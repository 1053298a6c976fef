"""Whisper's published weights as two ONNX networks that suit a CPU.

The exports on the hub hide the cross-attention, which is what times the words. These give that attention, and
do their matrix products in eight bits.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import IO

import numpy as np
from onnx import TensorProto
from safetensors import SafetensorError, safe_open

from newsdesk.core.errors import FileError
from newsdesk.runtime.graphs import LARGEST_WEIGHT, Graph
from newsdesk.speech.arrays import Floats

_HEAD_SIZE = 64
_BLOCK = 128
# What the encoder gives each layer of the decoder: keys and values in eight bits, their steps, and the mean value.
_SOUND = {
    "keys": TensorProto.UINT8,
    "values": TensorProto.INT8,
    "key_steps": TensorProto.FLOAT,
    "value_steps": TensorProto.FLOAT,
    "mean": TensorProto.FLOAT,
}
_ONE, _MIDDLE, _TINY = np.float32(1), np.uint8(128), np.float32(1e-9)


class _WhisperGraph(Graph):
    def __init__(self, weights: Path, target: IO[bytes], *, stepwise: bool) -> None:
        super().__init__(target)
        self._weights, self._stepwise = weights, stepwise
        try:
            self.width = len(self.weight("encoder.layer_norm.weight"))
        except SafetensorError as error:
            raise FileError(weights, "these are not Whisper's weights, or they are damaged") from error
        self.heads = self.width // _HEAD_SIZE

    def weight(self, name: str) -> Floats:
        # Opened each time, since whatever was read of an open file stays in memory.
        with safe_open(self._weights, "numpy") as file:
            result: Floats = file.get_tensor(f"model.{name}").astype(np.float32)
        return result

    def layers(self, half: str) -> list[str]:
        with safe_open(self._weights, "numpy") as file:
            names = file.keys()
        count = sum(name.startswith(f"model.{half}") and name.endswith("fc1.weight") for name in names)
        return [f"{half}.layers.{number}" for number in range(count)]

    def norm(self, x: str, name: str) -> str:
        return self.add("LayerNormalization", x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"))

    def linear(self, x: str, name: str, *, biased: bool = True) -> str:
        matrix = self.weight(f"{name}.weight")
        bias = self.weight(f"{name}.bias") if biased else ""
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
        inputs = [self.linear(normed, f"{layer}.self_attn.{part}_proj", biased=part != "k") for part in "qkv"]
        if past:
            inputs += ["", "", "mask", *past]
        mixed = self.add("MultiHeadAttention", *inputs, outputs=[layer, *present], num_heads=self.heads)
        return self.add("Add", x, self.linear(mixed, f"{layer}.self_attn.out_proj"))

    def feed_forward(self, x: str, layer: str) -> str:
        hidden = self.add("Gelu", self.linear(self.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
        return self.add("Add", x, self.linear(hidden, f"{layer}.fc2"))

    def by_head(self, x: str) -> str:
        return self.add("Transpose", self.add("Reshape", x, [0, 0, self.heads, _HEAD_SIZE]), perm=[0, 2, 1, 3])

    def rounded(self, x: str, axis: int, largest: int, zero: np.integer) -> tuple[str, str]:
        """As whole numbers within `largest` of `zero`, and their step, which is shared along the axis."""
        peaks = self.add("Max", self.add("ReduceMax", self.add("Abs", x), [axis]), _TINY)
        steps = self.add("Div", peaks, np.float32(largest))
        return self.add("QuantizeLinear", self.add("Div", x, steps), _ONE, zero), steps

    def cross_attention(self, x: str, layer: str, sound: Sequence[str]) -> tuple[str, str]:
        """The result, and the attention (batch, heads, hypotheses, steps of the sound)."""
        keys, values, key_steps, value_steps, mean = sound
        query = self.linear(self.norm(x, f"{layer}.encoder_attn_layer_norm"), f"{layer}.encoder_attn.q_proj")
        query, steps = self.rounded(self.by_head(self.add("Mul", query, key_steps)), 3, LARGEST_WEIGHT, np.int8(0))
        query, steps = (self.add("Transpose", each, perm=[0, 1, 3, 2]) for each in (query, steps))
        # Keys on the left and values on the right: onnxruntime is two or three times slower the other way round.
        scores = self.add("MatMulIntegerToFloat", keys, query, np.float32(_HEAD_SIZE**-0.5), steps, _MIDDLE)
        attention = self.add("Softmax", self.add("Add", self.add("Transpose", scores, perm=[0, 1, 3, 2]), "sound_mask"))
        peaks = self.add("ReduceMax", attention, [3])
        mixed = self.add(
            "Mul", self.add("DynamicQuantizeMatMul", self.add("Div", attention, peaks), values, _ONE), peaks
        )
        mixed = self.add("Reshape", self.add("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, self.width])
        mixed = self.add("Add", self.add("Mul", mixed, value_steps), mean)
        return self.add("Add", x, self.linear(mixed, f"{layer}.encoder_attn.out_proj")), attention


def write_encoder(weights: Path, pooled_from: int | None, target: IO[bytes]) -> None:
    """From `bands` (1, bands, frames) to what each layer of the decoder attends to.

    From the layer `pooled_from` on, each two steps of the sound are one.
    """
    graph = _WhisperGraph(weights, target, stepwise=False)
    x = "bands"
    for stride in (1, 2):
        filters, bias = (graph.weight(f"encoder.conv{stride}.{part}") for part in ("weight", "bias"))
        x = graph.add("Gelu", graph.add("Conv", x, filters, bias, pads=[1, 1], strides=[stride]))
    positions = graph.add("Slice", graph.weight("encoder.embed_positions.weight"), [0], graph.add("Shape", x, start=2))
    x = graph.add("Add", graph.add("Transpose", x, perm=[0, 2, 1]), positions)
    for number, layer in enumerate(graph.layers("encoder")):
        if number == pooled_from:
            x = graph.add("ReduceMean", graph.add("Reshape", x, [0, -1, 2, graph.width]), [2], keepdims=0)
        x = graph.feed_forward(graph.self_attention(x, layer), layer)
    x = graph.norm(x, "encoder.layer_norm")
    # Softmax ignores the mean key. With the mean value apart, attention too faint for eight bits falls to that.
    mean = graph.add("ReduceMean", x, [1])
    x = graph.add("Sub", x, mean)
    outputs: dict[str, int] = {}
    for number, layer in enumerate(graph.layers("decoder")):
        keys, values = (graph.linear(x, f"{layer}.encoder_attn.{part}_proj", biased=False) for part in "kv")
        keys, key_steps = graph.rounded(keys, 1, 127, _MIDDLE)
        values, value_steps = graph.rounded(values, 1, LARGEST_WEIGHT, np.int8(0))
        matrix, bias = (graph.weight(f"{layer}.encoder_attn.v_proj.{part}") for part in ("weight", "bias"))
        mean_value = graph.add("Add", graph.add("MatMul", mean, matrix.T), bias)
        parts = graph.by_head(keys), graph.by_head(values), key_steps, value_steps, mean_value
        for (name, kind), part in zip(_SOUND.items(), parts, strict=True):
            outputs[graph.add("Identity", part, outputs=[f"{name}{number}"])] = kind
    graph.finish("whisper", {"bands": TensorProto.FLOAT}, outputs)


def write_decoder(weights: Path, alignment_heads: Sequence[Sequence[int]], target: IO[bytes]) -> None:
    """One step: from `tokens` and `positions` (batch, hypotheses) to `logits`, `attention` and `present_*`."""
    graph = _WhisperGraph(weights, target, stepwise=True)
    embedded = graph.add("Gather", graph.weight("decoder.embed_tokens.weight").astype(np.float16), "tokens")
    position = graph.add("Gather", graph.weight("decoder.embed_positions.weight"), "positions")
    x = graph.add("Add", graph.add("Cast", embedded, to=TensorProto.FLOAT), position)
    inputs: dict[str, int] = {"tokens": TensorProto.INT64, "positions": TensorProto.INT64}
    past, present, aligned = [], [], []
    for number, layer in enumerate(graph.layers("decoder")):
        sound = {f"{name}{number}": kind for name, kind in _SOUND.items()}
        inputs |= sound
        past += [f"past_{part}{number}" for part in "kv"]
        present += [f"present_{part}{number}" for part in "kv"]
        x, attention = graph.cross_attention(graph.self_attention(x, layer, past[-2:], present[-2:]), layer, [*sound])
        if heads := [head for where, head in alignment_heads if where == number]:
            aligned.append(graph.add("Gather", attention, heads, axis=1))
        x = graph.feed_forward(x, layer)
    logits = graph.linear(graph.norm(x, "decoder.layer_norm"), "decoder.embed_tokens", biased=False)
    graph.add("Identity", logits, outputs=["logits"])
    graph.add("ReduceMean", graph.add("Concat", *aligned, axis=1), [1], outputs=["attention"], keepdims=0)
    inputs |= dict.fromkeys(["mask", "sound_mask", *past], TensorProto.FLOAT)
    graph.finish("whisper", inputs, dict.fromkeys(["logits", "attention", *present], TensorProto.FLOAT))
