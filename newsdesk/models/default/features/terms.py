"""How the words that name a subject hold a stretch of speech together."""

from collections.abc import Iterator, Sequence

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.columns import Ranges, successive
from newsdesk.text.terms import term_vector, terms_of

# Two uses of a term are near each other with fewer terms than this between them.
NEAR = 60
# A term's spread is counted in blocks of so many terms, with some added so that a short broadcast has rare terms too.
_BLOCK, _PADDING_BLOCKS = 40, 10
# Keeps cohesion low at the two ends, where there are few pairs of terms to compare.
_PADDING_PAIRS = 4


class TermUses:
    """Each use of a term, in order: its `place` among the words, its term's `number` and its `weight`.

    A term weighs more the fewer parts of the broadcast use it. `since` and `until` count the terms to its last use and
    its next.
    """

    def __init__(self, words: Sequence[str]) -> None:
        numbers: dict[str, int] = {}
        uses = [(place, numbers.setdefault(term, len(numbers))) for place, term in enumerate(terms_of(words)) if term]
        self.place, self.number = np.array(uses, int).reshape(-1, 2).T
        self.count = len(numbers)
        self._earlier, self._later = successive(self.number)
        self.since, self.until = np.full((2, len(uses)), np.inf)
        self.since[self._later] = self.until[self._earlier] = self._later - self._earlier
        bursts = np.bincount(self.number, self.since > _BLOCK, self.count)
        blocks = len(uses) / _BLOCK + _PADDING_BLOCKS
        self._rarity = np.log(blocks / bursts) / np.log(blocks)
        self.weight = self._rarity[self.number]

    def cohesion(self, places: Array, before: int, after: int) -> Array:
        """At each place, the weight of the terms shared by the `before` terms behind and the `after` terms ahead."""
        first = np.maximum(self._earlier + 1, self._later - after + 1)
        last = np.minimum(self._later, self._earlier + before) + 1
        spans, size = first < last, len(self.place) + 2
        weight = self.weight[self._later][spans]
        shared = np.cumsum(np.bincount(first[spans], weight, size) - np.bincount(last[spans], weight, size))
        at = np.searchsorted(self.place, places)
        pairs = np.minimum(before, at) * np.minimum(after, len(self.place) - at)
        return np.asarray(np.sqrt(np.maximum(shared[at], 0) / np.sqrt(pairs + _PADDING_PAIRS)))

    def ties(self, words: Ranges) -> tuple[Array, Array]:
        """For each use, whether its term occurs a little before its own range of words, and a little after."""
        owner = np.asarray(np.searchsorted(words.last, self.place, "right"))
        first, last = self._uses_in(words).take(owner)
        at = np.arange(len(self.place))
        return (self.since < NEAR) & (at - self.since < first), (self.until < NEAR) & (at + self.until >= last)

    def sums(self, words: Ranges, chosen: Array | bool = True) -> Array:
        """The weight of the chosen uses within each range of words."""
        return self._uses_in(words).sum(self.weight * chosen)

    def vectors(self, words: Ranges) -> Iterator[dict[int, float]]:
        """Each range of words as a unit vector over terms."""
        rarity = self._rarity.tolist()
        for first, last in zip(*self._uses_in(words), strict=True):
            yield term_vector(self.number[first:last].tolist(), rarity.__getitem__)

    def _uses_in(self, words: Ranges) -> Ranges:
        return Ranges(*np.searchsorted(self.place, words))
