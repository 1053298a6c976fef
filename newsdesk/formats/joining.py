"""Words from one source, given to turns from another."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from math import inf

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn, Word, with_ids
from newsdesk.core.text import join_text, timed_words
from newsdesk.formats.cues import Cue, group_cues

# Words farther than this from every turn become turns of their own, so that none is lost.
REACH = 2.0
# How many overlapping turns are weighed for one word.
_MOST_RIVALS = 32


def lacks_speakers(broadcast: Broadcast) -> bool:
    """Whether its turns are only runs of timed words, which the sound or another file could divide by speaker."""
    turns = broadcast.turns
    placed = any(turn.speaker or turn.estimated or turn.role or turn.topic or turn.summary for turn in turns)
    return not placed and any(turn.text for turn in turns)


def join_words(turns: Sequence[Turn], transcript: Sequence[Turn]) -> tuple[Turn, ...]:
    """`turns` with the words of `transcript` as their text, sorted by start.

    A word goes to the turn that it overlaps most, or else the nearest. A cue that spans two turns is divided between
    them. A turn keeps its times, speaker, labels and id, and what the recogniser heard in it.
    """
    ordered = sorted(turns, key=lambda turn: turn.start)
    index = _Index(ordered)
    given: list[list[Word]] = [[] for _ in ordered]
    strays: list[Cue] = []
    for source in transcript:
        for cue in source.words or (Word(source.start, source.end, source.text),):
            number = bisect_right(index.starts, cue.start) - 1
            if number >= 0 and index.sole_from[number] <= cue.start < cue.end <= index.sole_until[number] and cue.text:
                given[number].append(cue)
                continue
            pieces = timed_words(Turn(cue.start, cue.end, text=cue.text))
            owners = [index.owner(piece, source.speaker) for piece in pieces]
            if len(set(owners)) == 1:
                pieces, owners = [cue], owners[:1]
            for piece, owner in zip(pieces, owners, strict=True):
                if not piece.text.strip():
                    continue
                if owner is None:
                    strays.append(Cue(piece.start, piece.end, piece.text))
                else:
                    given[owner].append(piece)
    joined = [
        replace(turn, text=join_text(word.text for word in words), words=tuple(words)) if words else turn
        for turn, words in zip(ordered, given, strict=True)
    ]
    return with_ids(sorted([*joined, *group_cues(strays)], key=lambda turn: turn.start))


class _Index:
    """Finds the turns near a time."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self._turns = turns
        self.starts = [turn.start for turn in turns]
        # For each turn, the one that ends last among it and those before it.
        self._latest = [number for _, number in accumulate(((turn.end, n) for n, turn in enumerate(turns)), max)]
        # Between these two times, a turn overlaps no other.
        self.sole_from = [0.0, *(turns[number].end for number in self._latest)]
        self.sole_until = [min(turn.end, after) for turn, after in zip(turns, [*self.starts[1:], inf], strict=False)]

    def owner(self, word: Word, speaker: str) -> int | None:
        after = bisect_right(self.starts, word.end)
        near = [after] if after < len(self._turns) else []
        for number in range(after - 1, max(-1, after - 1 - _MOST_RIVALS), -1):
            near += (number, self._latest[number])
            if self._turns[self._latest[number]].end < word.start:
                break

        def fit(number: int) -> tuple[bool, float, float]:
            turn = self._turns[number]
            shared = min(turn.end, word.end) - max(turn.start, word.start)
            return shared >= 0 and bool(speaker) and turn.speaker == speaker, round(shared, 3), turn.duration

        best = max(near, key=fit, default=None)
        return best if best is not None and fit(best)[1] >= -REACH else None
