"""Liu and Liu's feature weighting (their section 3.3), and the vectors that result."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_matrix, hstack

from newsdesk.models.arrays import Array
from newsdesk.models.paper.lexical import STRUCTURAL, Sentences, lexical_features, structural_features
from newsdesk.models.paper.settings import PaperSettings, Weighting

# A turn's n-gram counts and its three structural features.
Example = tuple[Counter[str], tuple[float, float, float]]


def examples_of(transcript: Sequence[Sentences], settings: PaperSettings) -> list[Example]:
    return list(zip(lexical_features(transcript, settings), map(structural_features, transcript), strict=True))


def global_weights(counts: csr_matrix, weighting: Weighting) -> Array:
    """Each feature's factor, from a row of counts f for each of the N training turns.

    frequency: 1.  tfidf: log(N / n), with n the turns that have it.  tfiwf: log(sum of all F / F), with F its total.
    entropy: 1 + sum over turns of (f / F) log(f / F) / log N.
    """
    turns, features = counts.shape
    totals = np.bincount(counts.indices, counts.data, features)
    weights: Array = np.ones(features)
    if weighting == "tfidf":
        weights = np.log(turns / np.bincount(counts.indices, minlength=features))
    elif weighting == "tfiwf":
        weights = np.log(totals.sum() / totals)
    elif weighting == "entropy":
        shares = counts.data / totals[counts.indices]
        weights += np.bincount(counts.indices, shares * np.log(shares), features) / np.log(turns)
    return weights


def weighted(counts: csr_matrix, weights: Array, settings: PaperSettings) -> csr_matrix:
    """Equations 1 to 4: f times the feature's factor, or log(f + 1) times it under entropy weighting."""
    local = np.log1p(counts.data) if settings.weighting == "entropy" else counts.data
    values = local * weights[counts.indices]
    if settings.unit_length:
        rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        values /= np.maximum(np.sqrt(np.bincount(rows, values**2)), 1e-9)[rows]
    return csr_matrix((values, counts.indices, counts.indptr), shape=counts.shape)


class Vectorizer(Struct, frozen=True, dict=True):
    """What the training set says about each feature, applied unchanged to other turns."""

    settings: PaperSettings
    vocabulary: list[str]
    weights: Array
    # A row of means and a row of factors for the logarithms of the structural features.
    scaling: Array

    @classmethod
    def fit(cls, examples: Sequence[Example], settings: PaperSettings) -> Self:
        totals: Counter[str] = Counter()
        for grams, _ in examples:
            totals.update(grams)
        vocabulary = [name for name, total in totals.items() if total > settings.cutoff]
        counts = _count(examples, {name: column for column, name in enumerate(vocabulary)})
        weights = global_weights(counts, settings.weighting)
        # Raw counts of words would swamp an RBF kernel. Each gets the spread of the strongest n-gram instead.
        lexical = weighted(counts, weights, settings)
        variances = np.asarray(lexical.power(2).mean(axis=0) - np.square(lexical.mean(axis=0)))
        sizes = np.log1p([sizes for _, sizes in examples])
        factors = (np.sqrt(variances.max(initial=0.0)) or 1.0) / np.maximum(sizes.std(axis=0), 1e-3)
        return cls(settings, vocabulary, weights, np.array([sizes.mean(axis=0), factors]))

    @cached_property
    def names(self) -> list[str]:
        """The feature in each column."""
        return [*self.vocabulary, *(STRUCTURAL if self.settings.features == "lf+sf" else ())]

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.vocabulary)}

    def transform(self, examples: Sequence[Example]) -> csr_matrix:
        vectors = weighted(_count(examples, self._columns), self.weights, self.settings)
        if self.settings.features == "lf+sf":
            sizes = (np.log1p([sizes for _, sizes in examples]) - self.scaling[0]) * self.scaling[1]
            vectors = hstack([vectors, csr_matrix(sizes)], format="csr")
        vectors.sort_indices()
        return vectors


def _count(examples: Sequence[Example], columns: dict[str, int]) -> csr_matrix:
    indices, counts, starts = [], [], [0]
    for grams, _ in examples:
        for name, count in grams.items():
            if (column := columns.get(name)) is not None:
                indices.append(column)
                counts.append(count)
        starts.append(len(indices))
    return csr_matrix((counts, indices, starts), shape=(len(examples), len(columns)), dtype=np.float64)
