"""Finds the gap between each word of a sentence and the next, so that it can be cut at any word.

Of the pauses and quiet instants, the Viterbi algorithm takes one for each gap, for the least sum of

    (distance from its supposed time / doubt)² + (log(word's length / expected length) / spread)² + loudness - pause

The constants were tuned on one newscast, and are scored on others.
"""

import math
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from newsdesk.core.broadcast import Word
from newsdesk.core.span import Span
from newsdesk.summary.cut.pauses import ROOM_AROUND_SPEECH, Pauses, Stops
from newsdesk.text.scripts import runs_on
from newsdesk.transcripts.words import middle

# In seconds, for a gap that is timed by a recogniser, by a caption's edge, and only by the lengths of the words.
_WORD_DOUBT, _CUE_DOUBT, _ESTIMATE_DOUBT = 0.08, 0.15, 0.4
# So many doubts away, a gap is not looked for.
_REACH = 2.5
# A word takes as long as its letters and so many more. A digit counts for several. A phrase's end is drawn out.
_EXTRA_LETTERS, _DIGIT, _DRAWN_OUT = 1.0, 3.0, 1.25
_SPREAD = 0.5
# What a decibel costs, what a second of pause is worth up to the ample, and how many times that after punctuation.
_DECIBEL, _PAUSE, _AMPLE_PAUSE, _PUNCTUATION = 0.05, 18.0, 0.4, 2.0
_BRIEFEST, _SHORTEST_WORD = 0.03, 0.004


def fitted(
    words: Sequence[Word], speech: Span, pauses: Pauses, cue_starts: Collection[float] | None
) -> tuple[Word, ...]:
    """The words of a stretch of speech, retimed so that from the end of one to the start of the next is a gap.

    `cue_starts` are the only times that are known, or None if every word's are.
    """
    given = [Span(*sorted((before.end, after.start))) for before, after in pairwise(words)]
    gaps = given
    if given and len((stops := pauses.stops(speech)).starts):
        gaps = [Span(stops.starts.item(n), stops.ends.item(n)) for n in _likeliest(words, given, stops, cue_starts)]
    if cue_starts is None:
        # An "um" that the recogniser left out lies between two pauses, and is part of the gap.
        for number in (number for number, gap in enumerate(given) if gap.duration > ROOM_AROUND_SPEECH):
            parts = [gaps[number], *filter(given[number].overlap, pauses.between(speech.start, speech.end))]
            gaps[number] = Span(min(part.start for part in parts), max(part.end for part in parts))
    ends = Span(speech.start, speech.start), Span(speech.end, speech.end)
    return tuple(_between(words, _squeezed([ends[0], *gaps, ends[1]]))) if words else ()


def _likeliest(
    words: Sequence[Word], given: list[Span], stops: Stops, cue_starts: Collection[float] | None
) -> list[int]:
    """The number of each gap's stop. Times are in seconds of speech, so that a pause takes none."""
    is_known = np.array([cue_starts is None or word.start in cue_starts for word in words[1:]])
    ends_phrase = [not word.text[-1].isalnum() for word in words[:-1]]
    lengths = np.array([_length(word.text) for word in words]) * np.where([*ends_phrase, True], _DRAWN_OUT, 1)
    reached = np.cumsum(lengths)
    known = np.maximum.accumulate(np.interp([middle(gap) for gap in given], stops.starts, stops.spoken))[is_known]
    times = np.interp(reached[:-1], [0, *reached[:-1][is_known], reached[-1]], [0, *known, stops.speech])
    doubts = np.where(is_known, _WORD_DOUBT if cue_starts is None else _CUE_DOUBT, _ESTIMATE_DOUBT)
    # Each gap has some stops, and none has only ones before its predecessor's.
    firsts = np.maximum.accumulate(np.searchsorted(stops.spoken, times - _REACH * doubts)).clip(
        max=len(stops.spoken) - 1
    )
    lasts = np.maximum(firsts + 1, np.searchsorted(stops.spoken, times + _REACH * doubts))
    expected = np.log(lengths * stops.speech / reached[-1] + _BRIEFEST)
    pause = _PAUSE * np.minimum(stops.ends - stops.starts, _AMPLE_PAUSE)
    sounds = _DECIBEL * stops.levels - pause, _DECIBEL * stops.levels - _PUNCTUATION * pause

    def word_costs(number: int, seconds: NDArray[np.float64]) -> NDArray[np.float64]:
        misfit = (np.log(np.abs(seconds) + _BRIEFEST) - expected[number]) / _SPREAD
        return np.where(seconds < 0, np.inf, misfit * misfit)

    costs, before, choices = np.zeros(1), np.zeros(1), []
    for number, (first, last) in enumerate(zip(firsts.tolist(), lasts.tolist(), strict=True)):
        at = stops.spoken[first:last]
        paths = costs + word_costs(number, at[:, None] - before)
        choices.append(paths.argmin(axis=1))
        costs = (
            paths.min(axis=1) + ((at - times[number]) / doubts[number]) ** 2 + sounds[ends_phrase[number]][first:last]
        )
        before = at
    best, path = int((costs + word_costs(-1, stops.speech - before)).argmin()), []
    for first, earlier in zip(reversed(firsts.tolist()), reversed(choices), strict=True):
        path.append(first + best)
        best = int(earlier[best])
    return path[::-1]


def _length(word: str) -> float:
    return _EXTRA_LETTERS + (len(word) if word.isalpha() else sum(_DIGIT if c.isdigit() else c.isalpha() for c in word))


def in_order(words: Sequence[Word]) -> list[Word]:
    """With each word after the one before it and of some length, as a time must tell them apart."""
    result, reached = [], -math.inf
    for word in words:
        start = max(word.start, reached)
        reached = max(word.end, start + _SHORTEST_WORD)
        result.append(Word(start, reached, word.text, word.doubtful))
    return result


def _squeezed(gaps: list[Span]) -> list[Span]:
    """In order between the first and the last, with room for a word between each two."""
    start, end = gaps[0].end, gaps[-1].start
    least = min(_SHORTEST_WORD, (end - start) / (len(gaps) - 1))
    result = gaps[:1]
    for number, gap in enumerate(gaps[1:-1], 1):
        earliest, latest = result[-1].end + least, end - (len(gaps) - 1 - number) * least
        result.append(Span(*(min(max(time, earliest), latest) for time in (gap.start, gap.end))))
    return [*result, gaps[-1]]


def _between(words: Sequence[Word], gaps: list[Span]) -> list[Word]:
    for number, (before, after) in enumerate(pairwise(words), 1):
        # In Thai, whether two words touch says whether a space is written between them.
        if runs_on(before.text, after.text):
            time = middle(gaps[number])
            gaps[number] = Span(time - (after.start > before.end) * _SHORTEST_WORD / 4, time)
    pairs = zip(words, pairwise(gaps), strict=True)
    return [Word(before.end, after.start, word.text, word.doubtful) for word, (before, after) in pairs]
