"""The words that are shown with a case: its turn's, and a few on either side."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from newsdesk.core.broadcast import Turn
from newsdesk.core.span import Span
from newsdesk.transcripts.words import split_turn

# A story that starts this close to the edge of a turn starts at that edge.
EDGE_SECONDS = 0.5
_AROUND_CHARACTERS = 150
_SPACE = re.compile(r"\s+")


class Excerpt(NamedTuple):
    """Some characters of a turn's text."""

    row: int
    start: int
    stop: int


class Context(NamedTuple):
    before: Excerpt | None
    own: Excerpt
    after: Excerpt | None


def context_of(turns: Sequence[Turn], row: int, boundary: float | None = None) -> Context:
    """A `boundary` inside the turn divides it into what is before and its own."""
    turn, start = turns[row], 0
    before = _ending(turns, row - 1, len(turns[row - 1].text)) if row else None
    if boundary is not None and turn.start + EDGE_SECONDS < boundary < turn.end:
        start = _offset(turn, boundary)
        before = _ending(turns, row, start)
    after = _opening(turns, row + 1) if row + 1 < len(turns) else None
    return Context(before, Excerpt(row, start, len(turn.text)), after)


def spoken_in(turns: Sequence[Turn], row: int, span: Span) -> Excerpt:
    turn = turns[row]
    return Excerpt(row, _offset(turn, span.start), len(turn.text[: _offset(turn, span.end)].rstrip()))


def _offset(turn: Turn, time: float) -> int:
    return len(turn.text.rstrip()) - len(split_turn(turn, time)[1].text)


def _opening(turns: Sequence[Turn], row: int) -> Excerpt:
    """Cut between words, where there are spaces."""
    text = turns[row].text
    space = text.rfind(" ", 0, _AROUND_CHARACTERS)
    return Excerpt(row, 0, len(text) if len(text) <= _AROUND_CHARACTERS else space if space > 0 else _AROUND_CHARACTERS)


def _ending(turns: Sequence[Turn], row: int, stop: int) -> Excerpt:
    start = max(0, stop - _AROUND_CHARACTERS)
    space = _SPACE.search(turns[row].text, start, stop - 1) if start else None
    return Excerpt(row, space.end() if space else start, stop)
