"""Stacking: learn a layer on top of the answers so far, and predict each row from the folds that do not hold it."""

from collections.abc import Callable, Sequence
from typing import TypeVar
from zlib import crc32

import numpy as np
from scipy.optimize import minimize, minimize_scalar

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.columns import FeatureTable
from newsdesk.models.default.features.ngrams import SparseRows
from newsdesk.models.default.learners.booster import as_matrix
from newsdesk.models.default.learners.fitting import (
    fit_additive,
    fit_booster,
    fit_hashed_linear,
    log_loss,
    sparse_matrix,
)
from newsdesk.models.default.learners.layer import FeatureLearner, HashedLinearModel, Layer
from newsdesk.models.default.state import PipelineState
from newsdesk.models.default.tasks import UNKNOWN, Task, is_teachable
from newsdesk.models.folds import NO_FOLD, row_folds

Learner = TypeVar("Learner")

FOLDS = 3
# With this many examples outside the commonest class, a new layer is expected to know as much as the starter.
_EVEN_EXAMPLES = 30
# How strongly the stacking weights are drawn to that expectation, and their bounds.
_EXPECTATION_STRENGTH, _WEIGHT_BOUNDS = 8.0, (0, 1.5)
_MOST_CLASS_WEIGHT = 4
# Past so many rows of one class, more would take memory and teach little.
_MOST_ROWS = 10_000


class TrainingRows:
    """A task's rows of every broadcast, one above the other. `priors` are the answers without the new layer."""

    def __init__(self, task: Task, states: Sequence[PipelineState], priors: Sequence[Array]) -> None:
        classes = [task.classes(state.arrays) for state in states]
        labelled = list(zip(states, classes, strict=True))
        self.classes, self.prior = np.concatenate(classes), np.concatenate(priors)
        self.known = self.classes != UNKNOWN
        self.targets = np.asarray(self.classes[:, None] == (np.arange(task.columns) if task.columns > 1 else 1), float)
        self.weights = np.concatenate(
            [np.full(len(each), state.weight) * task.weights(state.arrays) for state, each in labelled]
        )
        self.folds = row_folds(
            [state.arrays.broadcast for state in states], [each != UNKNOWN for each in classes], FOLDS
        )
        self.languages = tuple(sorted({state.language for state, each in labelled if each.max() != UNKNOWN}))
        self._ends = np.cumsum([len(each) for each in classes])
        # Each broadcast draws its own, so that a row keeps its lot whatever else is labelled or added.
        seeds = (crc32(state.arrays.broadcast.id.encode(errors="replace")) for state in states)
        self._lots = np.concatenate(
            [np.random.default_rng(s).random(len(c)) for s, c in zip(seeds, classes, strict=True)]
        )

    def thinned(self, chosen: Array) -> tuple[Array, Array]:
        """Those rows, or a sample of any very common class, and the weights that make up for it."""
        chances = np.minimum(1, _MOST_ROWS / np.bincount(self.classes[chosen])[self.classes[chosen]])
        kept = self._lots[chosen] < chances
        return chosen[kept], (self.weights[chosen] / chances)[kept]

    def by_broadcast(self, values: Array) -> list[Array]:
        return np.split(values, self._ends[:-1])

    def loss(self, logits: Array) -> float:
        return log_loss(logits[self.known], self.targets[self.known], self.weights[self.known])

    def cross_fit(
        self, fit: Callable[[Array], Learner], predict: Callable[[Learner, Array], Array]
    ) -> tuple[Learner, Array]:
        """A learner fitted to all the labels, and each row's prediction by one that has not seen its fold."""
        whole = fit(np.flatnonzero(self.known))
        out_of_fold = np.zeros(self.prior.shape)
        for fold in np.unique(self.folds):
            inside = self.folds == fold
            if len(rest := np.flatnonzero(self.known & ~inside)):
                out_of_fold[inside] = predict(whole if fold == NO_FOLD else fit(rest), np.flatnonzero(inside))
        return whole, out_of_fold


def stack_linear(inputs: Sequence[SparseRows], rows: TrainingRows) -> tuple[Layer | None, Array]:
    """A linear model, if there is anything to learn, and the out-of-fold scores."""
    if not is_teachable(rows.classes):
        return None, rows.prior
    matrix, keys = sparse_matrix(inputs)
    if not len(keys):
        return None, rows.prior
    weights = rows.weights
    if rows.targets.shape[1] > 1:
        # Roles count equally, so that scores mean the same in a talk show and in a bulletin.
        totals = weights @ rows.targets
        weights = weights * np.minimum(rows.targets @ (totals.mean() / (totals + 1)), _MOST_CLASS_WEIGHT)
    linear, out_of_fold = rows.cross_fit(
        lambda chosen: fit_hashed_linear(matrix[chosen], keys, rows.targets[chosen], weights[chosen]),
        lambda linear, chosen: matrix[chosen] @ linear.weights.astype(np.float32) + linear.bias,
    )
    used = linear.weights.any(1) | (keys == keys[0])
    pruned = HashedLinearModel(keys[used], linear.weights[used], linear.bias)
    return Layer(pruned, rows.languages), out_of_fold


def stack_features(
    tables: Sequence[FeatureTable], rows: TrainingRows, trees: int, from_prior: bool, interacts: bool
) -> tuple[Layer | None, Array]:
    """A learner mixed with the prior by held-out loss, if there is anything to learn, and the out-of-fold logits.

    With `from_prior`, it starts from as much of the prior as the labels bear out. With `trees`, it is a booster.
    """
    if not is_teachable(rows.classes):
        return None, rows.prior
    names, prior = tuple(tables[0]), rows.prior
    matrix = np.concatenate([as_matrix(table, names) for table in tables])
    start = float(minimize_scalar(lambda share: rows.loss(share * prior), bounds=(0, 1)).x) if from_prior else 0.0

    def fit(at: Array) -> FeatureLearner:
        if trees:
            return fit_booster(matrix[at], names, rows.targets[at], rows.weights[at], start * prior[at], trees)
        at, weights = rows.thinned(at)
        return fit_additive(matrix[at], names, rows.targets[at], weights, start * prior[at], interacts)

    learner, out_of_fold = rows.cross_fit(fit, lambda learner, at: learner.logits(matrix[at]))
    own = start * prior + out_of_fold
    examples = rows.known.sum() - np.bincount(rows.classes[rows.known]).max()
    share = examples / (examples + _EVEN_EXAMPLES)
    expected = np.array([1 - share, share])

    def held_out_loss(mix: Array) -> float:
        return rows.loss(mix[0] * prior + mix[1] * own) + _EXPECTATION_STRENGTH * float(np.sum((mix - expected) ** 2))

    # Fitting both weights on held-out answers also calibrates the confidences.
    of_prior, of_own = minimize(held_out_loss, expected, bounds=[_WEIGHT_BOUNDS] * 2).x.tolist()
    return Layer(learner, rows.languages, of_prior + of_own * start, of_own), of_prior * prior + of_own * own
