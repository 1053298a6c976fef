"""The story matcher's file."""

from functools import cache
from importlib.resources import files
from pathlib import Path

from msgspec import Struct

from newsdesk.models.arrays import Array
from newsdesk.models.encoder.weights import ENCODER_VERSION
from newsdesk.models.weights_file import read_weights

MATCHER_WEIGHTS = Path(str(files("newsdesk.resources"))) / "matching" / "weights.npz"
MATCHER_BASIS = f"matcher 1, {ENCODER_VERSION}"
MEANING_WIDTH = 64


class UsualNews(Struct, frozen=True):
    """What any two stories have in common."""

    # The mean of the sentences' embeddings, and their first principal components.
    mean: Array
    components: Array
    # The hashes of the terms that are not rare, in order, and the share of their language's stories that have each.
    terms: Array
    shares: Array


class Regression(Struct, frozen=True):
    slopes: dict[str, float]
    bias: float


class Matcher(Struct, frozen=True):
    usual: UsualNews
    # For stories whose sentences have meanings, and for the rest.
    with_meaning: Regression
    by_words: Regression


@cache
def matcher() -> Matcher:
    return read_weights(MATCHER_WEIGHTS, MATCHER_BASIS, Matcher, lambda _: True)
