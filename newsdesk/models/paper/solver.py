"""libSVM's optimization for training sets whose kernel matrix does not fit in memory.

libSVM would compare sparse vectors one pair at a time. A row of the kernel from an inverted index is ten times as fast.
"""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_matrix

from newsdesk.models.paper.machines import Floats

TOLERANCE = 1e-3
CACHE_BYTES = 200_000_000


def solve(vectors: csr_matrix, signs: Floats, cost: float, gamma: float) -> tuple[Floats, float]:
    """The signed coefficients and the intercept of a two-class RBF machine, given +1 or -1 for each vector.

    Sequential minimal optimization, choosing each pair by second-order gain.
    """
    norms = np.asarray(vectors.power(2).sum(axis=1)).ravel()
    index = vectors.tocsc()

    @lru_cache(maxsize=CACHE_BYTES // (8 * len(signs)))
    def kernel(row: int) -> Floats:
        cells = slice(vectors.indptr[row], vectors.indptr[row + 1])
        products = index[:, vectors.indices[cells]] @ vectors.data[cells]
        return np.asarray(np.exp(gamma * (2 * products - norms - norms[row])))

    lowest, highest = np.minimum(0, cost * signs), np.maximum(0, cost * signs)
    coefficients, gradient = np.zeros(len(signs)), signs.copy()
    # Minus infinity where a coefficient is at its bound, which hides it from the choice of pair.
    can_rise, can_fall = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, -np.inf)
    while True:
        up = int((gradient + can_rise).argmax())
        gaps = gradient[up] - gradient + can_fall
        if (widest := gaps.max()) < TOLERANCE:
            kernel.cache_clear()
            return coefficients, float(gradient[up] - widest / 2)
        curvature = np.maximum(2 - 2 * kernel(up), 1e-12)
        down = int((gaps * np.abs(gaps) / curvature).argmax())
        step = min(gaps[down] / curvature[down], highest[up] - coefficients[up], coefficients[down] - lowest[down])
        gradient -= step * (kernel(up) - kernel(down))
        for row, change in ((up, step), (down, -step)):
            coefficients[row] += change
            can_rise[row] = 0 if coefficients[row] < highest[row] - 1e-12 * cost else -np.inf
            can_fall[row] = 0 if coefficients[row] > lowest[row] + 1e-12 * cost else -np.inf
