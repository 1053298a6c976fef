"""Cutting turns into captions that are short enough to read."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from newsdesk.core.broadcast import Turn
from newsdesk.text.scripts import display_width, join_text
from newsdesk.text.sentences import SENTENCE_MARKS
from newsdesk.transcripts.words import timed_words

LINE_WIDTH = 42
_PAUSES = (*SENTENCE_MARKS, *",;:，；")


class Caption(Struct, frozen=True):
    start: float
    end: float
    speaker: str
    text: str
    opens_turn: bool


def captions_of(turns: Sequence[Turn]) -> list[Caption]:
    """At most two lines each, in order of start. A turn's captions run from its start to its end."""
    return sorted((caption for turn in turns for caption in _cut(turn)), key=lambda caption: caption.start)


def two_lines(text: str) -> str:
    """The text, broken at the space nearest its middle if it is longer than a line."""
    # A second line that began like a number, a cue's times or a speaker's tag would be read as one.
    colon = max(text.rfind(":"), text.rfind("："))
    breaks = [index for index in range(colon + 1, len(text) - 1) if text[index] == " " and text[index + 1].isalpha()]
    if len(text) <= LINE_WIDTH or not breaks:
        return text
    middle = min(breaks, key=lambda index: abs(2 * index - len(text)))
    return f"{text[:middle]}\n{text[middle + 1 :]}"


def _cut(turn: Turn) -> Iterator[Caption]:
    text = " ".join(turn.text.split())
    if display_width(text) <= 2 * LINE_WIDTH:
        yield Caption(turn.start, turn.end, turn.speaker, text, True)
        return
    words = timed_words(turn)
    if "".join(word.text for word in words) != text.replace(" ", ""):
        words = timed_words(Turn(turn.start, turn.end, text=text))
    start, width, opens = turn.start, 0, True
    pieces: list[str] = []
    for word in words:
        pause = width > LINE_WIDTH and pieces[-1].endswith(_PAUSES)
        is_full = width + display_width(word.text) > 2 * LINE_WIDTH
        if pieces and (pause or is_full) and start + 0.002 < word.start < turn.end - 0.002:
            yield Caption(start, word.start, turn.speaker, join_text(pieces), opens)
            start, width, opens, pieces = word.start, 0, False, []
        pieces.append(word.text)
        width += display_width(word.text) + (1 if word.text.isascii() else 0)
    yield Caption(start, turn.end, turn.speaker, join_text(pieces), opens)
