"""The words that say what a story is about, and how alike they make two stories."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from newsdesk.text.english import COMMON_WORDS
from newsdesk.text.scripts import is_unspaced

Term = TypeVar("Term", bound=Hashable)

_SHORTEST_TERM, _STEM_LETTERS = 3, 5


class Likeness(NamedTuple):
    cosine: float
    shared_terms: int


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Equal for georgia, georgia's and georgian. Empty for a word that names no subject."""
    if word in COMMON_WORDS or len(word) < _SHORTEST_TERM:
        return ""
    is_elided = "'" in word[:2]
    return (word.rpartition("'")[2] if is_elided else word.removesuffix("'s").rstrip("s"))[:_STEM_LETTERS]


def terms_of(words: Sequence[str]) -> list[str]:
    """For each of `words_of` a text, its stem. In Chinese and Japanese, terms are pairs of characters."""
    stems = {word: stem(word) for word in set(words) if not is_unspaced(word)}
    return [stems[word] if word in stems else "".join(words[place : place + 2]) for place, word in enumerate(words)]


def term_vector(terms: Iterable[Term], rarity: Callable[[Term], float], most: int | None = None) -> dict[Term, float]:
    """The unit vector of (1 + ln count) × rarity, over the `most` weightiest terms."""
    weights = {term: (1 + math.log(count)) * rarity(term) for term, count in Counter(terms).items()}
    kept = sorted(weights, key=weights.__getitem__, reverse=True)[:most]
    norm = math.hypot(*(weights[term] for term in kept)) or 1
    return {term: weights[term] / norm for term in kept}


def likeness_to_earlier(vectors: Iterable[Mapping[Term, float]], recent: int = 0) -> Iterator[dict[int, Likeness]]:
    """For each vector, its likeness to each earlier one that shares a term with it, by that one's index.

    With `recent`, a term counts only for so many of the latest vectors that have it, which keeps the time linear.
    """
    holders: defaultdict[Term, list[tuple[int, float]]] = defaultdict(list)
    for index, vector in enumerate(vectors):
        products: defaultdict[int, list[float]] = defaultdict(list)
        for term, weight in vector.items():
            for other, other_weight in holders[term][-recent:]:
                products[other].append(weight * other_weight)
            holders[term].append((index, weight))
        yield {other: Likeness(sum(shared), len(shared)) for other, shared in products.items()}
