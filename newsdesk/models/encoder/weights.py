"""The encoder's file."""

from importlib.resources import files
from pathlib import Path

import numpy as np
from msgspec import Struct

from newsdesk.models.arrays import Array

WEIGHTS = Path(str(files("newsdesk.resources"))) / "encoder" / "weights.npz"
# Raise it with new weights: it outdates cached vectors and every model that was trained on them.
ENCODER_VERSION = "encoder 1"
WIDTH = 384
# Those that it was taught to give like vectors for like meanings.
_LANGUAGES = """ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my
    nb nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"""
LANGUAGES = frozenset(_LANGUAGES.split())


class Codes(Struct, frozen=True):
    """Product quantisation: each slice of a vector is stored as the number of its nearest centre."""

    # (slices, 256, slice width), and (vectors, slices).
    centres: Array
    nearest: Array

    def vectors(self, rows: Array) -> Array:
        return np.asarray(self.centres[np.arange(len(self.centres)), self.nearest[rows]].reshape(len(rows), WIDTH))


class EncoderWeights(Struct, frozen=True):
    # The bytes of a SentencePiece model, whose commonest pieces come first, and of the transformer in ONNX.
    tokenizer: Array
    transformer: Array
    # A piece's embedding is the sum over these. Each codes what the ones before left over, for fewer pieces.
    stages: list[Codes]


def embeddings(stages: list[Codes], pieces: Array) -> Array:
    result = np.zeros((len(pieces), WIDTH), np.float32)
    for stage in stages:
        coded = pieces < len(stage.nearest)
        result[coded] += stage.vectors(pieces[coded])
    return result
