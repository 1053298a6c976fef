"""Reading what WebVTT and SRT share: timed cues whose text may say who speaks and where a story starts."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from newsdesk.core.broadcast import Turn, Word
from newsdesk.formats.source import Source
from newsdesk.formats.speaker_tags import Tag, find_tag, trusted_tags
from newsdesk.formats.times import parse_time
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.cues import Cue, group_cues, story_name

# A cue with such an identifier starts a turn.
TURN_IDENTIFIER = "turn-"

TIMING = re.compile(r"[ \t]*+(-?\d[\d:.,]*+)[ \t]*+(?:-{1,3}[ ]?>|[–—]>|→)[ \t]*+(\S*)")
_MARKUP = re.compile(r"</?(?:[cibu]|v|ruby|lang|font|span|em|strong)(?:[.\s][^<>]{0,200})?>|\{\\[^{}]{0,200}\}", re.I)
_RUBY_TEXT = re.compile(r"<rt>[^<]*(?:</rt>)?")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]+([^<>]*)>", re.I)
_INNER_TIME = re.compile(r"<(\d[\d:]{2,12}[.,]\d{1,3})>")
_ENTITY = re.compile(r"&(?:\w{2,8}|#\d{1,7}|#x[\da-f]{1,6});", re.I)
_CHANGE = re.compile(r"(?:^|(?<=\s))(>{2,3})\s*")
_DASHES = ("-", "–", "—")
_SPECIAL = re.compile(r"[<>&{:\[(]")
_BROKEN_TIMING = re.compile(r"\d+:[\d:]++[.,]\d+\s.{0,8}\d\d:\d\d|\S{0,16}\s*-->\s*[\d:]{3}")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)|X-TIMESTAMP-MAP")


class _Caption(Struct):
    start: float
    end: float
    lines: list[str]
    opens: bool


class _Piece(Struct):
    """The part of a caption that one speaker says."""

    caption: _Caption
    text: str
    voice: str | None = None
    # ">>" for a new speaker, ">>>" for a new story.
    change: str = ""


def read_turns(source: Source) -> list[Turn]:
    captions = list(_captions(source))
    if not captions:
        raise source.fault("it has no cues: no line gives times as 00:00:01.000 --> 00:00:04.000", 1)
    _unroll(captions, source)
    names = {tag.name for caption in captions if caption.lines and (tag := find_tag(caption.lines[0]))}
    pieces = [piece for caption in captions for piece in _pieces(caption, names)]
    tags = trusted_tags([None if piece.voice else find_tag(piece.text) for piece in pieces])
    cues = _cues(pieces, tags)
    return group_cues(cues, changes_marked=any(piece.change or piece.caption.opens for piece in pieces))


def _captions(source: Source) -> Iterator[_Caption]:
    lines = [line.strip() for line in source.lines]
    timings = [
        (index, match)
        for index, line in enumerate(lines)
        if line[:1] in "-0123456789" and (match := TIMING.match(line))
    ]
    edges = [index for index, _ in timings] + [len(lines)]
    above = [number for number, line in enumerate(lines[: max(0, edges[0] - 1)], 1) if line]
    if (
        timings
        and above
        and not lines[above[0] - 1].upper().startswith("WEBVTT")
        and not lines[above[-1] - 1].isdigit()
    ):
        source.note("left out a heading", above[0])
    for (index, timing), following in zip(timings, edges[1:], strict=True):
        line = index + 1
        if source.is_last(line) or not timing[2]:
            raise source.fault("this cue stops in its times: the file is cut short", line)
        times = source.time(timing[1], line), source.time(timing[2], line)
        body = _body(lines, line, following, source)
        start, end = source.spoken_span(*times, " ".join(body), line)
        if not body:
            source.note("left out cues with no text", line)
        yield _Caption(start, end, body, index > 0 and lines[index - 1].startswith(TURN_IDENTIFIER))


def _body(lines: list[str], first: int, following: int, source: Source) -> list[str]:
    """The text from line index `first` up to the next cue's times, without that cue's number or identifier."""
    filled = [index for index in range(first, following) if lines[index]]
    if filled:
        last = filled[-1]
        set_apart = last > first and not lines[last - 1]
        if following == len(lines):
            stump = next((i for i in filled[-2:] if i > first and not lines[i - 1] and lines[i][0].isdigit()), None)
            if stump and len(filled) > 1 and all(re.fullmatch(r"[\d:.,\s>-]+", text or "0") for text in lines[stump:]):
                raise source.fault("the last cue has no times or no text: the file is cut short", stump + 1)
        elif (lines[last].isdigit() and (set_apart or last == following - 1)) or (set_apart and last == following - 1):
            filled.pop()
    body, in_comment = [], False
    for index in filled:
        if index > first and not lines[index - 1]:
            in_comment = bool(_NOT_A_CUE.match(lines[index]))
        if not in_comment:
            if ":" in lines[index] and _BROKEN_TIMING.match(lines[index]):
                raise source.fault(f"{lines[index][:60]!r} is not a cue's times", index + 1)
            body.append(lines[index])
    return body


def _unroll(captions: list[_Caption], source: Source) -> None:
    """Roll-up captions, as on live television and YouTube, show each line in several cues. Keep its first showing."""

    def repeated(before: list[str], after: list[str]) -> int:
        return next(
            (count for count in range(min(len(before), len(after), 4), 0, -1) if before[-count:] == after[:count]), 0
        )

    def repeats_in(some: list[_Caption]) -> list[int]:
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


def _pieces(caption: _Caption, names: set[str]) -> list[_Piece]:
    whole = " ".join(caption.lines)
    if whole.isascii() and not _SPECIAL.search(whole):
        return [_Piece(caption, " ".join(whole.split()))] if whole else []
    # Each piece's voice, change mark and lines.
    drafts: list[tuple[str | None, str, list[str]]] = []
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
                drafts.append((None, "", []))
            if text:
                drafts[-1][2].append(text)
            for change, rest in zip(changes[::2], changes[1::2], strict=True):
                named = drafts.pop()[0] if drafts and not any(drafts[-1][2]) else None
                drafts.append((named, change, [rest]))
    return [_Piece(caption, join_text(lines), voice, change) for voice, change, lines in drafts]


def _names_known_speaker(text: str, names: set[str]) -> bool:
    tag = find_tag(text)
    return tag is not None and tag.plain_to_see and (tag.name in names or tag.name.isupper())


def _cues(pieces: list[_Piece], tags: list[Tag | None]) -> list[Cue]:
    # Where nearly every cue is named, one with no name is nobody's; elsewhere a name holds until the next.
    always_named = sum(bool(tag or piece.voice) for piece, tag in zip(pieces, tags, strict=True)) > 0.9 * len(pieces)
    cues: list[Cue] = []
    speaker, role = "", None
    topic = "" if any(piece.change == ">>>" for piece in pieces) else None
    for piece, tag, (start, end) in zip(pieces, tags, _spans(pieces), strict=True):
        text, before = tag.rest if tag else piece.text, speaker
        if tag or piece.voice or piece.change or always_named:
            speaker, role = (tag.name, tag.role) if tag else (piece.voice or "", None)
        words = _timed_words(text, start, end)
        text = join_text(word.text for word in words) if words else text
        if piece.change == ">>>":
            topic = story_name(text, topic)
        named_again = bool(tag) and not always_named and speaker == before
        opens = bool(piece.change) or named_again or (piece.caption.opens and start == piece.caption.start)
        cues.append(Cue(start, end, text, speaker, words, role, topic, opens))
    return _without_bare_tags(cues)


def _without_bare_tags(cues: list[Cue]) -> list[Cue]:
    """A cue that is only a name or a `>>` belongs to the text that follows it."""
    for cue, following in pairwise(cues):
        if not cue.text and following.text and following.speaker == cue.speaker and not following.opens:
            following.opens, cue.start = cue.opens, -1
    return [cue for cue in cues if cue.start >= 0]


def _spans(pieces: list[_Piece]) -> Iterator[tuple[float, float]]:
    """Speakers who share a caption share its time, by the length of their text."""
    totals: dict[int, int] = {}
    for piece in pieces:
        totals[id(piece.caption)] = totals.get(id(piece.caption), 0) + len(piece.text) + 1
    done, current = 0, None
    for piece in pieces:
        caption = piece.caption
        before = done if caption is current else 0
        done, current = before + len(piece.text) + 1, caption
        pace = (caption.end - caption.start) / totals[id(caption)]
        yield round(caption.start + pace * before, 6), round(caption.start + pace * done, 6)


def _timed_words(text: str, start: float, end: float) -> tuple[Word, ...]:
    """The parts of a cue that has times inside it, as in `The<00:00:01.200> river`."""
    parts = _INNER_TIME.split(text)
    if len(parts) == 1:
        return ()
    edges = sorted([start, *(min(end, max(start, parse_time(time) or start)) for time in parts[1::2]), end])
    words = (Word(*span, part.strip()) for span, part in zip(pairwise(edges), parts[::2], strict=True))
    return tuple(word for word in words if word.text)
