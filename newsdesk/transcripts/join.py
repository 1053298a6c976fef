"""Words from one source, given to turns from another; and a speaker's turns, made one again."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import inf

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn, Word, with_ids
from newsdesk.core.variables import VARIABLES
from newsdesk.text.scripts import join_text
from newsdesk.text.sentences import split_sentences
from newsdesk.transcripts.cues import Cue, group_cues
from newsdesk.transcripts.words import cues_of, divided, middle, text_of

# In seconds. Words farther than this from every turn become turns of their own, so that none is lost.
_REACH = 2.0
# How far a recognised word may lie outside its turn.
WORD_SLACK = 0.5
# The longest turn that may be a mere "yes" over another.
_INTERJECTION = 2.0
# How many overlapping turns are weighed for one word.
_MOST_RIVALS = 32
# One speaker's turns are one stretch of talk unless a longer pause parts them.
_REJOINED_GAP_SECONDS = 5.0


def lacks_speakers(broadcast: Broadcast) -> bool:
    """Whether its turns are only runs of timed words, which the sound or another file could divide by speaker."""
    turns = broadcast.turns
    placed = any(turn.speaker or turn.estimated or any(getattr(turn, name) for name in VARIABLES) for turn in turns)
    return not placed and any(turn.text for turn in turns)


def join_words(turns: Sequence[Turn], transcript: Sequence[Turn]) -> tuple[Turn, ...]:
    """`turns` with the words of `transcript` as their text, sorted by start.

    A cue that spans two turns is divided between them. A turn keeps its times, speaker, labels and id, and what the
    recogniser heard in it.
    """
    ordered = sorted(turns, key=lambda turn: turn.start)
    floor = _Floor(ordered)
    given: list[list[Word]] = [[] for _ in ordered]
    strays: list[Cue] = []
    for source in transcript:
        for cue in cues_of(source):
            if (row := floor.sole_holder(cue)) is not None and cue.text:
                given[row].append(cue)
                continue
            pieces = divided(cue)
            rows = [floor.holder(piece, source.speaker, _REACH) for piece in pieces]
            for piece, row in zip([cue] if len(set(rows)) == 1 else pieces, rows, strict=False):
                if row is None:
                    strays.append(Cue(piece.start, piece.end, piece.text))
                else:
                    given[row].append(piece)
    joined = [
        replace(turn, text=text_of(words), words=tuple(words)) if words else turn
        for turn, words in zip(ordered, given, strict=True)
    ]
    return with_ids(sorted([*joined, *group_cues(strays)], key=lambda turn: turn.start))


def transcript_of(cues: Iterable[Cue]) -> list[Turn]:
    """Loose words, as `join_words` takes them."""
    words = sorted((Word(cue.start, cue.end, cue.text) for cue in cues), key=lambda word: word.start)
    return [Turn(0, 0, words=tuple(words))]


def assign_words(words: Sequence[Word], turns: Sequence[Turn]) -> list[int]:
    """The index of each recognised word's turn, among those whose times are not estimated. There must be one.

    A word just across a turn's edge from the rest of its sentence stays with the sentence.
    """
    timed = sorted((row for row, turn in enumerate(turns) if not turn.estimated), key=lambda row: turns[row].start)
    floor = _Floor([turns[row] for row in timed])
    rows = [timed[floor.holder(word) or 0] for word in words]

    def opens_sentence(index: int) -> bool:
        return 0 < index < len(words) and len(split_sentences(f"{words[index - 1].text} {words[index].text}")) > 1

    for index in range(1, len(words)):
        before, after = rows[index - 1], rows[index]
        if before == after or opens_sentence(index):
            continue
        if opens_sentence(index - 1) and middle(words[index - 1]) > turns[after].start - WORD_SLACK:
            rows[index - 1] = after
        elif opens_sentence(index + 1) and middle(words[index]) < turns[before].end + WORD_SLACK:
            rows[index] = before
    return rows


def is_as_heard(turn: Turn) -> bool:
    """Whether its text is the recogniser's, and neither a reference transcript nor corrected."""
    return turn.recognised == turn.words and turn.text.replace(" ", "") == "".join(word.text for word in turn.words)


def with_recognised(turn: Turn, words: Sequence[Word]) -> Turn:
    """The turn with what the recogniser heard in it, which is also its text unless that is a person's."""

    def inside(time: float) -> float:
        return min(max(time, turn.start), turn.end)

    heard = tuple(replace(word, start=inside(word.start), end=inside(word.end)) for word in words)
    if (turn.text.strip() or turn.recognised) and not is_as_heard(turn):
        return replace(turn, recognised=heard)
    return replace(turn, text=text_of(heard), words=heard, recognised=heard)


class _Floor:
    """Says who holds the floor at a time, among turns in order of start."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self._turns = turns
        self._starts = [turn.start for turn in turns]
        # For each turn, the one that ends last among it and those before it.
        self._latest = [row for _, row in accumulate(((turn.end, row) for row, turn in enumerate(turns)), max)]
        # Between these two times, a turn overlaps no other.
        self._sole_from = [0.0, *(turns[row].end for row in self._latest)]
        self._sole_until = [min(turn.end, after) for turn, after in zip(turns, [*self._starts[1:], inf], strict=False)]

    def sole_holder(self, word: Word) -> int | None:
        """The turn that holds all of the word with no rival, as nearly always one does."""
        row = bisect_right(self._starts, word.start) - 1
        return row if row >= 0 and self._sole_from[row] <= word.start < word.end <= self._sole_until[row] else None

    def holder(self, word: Word, speaker: str = "", reach: float = inf) -> int | None:
        """The speaker's own turn there; else the one that overlaps the word most, or the nearest within reach.

        Of several that hold all of it, the innermost that is no mere interjection.
        """
        after = bisect_right(self._starts, word.end)
        near = [after] if after < len(self._turns) else []
        for row in range(after - 1, max(-1, after - 1 - _MOST_RIVALS), -1):
            near += (row, self._latest[row])
            if self._turns[self._latest[row]].end < word.start:
                break

        def fit(row: int) -> tuple[bool, float, bool, float]:
            turn = self._turns[row]
            shared = min(turn.end, word.end) - max(turn.start, word.start)
            is_own = shared >= 0 and bool(speaker) and turn.speaker == speaker
            return is_own, round(shared, 3), turn.duration > _INTERJECTION, -turn.duration

        best = max(near, key=fit, default=None)
        return best if best is not None and fit(best)[1] >= -reach else None


def rejoined(broadcast: Broadcast) -> Broadcast:
    """Without the cuts inside a speaker's talk, which were made at story changes and would give those away."""
    turns: list[Turn] = []
    for turn in broadcast.turns:
        last = turns[-1] if turns else None
        if last and turn.speaker and last.speaker == turn.speaker and turn.start - last.end < _REJOINED_GAP_SECONDS:
            words = last.words + turn.words if last.words and turn.words else ()
            text = join_text((last.text, turn.text))
            turns[-1] = replace(last, end=max(last.end, turn.end), text=text, words=words, recognised=None)
        else:
            turns.append(turn)
    return broadcast.with_turns(turns)
