"""Words and word pairs, hashed into sparse rows. No word can be read back from them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.columns import Ranges

# These stand in for a hash.
_START, _END, _NUMBER = 1, 2, 3
# Large odd multipliers that keep the parts of a code apart. The last, 2⁶⁴ over the golden ratio, scatters the codes.
_PAIR_BASE, _FIELD_BASE, _SCATTER = 1_000_003, 7_919_000_001, np.uint64(0x9E3779B97F4A7C15)
_KEY_BITS = 22
# A row is scaled to unit length as if it had so many more n-grams, which keeps a short row from shouting.
_PADDING_NGRAMS = 4


@dataclass(frozen=True)
class SparseRows:
    """A sparse matrix of `count` rows, with `values` at (`rows`, `keys`)."""

    count: int
    rows: Array
    keys: Array
    values: Array


def word_hashes(words: Sequence[str]) -> Array:
    return np.array([_NUMBER if w[0].isdigit() else zlib.crc32(w.encode(errors="replace")) for w in words], np.int64)


def ngram_rows(words: Array, *fields: Ranges) -> SparseRows:
    """One row for each range of words, from `word_hashes`. Each field has keys of its own."""
    count = len(fields[0].first)
    parts = []
    for field, ranges in enumerate(fields):
        first, last = np.clip(ranges, 0, len(words))
        sizes = np.maximum(last - first, 0)
        rows = np.repeat(np.arange(count), sizes)
        places = np.arange(len(rows)) - (np.cumsum(sizes) - sizes - first)[rows]
        pairs = np.where(places > first[rows], words[places - 1], _START) * _PAIR_BASE + words[places]
        closings = words[last[sizes > 0] - 1] * _PAIR_BASE + _END
        codes = np.concatenate([words[places], pairs, closings]) + field * _FIELD_BASE
        keys = (codes.astype(np.uint64) * _SCATTER >> np.uint64(64 - _KEY_BITS)).astype(np.int64)
        # An n-gram counts once in a row.
        cells = np.sort(np.concatenate([rows, rows, np.flatnonzero(sizes)]) << _KEY_BITS | keys)
        rows, keys = np.divmod(cells[np.diff(cells, prepend=-1) > 0], 1 << _KEY_BITS)
        values = 1 / np.sqrt(np.bincount(rows)[rows] + _PADDING_NGRAMS)
        parts.append((rows.astype(np.int32), keys.astype(np.int32), values.astype(np.float32)))
    return SparseRows(count, *map(np.concatenate, zip(*parts, strict=True)))
