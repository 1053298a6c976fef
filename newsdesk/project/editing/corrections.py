"""Corrections to words: finding them, combining two people's, and putting them into turns."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn, Word
from newsdesk.core.span import Span
from newsdesk.transcripts.align import counterparts, retimed_words
from newsdesk.transcripts.words import middle, text_of, timed_words


class Correction(NamedTuple):
    """New words in place of the old ones from `start` up to `stop`."""

    start: int
    stop: int
    words: list[Word]

    def clashes_with(self, other: "Correction") -> bool:
        return (self.start < other.stop and other.start < self.stop) or self[:2] == other[:2]

    def repeats(self, other: "Correction") -> bool:
        return self[:2] == other[:2] and _texts(self.words) == _texts(other.words)


def words_in(turns: Sequence[Turn]) -> list[Word]:
    return [word for turn in turns for word in timed_words(turn)]


def combine_words(before: list[Word], ours: list[Word], theirs: list[Word]) -> tuple[list[Word], list[Correction]]:
    """The words with both sides' corrections, and those of theirs that gave way to one of ours."""
    own = _corrections(before, ours)
    new = [each for each in _corrections(before, theirs) if not any(map(each.repeats, own))]
    lost = [each for each in new if any(map(each.clashes_with, own))]
    words = list(before)
    for each in sorted(own + [each for each in new if each not in lost], key=lambda each: each[:2], reverse=True):
        words[each.start : each.stop] = each.words
    return words, lost


def reworded(turns: Sequence[Turn], words: Sequence[Word]) -> list[Turn]:
    """The turns with these words for theirs. A word goes where the one that it matches or replaces was."""
    old = [timed_words(turn) for turn in turns]
    owners = [row for row, some in enumerate(old) for _ in some]
    # Shifted by one, so that a stretch's neighbours can be looked up at either end.
    padded = [0, *owners, len(turns) - 1]
    new: list[list[Word]] = [[] for _ in turns]
    for was, now in counterparts([word.text for some in old for word in some], _texts(words)):
        rows = owners[was.start : was.stop]
        if len(was) != len(now):
            # Its time decides among the turns that the stretch lies in or between.
            ends = rows or padded[was.start : was.start + 2]
            rows = [max(range(ends[0], ends[-1] + 1), key=lambda row: _closeness(turns[row], words[at])) for at in now]
        for row, at in zip(rows, now, strict=True):
            new[row].append(words[at])
    return [
        turn if _texts(before) == _texts(after) else with_text(turn, text_of(after))
        for turn, before, after in zip(turns, old, new, strict=True)
    ]


def with_text(turn: Turn, text: str) -> Turn:
    """Words keep their times, and what the recogniser heard is kept beside them."""
    old = timed_words(turn)
    words = retimed_words(text, old) if turn.words else ()
    if 2 * len(turn.words) <= len(old):
        # Captions stay captions, or the times that their words share out would pass for a recogniser's.
        starts = [cue.start for cue in turn.words]
        groups = groupby(words, lambda word: turn.words[max(0, bisect_left(starts, middle(word)) - 1)])
        words = tuple(replace(cue, text=text_of(group)) for cue, group in groups)
    return replace(turn, text=text, words=words)


def _corrections(before: list[Word], after: list[Word]) -> list[Correction]:
    found = []
    for was, now in counterparts(_texts(before), _texts(after)):
        if len(was) != len(now):
            found.append(Correction(was.start, was.stop, after[now.start : now.stop]))
        else:  # Word by word, so that neighbouring corrections stay apart.
            pairs = zip(was, now, strict=True)
            found += [Correction(i, i + 1, [after[j]]) for i, j in pairs if before[i].text != after[j].text]
    return found


def _closeness(one: Span, other: Span) -> float:
    """Their overlap or, below zero, the gap between them."""
    return min(one.end, other.end) - max(one.start, other.start)


def _texts(words: Sequence[Word]) -> list[str]:
    return [word.text for word in words]
