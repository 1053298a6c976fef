"""What each sentence is about, in few enough bytes to travel with its scores."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.suggestion import Suggestion
from newsdesk.models.arrays import Array
from newsdesk.models.default.features.columns import directions
from newsdesk.models.encoder.stored import sentence_vectors
from newsdesk.models.encoder.weights import WIDTH
from newsdesk.models.matching.weights import UsualNews, matcher
from newsdesk.text.tokens import words_of
from newsdesk.transcripts.words import timed_sentences

# A sentence of this many words says half as much as a long one.
_FEW_WORDS = 4
_BYTE = 127


def with_meanings(broadcast: Broadcast, suggestions: Sequence[Suggestion]) -> tuple[Suggestion, ...]:
    """Only scored sentences get one. Their model has read them with the encoder, whose vectors are in the cache."""
    pairs = zip(broadcast.turns, suggestions, strict=True)
    texts = [sentence.text for turn, each in pairs if each.sentences for sentence in timed_sentences(turn)]
    if not texts or len(texts) != sum(len(each.sentences) for each in suggestions):
        return tuple(suggestions)
    found = iter(meanings_of(texts, embeddings_of(broadcast.id, texts), matcher().usual))
    return tuple(
        replace(each, sentences=tuple(replace(scores, meaning=next(found)) for scores in each.sentences))
        for each in suggestions
    )


def embeddings_of(broadcast_id: str, sentences: Sequence[str]) -> Array:
    return directions(sentence_vectors(broadcast_id, sentences)[:, -WIDTH:].astype(np.float32))


def meanings_of(sentences: Sequence[str], embeddings: Array, usual: UsualNews) -> list[bytes]:
    words = np.array([len(words_of(sentence)) for sentence in sentences])
    vectors = (embeddings - usual.mean) @ usual.components * (words / (words + _FEW_WORDS))[:, None]
    return [row.tobytes() for row in np.rint(_BYTE * vectors.clip(-1, 1)).astype(np.int8)]
