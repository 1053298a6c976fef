"""The words that say what a story is about, and how they hold a stretch of talk together."""

from functools import lru_cache

import numpy as np

from newsdesk.models.english import COMMON_WORDS
from newsdesk.models.reading import Array, Reading, range_sums

# Two uses of a term are near each other with fewer terms than this between them.
NEAR = 60
_STEM_LETTERS = 5
_FIRST_IDEOGRAPH = "\u3040"
# A term's spread is counted in blocks of this many terms.
_BLOCK = 40


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Equal for Georgia, Georgia's and Georgian. Empty for a word that names no subject."""
    if word in COMMON_WORDS or len(word) < 3:
        return ""
    return (
        word.rpartition("'")[2][:_STEM_LETTERS]
        if "'" in word[:2]
        else word.removesuffix("'s").rstrip("s")[:_STEM_LETTERS]
    )


class Terms:
    """Each use of a term, in order: its `place` among the words, its `number` and its `weight`.

    A term weighs more the fewer parts of the broadcast use it. In Chinese and Japanese, terms are pairs of characters.
    """

    def __init__(self, reading: Reading) -> None:
        words = reading.words
        stems = {word: stem(word) for word in set(words)}
        numbers: dict[str, int] = {}
        uses = [
            (place, numbers.setdefault(term, len(numbers)))
            for place, word in enumerate(words)
            if (term := "".join(words[place : place + 2]) if word >= _FIRST_IDEOGRAPH else stems[word])
        ]
        self.place, self.number = np.array(uses, int).reshape(-1, 2).T
        self.count = len(numbers)
        order = np.argsort(self.number, kind="stable")
        repeats = np.diff(self.number[order]) == 0
        # Each link joins two consecutive uses of one term.
        self._earlier, self._later = order[:-1][repeats], order[1:][repeats]
        self.since = np.full(len(uses), np.inf)
        self.until = np.full(len(uses), np.inf)
        self.since[self._later] = self.until[self._earlier] = self._later - self._earlier
        bursts = np.bincount(self.number, self.since > _BLOCK, self.count)
        blocks = len(uses) / _BLOCK + 10
        self.weight = (np.log(blocks / bursts) / np.log(blocks))[self.number]

    def index(self, places: Array) -> Array:
        """How many terms come before each place among the words."""
        return np.searchsorted(self.place, places)

    def cohesion(self, places: Array, before: int, after: int) -> Array:
        """At each place, the weight of the terms shared by the `before` terms behind and the `after` terms ahead."""
        first = np.maximum(self._earlier + 1, self._later - after + 1)
        last = np.minimum(self._later, self._earlier + before) + 1
        spans, size = first < last, len(self.place) + 2
        weight = self.weight[self._later][spans]
        shared = np.cumsum(np.bincount(first[spans], weight, size) - np.bincount(last[spans], weight, size))
        at = self.index(places)
        room = np.minimum(before, at) * np.minimum(after, len(self.place) - at)
        return np.asarray(np.sqrt(np.maximum(shared[at], 0) / np.sqrt(room + 4)))

    def ties(self, first: Array, last: Array) -> tuple[Array, Array]:
        """For each use, whether its term occurs a little before its own range of words, and a little after."""
        place, owner = np.arange(len(self.place)), np.searchsorted(last, self.place, "right")
        return (
            (self.since < NEAR) & (place - self.since < self.index(first)[owner]),
            (self.until < NEAR) & (place + self.until >= self.index(last)[owner]),
        )

    def sums(self, chosen: Array, first: Array, last: Array) -> Array:
        """The weight of the chosen uses within each range of words."""
        return range_sums(self.weight * chosen, self.index(first), self.index(last))

    def vectors(self, first: Array, last: Array) -> list[dict[int, float]]:
        """Each range of words as a unit vector over terms."""
        vectors = []
        for start, end in zip(self.index(first), self.index(last), strict=True):
            numbers, where, counts = np.unique(self.number[start:end], return_index=True, return_counts=True)
            values = (1 + np.log(counts)) * self.weight[start:end][where]
            vectors.append(
                dict(zip(numbers.tolist(), (values / (np.linalg.norm(values) + 1e-9)).tolist(), strict=True))
            )
        return vectors
