"""A broadcast as arrays: its speakers, sentences and hashed words. Labels and speakers' names are left behind."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsdesk.core.broadcast import Broadcast, Turn, Word
from newsdesk.core.text import join_text, timed_sentences, timed_words
from newsdesk.models.english import COMMON_WORDS, NETWORKS

Array = NDArray[Any]
# Named columns, each with one value per row.
Table = dict[str, Array]

# One speaker's turns that lie closer than this are one stretch of talk, however the transcript cut it.
_REJOIN_SECONDS = 5.0
# A longer "sentence" is speech without punctuation.
_LONGEST_SENTENCE = 70
_PHRASE_WORDS = 24
_WORDED_SHARE = 0.6
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|(?:[^\W\u3040-\u30ff\u3400-\u9fff]|')+")


def words_of(text: str) -> list[str]:
    """Words without case or punctuation, so that a recogniser's output reads like a transcript.

    Each Chinese or Japanese character counts as a word.
    """
    return [word for piece in _WORD.findall(text.lower().replace("’", "'")) if (word := piece.strip("'"))]


@lru_cache(maxsize=1 << 16)
def _hashes(word: str) -> tuple[int, int]:
    if word[0].isdigit():
        return 4, 4
    if word.removesuffix("'s") in NETWORKS:
        return (5, 5) if word in NETWORKS else (6, 6)
    code = zlib.crc32(word.encode(errors="replace"))
    return code, code if word in COMMON_WORDS else 7 + word.endswith("ed") + 2 * word.endswith("ing")


def has_words(broadcast: Broadcast) -> bool:
    """Whether enough is transcribed for the words to count. A recogniser may be only part of the way through."""
    worded = sum(turn.duration + 0.1 for turn in broadcast.turns if turn.text)
    return worded > _WORDED_SHARE * sum(turn.duration + 0.1 for turn in broadcast.turns)


class Units:
    """Consecutive stretches of a broadcast: their times, and the range of words `first:last` of each."""

    def __init__(self, start: Sequence[float] | Array, end: Sequence[float] | Array, edges: Array) -> None:
        self.start, self.end = np.array(start, float), np.array(end, float)
        self.first, self.last = edges[:-1], edges[1:]
        self.seconds = np.maximum(self.end - self.start, 0)
        self.words = self.last - self.first
        self.gap_before = np.maximum(self.start - shifted(np.maximum.accumulate(self.end), 1, self.start[0]), 0)
        self.gap_after = shifted(self.gap_before, -1)

    def __len__(self) -> int:
        return len(self.start)


class Reading:
    """A broadcast with at least one turn, at three grains.

    `turns` are as given. `talks` rejoin a speaker's consecutive turns, so that roles and stories come out the same
    however those were cut. `sentences` divide the turns; a turn without words is one sentence.
    """

    def __init__(self, broadcast: Broadcast, worded: bool) -> None:
        self.broadcast, self.worded = broadcast, worded
        turns = broadcast.turns
        parts = [_sentences(turn) if worded else [Word(turn.start, turn.end, "")] for turn in turns]
        pieces = [sentence for part in parts for sentence in part]
        self.texts = [piece.text for piece in pieces]
        spoken = [words_of(text) for text in self.texts]
        self.words = [word for sentence in spoken for word in sentence]
        edges = np.cumsum([0, *map(len, spoken)])
        self.sentences = Units([piece.start for piece in pieces], [piece.end for piece in pieces], edges)

        sentence_edges = np.cumsum([0, *map(len, parts)])
        self.opening_sentence = sentence_edges[:-1]
        self.turn_of_sentence = np.repeat(np.arange(len(turns)), np.diff(sentence_edges))
        self.turns = Units([turn.start for turn in turns], [turn.end for turn in turns], edges[sentence_edges])

        # Turns without a speaker could be anybody's, so each is its own.
        numbers: dict[object, int] = {}
        speaker = np.array([numbers.setdefault(turn.speaker or i, len(numbers)) for i, turn in enumerate(turns)])
        self.continues = (speaker == shifted(speaker, 1, -1)) & (self.turns.gap_before < _REJOIN_SECONDS)
        self.opening_turn = np.flatnonzero(~self.continues)
        self.talk_of_turn = np.cumsum(~self.continues) - 1
        self.talk_of_sentence = self.talk_of_turn[self.turn_of_sentence]
        self.talk_speaker = speaker[self.opening_turn]
        self.talks = Units(
            self.turns.start[self.opening_turn],
            np.maximum.reduceat(self.turns.end, self.opening_turn),
            np.append(self.turns.first[self.opening_turn], len(self.words)),
        )
        self.duration = max(1.0, float(self.turns.end.max() - self.turns.start[0]))

    @cached_property
    def given_cuts(self) -> Array:
        """For each turn, how likely it is that its start was cut into a speaker's talk on purpose.

        A few such cuts mark changes of story. Many mean that the turns were cut at every breath.
        """
        return np.asarray(self.continues * np.interp(self.continues.mean(), (0.3, 0.5), (1, 0)))

    @cached_property
    def host_names(self) -> Array:
        """True at each word that somebody gave as their own name, or that keeps ending talks."""
        words = self.words
        names = {name for word, name in pairwise(words) if word == "i'm" and not name.endswith(("ing", "ed", "ly"))}
        closings = Counter(words[last - 1] for last in self.talks.last[self.talks.words > 20])
        names = (names | {word for word, count in closings.items() if count >= 3}) - COMMON_WORDS - NETWORKS
        return np.array([word in names for word in words], bool)

    @cached_property
    def hashes(self) -> Array:
        """Two rows: each word's hash, and the same with every uncommon word alike, which leaves the sentence's frame.

        All hosts share one hash, as do all networks and all numbers, so that what is learned holds for other stations.
        """
        hashes = np.array([_hashes(word) for word in self.words], np.int64).reshape(-1, 2).T
        return np.where(self.host_names, 3, hashes)

    def turn_means(self, values: Array) -> Array:
        """The mean of a value of each sentence over each turn."""
        return group_means(values, self.turn_of_sentence, self.sentences.seconds + 0.1)


def _sentences(turn: Turn) -> list[Word]:
    sentences = timed_sentences(turn) or [Word(turn.start, turn.end, "")]
    if all(sentence.text.count(" ") < _LONGEST_SENTENCE for sentence in sentences):
        return sentences
    words, done, result = timed_words(turn), 0, []
    for sentence in sentences:
        while done < len(words) and words[done].start < sentence.start:
            done += 1
        count = sentence.text.count(" ") + 1
        inside = words[done : done + count]
        result += list(_phrases(inside)) if len(inside) > _LONGEST_SENTENCE else [sentence]
    return result


def _phrases(words: Sequence[Word]) -> Iterator[Word]:
    """Unpunctuated speech, broken at its longest pauses."""
    pauses = [round(after.start - before.end, 2) for before, after in pairwise(words)]
    first = 0
    while first < len(words):
        last = len(words)
        if last - first > _PHRASE_WORDS + 6:
            last = 1 + max(range(first + 5, first + _PHRASE_WORDS), key=lambda index: (pauses[index], index))
        yield Word(words[first].start, words[last - 1].end, join_text(word.text for word in words[first:last]))
        first = last


def shifted(values: Array, steps: int, fill: float = 0) -> Array:
    """Each row's value from `steps` rows earlier, or later where `steps` is negative."""
    result = np.full_like(values, fill)
    if steps > 0:
        result[steps:] = values[:-steps]
    else:
        result[:steps] = values[-steps:]
    return result


def group_means(values: Array, groups: Array, weights: Array | None = None) -> Array:
    weights = np.ones(len(values)) if weights is None else weights
    return np.asarray(np.bincount(groups, values * weights) / np.maximum(np.bincount(groups, weights), 1e-9))


def group_maxima(values: Array, groups: Array) -> Array:
    result = np.full(groups.max() + 1, -np.inf)
    np.maximum.at(result, groups, values)
    return result


def range_sums(values: Array, first: Array, last: Array) -> Array:
    """The sum of `values[first:last]` for each pair of bounds, which may lie outside."""
    totals = np.concatenate([[0], np.cumsum(values)])
    return np.asarray(totals.take(np.maximum(first, last), mode="clip") - totals.take(first, mode="clip"))
