"""Speaker changes that the diarizer heard late, moved back to where the words say they are."""

from collections.abc import Sequence

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn
from newsdesk.transcripts.words import sentence_ranges, text_of

# A change is late by at most so many words and seconds, and the next turn follows within so many seconds.
_LATE_WORDS, _LATE_SECONDS, _BREATH = 4, 2.0, 0.4


def with_whole_sentences(turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """Found and recognised turns. One that breaks off a few words into a sentence gives those to the next speaker."""
    result = list(turns)
    for row in range(len(result) - 1):
        turn, following = result[row : row + 2]
        sentences = [rows for _, rows in sentence_ranges(turn.text, turn.words)]
        if len(sentences) < 2 or not following.words or turn.speaker == following.speaker:
            continue
        kept, moved = turn.words[: sentences[-1].start], turn.words[sentences[-1].start :]
        edge = round((kept[-1].end + moved[0].start) / 2, 3)
        # A hand-off such as "Ann Lee," ends in a mark, and stays.
        breaks_off = moved[-1].text[-1].isalnum() and following.words[0].start - moved[-1].end <= _BREATH
        if breaks_off and len(moved) <= _LATE_WORDS and 0 < following.start - edge <= _LATE_SECONDS:
            words = moved + following.words
            result[row] = replace(turn, end=edge, text=text_of(kept), words=kept, recognised=kept)
            result[row + 1] = replace(following, start=edge, text=text_of(words), words=words, recognised=words)
    return tuple(result)
