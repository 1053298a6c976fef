"""The words and sentences of a turn, with their times."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn, Word
from newsdesk.core.span import Span
from newsdesk.text.scripts import join_text, runs_on
from newsdesk.text.sentences import SENTENCE_PAUSE, is_punctuated, split_at_pauses, split_sentences
from newsdesk.text.tokens import written_words
from newsdesk.transcripts.estimate import speaking_time

# A "sentence" that takes longer to say is speech without punctuation.
_RUN_ON_SECONDS = 26.0
_CUE_PAUSE = 0.25
_MOST_UNTIMED_CHARACTERS = 40


def middle(span: Span) -> float:
    return (span.start + span.end) / 2


def text_of(words: Iterable[Word]) -> str:
    """In a script that has spaces only between phrases, words that touch in time are of one phrase."""
    pieces: list[str] = []
    last = None
    for word in words:
        if last and not word.text.isascii() and word.start <= last.end and runs_on(last.text, word.text):
            pieces[-1] += word.text
        else:
            pieces.append(word.text)
        last = word
    return join_text(pieces)


def words_within(words: Iterable[Word], span: Span) -> tuple[Word, ...]:
    """Those that lie mostly inside the span."""
    return tuple(word for word in words if span.contains(middle(word)))


def divided(cue: Word) -> list[Word]:
    """The words of a cue, which share its time by their lengths."""
    pieces = written_words(cue.text)
    if len(pieces) == 1:
        return [Word(cue.start, cue.end, pieces[0], cue.doubtful)]
    edges = [0, *accumulate(len(piece) + 1 for piece in pieces)]
    pace = cue.duration / max(1, edges[-1])
    times = [cue.start + pace * edge for edge in edges]
    return [Word(times[i], times[i + 1], piece, cue.doubtful) for i, piece in enumerate(pieces)]


def cues_of(turn: Turn) -> Sequence[Word]:
    """The finest timed pieces that it has."""
    return turn.words or (Word(turn.start, turn.end, turn.text),)


def timed_words(turn: Turn) -> list[Word]:
    """Every word (every character, in Chinese) with its time. Times that the turn lacks are shared out by length."""
    return [word for cue in cues_of(turn) for word in divided(cue)]


def places_in(text: str, words: Iterable[Word]) -> list[tuple[int, int]]:
    """Where each of its words starts and ends in a text. One that is not there is empty."""
    places, done = [], 0
    for word in words:
        found = text.find(word.text, done, done + len(word.text) + _MOST_UNTIMED_CHARACTERS)
        places.append((done, done) if found < 0 else (found, found + len(word.text)))
        done = places[-1][1]
    return places


def find_words(words: Sequence[Word], wanted: Sequence[Word]) -> int | None:
    """Where `wanted`, whose times may be rather different, start among `words`. The nearest, if they recur."""
    texts, phrase = [word.text for word in words], [word.text for word in wanted]
    starts = (at for at, text in enumerate(texts) if [text] == phrase[:1] and texts[at : at + len(phrase)] == phrase)
    return min(starts, key=lambda at: abs(words[at].start - wanted[0].start), default=None)


def sentence_ranges(text: str, words: Sequence[Word]) -> Iterator[tuple[str, range]]:
    """Each sentence of a text by punctuation, with the indexes of its timed `words`."""
    reached = list(accumulate(len(word.text) for word in words))
    characters = stop = 0
    for sentence in split_sentences(text) if words else ():
        characters += len("".join(sentence.split()))
        first = min(stop, len(words) - 1)
        stop = bisect_left(reached, characters, first, len(words) - 1) + 1
        yield sentence, range(first, stop)


def timed_sentences(turn: Turn) -> list[Word]:
    """The turn's sentences, each with its time. Speech without punctuation is cut at its pauses."""
    words, sentences = timed_words(turn), []
    # Whoever made cues of several words has already judged the pauses between them.
    pause = _CUE_PAUSE if 2 * len(turn.words) < len(words) else SENTENCE_PAUSE
    for text, rows in sentence_ranges(turn.text, words):
        if is_punctuated(text) and speaking_time(text) <= _RUN_ON_SECONDS:
            sentences.append(Word(words[rows[0]].start, words[rows[-1]].end, text))
            continue
        for phrase in split_at_pauses(words[rows.start : rows.stop], long_pause=pause, longest=math.inf):
            is_long = speaking_time(text_of(phrase)) > _RUN_ON_SECONDS
            parts = split_at_pauses(phrase, long_pause=math.inf) if is_long else [phrase]
            sentences += [Word(part[0].start, part[-1].end, text_of(part)) for part in parts]
    return sentences


def split_turn(turn: Turn, time: float) -> tuple[Turn, Turn]:
    """The turn's halves before and after `time`. Both keep its labels, and the first keeps its id."""

    def halves(words: Sequence[Word]) -> tuple[tuple[Word, ...], tuple[Word, ...]]:
        count = sum(middle(word) < time for word in words)
        return tuple(words[:count]), tuple(words[count:])

    spoken = halves(timed_words(turn))
    cut_in_cue = any(cue.start < time < cue.end and len(written_words(cue.text)) > 1 for cue in turn.words)
    words = spoken if cut_in_cue else halves(turn.words)
    heard = (None, None) if turn.recognised is None else halves(turn.recognised)
    offset = _offset_after(turn.text, sum(len(word.text) for word in spoken[0]))
    first = replace(turn, end=time, text=turn.text[:offset].strip(), words=words[0], recognised=heard[0])
    second = replace(turn, start=time, text=turn.text[offset:].strip(), words=words[1], recognised=heard[1])
    return first, replace(second, id=f"{turn.id}+{round(time * 1000)}")


def _offset_after(text: str, characters: int) -> int:
    """The position in `text` just past that many characters other than white space."""
    positions = [index + 1 for index, character in enumerate(text) if not character.isspace()]
    return positions[min(characters, len(positions)) - 1] if characters and positions else 0
