"""The layout that WebVTT and SRT share: a line of times, and the text under it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from operator import gt

from newsdesk.formats.captions.block import Block
from newsdesk.formats.limits import MAX_LINES
from newsdesk.formats.source import SourceFile
from newsdesk.formats.times import usual_times

# A cue with such an identifier starts a turn.
TURN_IDENTIFIER = "turn-"

TIMING = re.compile(r"[ \t]*+(-?\d[\d:;.,]*+)[ \t]*+(?:-{1,3}[ ]?>|[–—]>|→)[ \t]*+(\S*)")
_BROKEN_TIMING = re.compile(r"\d+:[\d:]++[.,]\d+\s.{0,8}\d\d:\d\d|\S{0,16}\s*-->\s*[\d:]{3}")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)|X-TIMESTAMP-MAP")
_UNPADDED = re.compile(r"\d+:(?:\d:\d\d?|\d\d:\d)\.\d+")
_USUAL_TIME = r"(\d\d:\d\d):(\d\d)[.,](\d\d\d)"
# As programs write a cue: perhaps an identifier, the times, lines that are nothing like times, and an empty line.
_USUAL_CUE = re.compile(
    rf"^([\w-]++\n)?+{_USUAL_TIME} --> {_USUAL_TIME}(?: .*+)?+\n"
    r"((?:(?!-?\d[\d:;.,]*+[ \t]*+(?:[-–— ]++>|→)|\d++:[\d:]++[.,]\d)\S.*+(?<=\S)\n)++)(?:\n++|\Z)",
    re.M,
)
_USUAL_HEAD = re.compile(r"(?:WEBVTT[^>→]*)?\n*")


def blocks_of(source: SourceFile) -> list[Block]:
    return _usual_blocks(source) or list(_any_blocks(source))


def _usual_blocks(source: SourceFile) -> list[Block]:
    """Nothing if any cue is unusual. A file with a cue for each word has too many to go through line by line."""
    text, step = source.text, _USUAL_CUE.groups + 1
    if text.count("\n") > MAX_LINES:
        return []
    parts = _USUAL_CUE.split(text)
    if any(parts[step::step]) or text.count("-->") != len(parts) // step or not _USUAL_HEAD.fullmatch(parts[0]):
        return []
    starts, ends = (usual_times(*(parts[place::step] for place in range(first, first + 3))) for first in (2, 5))
    if any(map(gt, starts, ends)):
        return []
    source.spells_clock = True
    return [
        Block(start, end, body[:-1].split("\n"), name is not None and name.startswith(TURN_IDENTIFIER))
        for name, start, end, body in zip(parts[1::step], starts, ends, parts[8::step], strict=True)
    ]


def _any_blocks(source: SourceFile) -> Iterator[Block]:
    lines = [line.strip() for line in source.lines]
    timings = {
        i: match for i, line in enumerate(lines) if (">" in line or "→" in line) and (match := TIMING.match(line))
    }
    if not timings:
        raise source.error("it has no cues: no line gives times as 00:00:01.000 --> 00:00:04.000", 1)
    above = [index for index in range(min(timings) - 1) if lines[index]]
    if above and not lines[above[0]].upper().startswith("WEBVTT") and not lines[above[-1]].isdigit():
        source.note("left out a heading", above[0] + 1)
    is_unpadded = _counts_milliseconds(list(timings.values()))
    for index, following in pairwise([*timings, len(lines)]):
        timing, line = timings[index], index + 1
        if source.is_last(line) or not timing[2]:
            raise source.error("this cue stops in its times: the file is cut short", line)
        first, last = map(_padded, timing.groups()) if is_unpadded else timing.groups()
        times = source.time(first, line), source.time(last, line)
        body = _body(lines, line, following, source)
        start, end = source.span(*times, line, " ".join(body))
        if not body:
            source.note("left out cues with no text", line)
        yield Block(start, end, body, index > 0 and lines[index - 1].startswith(TURN_IDENTIFIER))


def _counts_milliseconds(timings: list[re.Match[str]]) -> bool:
    """Teams pads no number in a time, so that its 0:0:2.90, beside 0:0:1.250, is 90 milliseconds past the second."""
    if not any(_UNPADDED.fullmatch(time) for timing in timings[:100] for time in timing.groups()):
        return False
    fractions = {time.partition(".")[2] for timing in timings for time in timing.groups()} - {"0"}
    return any(len(digits) == 3 for digits in fractions) and not any(digits.startswith("0") for digits in fractions)


def _padded(time: str) -> str:
    seconds, _, milliseconds = time.partition(".")
    return f"{seconds}.{milliseconds:0>3}"


def _body(lines: list[str], first: int, following: int, source: SourceFile) -> list[str]:
    """The text from line index `first` up to the next cue's times, without that cue's number or identifier."""
    # Nearly every cue is some lines of text, an empty line, and perhaps the next one's number.
    stop = following - 1 - bool(lines[following - 1])
    body = lines[first:stop] if following < len(lines) and not lines[stop] else []
    if body and all(body) and not any(map(_BROKEN_TIMING.match, body)):
        return body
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
