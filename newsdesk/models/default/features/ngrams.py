"""Words, word pairs and sentence frames, hashed into sparse rows. No word can be read back from them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.columns import Ranges
from newsdesk.text.english import COMMON_WORDS
from newsdesk.text.phrases import NETWORKS

# These stand in for a hash. All hosts share one, as do all networks, so that what is learned holds for other stations.
_START, _END, _HOST, _NUMBER, _NETWORK, _NETWORKS_OWN, _UNCOMMON, _UNCOMMON_ED, _UNCOMMON_ING = range(1, 10)
_FRAME_WORDS = 3
# Large odd multipliers that keep the parts of a code apart. The last, 2⁶⁴ over the golden ratio, scatters the codes.
_PAIR_BASE, _FRAME_BASE, _FIELD_BASE, _SCATTER = 1_000_003, 1009, 7_919_000_001, np.uint64(0x9E3779B97F4A7C15)
_KEY_BITS = 22
# A row is scaled to unit length as if it had so many more n-grams, which keeps a short row from shouting.
_PADDING_NGRAMS = 4


@dataclass(frozen=True)
class NgramRows:
    """A sparse matrix of `count` rows, with `values` at (`rows`, `keys`)."""

    count: int
    rows: Array
    keys: Array
    values: Array


def word_hashes(words: Sequence[str], is_host: Array) -> Array:
    """Two rows: each word's hash, and the same with every uncommon word alike, which leaves the sentence's frame."""
    return np.where(is_host, _HOST, np.array([_hashes(word) for word in words], np.int64).reshape(-1, 2).T)


@lru_cache(maxsize=1 << 16)
def _hashes(word: str) -> tuple[int, int]:
    if word[0].isdigit():
        return _NUMBER, _NUMBER
    if word.removesuffix("'s") in NETWORKS:
        return (_NETWORK, _NETWORK) if word in NETWORKS else (_NETWORKS_OWN, _NETWORKS_OWN)
    code = zlib.crc32(word.encode(errors="replace"))
    blank = _UNCOMMON_ED if word.endswith("ed") else _UNCOMMON_ING if word.endswith("ing") else _UNCOMMON
    return code, code if word in COMMON_WORDS else blank


def ngram_rows(hashes: Array, *fields: Ranges) -> NgramRows:
    """One row for each range of words, from `word_hashes`. Each field has keys of its own."""
    words, frames = hashes
    count = len(fields[0].first)
    parts = []
    for field, ranges in enumerate(fields):
        first, last = np.clip(ranges, 0, len(words))
        sizes = np.maximum(last - first, 0)
        rows = np.repeat(np.arange(count), sizes)
        places = np.arange(len(rows)) - (np.cumsum(sizes) - sizes - first)[rows]
        pairs = np.where(places > first[rows], words[places - 1], _START) * _PAIR_BASE + words[places]
        closings = words[last[sizes > 0] - 1] * _PAIR_BASE + _END
        framed = sum(
            np.where(places - back >= first[rows], frames.take(places - back, mode="clip"), _START) * _FRAME_BASE**back
            for back in range(_FRAME_WORDS)
        )
        codes = np.concatenate([words[places], pairs, -framed, closings]) + field * _FIELD_BASE
        keys = (codes.astype(np.uint64) * _SCATTER >> np.uint64(64 - _KEY_BITS)).astype(np.int64)
        # An n-gram counts once in a row.
        cells = np.sort(np.concatenate([rows, rows, rows, np.flatnonzero(sizes)]) << _KEY_BITS | keys)
        rows, keys = np.divmod(cells[np.diff(cells, prepend=-1) > 0], 1 << _KEY_BITS)
        values = 1 / np.sqrt(np.bincount(rows)[rows] + _PADDING_NGRAMS)
        parts.append((rows.astype(np.int32), keys.astype(np.int32), values.astype(np.float32)))
    return NgramRows(count, *map(np.concatenate, zip(*parts, strict=True)))
