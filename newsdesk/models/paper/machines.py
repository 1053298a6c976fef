"""Trained classifiers as plain arrays, which predict without scikit-learn. Classes are numbered from 0."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from math import comb

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_matrix

from newsdesk.models.arrays import Array, probabilities

_ROWS_AT_ONCE = 256
# A feature that this share of the vectors have is multiplied faster as a dense column.
_DENSE_SHARE = 0.05


def squared_distances(rows: csr_matrix, others: csr_matrix) -> Iterator[Array]:
    """|x - y|² for every pair, in strips of rows, since the whole may not fit in memory."""
    norms, other_norms = (np.asarray(side.power(2).sum(axis=1)) for side in (rows, others))
    common = others.getnnz(axis=0) > _DENSE_SHARE * others.shape[0]
    dense, other_dense = rows[:, common], others[:, common].toarray().T
    rare, other_rare = rows[:, ~common], others[:, ~common].T.tocsr()
    for start in range(0, rows.shape[0], _ROWS_AT_ONCE):
        strip = slice(start, start + _ROWS_AT_ONCE)
        products = dense[strip].toarray() @ other_dense + (rare[strip] @ other_rare).toarray()
        yield np.maximum(norms[strip] + other_norms.T - 2 * products, 0)


def pair_signs(classes: int) -> Array:
    """A row for each pair of classes, with +1 at its first class and -1 at its second."""
    unit = np.eye(classes)
    return np.array([unit[first] - unit[second] for first, second in combinations(range(classes), 2)])


class KernelMachine(Struct, frozen=True, tag=True, dict=True):
    """An RBF support vector machine for each pair of classes: f(x) = sum of a exp(-gamma |x - s|²) + b."""

    # The support vectors, as the data, indices and row pointers of a sparse matrix with `width` columns.
    vectors: tuple[Array, Array, Array]
    width: int
    # A row for each pair of classes. A positive f votes for the pair's first class.
    coefficients: Array
    intercepts: Array
    gamma: float
    classes: int

    @cached_property
    def support(self) -> csr_matrix:
        return csr_matrix(self.vectors, shape=(self.coefficients.shape[1], self.width))

    def is_sound(self, classes: int, width: int) -> bool:
        # SciPy's compiled code trusts the indexes, and the file may be a stranger's.
        self.support.check_format(full_check=True)
        pairs = comb(classes, 2)
        shapes = (self.classes, self.width, self.coefficients.shape[:-1], self.intercepts.shape)
        return shapes == (classes, width, (pairs,), (pairs,))

    def predict(self, vectors: csr_matrix) -> tuple[Array, Array]:
        """The class with most votes, as in libSVM, and a confidence that rises with its narrowest margin."""
        kernel = (np.exp(-self.gamma * strip) for strip in squared_distances(vectors, self.support))
        decisions = self.intercepts + np.concatenate([strip @ self.coefficients.T for strip in kernel])
        signs = pair_signs(self.classes)
        winners = (np.where(decisions > 0, 1, -1) @ signs).argmax(axis=1)
        sides = signs.T[winners]
        margins = np.where(sides != 0, decisions * sides, np.inf).min(axis=1)
        return winners, (1 + np.tanh(margins)) / 2

    @cached_property
    def evidence(self) -> Array:
        """How far each feature speaks for each class, by the kernel's linear term."""
        return np.asarray(pair_signs(self.classes).T @ self.coefficients @ self.support)


class MaximumEntropy(Struct, frozen=True, tag=True):
    """P(class | x) is proportional to exp(w x + b)."""

    # A row of weights for each class.
    evidence: Array
    intercepts: Array

    def is_sound(self, classes: int, width: int) -> bool:
        return (self.evidence.shape, self.intercepts.shape) == ((classes, width), (classes,))

    def predict(self, vectors: csr_matrix) -> tuple[Array, Array]:
        scores = vectors @ self.evidence.T + self.intercepts
        return scores.argmax(axis=1), probabilities(scores).max(axis=1)
