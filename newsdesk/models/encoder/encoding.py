"""Runs the encoder. It reads words without case or punctuation, so a recogniser's text reads like a transcript."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from sentencepiece import SentencePieceProcessor

from newsdesk.models.arrays import Array
from newsdesk.models.encoder.weights import ENCODER_VERSION, WEIGHTS, EncoderWeights, embeddings
from newsdesk.models.weights_file import read_weights
from newsdesk.runtime.networks import open_network
from newsdesk.runtime.parallel import in_parallel
from newsdesk.text.scripts import join_text
from newsdesk.text.tokens import words_of, written_words

# A longer sentence is read in parts.
_MOST_PIECES = 126
# About eight hours of speech, in 120 MB.
_SENTENCES_KEPT = 5000


class EncodedSentence(NamedTuple):
    """A state is the middle layer's output followed by the last layer's."""

    # The mean state, whose second half is the published model's sentence embedding.
    mean: Array
    # A state for each of its `written_words`.
    words: Array


class Encoder:
    def __init__(self) -> None:
        weights = read_weights(WEIGHTS, ENCODER_VERSION, EncoderWeights, lambda _: True)
        self._tokenizer = SentencePieceProcessor(model_proto=weights.tokenizer.tobytes())
        self._network = open_network(WEIGHTS, weights.transformer.tobytes())
        self._stages = weights.stages
        self._cached = lru_cache(_SENTENCES_KEPT)(self._encode)

    def encode(self, sentences: Sequence[str]) -> Iterator[EncodedSentence]:
        # One at a time: in a batch, the rounding of each would depend on the others.
        return in_parallel(self._cached, sentences)

    def _encode(self, sentence: str) -> EncodedSentence:
        tokenizer = self._tokenizer
        words = [join_text(words_of(word)) for word in written_words(sentence)]
        pieces = tokenizer.encode(join_text(words), out_type=str)
        numbers = tokenizer.piece_to_id(pieces)
        parts = []
        for first in range(0, len(numbers) or 1, _MOST_PIECES):
            framed = np.array([tokenizer.bos_id(), *numbers[first : first + _MOST_PIECES], tokenizer.eos_id()])
            parts.append(self._network.run(None, {"embeddings": embeddings(self._stages, framed)[None]})[0][0])
        states = np.concatenate([*(part[1:-1] for part in parts), parts[-1][-1:]])
        # A word's state is that of the piece in which it begins.
        piece_ends = list(accumulate(len(piece.replace("▁", "")) for piece in pieces))
        word_starts = [0, *accumulate(len(word.replace(" ", "")) for word in words)][:-1]
        of_words = states[np.searchsorted(piece_ends, word_starts, "right")]
        return EncodedSentence(np.concatenate(parts).mean(0).astype(np.float16), of_words.astype(np.float16))


@cache
def encoder() -> Encoder:
    return Encoder()
