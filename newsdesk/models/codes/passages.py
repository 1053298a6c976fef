"""The words of a turn, speaker, story or broadcast, as a vector of their meaning and a bag of terms."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.columns import directions
from newsdesk.models.encoder.weights import WIDTH
from newsdesk.text.terms import terms_of
from newsdesk.text.tokens import words_of

TERM_KEYS = 1 << 22
# A sentence of this many words says half as much as a long one.
_FEW_WORDS = 4


class Passage(NamedTuple):
    # For each of the encoder's two layers, a vector of length 1. Zeros where there are no words.
    meaning: Array
    # By the hash of each term, from which no word can be read back.
    terms: dict[int, float]


def passage(sentences: Sequence[str], vectors: Array, *, leads: bool = True) -> Passage:
    """News `leads` with its point, so the nth sentence counts 1/√n. The last sentences may come without vectors."""
    words = [words_of(sentence) for sentence in sentences]
    weights = np.arange(1.0, len(words) + 1) ** (-0.5 if leads else 0)
    terms = defaultdict[int, float](float)
    for weight, sentence in zip(weights.tolist(), words, strict=True):
        for term in filter(None, terms_of(sentence)):
            terms[zlib.crc32(term.encode(errors="replace")) % TERM_KEYS] += weight
    lengths = np.array([len(sentence) for sentence in words])
    weights = (weights * lengths / (lengths + _FEW_WORDS))[: len(vectors)]
    return Passage(by_layer(weights @ by_layer(vectors))[0], terms)


def by_layer(vectors: Array) -> Array:
    """Each layer's half of each row scaled to length 1."""
    return directions(vectors.astype(np.float32).reshape(-1, WIDTH)).reshape(-1, 2 * WIDTH)
