"""Where sentences end: by punctuation, or by pauses where there is none."""

import re
from collections.abc import Sequence
from itertools import pairwise

from newsdesk.core.broadcast import Word
from newsdesk.core.span import Span

# Latin, Devanagari, Arabic and Urdu marks, which a space follows, and those of Chinese and Japanese.
_SPACED_MARKS, _UNSPACED_MARKS = ".!?…।॥؟۔", "。！？"
SENTENCE_MARKS = tuple(_SPACED_MARKS + _UNSPACED_MARKS)
_CLOSERS = "\"'”’“»)]」』）"
_SENTENCE_END = re.compile(rf"[{_SPACED_MARKS}]++[{re.escape(_CLOSERS)}]*(?:\s+|$)|[{_UNSPACED_MARKS}]+[”’」』）]*\s*")
_TITLE = r"\b(?:mr|mrs|ms|dr|prof|st|mt|ft|jr|sr|gen|gov|sen|rep|lt|col|sgt|capt|rev|vs)"
# A Latin, Greek or Cyrillic letter on its own.
_INITIAL = r"(?<![\w'’])[a-z\u00c0-\u024f\u0370-\u052f]"
_ABBREVIATION = re.compile(rf"(?:{_TITLE}|{_INITIAL})\.\s*$", re.I)
_LONGEST_ABBREVIATION = 6

# In seconds, for speech without punctuation: a pause that ends a sentence, and the bounds of a sentence's length.
SENTENCE_PAUSE = 0.5
SHORTEST_SENTENCE, LONGEST_SENTENCE = 2.0, 12.0


def split_sentences(text: str) -> list[str]:
    """Sentences by punctuation. Titles and initials do not end one."""
    sentences, start = [], 0
    for mark in _SENTENCE_END.finditer(text):
        if not _ABBREVIATION.search(text, max(start, mark.start() - _LONGEST_ABBREVIATION), mark.end()):
            sentences.append(text[start : mark.end()].strip())
            start = mark.end()
    return [sentence for sentence in (*sentences, text[start:].strip()) if sentence]


def is_punctuated(text: str) -> bool:
    return any(mark in text for mark in SENTENCE_MARKS)


def is_question(sentence: str) -> bool:
    return sentence.rstrip(f"{_CLOSERS} ").endswith(("?", "？", "؟"))


def sentence_pauses(
    speech: Span,
    pauses: Sequence[Span],
    *,
    long_pause: float = SENTENCE_PAUSE,
    shortest: float = SHORTEST_SENTENCE,
    longest: float = LONGEST_SENTENCE,
) -> list[int]:
    """The indexes of the pauses, given in order, that seem to end sentences within `speech`.

    A stretch is cut at its longest pause if that lasts `long_pause`, or if the stretch lasts more than `longest`, and
    then so are its parts. No part is under `shortest`. Of equal pauses, the one nearest the middle is taken.
    """
    found = []
    stretches = [(speech.start, speech.end, list(range(len(pauses))))]
    while stretches:
        start, end, rows = stretches.pop()
        rows = [row for row in rows if start + shortest <= pauses[row].start and pauses[row].end <= end - shortest]
        if not rows:
            continue
        middle = (start + end) / 2
        length, _, best = max((round(pauses[row].duration, 2), -abs(pauses[row].start - middle), row) for row in rows)
        if length >= long_pause or end - start > longest:
            found.append(best)
            at = rows.index(best)
            stretches += [(start, pauses[best].start, rows[:at]), (pauses[best].end, end, rows[at + 1 :])]
    return sorted(found)


def split_at_pauses(words: Sequence[Word], **limits: float) -> list[Sequence[Word]]:
    """Unpunctuated words as sentences, by `sentence_pauses` of the gaps between them, which takes the `limits`."""
    if not words:
        return []
    speech, gaps = Span(words[0].start, words[-1].end), [Span(a.end, b.start) for a, b in pairwise(words)]
    cuts = sentence_pauses(speech, gaps, **limits)
    return [words[first:stop] for first, stop in pairwise([0, *(cut + 1 for cut in cuts), len(words)])]
