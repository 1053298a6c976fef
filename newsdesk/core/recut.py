"""How whatever belonged to a turn finds its place once the turns have been cut differently."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from newsdesk.core.broadcast import Turn
from newsdesk.core.span import Span


class TurnIndex:
    """Finds turns by id or by time, among turns in order of start."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self._turns = turns
        self._starts = [turn.start for turn in turns]
        self._reach = list(accumulate((turn.end for turn in turns), max))

    @cached_property
    def row_by_id(self) -> dict[str, int]:
        return {turn.id: row for row, turn in enumerate(self._turns)}

    def rows(self, span: Span) -> list[int]:
        first, last = bisect_left(self._reach, span.start), bisect_left(self._starts, span.end)
        return [row for row in range(first, last) if self._turns[row].end > span.start]

    def touching(self, span: Span) -> list[Turn]:
        return [self._turns[row] for row in self.rows(span)]

    def nearest(self, span: Span) -> int | None:
        """The row of the turn that overlaps the span most."""
        return max(self.rows(span), key=lambda row: self._turns[row].overlap(span), default=None)

    def counterpart(self, turn_id: str, span: Span) -> int | None:
        """The row of that turn or, if it has gone, of the one that overlaps its span most."""
        return self.row_by_id[turn_id] if turn_id in self.row_by_id else self.nearest(span)

    def heirs(self, span: Span, speaker: str | None = None) -> list[Turn]:
        """The turns that took the place of a speaker's turn: theirs in or over its span, else another's that fill it.

        With no speaker, anybody's count as theirs.
        """
        near = self.touching(span)
        same = [
            turn
            for turn in near
            if speaker in (None, turn.speaker) and turn.overlap(span) >= min(turn.duration, span.duration) / 2
        ]
        by_speaker = defaultdict(list)
        for turn in near:
            if turn.overlap(span) > turn.duration / 2:
                by_speaker[turn.speaker].append(turn)

        def filled(turns: list[Turn]) -> float:
            return sum(turn.overlap(span) for turn in turns)

        others = max(by_speaker.values(), key=filled, default=[])
        return others if filled(others) >= max(span.duration / 2, 2 * filled(same)) else same
