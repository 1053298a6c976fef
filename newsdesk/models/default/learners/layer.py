"""What one training has taught one stage: a linear model over hashed n-grams, or a model over features."""

import numpy as np
from msgspec import Struct

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.ngrams import SparseRows
from newsdesk.models.default.learners.additive import AdditiveModel
from newsdesk.models.default.learners.booster import Booster

# The starter's layers are boosters, and a project's are not.
FeatureLearner = Booster | AdditiveModel


class HashedLinearModel(Struct, frozen=True, tag=True):
    """score = bias + Σ value · weights[key]. It holds numbers alone, never a word. `keys` is sorted, and not empty."""

    keys: Array
    weights: Array
    bias: Array

    def is_sound(self, columns: int) -> bool:
        """Whether stored arrays fit together."""
        shapes = (self.keys.ndim, self.weights.shape, self.bias.shape)
        return len(self.keys) > 0 and shapes == (1, (len(self.keys), columns), (columns,))

    def predict(self, ngrams: SparseRows) -> Array:
        places = np.minimum(np.searchsorted(self.keys, ngrams.keys), len(self.keys) - 1)
        terms = self.weights[places] * (ngrams.values * (self.keys[places] == ngrams.keys))[:, None]
        sums = np.column_stack([np.bincount(ngrams.rows, column, ngrams.count) for column in terms.T])
        return np.asarray(sums + self.bias)


class Layer(Struct, frozen=True):
    """answer = prior_weight · the answer without this layer + own_weight · its learner's."""

    learner: HashedLinearModel | FeatureLearner
    # Of the labelled broadcasts that it was trained on.
    languages: tuple[str, ...]
    prior_weight: float = 1.0
    own_weight: float = 1.0
