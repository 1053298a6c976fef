"""Kernel ridge regression of the labels, starting from the prior's scores.

    scores(x) = trust · prior(x) + k(x, X) A,    A = (k(X, X) + λI)⁻¹ (Y − trust · prior(X))

Y is one-hot, less 1/values. Holding out a group of examples changes their scores by a closed form, so every
setting can be cross-validated by date at the cost of one inverse.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from newsdesk.core.softmax import softmax
from newsdesk.models.arrays import Array
from newsdesk.models.codes.features import Features

_RIDGE = 0.5
# The weights of the kernel's parts, in the order of `_likenesses`. The first suits what is said, the second who says it
# and the third how it stands in the programme.
_MIXES = ((1, 1, 2, 0, 0), (1, 0.3, 1, 0.7, 0.5), (0.2, 0, 0.2, 0.1, 1))
_TRUSTS = (1.0, 0.5, 0.1)
# What another setting must gain over the usual one in squared error, so that a few labels do not choose it by luck.
_MARGIN = 1.0
# A softmax turns scores into chances. Its scale is drawn to the usual one as if by so many labels.
USUAL_SCALE, _SCALE_PULL = 5.0, 2.0
_SCALES = np.geomspace(0.5, 20, 40)


class Regression(Struct, frozen=True):
    examples: Features
    # A above: a row for each example and a column for each value.
    weights: Array
    mix: tuple[float, ...]
    trust: float
    scale: float

    def correction(self, features: Features) -> Array:
        return np.asarray(_kernel(self.mix, list(_likenesses(features, self.examples))) @ self.weights)


class _Trial(NamedTuple):
    error: float
    mix: tuple[float, ...]
    trust: float
    weights: Array
    held_out: Array


def fit_regression(
    examples: Features, prior: Array, answers: Array, groups: Sequence[object]
) -> tuple[Regression, Array]:
    """The regression, and each example's scores while its group is held out."""
    targets = np.eye(prior.shape[1])[answers] - 1 / prior.shape[1]
    members = [np.flatnonzero([each == group for each in groups]) for group in dict.fromkeys(groups)]
    likenesses, trials = list(_likenesses(examples, examples)), list[_Trial]()
    usual = _MIXES[1 if examples.introduction.any() else 0]
    for mix in _MIXES:
        inverse = np.linalg.inv(_kernel(mix, likenesses) + _RIDGE * np.eye(len(examples)))
        for trust in _TRUSTS:
            weights, held_out = inverse @ (targets - trust * prior), targets.copy()
            for rows in members:
                held_out[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], weights[rows])
            error = float(np.square(held_out - targets).sum()) + _MARGIN * ((mix, trust) != (usual, 1))
            trials.append(_Trial(error, mix, trust, weights, held_out))
    best = min(trials, key=lambda trial: trial.error)
    scale = _calibrated(best.held_out, answers)
    return Regression(examples, best.weights.astype(np.float32), best.mix, best.trust, scale), best.held_out


def _calibrated(scores: Array, answers: Array) -> float:
    def loss(scale: float) -> float:
        chances = softmax(scale * scores)[np.arange(len(answers)), answers]
        return float(_SCALE_PULL * np.log(scale / USUAL_SCALE) ** 2 - np.log(chances + 1e-9).sum())

    return float(min(_SCALES, key=loss))


def _kernel(mix: Sequence[float], likenesses: Sequence[Array]) -> Array:
    return np.asarray(sum(weight * likeness for weight, likeness in zip(mix, likenesses, strict=True)))


def _likenesses(ours: Features, theirs: Features) -> Iterator[Array]:
    yield _gaussian(ours.meaning, theirs.meaning, 0.5)
    yield np.sqrt(ours.subjects) @ np.sqrt(theirs.subjects).T
    yield (ours.terms @ theirs.terms.T).toarray()
    yield _gaussian(ours.introduction, theirs.introduction, 1)
    yield _gaussian(ours.structure, theirs.structure, 1)


def _gaussian(ours: Array, theirs: Array, steepness: float) -> Array:
    ours, theirs = ours.astype(np.float32), theirs.astype(np.float32)
    distances = np.square(ours).sum(axis=1)[:, None] + np.square(theirs).sum(axis=1) - 2 * ours @ theirs.T
    return np.asarray(np.exp(-steepness * distances))
