"""CCExtractor's timed transcripts: a line of captions after its times, channel and mode, with bars between them."""

import re
from datetime import UTC, datetime

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.captions.block import Block
from newsdesk.formats.captions.turns import turns_of
from newsdesk.formats.source import SourceFile
from newsdesk.transcripts.estimate import fill_times

_TIME = r"(?:\d+:\d\d:\d\d[,.:]\d{3}|\d{9,14}[.,]\d{3})"
# Each column but the text can be turned off. Teletext has a page number for its channel.
_LINE = re.compile(
    rf"(?P<start>{_TIME})\|(?:(?P<end>{_TIME})\|)?(?:(?P<channel>CC[1-4?]|\d{{3}})\|)?"
    r"(?:(?P<mode>RU[234]|POP|PAI|TXT|TLT|BUR|\?{3})\|)?(?P<text>.*)"
)
# Data about the programme, and the annotations that the UCLA archive adds.
_NOT_CAPTIONS = re.compile(r"(?:XDS|[A-Z]{3}_\d\d|SEG)\|")
_HEADER = re.compile(r"[A-Z][A-Z0-9_]{2,5}\|")
_RECORDING_START = re.compile(r"^TOP\|(\d{14})", re.M)
_DAY = 24 * 3600


def recognises(source: SourceFile) -> bool:
    found = [match for line in source.head.split("\n")[:80] if (match := _LINE.match(line))]
    return any(match["channel"] or match["mode"] or source.path.suffix.lower() == ".ttxt" for match in found)


def read(source: SourceFile) -> list[Broadcast]:
    rows = _caption_rows(source)
    texts = [match["text"].strip() for match in rows.values()]
    times = [(_seconds(m["start"], line, source), _seconds(m["end"], line, source)) for line, m in rows.items()]
    origin = _origin(times[0][0] or 0, source) if times else 0
    blocks: list[Block] = []
    for line, text, (start, end) in zip(rows, texts, fill_times(times, texts), strict=True):
        span = source.span(round(start - origin, 3), round(end - origin, 3), line, text)
        if blocks and span == (blocks[-1].start, blocks[-1].end):
            blocks[-1].lines.append(text)
        else:
            blocks.append(Block(*span, [text]))
    return [source.broadcast(turns_of(blocks, source))]


def _caption_rows(source: SourceFile) -> dict[int, re.Match[str]]:
    """Those of the first channel, by line number. Another channel repeats them, or translates them."""
    rows: dict[int, re.Match[str]] = {}
    channel = None
    for line, text in enumerate(source.lines, 1):
        if (match := _LINE.match(text)) and not _NOT_CAPTIONS.match(match["text"]):
            channel = channel or match["channel"]
            if match["channel"] not in (None, channel):
                source.note(f"left out the channel {match['channel']}", line)
            elif match["text"].strip():
                rows[line] = match
        elif match or _HEADER.match(text) or (text.strip() and not rows):
            source.note("left out lines that are not captions", line)
        elif text.strip():
            raise source.error("a caption needs its times before it, as in 00:00:01,000|00:00:04,000|", line)
    return rows


def _seconds(spelling: str | None, line: int | None, source: SourceFile) -> float | None:
    if spelling is None or not (
        dated := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)(?:[.,](\d+))?", spelling)
    ):
        return source.time(spelling, line) if spelling else None
    year, month, day, hour, minute, second, milliseconds = map(int, dated.groups("0"))
    try:
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp() + milliseconds / 1000
    except ValueError:
        raise source.error(f"{spelling!r} is not a date and time", line) from None


def _origin(first: float, source: SourceFile) -> float:
    """Times may be dates, which count from 1970 where CCExtractor was not told when the recording began."""
    if first < _DAY:
        return 0
    if stated := _RECORDING_START.search(source.head):
        return _seconds(stated[1], None, source) or 0
    source.note("counted its times from its first caption, since they are dates; --offset moves them")
    return first
