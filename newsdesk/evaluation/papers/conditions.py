"""Liu and Liu's three transcript conditions: the reference, and recognised words with either kind of sentence."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from math import inf

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.models.paper.lexical import Sentences, sentences_of
from newsdesk.text.sentences import is_punctuated, split_at_pauses
from newsdesk.text.tokens import tokenize
from newsdesk.transcripts.align import matching_gaps
from newsdesk.transcripts.words import text_of

# Without punctuation, a sentence ends at a pause of this many seconds.
SENTENCE_PAUSE = 0.35


def has_reference(turn: Turn) -> bool:
    """Whether the turn's text is somebody's transcript, and not just what the recogniser heard."""
    return bool(turn.text.strip()) and turn.words != turn.recognised


def has_both_transcripts(broadcast: Broadcast) -> bool:
    """Whether most turns with a role have a reference and have been recognised too."""
    both = [has_reference(turn) and turn.recognised is not None for turn in broadcast.turns if turn.role]
    return 2 * sum(both) > len(both)


def automatic_sentences(turn: Turn, language: str) -> Sentences:
    """ASR_ASB: by the recogniser's punctuation, or by pauses where it gave none."""
    heard = turn.recognised or ()
    if is_punctuated(text := text_of(heard)):
        return sentences_of(text, language)
    pieces = split_at_pauses(heard, long_pause=SENTENCE_PAUSE, shortest=0, longest=inf)
    return [words for piece in pieces if (words := tokenize(text_of(piece), language))]


def aligned_sentences(turn: Turn, language: str) -> Sentences:
    """ASR_RSB: the recognised words, cut where aligning them to the reference puts its sentence ends."""
    reference, heard = sentences_of(turn.text, language), tokenize(text_of(turn.recognised or ()), language)
    gaps = matching_gaps([word for sentence in reference for word in sentence], heard)
    ends = [gaps[count] for count in accumulate(map(len, reference[:-1]))]
    return [heard[start:end] for start, end in pairwise([0, *ends, len(heard)]) if start < end]


def under_condition(broadcast: Broadcast, sentences: Callable[[Turn, str], Sentences]) -> Broadcast:
    """The broadcast with those sentences as its text. Unlike a full stop, "!" ends one after any word."""

    def reworded(turn: Turn) -> Turn:
        text = " ".join(f"{' '.join(words)}!" for words in sentences(turn, broadcast.language))
        # A turn that was never recognised gives context, but is not scored.
        return replace(turn, role=None) if turn.recognised is None else replace(turn, text=text, words=())

    return broadcast.with_turns(map(reworded, broadcast.turns))
