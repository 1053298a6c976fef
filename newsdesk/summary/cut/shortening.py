"""Where to stop a sentence that is longer than the whole summary."""

from bisect import bisect_right
from collections.abc import Sequence

from newsdesk.core.span import Span
from newsdesk.summary.cut.sentences import Sentence
from newsdesk.text.terms import terms_of
from newsdesk.text.tokens import words_of
from newsdesk.transcripts.words import middle

CLAUSE_MARKS = tuple(",;:，；：、،")
_SHORTEST_PART = 0.5
# A good place to stop is worth giving up the time after it, if it comes this far into the room.
_FAR_ENOUGH = 0.6


def shortened(sentence: Sentence, pauses: Sequence[Span], room: float) -> Sentence | None:
    """As much as fits, up to a pause or, with no sound, a word. It stops after a clause or a phrase if it can."""
    if _SHORTEST_PART < sentence.duration <= room:
        return sentence
    words, middles = sentence.words, list(map(middle, sentence.words))

    def merit(end: float) -> tuple[bool, bool, float]:
        count = bisect_right(middles, end)
        if not 0 < count < len(words) or end < sentence.start + _FAR_ENOUGH * room:
            return False, False, end
        last, following = (any(terms_of(words_of(word.text))) for word in words[count - 1 : count + 1])
        # A phrase tends to end where a word that names something is followed by one such as "of" or "and".
        return words[count - 1].text.endswith(CLAUSE_MARKS), last and not following, end

    ends = [middle(pause) for pause in pauses] or [word.end for word in words]
    end = max((end for end in ends if _SHORTEST_PART < end - sentence.start <= room), key=merit, default=None)
    return None if end is None else sentence.within(sentence.start, end)
