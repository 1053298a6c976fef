"""Cutting turns into captions that are short enough to read."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from newsdesk.core.broadcast import Turn
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.words import timed_words

LINE_WIDTH = 42
_PAUSES = tuple(".?!…,;:。？！，；")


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
    breaks = [
        index for index, character in enumerate(text) if character == " " and text[index + 1 : index + 2].isalpha()
    ]
    breaks = [index for index in breaks if index > max(text.rfind(":"), text.rfind("："))]
    if len(text) <= LINE_WIDTH or not breaks:
        return text
    middle = min(breaks, key=lambda index: abs(2 * index - len(text)))
    return f"{text[:middle]}\n{text[middle + 1 :]}"


def _cut(turn: Turn) -> Iterator[Caption]:
    text = " ".join(turn.text.split())
    words = timed_words(turn)
    if "".join(word.text for word in words) != text.replace(" ", ""):
        words = timed_words(Turn(turn.start, turn.end, text=text))
    start, width, opens = turn.start, 0, True
    pieces: list[str] = []
    for word in words if _width(text) > 2 * LINE_WIDTH else ():
        pause = width > LINE_WIDTH and pieces[-1].endswith(_PAUSES)
        is_full = width + _width(word.text) > 2 * LINE_WIDTH
        if pieces and (pause or is_full) and start + 0.002 < word.start < turn.end - 0.002:
            yield Caption(start, word.start, turn.speaker, join_text(pieces), opens)
            start, width, opens, pieces = word.start, 0, False, []
        pieces.append(word.text)
        width += _width(word.text) + word.text.isascii()
    yield Caption(start, turn.end, turn.speaker, join_text(pieces) if pieces else text, opens)


def _width(text: str) -> int:
    """Chinese and Japanese characters are twice as wide."""
    return len(text) if text.isascii() else len(text) + sum(character >= "\u3000" for character in text)
