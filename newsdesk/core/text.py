"""Sentences and words of a turn, with their times."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn, Word

_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_PIECE = re.compile(f"[{_UNSPACED}][。！？，、；：”’）]*|[^\\s{_UNSPACED}]+")
_SENTENCE_END = re.compile(r"""[.!?…]+["'”’)\]]*(?:\s+|$)|[。！？]+[”’」』）]*\s*""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:mr|mrs|ms|dr|prof|st|mt|ft|jr|sr|gen|gov|sen|rep|lt|col|sgt|capt|rev|vs)|(?<![\w'’])[^\W\d])\.\s*$", re.I
)


def join_text(pieces: Iterable[str]) -> str:
    """Pieces as running text, with no space between Chinese or Japanese characters."""
    parts: list[str] = []
    for piece in filter(None, map(str.strip, pieces)):
        if parts and not (_UNSPACED_CHARACTER.match(parts[-1][-1]) and _UNSPACED_CHARACTER.match(piece)):
            parts.append(" ")
        parts.append(piece)
    return "".join(parts)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def spaced_out(text: str) -> str:
    """With spaces around each Chinese or Japanese character, so that any run of them can be searched as a phrase."""
    return text if text.isascii() else _UNSPACED_CHARACTER.sub(r" \g<0> ", text)


def split_sentences(text: str) -> list[str]:
    """Sentences by punctuation. Titles and initials do not end one."""
    sentences, start = [], 0
    for mark in _SENTENCE_END.finditer(text):
        if not _ABBREVIATION.search(text, max(start, mark.start() - 6), mark.end()):
            sentences.append(text[start : mark.end()].strip())
            start = mark.end()
    return [sentence for sentence in (*sentences, text[start:].strip()) if sentence]


def timed_words(turn: Turn) -> list[Word]:
    """Every word (every character, in Chinese) with its time. Times that the turn lacks are shared out by length."""
    result = []
    for cue in turn.words or (Word(turn.start, turn.end, turn.text),):
        pieces = _PIECE.findall(cue.text)
        edges = [0, *accumulate(len(piece) + 1 for piece in pieces)]
        pace = cue.duration / max(1, edges[-1])
        result += [
            Word(cue.start + pace * edges[i], cue.start + pace * edges[i + 1], piece) for i, piece in enumerate(pieces)
        ]
    return result


def timed_sentences(turn: Turn) -> list[Word]:
    """The turn's sentences, each with its time."""
    words = timed_words(turn)
    result, done, used = [], 0, 0
    ends = list(accumulate(len(word.text) for word in words))
    for sentence in split_sentences(turn.text) if words else ():
        used += len("".join(sentence.split()))
        first = last = min(done, len(words) - 1)
        while last < len(words) - 1 and ends[last] < used:
            last += 1
        result.append(Word(words[first].start, words[last].end, sentence))
        done = last + 1
    return result


def retimed_words(text: str, timed: Sequence[Word]) -> tuple[Word, ...]:
    """The words of `text`, with the times of the `timed` words that they match or replace."""
    pieces = _PIECE.findall(text)
    if not timed:
        return ()
    result: list[Word] = []
    matcher = SequenceMatcher(None, [word.text.lower() for word in timed], [piece.lower() for piece in pieces])
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old, new = timed[old_start:old_end], pieces[new_start:new_end]
        if operation == "equal":
            result += [Word(word.start, word.end, piece) for word, piece in zip(old, new, strict=True)]
        elif new:
            start = old[0].start if old else timed[old_start - 1].end if old_start else timed[0].start
            result += timed_words(Turn(start, old[-1].end if old else start, text=join_text(new)))
    return tuple(result)


def split_turn(turn: Turn, time: float) -> tuple[Turn, Turn]:
    """The turn's halves before and after `time`. Both keep its labels, and the first keeps its id."""

    def halves(words: Sequence[Word]) -> tuple[tuple[Word, ...], tuple[Word, ...]]:
        count = sum((word.start + word.end) / 2 < time for word in words)
        return tuple(words[:count]), tuple(words[count:])

    spoken = halves(timed_words(turn))
    cut_in_cue = any(cue.start < time < cue.end and len(_PIECE.findall(cue.text)) > 1 for cue in turn.words)
    words = spoken if cut_in_cue else halves(turn.words)
    heard = (None, None) if turn.recognised is None else halves(turn.recognised)
    offset = _offset_after(turn.text, sum(len(word.text) for word in spoken[0]))
    return (
        replace(turn, end=time, text=turn.text[:offset].strip(), words=words[0], recognised=heard[0]),
        replace(
            turn,
            start=time,
            text=turn.text[offset:].strip(),
            words=words[1],
            recognised=heard[1],
            id=f"{turn.id}+{round(time * 1000)}",
        ),
    )


def _offset_after(text: str, characters: int) -> int:
    """The position in `text` just past that many characters other than white space."""
    positions = [index + 1 for index, character in enumerate(text) if not character.isspace()]
    return positions[min(characters, len(positions)) - 1] if characters and positions else 0
