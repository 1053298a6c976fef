"""Train one step's expert, and predict each of its rows from the folds that do not hold it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.optimize import minimize, minimize_scalar

from newsdesk.models.booster import Booster, as_matrix
from newsdesk.models.fitting import fit_booster, fit_lexicon, log_loss, sparse_matrix
from newsdesk.models.lexicon import Bags, Lexicon
from newsdesk.models.reading import Array, Table
from newsdesk.models.targets import FEWEST_EXAMPLES, UNKNOWN

P = TypeVar("P")

FOLDS = 3
# With this many examples outside the commonest class, a new expert is expected to know as much as the starter.
_EVEN_EXAMPLES = 30
_EXPECTATION_STRENGTH = 8.0


@dataclass(frozen=True)
class Lesson:
    """The rows of every broadcast, one above the other."""

    classes: Array
    weights: Array
    folds: Array
    # The answers without this expert, and whether they come from something trained.
    prior: Array
    informed: bool

    @property
    def known(self) -> Array:
        return np.asarray(self.classes != UNKNOWN)

    @property
    def targets(self) -> Array:
        columns = self.prior.shape[1]
        return np.asarray(self.classes[:, None] == (np.arange(columns) if columns > 1 else 1), float)


@dataclass(frozen=True)
class Learned:
    predictor: Lexicon | Booster
    trust: float
    scale: float
    # For every row, from a predictor that has not seen its fold.
    held_out: Array
    loss: float = 0.0


def is_teachable(classes: Array) -> bool:
    return bool(np.count_nonzero(np.bincount(classes[classes != UNKNOWN]) >= FEWEST_EXAMPLES) >= 2)


def assign_folds(groups: Sequence[str], classes: Sequence[Array]) -> Array:
    """A fold for each row of each broadcast, or -1 for a broadcast without labels.

    A group, such as the broadcasts of one date, stays together if there is another; a lone broadcast is cut in three.
    """
    counts = [np.count_nonzero(each != UNKNOWN) for each in classes]
    members: defaultdict[str, list[int]] = defaultdict(list)
    labelled = [index for index, count in enumerate(counts) if count]
    for index in labelled:
        members[groups[index]].append(index)
    parts = list(members.values()) if len(members) > 1 else [[index] for index in labelled]
    folds = [np.full(len(each), -1) for each in classes]
    sizes = np.zeros(FOLDS)
    for part in sorted(parts, key=lambda part: -sum(counts[index] for index in part)):
        fold = sizes.argmin()
        for index in part:
            sizes[fold] += counts[index]
            thirds = np.maximum(np.cumsum(classes[index] != UNKNOWN) - 1, 0) * FOLDS // counts[index]
            folds[index][:] = fold if len(parts) > 1 else thirds
    return np.concatenate(folds)


def learn_words(bags: Sequence[Bags], lesson: Lesson) -> Learned | None:
    """A lexicon for what the prior gets wrong."""
    matrix, keys = sparse_matrix(bags)
    if not len(keys):
        return None
    errors, weights = lesson.targets - lesson.prior, lesson.weights
    if errors.shape[1] > 1:
        # Roles count equally, so that scores mean the same in a talk show and in a bulletin.
        totals = weights @ lesson.targets
        weights = weights * np.minimum(lesson.targets @ (totals.mean() / (totals + 1)), 4)

    def predict(lexicon: Lexicon, rows: Array) -> Array:
        return np.asarray(matrix[rows] @ lexicon.weights.astype(np.float32) + lexicon.bias)

    lexicon, held_out = _cross_fit(
        lambda rows: fit_lexicon(matrix[rows], keys, errors[rows], weights[rows]), predict, lesson
    )
    used = lexicon.weights.any(1) | (keys == keys[0])
    return Learned(Lexicon(keys[used], lexicon.weights[used], lexicon.bias), 1, 1, lesson.prior + held_out)


# Given the rows to train on: more rows, with their targets and weights.
Tutor = Callable[[Array], tuple[Array, Array, Array]]


def learn_table(tables: Sequence[Table], lesson: Lesson, trees: int, tutor: Tutor | None = None) -> Learned:
    """A booster that starts from the prior as far as the labels bear it out, mixed with the prior by held-out loss."""
    names = np.array(list(tables[0]))
    matrix = np.concatenate([as_matrix(table, names) for table in tables])
    known, prior, targets, weights = lesson.known, lesson.prior, lesson.targets, lesson.weights

    def loss(logits: Array) -> float:
        return log_loss(logits[known], targets[known], weights[known])

    start = minimize_scalar(lambda share: loss(share * prior), bounds=(0, 1)).x if lesson.informed else 0.0

    def fit(rows: Array) -> Booster:
        wanted, weight = targets[rows], weights[rows]
        if tutor:
            rows, wanted, weight = map(np.concatenate, zip((rows, wanted, weight), tutor(rows), strict=True))
        return fit_booster(matrix[rows], names, wanted, weight, start * prior[rows], trees)

    booster, held_out = _cross_fit(fit, lambda booster, rows: booster.logits(matrix[rows]), lesson)
    own = start * prior + held_out
    examples = known.sum() - np.bincount(lesson.classes[known]).max()
    share = examples / (examples + _EVEN_EXAMPLES)
    expected = np.array([1 - share, share])

    def regret(mix: Array) -> float:
        return loss(mix[0] * prior + mix[1] * own) + _EXPECTATION_STRENGTH * float(np.sum((mix - expected) ** 2))

    # Fitting both weights on held-out answers also calibrates the confidences.
    of_prior, of_own = minimize(regret, expected, bounds=[(0, 1.5), (0, 1.5)]).x.tolist()
    mixed = of_prior * prior + of_own * own
    return Learned(booster, of_prior + of_own * start, of_own, mixed, loss(mixed))


def _cross_fit(fit: Callable[[Array], P], predict: Callable[[P, Array], Array], lesson: Lesson) -> tuple[P, Array]:
    """A predictor from all the labels, and each row's prediction by one that has not seen its fold."""
    whole = fit(np.flatnonzero(lesson.known))
    held_out = np.zeros(lesson.prior.shape)
    for fold in np.unique(lesson.folds):
        inside = lesson.folds == fold
        if len(rest := np.flatnonzero(lesson.known & ~inside)):
            held_out[inside] = predict(whole if fold < 0 else fit(rest), np.flatnonzero(inside))
    return whole, held_out
