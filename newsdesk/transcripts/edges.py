"""Found turns, put right by their words. The sound says roughly where a speaker changes, and the words say exactly."""

from collections.abc import Sequence
from unicodedata import category

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn, Word
from newsdesk.text.sentences import split_sentences
from newsdesk.transcripts.join import with_recognised

# In seconds: a pause that ends a turn, the most speech that a change moves past, and the margin left around words.
LONGEST_BREATH, _REACH, _MARGIN = 1.5, 2.0, 0.15
# A longer turn with no words is speech that the recogniser missed, and a shorter one is a noise.
_SHORTEST_WORDLESS = 2.0
# The most words that are taken for a slip of the diarizer, where one speaker's sentence goes on around them.
_MOST_STRAY_WORDS = 3
# What speaks for a change at a gap, in the seconds that it is worth moving.
_SENTENCE_END, _COMMA, _CAPITAL, _PER_SECOND_OF_PAUSE = 2.3, 1.1, 0.9, 2.5


def with_whole_sentences(turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """Found and recognised turns, with each change at its word gap, and without strays. Every word is kept."""
    result = _without_strays(turns)
    holder = 0
    for row, turn in enumerate(result):
        if turn.end > (before := result[holder]).end:
            if before.words and turn.words and before.speaker != turn.speaker:
                result[holder], result[row] = _divided(before, turn)
            holder = row
    return tuple(sorted(_without_strays(result), key=lambda turn: turn.start))


def _without_strays(turns: Sequence[Turn]) -> list[Turn]:
    waiting = [turn for turn in reversed(turns) if turn.words or turn.duration >= _SHORTEST_WORDLESS]
    kept: list[Turn] = []
    while waiting:
        turn = waiting.pop()
        before, after = kept[-1] if kept else None, waiting[-1] if waiting else None
        if before and (_resumes(before, turn) or _continues(before, turn, after)):
            kept[-1] = _with_stray(before, turn)
        elif after and len(turn.words) == 1 and after.words and _runs_on(turn.words[0], after.words[0]):
            waiting[-1] = _with_stray(after, turn)
        else:
            kept.append(turn)
    return kept


def _resumes(before: Turn, turn: Turn) -> bool:
    alike = before.speaker == turn.speaker and before.language == turn.language
    return alike and turn.start - before.end < LONGEST_BREATH


def _continues(before: Turn, turn: Turn, after: Turn | None) -> bool:
    """Whether the turn is a few words within a sentence of the one before."""
    if not 0 < len(turn.words) <= _MOST_STRAY_WORDS or turn.start - before.end >= LONGEST_BREATH:
        return False
    first = turn.words[0]
    said = [word for word in before.words if word.start <= first.start]
    if not said or _ends_sentence(said[-1], first):
        return False
    resumed = after and _resumes(replace(turn, speaker=before.speaker), after)
    # Of two scraps that make a sentence, either may be the stray.
    goes_on = len(said) < len(before.words) or (resumed and (before.duration > _REACH or not _has_mark(turn.words[-1])))
    # "Over to you, Ann," is answered by "Thanks."
    return bool(goes_on) or (len(turn.words) == 1 and not first.text[:1].isupper())


def _runs_on(word: Word, following: Word) -> bool:
    return not _ends_sentence(word, following) and (not _has_mark(word) or following.text[:1].islower())


def _with_stray(turn: Turn, stray: Turn) -> Turn:
    """A stray across a long pause gives only its words, whose times were wrong."""
    words = sorted(turn.words + stray.words, key=lambda word: word.start)
    if stray.end < turn.start - LONGEST_BREATH:
        return _saying(turn, words, turn.start, turn.end)
    return _saying(turn, words, min(turn.start, stray.start), max(turn.end, stray.end))


def _divided(turn: Turn, following: Turn) -> tuple[Turn, Turn]:
    """With the change at the likeliest gap between their words."""
    words, heard = turn.words + following.words, len(turn.words)

    def merit(cut: int) -> float:
        last, first = words[cut - 1 : cut + 1]
        passed = words[min(cut, heard) : max(cut, heard)]
        if (distance := passed[-1].end - passed[0].start if passed else 0) > _REACH:
            return -distance
        pause = _PER_SECOND_OF_PAUSE * (first.start - last.end)
        sign = max(
            _SENTENCE_END * _ends_sentence(last, first),
            _COMMA * _has_mark(last),
            _CAPITAL * (cut < heard and last.text.islower() and first.text.istitle()),
            min(pause, _COMMA) if passed else pause,
        )
        return sign - distance

    in_order = (cut for cut in range(1, len(words)) if words[cut - 1].start < words[cut].start)
    # Sound and words agree on a change at any mark, such as the comma of the hand-off "Ann Lee,".
    if _has_mark(turn.words[-1]) or (cut := max([heard, *in_order], key=merit)) == heard:
        return turn, following
    kept, given = (sorted(part, key=lambda word: word.start) for part in (words[:cut], words[cut:]))
    end, start = max(word.end for word in kept), given[0].start
    margin = min(_MARGIN, max(0, start - end) / 2)
    if end <= turn.start or start >= following.end:
        return turn, following
    return _saying(turn, kept, turn.start, end + margin), _saying(following, given, start - margin, following.end)


def _has_mark(word: Word) -> bool:
    """By category, since a Hindi or Thai word may end in a sign that is no letter either."""
    return any(category(character).startswith("P") for character in word.text[-1:])


def _ends_sentence(word: Word, following: Word) -> bool:
    return len(split_sentences(f"{word.text} {following.text}")) > 1


def _saying(turn: Turn, words: Sequence[Word], start: float, end: float) -> Turn:
    return with_recognised(replace(turn, start=round(start, 3), end=round(end, 3), text="", recognised=None), words)
