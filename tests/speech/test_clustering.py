from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from newsdesk.speech.arrays import equal_stretches, widened
from newsdesk.speech.diarize.clustering import agglomerate, best_path
from newsdesk.speech.diarize.evidence import Evidence
from newsdesk.speech.diarize.voice_models import Calibration

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(2, 60))
def test_average_linkage_agrees_with_scipy(seed, count):
    vectors = np.random.default_rng(seed).normal(size=(count, 4))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    sums, sizes = vectors.copy(), np.ones(count)

    def merge(kept, gone, others):
        sums[kept] += sums[gone]
        sizes[kept] += sizes[gone]
        return sums[others] @ sums[kept] / (sizes[others] * sizes[kept]) - 0.4

    ours = agglomerate(vectors @ vectors.T - 0.4, merge)
    theirs = fcluster(linkage(vectors, "average", "cosine"), 0.6, "distance")
    assert ((ours[:, None] == ours) == (theirs[:, None] == theirs)).all()


@given(seeds)
def test_the_best_path_is_the_best_of_all_paths(seed):
    scores = np.random.default_rng(seed).normal(size=(5, 3))

    def total(path):
        return scores[range(5), list(path)].sum() - 0.7 * sum(a != b for a, b in pairwise(path))

    assert tuple(best_path(scores, 0.7)) == max(product(range(3), repeat=5), key=total)


def test_likeness_against_worked_values():
    """Two stretches of 600 frames, with covariances I once the ridge is added, whose means lie 2 sqrt(e^8 - 1) apart.

    Together log|S| is 8, so the distance is 1200 * 8 / (300 + 300) = 16, which counts as 8.
    """
    means = np.zeros((3, 21))
    means[:, 0], means[1, 1], means[2, 1] = 1, 2 * np.sqrt(np.e**8 - 1), 2 * np.sqrt(np.e**3 - 1)
    moments = 600 * (means[:, :, None] * means[:, None] + np.diag([0] + [0.95] * 20))
    evidence = Evidence.of(np.array([[2.0, 0], [3, 4], [0, 1]]), np.array([1.0, 8, 8]), moments)
    likeness = evidence.likeness(0, np.array([1, 2]), Calibration(1, 0.5, 0, 0, 0, 0))
    assert likeness == pytest.approx([0.6 * np.sqrt(2 * 9 / 8) - 0.5 * np.log(8 / 3), -0.5 * np.log(6 / 3)])


def test_stretches_and_margins():
    flags = np.array([0, 0, 0, 1, 0, 0, 0, 1], bool)
    assert widened(flags, 1).tolist() == [0, 0, 1, 1, 1, 0, 1, 1]
    assert equal_stretches(flags) == [(0, 3), (3, 4), (4, 7), (7, 8)]
    assert equal_stretches(flags[:0]) == []
