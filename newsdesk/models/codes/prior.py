"""Scores for a variable's values from their names and descriptions alone."""

from collections.abc import Sequence

import numpy as np

from newsdesk.core.variables import Unit, Value
from newsdesk.models.arrays import Array
from newsdesk.models.codes.features import ROLE_COLUMNS, Features
from newsdesk.models.codes.subjects import embedded, subjects
from newsdesk.models.default.features.columns import directions
from newsdesk.models.encoder.weights import WIDTH

# What the unit's subject and its words weigh; and for who is speaking, the introduction and the role as well.
_BY_SUBJECT, _BY_WORDS, _BY_INTRODUCTION, _BY_ROLE = 0.7, 0.2, 0.4, 2.5
_JOURNALIST = "journalist", "A news presenter or reporter"
# A value that is less like it than this has nothing to do with roles.
_LEAST_LIKENESS = 0.3


def prior_scores(unit: Unit, wording: Sequence[Value], features: Features) -> Array:
    """A row for each unit and a column for each value. Each row sums to 0."""
    values = np.array([embedded(value.name, value.description) for value in wording])
    apart = directions(values - values.mean(axis=0)).T
    by_subject, by_words = features.subjects @ subjects().shares(values), features.meaning[:, -WIDTH:] @ apart
    scores = _BY_SUBJECT * by_subject + _BY_WORDS * by_words
    if unit in (Unit.TURN, Unit.SPEAKER):
        anchor, reporter, soundbite = features.structure[:, ROLE_COLUMNS].T
        journalistic = (embedded(*_JOURNALIST) @ apart - _LEAST_LIKENESS).clip(min=0)
        by_role = np.outer(anchor + reporter - soundbite, journalistic)
        scores = scores + _BY_INTRODUCTION * features.introduction @ apart + _BY_ROLE * by_role
    return np.asarray(scores - scores.mean(axis=1, keepdims=True))
