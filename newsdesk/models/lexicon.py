"""Linear models over hashed words and word pairs. They hold numbers alone, never a word."""

from dataclasses import dataclass

import numpy as np

from newsdesk.models.reading import Array, Reading

_KEY_BITS = 22


@dataclass(frozen=True)
class Bags:
    """A sparse matrix of `count` rows, with `values` at (`rows`, `keys`)."""

    count: int
    rows: Array
    keys: Array
    values: Array


def bags_of(reading: Reading, *ranges: tuple[Array, Array]) -> Bags:
    """One row per pair of bounds, holding the words and word pairs in between. Each range has keys of its own."""
    hashes, frames = reading.hashes
    count = len(ranges[0][0])
    parts = []
    for field, bounds in enumerate(ranges):
        first, last = np.clip(bounds, 0, len(hashes))
        sizes = np.maximum(last - first, 0)
        rows = np.repeat(np.arange(count), sizes)
        places = np.arange(len(rows)) - (np.cumsum(sizes) - sizes - first)[rows]
        # Pairs at the two ends record which word opens the range, and which closes it.
        before = np.where(places > first[rows], hashes[places - 1], 1)
        closing = last[sizes > 0] - 1
        triples = sum(
            np.where(places - back >= first[rows], frames.take(places - back, mode="clip"), 1) * 1009**back
            for back in range(3)
        )
        codes = np.concatenate(
            [hashes[places], before * 1_000_003 + hashes[places], -triples, hashes[closing] * 1_000_003 + 2]
        )
        mixed = (codes + field * 7_919_000_001).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        keys = (mixed >> np.uint64(64 - _KEY_BITS)).astype(np.int64)
        cells = np.sort(np.concatenate([rows, rows, rows, np.flatnonzero(sizes)]) << _KEY_BITS | keys)
        cells = cells[np.diff(cells, prepend=-1) > 0]
        rows = cells >> _KEY_BITS
        values = 1 / np.sqrt(np.bincount(rows)[rows] + 4)
        parts.append((rows.astype(np.int32), (cells % (1 << _KEY_BITS)).astype(np.int32), values.astype(np.float32)))
    return Bags(count, *map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Lexicon:
    """score = bias + Σ value · weights[key]. `keys` is sorted, and not empty."""

    keys: Array
    weights: Array
    bias: Array

    def is_sound(self, columns: int) -> bool:
        """Whether stored arrays fit together."""
        shapes = (self.keys.ndim, self.weights.shape, self.bias.shape)
        return len(self.keys) > 0 and shapes == (1, (len(self.keys), columns), (columns,))

    def predict(self, bags: Bags) -> Array:
        places = np.minimum(np.searchsorted(self.keys, bags.keys), len(self.keys) - 1)
        terms = self.weights[places] * (bags.values * (self.keys[places] == bags.keys))[:, None]
        return np.asarray(
            np.column_stack([np.bincount(bags.rows, column, bags.count) for column in terms.T]) + self.bias
        )
