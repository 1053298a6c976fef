"""What is known before a study's first label: how news divides into common subjects, such as elections or farming."""

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array

from newsdesk.core.softmax import softmax
from newsdesk.models.arrays import Array
from newsdesk.models.codes.passages import TERM_KEYS, Passage, by_layer
from newsdesk.models.codes.units import CODES_BASIS
from newsdesk.models.default.features.columns import directions
from newsdesk.models.encoder.encoding import encoder
from newsdesk.models.encoder.weights import WIDTH
from newsdesk.models.weights_file import read_weights

SUBJECT_WEIGHTS = Path(str(files("newsdesk.resources"))) / "codes" / "subjects.npz"
# The encoder was trained on sentences, and places a bare word less well.
_TEMPLATES = ("{}", "{} news", "news about {}", "This story is about {}.")
# A passage keeps so many of its weightiest terms, which bounds the size of a run.
_MOST_TERMS = 200
# How firmly a subject goes to the one value that is nearest to it.
_SHARPNESS = 20


class Background(Struct, frozen=True):
    """What is usual in news, against which a passage stands out."""

    mean: Array
    # The keys of the terms that are not rare, in order, and each one's inverse document frequency.
    terms: Array
    rarity: Array
    greatest_rarity: float

    def meanings(self, passages: Sequence[Passage]) -> Array:
        meanings = np.array([each.meaning for each in passages])
        return by_layer((meanings - self.mean) * meanings.any(axis=1, keepdims=True))

    def term_rows(self, passages: Sequence[Passage]) -> csr_array:
        """TF-IDF, in rows of length 1."""
        keys, values = [], []
        for each in passages:
            own = np.array(sorted(each.terms), np.int32)
            places = np.searchsorted(self.terms, own).clip(max=len(self.terms) - 1)
            rarity = np.where(self.terms[places] == own, self.rarity[places], self.greatest_rarity)
            weights = np.log1p([each.terms[key] for key in own.tolist()]) * rarity
            kept = np.sort(np.argsort(-weights, kind="stable")[:_MOST_TERMS])
            keys.append(own[kept])
            values.append(directions(weights[None, kept])[0].astype(np.float32))
        edges = np.cumsum([0, *map(len, keys)])
        return csr_array((np.concatenate(values), np.concatenate(keys), edges), shape=(len(passages), TERM_KEYS))


class Subjects(Struct, frozen=True):
    """A logistic regression from a passage to its subject."""

    background: Background
    names: list[str]
    meaning_weights: Array
    term_weights: Array
    biases: Array
    # For each subject, the embedding of its name and the mean embedding of its stories.
    name_vectors: Array
    story_vectors: Array

    def chances(self, meanings: Array, terms: csr_array) -> Array:
        of_terms = terms[:, self.background.terms] @ self.term_weights.astype(np.float32)
        return softmax(meanings @ self.meaning_weights + of_terms + self.biases)

    def shares(self, values: Array) -> Array:
        """For each subject, the share of it that belongs to each of these embedded values."""
        usual = self.name_vectors.mean(axis=0)
        by_name = directions(self.name_vectors - usual) @ directions(values - usual).T
        by_stories = self.story_vectors @ directions(values - values.mean(axis=0)).T
        return softmax(_SHARPNESS * (by_name + by_stories) / 2)


@cache
def subjects() -> Subjects:
    return read_weights(SUBJECT_WEIGHTS, CODES_BASIS, Subjects, lambda _: True)


@lru_cache(maxsize=4096)
def embedded(name: str, description: str = "") -> Array:
    """Where the stories of a value, or of a subject, should lie."""
    texts = [*(template.format(name.replace("_", " ")) for template in _TEMPLATES), *filter(None, [description])]
    vectors = directions(np.array([each.mean[-WIDTH:] for each in encoder().encode(texts)], np.float32))
    named = directions(vectors[: len(_TEMPLATES)].sum(axis=0, keepdims=True))
    return np.asarray(directions(named + vectors[len(_TEMPLATES) :].sum(axis=0))[0])
