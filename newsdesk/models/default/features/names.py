"""What the network that finds names reads: the words near each change of voice, and who speaks around them."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.features.columns import sums_before
from newsdesk.text.scripts import is_unspaced
from newsdesk.text.tokens import words_of, written_words

# A name may belong to the voice of any of these speaker runs, counted from the one in which it is said.
NEIGHBOURS = (-2, -1, 0, 1, 2)
NOBODY = -1
# The columns of the features that text without capitals, or without punctuation, leaves at zero.
CASE, PUNCTUATION = slice(0, 3), slice(3, 9)
# So many sentences are read at each end of a speaker run.
_OPENING, _CLOSING = 2, 3
_MARKS = (",，、،", ".!。！।", "?？؟", ":;：；")
# In seconds: shorter pauses are artefacts of a transcript's timing, and longer ones say no more.
_PAUSES = (2, 30)
# A word's state is that of its first piece, so the name in "d'Anne" must be set apart to be read.
_ELISION = re.compile(r"\b([dl]['’])(?=[A-ZÀ-Þ])")
# What an apostrophe adds to a name: "Anne's", and the Turkish "Yılmaz'ın".
_SUFFIX = re.compile(r"(?:['’][sS]|(?<=\w{4})['’]\w{1,3})\W*$")


class Passages(NamedTuple):
    """The sentences that are read. All else has a row for each of their `written_words`."""

    sentences: list[str]
    words: list[str]
    keys: list[str]
    features: Array
    # The speaker of each of the `NEIGHBOURS`.
    speakers: Array


def passages(arrays: BroadcastArrays, roles: Array) -> Passages:
    """`roles` has each speaker run's chances."""
    runs, ones = arrays.run_of_sentence, np.ones(len(arrays.texts))
    before = sums_before(ones, runs)
    after = np.bincount(runs)[runs] - before - 1
    read = np.flatnonzero((before < _OPENING) | (after < _CLOSING))
    sentences = [_ELISION.sub(r"\1 ", arrays.texts[row]) for row in read]
    written = [written_words(text) for text in sentences]
    words = [word for sentence in written for word in sentence]
    forms = [_form(word) for word in words]
    keys = [key for key, _ in forms]

    sentence = np.repeat(read, [len(each) for each in written])
    run, place = runs[sentence], sums_before(np.ones(len(words)), sentence)
    left = np.bincount(sentence)[sentence] - place - 1
    capital, shouted, *marks, unspaced = np.array([form for _, form in forms]).reshape(-1, len(_form("")[1])).T
    cased = np.array([text not in (text.lower(), text.upper()) for text in arrays.texts])[sentence]
    punctuated = np.bincount(sentence, np.sum(marks[: len(_MARKS)], 0))[sentence] > 0
    spelling = np.unique(keys, return_inverse=True)[1]
    counts = [
        place,
        left,
        before[sentence],
        after[sentence],
        arrays.sentences.first[sentence] - arrays.runs.first[run] + place,
        arrays.runs.last[run] - arrays.sentences.last[sentence] + left,
        sums_before(np.ones(len(words)), spelling),
        np.bincount(spelling)[spelling],
    ]
    columns = [cased, cased * capital, cased * shouted, punctuated, *marks, unspaced, place == 0, left == 0]
    speakers = _of_neighbours(arrays.speaker_of_run, NOBODY)
    ties = _ties(spelling, speakers[run])
    features = np.column_stack([*columns, *np.log1p(counts) / 2, ties, _company(arrays, roles, speakers)[run]])
    return Passages(sentences, words, keys, features.astype(np.float32), speakers[run])


def key_of(word: str) -> str:
    """The same for a written word however it is cased or punctuated."""
    return "".join(words_of(without_suffix(word)))


def without_suffix(text: str) -> str:
    return _SUFFIX.sub("", text)


@lru_cache(maxsize=20000)
def _form(word: str) -> tuple[str, tuple[bool, ...]]:
    marks = (any(mark in word for mark in kind) for kind in _MARKS)
    suffixed = without_suffix(word) != word
    return key_of(word), (word != word.lower(), word.isupper(), *marks, suffixed, is_unspaced(word))


def _of_neighbours(values: Array, missing: int) -> Array:
    """From a row for each speaker run, to that run's row for each of its `NEIGHBOURS`, side by side."""
    beyond = np.full((max(NEIGHBOURS), *values.shape[1:]), missing)
    padded = np.concatenate([beyond, values, beyond])
    return np.column_stack([padded[len(beyond) + steps :][: len(values)] for steps in NEIGHBOURS])


def _ties(spelling: Array, speakers: Array) -> Array:
    """For each word and neighbouring voice: how often else that voice says it, and how often it is said beside them.

    People seldom say their own names, which recur around their speech.
    """
    pairs = (speakers - NOBODY) * len(spelling) + spelling[:, None]
    number = np.unique(pairs, return_inverse=True)[1].reshape(pairs.shape)
    before, own, after = (number[:, [NEIGHBOURS.index(steps)]] for steps in (-1, 0, 1))
    says = np.bincount(own.ravel(), minlength=number.size)[number] - (number == own)
    beside = (
        np.bincount(np.append(before, after), minlength=number.size)[number] - (number == before) - (number == after)
    )
    uses = np.bincount(spelling)[spelling, None]
    return np.asarray(np.column_stack([says / uses, beside / uses]) * np.tile(speakers != NOBODY, 2))


def _company(arrays: BroadcastArrays, roles: Array, speakers: Array) -> Array:
    """For each speaker run: what its `NEIGHBOURS` are like, and which of them are one voice."""
    runs, speaker = arrays.runs, arrays.speaker_of_run
    own = [
        np.eye(roles.shape[1])[roles.argmax(1)],
        runs.length / 3,
        np.log(np.clip(runs.gap_before, *_PAUSES) / min(_PAUSES)),
        arrays.first_run[speaker] == np.arange(len(runs)),
        arrays.last_run[speaker] == np.arange(len(runs)),
    ]
    one, other = (speakers[:, side] for side in np.triu_indices(len(NEIGHBOURS), 1))
    return np.column_stack([_of_neighbours(np.column_stack(own), 0), (one == other) & (one != NOBODY)])
