"""Reading what WebVTT and SRT share: timed cues whose text may say who speaks and where a story starts."""

import html
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from msgspec import Struct

from newsdesk.core.broadcast import NO_STORY, Turn, Word
from newsdesk.formats.source import SourceFile
from newsdesk.formats.speaker_tags import find_tag, trusted_tags
from newsdesk.formats.times import parse_time
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.cues import Cue, group_cues, new_story, opening_words
from newsdesk.transcripts.words import text_of

# A cue with such an identifier starts a turn.
TURN_IDENTIFIER = "turn-"

TIMING = re.compile(r"[ \t]*+(-?\d[\d:.,]*+)[ \t]*+(?:-{1,3}[ ]?>|[–—]>|→)[ \t]*+(\S*)")
_MARKUP = re.compile(r"</?(?:[cibu]|v|ruby|lang|font|span|em|strong)(?:[.\s][^<>]{0,200})?>|\{\\[^{}]{0,200}\}", re.I)
_RUBY_TEXT = re.compile(r"<rt>[^<]*(?:</rt>)?")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]+([^<>]*)>", re.I)
_INNER_TIME = re.compile(r"<(\d[\d:]{2,12}[.,]\d{1,3})>")
_ENTITY = re.compile(r"&(?:\w{2,8}|#\d{1,7}|#x[\da-f]{1,6});", re.I)
_CHANGE = re.compile(r"(?:^|(?<=\s))(>{2,3})\s*")
_NEW_STORY = ">>>"
# The most lines that roll-up captions show at once.
_ROLLED_LINES = 4
_DASHES = ("-", "–", "—")
_SPECIAL = re.compile(r"[<>&{:\[(]")
_BROKEN_TIMING = re.compile(r"\d+:[\d:]++[.,]\d+\s.{0,8}\d\d:\d\d|\S{0,16}\s*-->\s*[\d:]{3}")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)|X-TIMESTAMP-MAP")


class _Block(Struct):
    """A caption as the file has it."""

    start: float
    end: float
    lines: list[str]
    opens: bool


class _Piece(Cue):
    """The part of a caption that one speaker says. Until tags are read, only a voice tag gives its `speaker`."""

    # ">>" for a new speaker, ">>>" for a new story.
    change: str = ""


def read_turns(source: SourceFile) -> list[Turn]:
    captions = list(_captions(source))
    _unroll(captions, source)
    names = {tag.name for caption in captions if caption.lines and (tag := find_tag(caption.lines[0]))}
    pieces = [piece for caption in captions for piece in _pieces(caption, names)]
    changes_marked = any(piece.change or piece.opens for piece in pieces)
    _read_tags(pieces)
    return group_cues(_without_bare_tags(pieces), changes_marked=changes_marked)


def _captions(source: SourceFile) -> Iterator[_Block]:
    lines = [line.strip() for line in source.lines]
    timings = {i: match for i, line in enumerate(lines) if line[:1] in "-0123456789" and (match := TIMING.match(line))}
    if not timings:
        raise source.error("it has no cues: no line gives times as 00:00:01.000 --> 00:00:04.000", 1)
    above = [index for index in range(min(timings) - 1) if lines[index]]
    if above and not lines[above[0]].upper().startswith("WEBVTT") and not lines[above[-1]].isdigit():
        source.note("left out a heading", above[0] + 1)
    for index, following in pairwise([*timings, len(lines)]):
        timing, line = timings[index], index + 1
        if source.is_last(line) or not timing[2]:
            raise source.error("this cue stops in its times: the file is cut short", line)
        times = source.time(timing[1], line), source.time(timing[2], line)
        body = _body(lines, line, following, source)
        start, end = source.span(*times, line, " ".join(body))
        if not body:
            source.note("left out cues with no text", line)
        yield _Block(start, end, body, index > 0 and lines[index - 1].startswith(TURN_IDENTIFIER))


def _body(lines: list[str], first: int, following: int, source: SourceFile) -> list[str]:
    """The text from line index `first` up to the next cue's times, without that cue's number or identifier."""
    filled = [index for index in range(first, following) if lines[index]]
    if filled:
        last = filled[-1]
        set_apart = last > first and not lines[last - 1]
        if following == len(lines):
            stump = next((i for i in filled[-2:] if i > first and not lines[i - 1] and lines[i][0].isdigit()), None)
            if stump and len(filled) > 1 and all(re.fullmatch(r"[\d:.,\s>-]+", text or "0") for text in lines[stump:]):
                raise source.error("the last cue has no times or no text: the file is cut short", stump + 1)
        elif (lines[last].isdigit() and (set_apart or last == following - 1)) or (set_apart and last == following - 1):
            filled.pop()
    body, in_comment = [], False
    for index in filled:
        if index > first and not lines[index - 1]:
            in_comment = bool(_NOT_A_CUE.match(lines[index]))
        if not in_comment:
            if ":" in lines[index] and _BROKEN_TIMING.match(lines[index]):
                raise source.error(f"{lines[index][:60]!r} is not a cue's times", index + 1)
            body.append(lines[index])
    return body


