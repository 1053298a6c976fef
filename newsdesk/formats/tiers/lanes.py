"""Turns and words as tiers can hold them: none overlapping, and none without length."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn, Word
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import clock
from newsdesk.formats.limits import MAX_AT_ONCE
from newsdesk.text.scripts import join_text

# Stands for a turn with no speaker, since an empty interval is silence.
NO_SPEAKER = "(no speaker)"
# Tiers with this ending hold turns that overlap those of the first set.
LANE = re.compile(r" \(overlap \d+\)$")


def lanes(turns: Sequence[Turn]) -> dict[str, list[Turn]]:
    """The turns of each lane, by the ending of its tiers' names. Each lasts at least a millisecond."""
    result: list[list[Turn]] = []
    for turn in sorted(turns, key=lambda turn: turn.start):
        turn = replace(turn, end=max(turn.end, round(turn.start + 0.001, 6)))
        lane = next((lane for lane in result if lane[-1].end <= turn.start), None)
        if lane:
            lane.append(turn)
        elif len(result) < MAX_AT_ONCE:
            result.append([turn])
        else:
            raise NewsdeskError(f"more than the limit of {MAX_AT_ONCE} turns overlap at {clock(turn.start)}")
    return {f" (overlap {number})" if number else "": lane for number, lane in enumerate(result)}


def fitted_words(turn: Turn) -> list[Word]:
    """The turn's words, inside it and apart, on whole milliseconds. One with no time left joins its neighbour."""
    fitted: list[Word] = []
    waiting: list[str] = []
    first, last = round(turn.start + 0.000499, 3), round(turn.end - 0.000499, 3)
    for word in turn.words:
        start, end = max(round(word.start, 3), fitted[-1].end if fitted else first), min(round(word.end, 3), last)
        waiting.append(word.text)
        if start < end:
            fitted.append(Word(start, end, word.text if len(waiting) == 1 else join_text(waiting)))
            waiting = []
    if fitted and waiting:
        fitted[-1] = replace(fitted[-1], text=join_text([fitted[-1].text, *waiting]))
    return fitted
