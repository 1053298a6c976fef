"""A linear model plus boosted trees, held as plain arrays so that numpy alone can run it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from newsdesk.core.errors import NewsdeskError
from newsdesk.models.arrays import Array
from newsdesk.models.default.features.columns import FeatureTable

DEPTH = 5
_ROWS_AT_ONCE = 2048
_MOST_TREES = 2000


def as_matrix(table: FeatureTable, names: Sequence[str]) -> Array:
    if not table.keys() >= set(names):
        raise NewsdeskError("the model needs features that this version of newsdesk lacks; train again")
    return np.column_stack([table[name] for name in names]).astype(np.float32)


class Booster(Struct, frozen=True, tag=True):
    """logits = bias + (x - centre) · slopes + Σ the value of the leaf that x reaches in each tree.

    The trees' nodes lie in one list. A row goes to `children[node, 0]` when its `feature` is at most `threshold`,
    and a leaf is its own child.
    """

    names: tuple[str, ...]
    centre: Array
    slopes: Array
    bias: Array
    roots: Array
    feature: Array
    threshold: Array
    children: Array
    value: Array

    def is_sound(self, columns: int) -> bool:
        """Whether stored arrays fit together."""
        width, nodes = len(self.names), len(self.feature)
        arrays = (self.centre, self.slopes, self.bias, self.threshold, self.children, self.value)
        shapes = [(width,), (width, columns), (columns,), (nodes,), (nodes, 2), (nodes, columns)]
        indexes = ((self.roots, nodes), (self.children, nodes), (self.feature, width))
        return (
            [array.shape for array in arrays] == shapes
            and self.roots.ndim == self.feature.ndim == 1
            and len(self.roots) <= _MOST_TREES
            and all(array.dtype.kind == "i" and 0 <= array.min() <= array.max() < end for array, end in indexes)
        )

    def predict(self, table: FeatureTable) -> Array:
        return self.logits(as_matrix(table, self.names))

    def logits(self, matrix: Array) -> Array:
        result = self.bias + (matrix - self.centre) @ self.slopes
        for first in range(0, len(matrix), _ROWS_AT_ONCE):
            *_, leaves = self._descend(matrix[first : first + _ROWS_AT_ONCE])
            result[first : first + _ROWS_AT_ONCE] += self.value.take(leaves, 0).sum(1, dtype=np.float32)
        return np.asarray(result)

    def explain(self, table: FeatureTable, columns: Array) -> FeatureTable:
        """What each feature adds to each row's logit in the given column. A split's effect goes to its feature."""
        matrix = as_matrix(table, self.names)
        shares = (matrix - self.centre) * self.slopes.T[columns]
        cells, column = np.arange(len(matrix))[:, None] * matrix.shape[1], columns[:, None]
        for above, below in pairwise(self._descend(matrix)):
            effects = self.value[below, column].astype(float) - self.value[above, column]
            totals = np.bincount((cells + self.feature[above]).ravel(), effects.ravel(), matrix.size)
            shares += totals.reshape(shares.shape)
        return dict(zip(self.names, shares.T, strict=True))

    def _descend(self, matrix: Array) -> Iterator[Array]:
        """The node that each row has reached in each tree, level by level."""
        nodes = np.broadcast_to(self.roots, (len(matrix), len(self.roots)))
        cells = np.arange(len(matrix))[:, None] * matrix.shape[1]
        yield nodes
        for _ in range(DEPTH):
            above = matrix.take(cells + self.feature.take(nodes)) > self.threshold.take(nodes)
            nodes = self.children.take(2 * nodes + above)
            yield nodes
