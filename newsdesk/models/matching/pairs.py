"""The chance that two stories tell one event: a logistic regression on how alike their words and meanings are."""

import zlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from newsdesk.core.suggestion import SentenceScores
from newsdesk.models.arrays import Array, probabilities
from newsdesk.models.default.features.columns import TINY, FeatureTable, directions
from newsdesk.models.matching.weights import MEANING_WIDTH, Regression, UsualNews, matcher
from newsdesk.text.terms import terms_of
from newsdesk.text.tokens import words_of

# A story is compared with the broadcasts that hold so many stories before its own, which keeps the time linear.
_REACH = 500
# News leads with its point. In terms and in seconds: how soon the rest starts to count for less, and the lead's length.
_TERM_FADE, _LEAD_TERMS, _MOST_TERMS = 15, 20, 400
_SECONDS_FADE, _LEAD_SECONDS = 8.0, 10.0
# The share of stories that have a rare term, and the number of stories that a digest's own counts are weighed against.
_RAREST, _PRIOR_STORIES = 0.001, 10


class StoryContent(NamedTuple):
    text: str
    # Empty where the model scores none.
    sentences: Sequence[SentenceScores] = ()
    language: str = ""


class Pairs(NamedTuple):
    """Of one broadcast's stories, in rows, with earlier ones, in columns. Stories are numbered through the digest."""

    rows: range
    columns: range
    features: FeatureTable
    has_meaning: Array


def same_story_chances(broadcasts: Sequence[Sequence[StoryContent]]) -> Iterator[tuple[range, range, Array]]:
    """The rows and columns of each broadcast's `Pairs`, with their chances. No broadcast is without stories."""
    weights = matcher()
    for rows, columns, features, has_meaning in story_pairs(broadcasts, weights.usual):
        logits = np.where(has_meaning, _logits(weights.with_meaning, features), _logits(weights.by_words, features))
        # Wordless stories are alike in nothing.
        yield rows, columns, probabilities(logits.reshape(-1, 1)).reshape(logits.shape) * (features["shorter"] > 0)


def _logits(regression: Regression, features: FeatureTable) -> Array:
    return np.asarray(sum(slope * features[name] for name, slope in regression.slopes.items()) + regression.bias)


def story_pairs(broadcasts: Sequence[Sequence[StoryContent]], usual: UsualNews) -> Iterator[Pairs]:
    if len(broadcasts) < 2:
        return
    stories = [story for each in broadcasts for story in each]
    edges = [0, *accumulate(map(len, broadcasts))]
    terms = _Terms(stories, edges, usual)
    whole, lead = np.stack([_meaning(story.sentences) for story in stories], 1)
    has_meaning, languages = whole.any(1), np.array([story.language for story in stories])
    for number, (start, stop) in enumerate(pairwise(edges[1:]), 1):
        earliest = max(0, bisect_right(edges, start - _REACH) - 1)
        rows, columns = range(start, stop), range(edges[earliest], start)
        own, others = np.s_[start:stop], np.s_[columns.start : start]
        table = terms.likeness(rows, columns)
        table |= {"meaning": whole[own] @ whole[others].T, "meaning_of_leads": lead[own] @ lead[others].T}
        for name in ("words", "meaning"):
            table |= _rivals(name, table[name], np.array(edges[earliest:number]) - columns.start)
        one, other = languages[own, None], languages[others]
        # Two languages share few words, so there the meaning must do without them.
        table["meaning_across_languages"] = (one != other) & (one != "") & (other != "")
        yield Pairs(rows, columns, table, has_meaning[own, None] & has_meaning[others])


def term_keys(text: str) -> list[int]:
    """The hashes of its first terms, from which no word can be read back."""
    terms = list(filter(None, terms_of(words_of(text))))[:_MOST_TERMS]
    return [zlib.crc32(term.encode(errors="replace")) for term in terms]


