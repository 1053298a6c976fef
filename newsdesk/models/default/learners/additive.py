"""A generalised additive model with pairwise terms, whose answers move smoothly with its labels and its inputs."""

import numpy as np
from msgspec import Struct

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.columns import FeatureTable
from newsdesk.models.default.learners.booster import as_matrix

# In standard deviations, where each feature has a soft step, and how steep that is. Saved weights depend on them.
KNOTS, _STEEPNESS = np.array([-1, 0, 1, 2], np.float32), 2
_ROWS_AT_ONCE = 2048


class Terms(Struct, frozen=True):
    """Of z = (x - centre) / scale: tanh(2 · (z - knot)) for each feature and knot, then a product for each pair."""

    centre: Array
    scale: Array
    # Each feature's mean tanh(z), which is taken from it in a product.
    levels: Array
    # Two rows of features' numbers.
    pairs: Array

    @property
    def owners(self) -> Array:
        """The two features of each term. A step has its own twice."""
        return np.hstack([np.tile(np.repeat(np.arange(len(self.centre)), len(KNOTS)), (2, 1)), self.pairs])

    def factors(self, matrix: Array) -> Array:
        return np.asarray(np.tanh((matrix - self.centre) / self.scale) - self.levels)

    def values(self, matrix: Array) -> Array:
        steps = np.repeat((matrix - self.centre) / self.scale, len(KNOTS), 1) - np.tile(KNOTS, len(self.centre))
        factors = self.factors(matrix)
        return np.hstack([np.tanh(_STEEPNESS * steps), factors.take(self.pairs[0], 1) * factors.take(self.pairs[1], 1)])


class AdditiveModel(Struct, frozen=True, tag=True):
    """logits = bias + (the terms' values - means) · slopes."""

    names: tuple[str, ...]
    terms: Terms
    means: Array
    slopes: Array
    bias: Array

    def is_sound(self, columns: int) -> bool:
        """Whether stored arrays fit together."""
        terms, width, pairs = self.terms, len(self.names), self.terms.pairs.size // 2
        count = width * len(KNOTS) + pairs
        arrays = (terms.centre, terms.scale, terms.levels, terms.pairs, self.means, self.slopes, self.bias)
        shapes = [(width,), (width,), (width,), (2, pairs), (count,), (count, columns), (columns,)]
        return (
            [array.shape for array in arrays] == shapes
            and terms.pairs.dtype.kind == "i"
            and pairs <= width**2
            and bool((terms.scale > 0).all() and np.isin(terms.pairs, range(width)).all())
        )

    def predict(self, table: FeatureTable) -> Array:
        return self.logits(as_matrix(table, self.names))

    def logits(self, matrix: Array) -> Array:
        parts = np.array_split(matrix, len(matrix) // _ROWS_AT_ONCE + 1)
        return np.concatenate([self.bias + (self.terms.values(part) - self.means) @ self.slopes for part in parts])

    def explain(self, table: FeatureTable, columns: Array) -> FeatureTable:
        """What each feature adds to each row's logit in the given column. A pair's effect goes half to each."""
        effects = (self.terms.values(as_matrix(table, self.names)) - self.means) * self.slopes.T[columns]
        shares = effects @ np.eye(len(self.names), dtype=np.float32)[self.terms.owners].mean(0)
        return dict(zip(self.names, shares.T, strict=True))
