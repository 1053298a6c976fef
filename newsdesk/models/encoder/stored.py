"""A broadcast's sentence vectors, kept in the cache so that only new and edited sentences are encoded."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b

import numpy as np

from newsdesk.core.errors import NewsdeskError
from newsdesk.models.arrays import Array
from newsdesk.models.encoder.encoding import encoder
from newsdesk.models.encoder.weights import ENCODER_VERSION, WIDTH
from newsdesk.storage.cache import cache_path
from newsdesk.storage.files import replacing

_ROW = np.dtype([("digest", np.uint64), ("vector", np.float16, 2 * WIDTH)])


def sentence_vectors(broadcast_id: str, sentences: Sequence[str]) -> Array:
    """Each sentence's `EncodedSentence.mean`. They are found by their text, so two broadcasts may share an id."""
    path = cache_path("sentences", ENCODER_VERSION, broadcast_id, suffix=".npy")
    known: dict[int, Array] = {}
    with suppress(OSError, ValueError, EOFError, IndexError):
        stored = np.load(path)
        known = dict(zip(stored["digest"].tolist(), stored["vector"], strict=True))
    digests = [int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest()) for text in sentences]
    if new := {digest: text for digest, text in zip(digests, sentences, strict=True) if digest not in known}:
        known |= zip(new, (each.mean for each in encoder().encode(list(new.values()))), strict=True)
    rows = np.array([(digest, known[digest]) for digest in digests], _ROW)
    if new:
        with suppress(NewsdeskError), replacing(path) as scratch:
            np.save(scratch, rows)
    return np.ascontiguousarray(rows["vector"])