class _Terms:
    """An entry for each term of each story, story by story."""

    def __init__(self, stories: Sequence[StoryContent], edges: Sequence[int], usual: UsualNews) -> None:
        texts = [term_keys(story.text) for story in stories]
        lengths = np.array(list(map(len, texts)))
        keys, uses = np.unique(np.array([key for text in texts for key in text], np.uint32), return_inverse=True)
        width = max(1, len(keys))
        places = np.concatenate([np.arange(length) for length in lengths])
        cells = np.repeat(np.arange(len(stories)), lengths) * width + uses
        cells, firsts, entries = np.unique(cells, return_index=True, return_inverse=True)
        self._story, self._term = np.divmod(cells, width)
        self._lengths = np.log1p(lengths)
        rarity = self._rarity(keys, np.array(edges), usual)[self._term]
        counts = np.log1p(np.bincount(entries, (1 + places / _TERM_FADE) ** -0.5)) * rarity
        lead = np.exp(-places[firsts] / _LEAD_TERMS) * rarity
        self._weights = np.stack([self._scaled(counts, 2), self._scaled(lead, 2), self._scaled(lead, 1)])

    def _rarity(self, keys: Array, edges: Array, usual: UsualNews) -> Array:
        """A term is common if one broadcast has it in several stories. That many broadcasts have it says nothing."""
        places = np.searchsorted(usual.terms, keys).clip(max=len(usual.terms) - 1)
        shares = np.where(usual.terms[places] == keys, usual.shares[places], 0).clip(min=_RAREST)
        source = np.searchsorted(edges, self._story, "right") - 1
        (source, term), stories = np.unique([source, self._term], axis=1, return_counts=True)
        repeats, others = (np.bincount(term, each - 1, len(keys)) for each in (stories, np.diff(edges)[source]))
        return np.asarray(-np.log((shares + repeats / (others + _PRIOR_STORIES)).clip(max=1)))

    def _scaled(self, weights: Array, power: int) -> Array:
        norms = np.bincount(self._story, weights**power) ** (1 / power)
        return np.asarray(weights / (norms[self._story] + TINY), np.float32)

    def likeness(self, rows: range, columns: range) -> FeatureTable:
        """The cosines of their terms and of their leads' terms, and how much of each lead the other story has."""
        shared = np.intersect1d(self._term[self._entries(rows)], self._term[self._entries(columns)])
        (words, lead, share), (their_words, their_lead, their_share) = (self._dense(s, shared) for s in (rows, columns))
        covered = share @ np.sign(their_words).T, np.sign(words) @ their_share.T
        table = {"words": words @ their_words.T, "words_of_leads": lead @ their_lead.T}
        table |= {"least_covered": np.minimum(*covered), "most_covered": np.maximum(*covered)}
        lengths = self._lengths[rows, None], self._lengths[columns]
        roots = {name: np.sqrt(values) for name, values in table.items()}
        return roots | {"shorter": np.minimum(*lengths), "longer": np.maximum(*lengths)}

    def _entries(self, stories: range) -> Array:
        return np.arange(*np.searchsorted(self._story, (stories.start, stories.stop)))

    def _dense(self, stories: range, terms: Array) -> Array:
        entries = self._entries(stories)
        entries = entries[np.isin(self._term[entries], terms)]
        result = np.zeros((len(self._weights), len(stories), len(terms)), np.float32)
        rows, columns = self._story[entries] - stories.start, np.searchsorted(terms, self._term[entries])
        result[:, rows, columns] = self._weights[:, entries]
        return result


def _meaning(sentences: Sequence[SentenceScores]) -> Array:
    """Two vectors of length 1, for the whole story and for its lead. Zeros if its sentences have no meanings."""
    known = [each for each in sentences if each.meaning]
    vectors = np.frombuffer(b"".join(each.meaning for each in known), np.int8).reshape(-1, MEANING_WIDTH)
    seconds = np.array([max(0.0, each.duration) for each in known])
    before = np.cumsum(seconds) - seconds
    return directions(np.stack([(1 + before / _SECONDS_FADE) ** -0.5, np.exp(-before / _LEAD_SECONDS)]) @ vectors)


def _rivals(name: str, likeness: Array, starts: Array) -> FeatureTable:
    """How like each of the two is to the best other story of its partner's broadcast. Those begin at `starts`."""
    both = _best_other(likeness, starts), _best_other(likeness.T, np.zeros(1, int)).T
    return {f"{name}_weaker_rival": np.minimum(*both), f"{name}_stronger_rival": np.maximum(*both)}


def _best_other(values: Array, starts: Array) -> Array:
    """For each cell, the greatest of zero and the other cells of its row in its run of columns."""
    run = np.searchsorted(starts, np.arange(values.shape[1]), "right") - 1
    best = np.maximum.reduceat(values, starts, 1)[:, run]
    alone = (values == best) & (np.add.reduceat(values == best, starts, 1)[:, run] == 1)
    second = np.maximum.reduceat(np.where(alone, 0, values), starts, 1)[:, run]
    return np.where(alone, second, best).clip(0)
