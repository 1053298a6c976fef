"""Compress the published encoder, 471 MB, into the weights that ship.

`python -m newsdesk.models.training.compress_encoder` downloads it. No broadcast is read.
"""

import re
import unicodedata
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from onnx import TensorProto
from safetensors.numpy import load_file
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from sklearn.cluster import KMeans

from newsdesk.models.arrays import Array
from newsdesk.models.encoder.weights import ENCODER_VERSION, WEIGHTS, WIDTH, Codes, EncoderWeights
from newsdesk.models.weights_file import write_weights
from newsdesk.runtime.graphs import Graph
from newsdesk.text.tokens import combining_marks

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_LAYERS, _HEADS, _POSITIONS = 12, 12, 128
# The layer whose states are given beside the last one's. It knows more of grammar, and the last more of meaning.
_MIDDLE_LAYER = 6
# The rows of the published embeddings for <unk>, <s> and </s>. Every other piece's row is its number plus one.
_SPECIAL_ROWS = (3, 0, 2)
# How many pieces each stage codes, at one bit a dimension.
_STAGE_SIZES, _SLICE, _SAMPLE = (125_000, 50_000, 16_000), 8, 16_000
# Steps of a sixth of a standard deviation pack into under five bits a weight.
_COARSENESS = 1 / 6
# The encoder was not taught these scripts' languages, so their pieces rank lower by this much in log probability.
_UNTAUGHT = re.compile("BENGALI|ETHIOPIC|GURMUKHI|KANNADA|KHMER|LAO|MALAYALAM|ORIYA|SINHALA|TAMIL|TELUGU")
_UNTAUGHT_PENALTY = 1.5


def folded_vocabulary(tokenizer: ModelProto) -> list[int]:
    """Keep the commonest pieces of words, in lower case. Returns each one's row of the published embeddings.

    A piece takes the embedding of its commonest spelling, so "china" keeps the meaning of "China".
    """
    of_words = re.compile(rf"[\w{combining_marks()}▁']+")
    special, spellings = len(_SPECIAL_ROWS), dict[str, tuple[int, float]]()
    for number, piece in sorted(enumerate(tokenizer.pieces), key=lambda entry: -entry[1].score):
        if number >= special and of_words.fullmatch(text := piece.piece.lower()):
            row, score = spellings.get(text, (number + 1, -np.inf))
            spellings[text] = row, float(np.logaddexp(score, piece.score))

    def rank(text: str) -> float:
        return _UNTAUGHT_PENALTY * bool(_UNTAUGHT.match(unicodedata.name(text[-1], ""))) - spellings[text][1]

    kept = sorted(spellings, key=rank)[: _STAGE_SIZES[0] - special]
    del tokenizer.pieces[special:]
    for text in kept:
        tokenizer.pieces.add(piece=text, score=round(spellings[text][1] * 16) / 16)
    # The text arrives normalised.
    tokenizer.normalizer_spec.precompiled_charsmap = b""
    return [*_SPECIAL_ROWS, *(spellings[text][0] for text in kept)]


def quantised(embeddings: Array) -> list[Codes]:
    stages, left = [], embeddings
    for size in _STAGE_SIZES:
        left = left[:size]
        slices = np.split(left, WIDTH // _SLICE, axis=1)
        fitted = [KMeans(256, n_init=1, max_iter=15, random_state=0).fit(each[:: size // _SAMPLE]) for each in slices]
        nearest = np.column_stack([means.predict(each) for means, each in zip(fitted, slices, strict=True)])
        centres = np.stack([means.cluster_centers_ for means in fitted])
        stages.append(Codes(centres.astype(np.float16), nearest.astype(np.uint8)))
        left = left - stages[-1].vectors(np.arange(size))
    return stages


def transformer(weights: Mapping[str, Array]) -> bytes:
    """From `embeddings` (1, pieces, width) to `states` (1, pieces, 2 × width), of the middle layer and the last."""
    graph = Graph(file := BytesIO())

    def linear(x: str, name: str, after_gelu: bool = False) -> str:
        matrix, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return graph.product(x, matrix, bias, after_gelu=after_gelu, coarseness=_COARSENESS)

    def added(x: str, change: str, name: str) -> str:
        scale, shift = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
        return graph.add("LayerNormalization", graph.add("Add", x, change), scale, shift, epsilon=1e-12)

    places = weights["embeddings.position_embeddings.weight"][:_POSITIONS]
    places = places + weights["embeddings.token_type_embeddings.weight"][0]
    used = graph.add("Slice", places, [0], graph.add("Shape", "embeddings", start=1, end=2))
    states = [added("embeddings", used, "embeddings")]
    for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
        parts = [linear(states[-1], f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        mixed = linear(graph.add("MultiHeadAttention", *parts, num_heads=_HEADS), f"{layer}.attention.output.dense")
        x = added(states[-1], mixed, f"{layer}.attention.output")
        hidden = graph.add("Gelu", linear(x, f"{layer}.intermediate.dense"))
        states.append(added(x, linear(hidden, f"{layer}.output.dense", after_gelu=True), f"{layer}.output"))
    graph.add("Concat", states[_MIDDLE_LAYER], states[-1], axis=2, outputs=["states"])
    graph.finish("encoder", {"embeddings": TensorProto.FLOAT}, {"states": TensorProto.FLOAT})
    return file.getvalue()


def main() -> None:
    weights = load_file(hf_hub_download(REPOSITORY, "model.safetensors"))
    tokenizer = ModelProto.FromString(Path(hf_hub_download(REPOSITORY, "sentencepiece.bpe.model")).read_bytes())
    stages = quantised(weights["embeddings.word_embeddings.weight"][folded_vocabulary(tokenizer)])
    packed = (np.frombuffer(content, np.uint8) for content in (tokenizer.SerializeToString(), transformer(weights)))
    write_weights(WEIGHTS, ENCODER_VERSION, EncoderWeights(next(packed), next(packed), stages))


if __name__ == "__main__":
    main()