def _unroll(captions: list[_Block], source: SourceFile) -> None:
    """Roll-up captions, as on live television and YouTube, show each line in several cues. Keep its first showing."""

    def repeated(before: list[str], after: list[str]) -> int:
        counts = range(1, min(len(before), len(after), _ROLLED_LINES) + 1)
        return max((count for count in counts if before[-count:] == after[:count]), default=0)

    def repeats_in(some: list[_Block]) -> list[int]:
        shown = [[_plain(_INNER_TIME.sub("", line)) for line in caption.lines] for caption in some]
        return [repeated(before, after) for before, after in pairwise(shown)]

    if not any(repeats_in(captions[:100])):
        return
    repeats = repeats_in(captions)
    rolled = sum(0 < count < len(after.lines) for count, after in zip(repeats, captions[1:], strict=True))
    if rolled and 2 * sum(map(bool, repeats)) > len(repeats):
        source.note("kept one showing of each line of these roll-up captions")
        for caption, count in zip(captions[1:], repeats, strict=True):
            del caption.lines[:count]


def _plain(line: str) -> str:
    if "<" in line or "{" in line:
        line = _MARKUP.sub("", _RUBY_TEXT.sub("", re.sub(r"(?i)<br ?/?>", " ", line)))
    if "&" in line:
        line = _ENTITY.sub(lambda entity: html.unescape(entity[0]), line)
    return " ".join(line.split())


def _pieces(caption: _Block, names: set[str]) -> list[_Piece]:
    whole = " ".join(caption.lines)
    if whole.isascii() and not _SPECIAL.search(whole):
        return [_Piece(caption.start, caption.end, " ".join(whole.split()), opens=caption.opens)] if whole else []
    # Each piece's voice, change mark and lines.
    drafts: list[tuple[str, str, list[str]]] = []
    for line in caption.lines:
        parts = _VOICE.split(line)
        for voice, markup in zip([None, *parts[1::2]], parts[::2], strict=True):
            text, *changes = _CHANGE.split(_plain(markup))
            # Subtitles put a dash before each speaker of a shared caption, and sometimes a name after it.
            if dashed := bool(text[:1] in _DASHES and (tag := find_tag(text[1:].lstrip())) and tag.plain_to_see):
                text = text[1:].lstrip()
            if voice is not None:
                drafts.append((" ".join(html.unescape(voice).split()), "", []))
            elif text and (dashed or not drafts or _names_known_speaker(text, names)):
                drafts.append(("", "", []))
            if text:
                drafts[-1][2].append(text)
            for change, rest in zip(changes[::2], changes[1::2], strict=True):
                named = drafts.pop()[0] if drafts and not any(drafts[-1][2]) else ""
                drafts.append((named, change, [rest]))
    texts = [join_text(lines) for _, _, lines in drafts]
    # Speakers who share a caption share its time, by the length of their text.
    edges = [0, *accumulate(len(text) + 1 for text in texts)]
    times = [round(caption.start + (caption.end - caption.start) * edge / (edges[-1] or 1), 6) for edge in edges]
    return [
        _Piece(start, end, text, voice, opens=caption.opens and start == caption.start, change=change)
        for (start, end), text, (voice, change, _) in zip(pairwise(times), texts, drafts, strict=True)
    ]


def _names_known_speaker(text: str, names: set[str]) -> bool:
    tag = find_tag(text)
    return tag is not None and tag.plain_to_see and (tag.name in names or tag.name.isupper())


def _read_tags(pieces: list[_Piece]) -> None:
    """Give each piece its speaker, role, story and word times, and take their marks out of its text."""
    tags = trusted_tags([None if piece.speaker else find_tag(piece.text) for piece in pieces])
    # Where nearly every cue is named, one with no name is nobody's; elsewhere a name holds until the next.
    always_named = sum(bool(tag or piece.speaker) for piece, tag in zip(pieces, tags, strict=True)) > 0.9 * len(pieces)
    speaker, role = "", None
    story = NO_STORY if any(piece.change == _NEW_STORY for piece in pieces) else None
    told: set[str] = set()
    for piece, tag in zip(pieces, tags, strict=True):
        named_again = tag is not None and not always_named and tag.name == speaker
        if tag:
            speaker, role, piece.text = tag.name, tag.role, tag.rest
        elif piece.speaker or piece.change or always_named:
            speaker, role = piece.speaker, None
        if words := _timed_words(piece.text, piece.start, piece.end):
            piece.text, piece.words = text_of(words), words
        if piece.change == _NEW_STORY:
            story = new_story(opening_words(piece.text), piece.start, told)
        piece.speaker, piece.role, piece.story = speaker, role, story
        piece.opens |= bool(piece.change) or named_again


def _without_bare_tags(cues: list[_Piece]) -> list[_Piece]:
    """A cue that is only a name or a `>>` belongs to the text that follows it."""
    for cue, following in pairwise(cues):
        if not cue.text and following.text and following.speaker == cue.speaker and not following.opens:
            following.opens, cue.start = cue.opens, -1
    return [cue for cue in cues if cue.start >= 0]


def _timed_words(text: str, start: float, end: float) -> tuple[Word, ...]:
    """The parts of a cue that has times inside it, as in `The<00:00:01.200> river`."""
    if "<" not in text or len(parts := _INNER_TIME.split(text)) == 1:
        return ()
    edges = sorted([start, *(min(end, max(start, parse_time(time) or start)) for time in parts[1::2]), end])
    words = (Word(*span, part.strip()) for span, part in zip(pairwise(edges), parts[::2], strict=True))
    return tuple(word for word in words if word.text)
