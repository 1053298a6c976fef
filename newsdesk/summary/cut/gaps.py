"""Finds the gap between each word of a sentence and the next, so that it can be cut at any word."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from newsdesk.core.broadcast import Word
from newsdesk.core.span import Span
from newsdesk.summary.cut.pauses import BETWEEN_WORDS, LEAD_IN, TAIL, Pauses, distance
from newsdesk.text.scripts import runs_on
from newsdesk.transcripts.words import middle

# How far a gap may be from its supposed time, in seconds, where that is a recogniser's and where it is an estimate.
_TIMED_DOUBT, _ESTIMATED_DOUBT = 0.15, 0.45
# How far it moves to a quiet instant where the speaker does not pause.
_TIMED_REACH, _ESTIMATED_REACH = 0.06, 0.12
# In squared doubts: how much further from its supposed time a pause may be after punctuation, and how far at most.
_PUNCTUATION, _FURTHEST = 2.5, 4.0
_SHORTEST_WORD = 0.004


def fitted(words: Sequence[Word], speech: Span, pauses: Pauses, *, timed: bool) -> tuple[Word, ...]:
    """The words of a stretch of speech, retimed so that from the end of one to the start of the next is a gap.

    Each pause, the longest first, goes to the likeliest gap between those already placed. Unless the words are
    `timed`, the others are then spaced out again on either side of it. A gap with no pause is the quietest instant.
    """
    if not words:
        return ()
    inner = [Span(*sorted((before.end, after.start))) for before, after in pairwise(words)]
    gaps = [Span(words[0].start, words[0].start), *inner, Span(words[-1].end, words[-1].end)]
    ends = Span(speech.start, speech.start), Span(speech.end, speech.end)
    if not timed:
        _spread(gaps, 0, len(words), speech)
    gaps[0], gaps[-1] = ends
    placed = [0, len(words)]
    found = pauses.between(speech.start, speech.end, BETWEEN_WORDS / 2 if timed else BETWEEN_WORDS)
    for pause in sorted(found, key=lambda pause: -pause.duration):
        at = bisect_left(placed, pause.end, key=lambda number: gaps[number].start)
        before, after = placed[at - 1 : at + 1]
        costs = {n: _cost(pause, gaps[n], words[n - 1], timed) for n in range(before + 1, after)}
        best = min(costs, key=costs.__getitem__, default=0)
        if not best or costs[best] > _FURTHEST or pause.start <= gaps[before].end:
            continue
        placed.insert(at, best)
        if timed:
            # An "um" that the recogniser left out lies between two pauses, and is part of the gap.
            free = Span(gaps[before].end, gaps[after].start)
            parts = [pause, *(p for p in found if p.overlap(gaps[best]) and free.start < p.start < p.end < free.end)]
            gaps[best] = Span(min(part.start for part in parts), max(part.end for part in parts))
        else:
            _spread(gaps, before, best, Span(gaps[before].end, pause.start))
            _spread(gaps, best, after, Span(pause.end, gaps[after].start))
            gaps[best] = pause
    for before, after in pairwise(placed):
        for number in range(before + 1, after):
            reach = min(_TIMED_REACH if timed else _ESTIMATED_REACH, *(words[number - n].duration / 3 for n in (0, 1)))
            if not (timed and gaps[number].duration > LEAD_IN + TAIL):
                gaps[number] = pauses.dip(middle(gaps[number]), reach + timed * gaps[number].duration / 2)
        gaps[before : after + 1] = _squeezed(gaps[before : after + 1])
    return tuple(_between(words, gaps))


def in_order(words: Sequence[Word]) -> list[Word]:
    """With each word after the one before it and of some length, as a time must tell them apart."""
    result, reached = [], -math.inf
    for word in words:
        start = max(word.start, reached)
        reached = max(word.end, start + _SHORTEST_WORD)
        result.append(Word(start, reached, word.text, word.doubtful))
    return result


def _cost(pause: Span, gap: Span, before: Word, timed: bool) -> float:
    # A brief silence may be the closure of a p, t or k, so it counts only where the gap is supposed to be.
    doubt = (_TIMED_DOUBT if timed else _ESTIMATED_DOUBT) * min(1.0, pause.duration / 2 / BETWEEN_WORDS) ** 2
    is_punctuated = not before.text[-1].isalnum() and pause.duration >= BETWEEN_WORDS
    return (distance(pause, gap) / doubt) ** 2 - _PUNCTUATION * is_punctuated + abs(middle(pause) - middle(gap))


def _spread(gaps: list[Span], first: int, last: int, speech: Span) -> None:
    """Move the gaps between those two in proportion, so that their words fill `speech`."""
    start, end = gaps[first].end, gaps[last].start
    pace = speech.duration / (end - start) if end > start else 0.0
    for number in range(first + 1, last):
        time = speech.start + (middle(gaps[number]) - start) * pace
        gaps[number] = Span(time, time)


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
