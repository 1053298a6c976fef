"""Trained classifiers as plain arrays, which predict without scikit-learn. Classes are numbered from 0."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from newsdesk.models.arrays import probabilities

Floats = NDArray[np.float64]

_ROWS_AT_ONCE = 256


def squared_distances(rows: csr_matrix, others: csr_matrix) -> Floats:
    """|x - y|² for every pair. Made in strips, since the sparse product of all rows is larger than the result."""
    row_norms, other_norms = (np.asarray(side.power(2).sum(axis=1)) for side in (rows, others))
    columns = others.T.tocsr()
    result = np.empty((rows.shape[0], others.shape[0]))
    for start in range(0, len(result), _ROWS_AT_ONCE):
        strip = slice(start, start + _ROWS_AT_ONCE)
        result[strip] = row_norms[strip] + other_norms.T - 2 * (rows[strip] @ columns).toarray()
    return np.maximum(result, 0, out=result)


def pair_signs(classes: int) -> Floats:
    """A row for each pair of classes, with +1 at its first class and -1 at its second."""
    unit = np.eye(classes)
    return np.array([unit[first] - unit[second] for first, second in combinations(range(classes), 2)])


@dataclass(frozen=True)
class KernelMachine:
    """An RBF support vector machine for each pair of classes: f(x) = sum of a exp(-gamma |x - s|²) + b."""

    support: csr_matrix
    # A row for each pair of classes. A positive f votes for the pair's first class.
    coefficients: Floats
    intercepts: Floats
    gamma: float
    classes: int

    def predict(self, vectors: csr_matrix) -> tuple[NDArray[np.intp], Floats]:
        """The class with most votes, as in libSVM, and a confidence that rises with its narrowest margin."""
        step = 4 * _ROWS_AT_ONCE
        decisions = self.intercepts + np.concatenate(
            [
                np.exp(-self.gamma * squared_distances(vectors[start : start + step], self.support))
                @ self.coefficients.T
                for start in range(0, vectors.shape[0], step)
            ]
        )
        signs = pair_signs(self.classes)
        winners = (np.where(decisions > 0, 1, -1) @ signs).argmax(axis=1)
        sides = signs.T[winners]
        margins = np.where(sides != 0, decisions * sides, np.inf).min(axis=1)
        return winners, (1 + np.tanh(margins)) / 2

    @cached_property
    def evidence(self) -> Floats:
        """How far each feature speaks for each class, by the kernel's linear term."""
        return np.asarray(pair_signs(self.classes).T @ self.coefficients @ self.support)


@dataclass(frozen=True)
class MaximumEntropy:
    """P(class | x) is proportional to exp(w x + b)."""

    # A row of weights for each class.
    evidence: Floats
    intercepts: Floats

    def predict(self, vectors: csr_matrix) -> tuple[NDArray[np.intp], Floats]:
        scores = vectors @ self.evidence.T + self.intercepts
        return scores.argmax(axis=1), probabilities(scores).max(axis=1)
