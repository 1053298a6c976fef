"""What one training has taught one stage."""

from typing import Any

from msgspec import Struct

from newsdesk.models.arrays import Array
from newsdesk.models.default.learners.booster import Booster
from newsdesk.models.default.learners.hashed_linear import HashedLinearModel


class Layer(Struct, frozen=True):
    """answer = prior_weight · the answer without this layer + own_weight · its learner's."""

    learner: HashedLinearModel | Booster
    # Of the labelled broadcasts that it was trained on.
    languages: tuple[str, ...]
    prior_weight: float = 1.0
    own_weight: float = 1.0

    def correct(self, prior: Array, inputs: Any) -> Array:
        """`inputs` are of the kind that the learner takes."""
        return self.prior_weight * prior + self.own_weight * self.learner.predict(inputs)
