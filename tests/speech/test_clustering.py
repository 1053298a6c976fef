from itertools import pairwise, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from newsdesk.speech.arrays import equal_stretches, widened
from newsdesk.speech.diarize.clustering import average_linkage, best_path

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(2, 60))
def test_average_linkage_agrees_with_scipy(seed, count):
    vectors = np.random.default_rng(seed).normal(size=(count, 4))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    ours = average_linkage(vectors, np.ones(count), 0.4)
    theirs = fcluster(linkage(vectors, "average", "cosine"), 0.6, "distance")
    assert ((ours[:, None] == ours) == (theirs[:, None] == theirs)).all()


@given(seeds)
def test_the_best_path_is_the_best_of_all_paths(seed):
    scores = np.random.default_rng(seed).normal(size=(5, 3))

    def total(path):
        return scores[range(5), list(path)].sum() - 0.7 * sum(a != b for a, b in pairwise(path))

    assert tuple(best_path(scores, 0.7)) == max(product(range(3), repeat=5), key=total)


def test_stretches_and_margins():
    flags = np.array([0, 0, 0, 1, 0, 0, 0, 1], bool)
    assert widened(flags, 1).tolist() == [0, 0, 1, 1, 1, 0, 1, 1]
    assert equal_stretches(flags) == [(0, 3), (3, 4), (4, 7), (7, 8)]
    assert equal_stretches(flags[:0]) == []
