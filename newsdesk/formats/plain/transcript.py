"""Plain transcripts: paragraphs that begin with a tag such as `JANE DOE, HOST:`, with or without times."""

import re
from collections import Counter
from itertools import pairwise, starmap

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Role, Turn
from newsdesk.formats.set_apart import are_names, is_short_line, tags_for_set_apart
from newsdesk.formats.source import SourceFile
from newsdesk.formats.speaker_tags import SpeakerTag, find_tag, looks_like_name, tag_for, trusted_tags
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.cues import Cue, group_cues
from newsdesk.transcripts.estimate import fill_times

_CLOCK = r"(?:\d\d?(?:[:;]\d\d){3}|\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?)"
_RANGE = rf"({_CLOCK})(?: ?(?:-+>?|–|,) ?({_CLOCK}))?"
# [00:01:02] Ann: text
_TIME_FIRST = re.compile(rf"[\[(]{_RANGE}[\])]:?\s*|{_RANGE}(?:\s*$|\s+[-–]\s+|\t+|\s+(?=[^:]{{1,60}}:|\[|\*\*))")
# Ann (01:02): text, and Ann  1:02 on a line of its own
_TIME_SECOND = re.compile(rf"([^\W\d][^:\[(]{{0,60}}?)(?::? ?[\[(]{_RANGE}[\])]:?\s*|:?\s+(?:[-–|•·] )?{_RANGE}$)")
# [Ann] 14:02:01, as Zoom saves captions
_BRACKETS_AND_TIME = re.compile(rf"\[([^\[\]]{{1,80}})\] +({_CLOCK})(?:\s+|$)")
# Markdown's marks of a heading or a list, and bold type in or beside which there is a time.
_LEADING_MARK = re.compile(r"(?:#{1,6}|[-*]) +(?=[\[(]?\d|\[|\*\*|__)")
_BOLD_WITH_TIME = re.compile(rf"\*\*(?=[^*]{{0,80}}(?:\*\*:? *(?:[-–] )?[\[(]?)?{_CLOCK})([^*]{{1,100}})\*\*")
_DIRECTION = re.compile(
    r"[(\[](?:(?:BEGIN|END) (?:OF )?(?:VIDEO|AUDIO)[^()\[\]]{0,200}|COMMERCIAL BREAK|SOUNDBITE OF [^()\[\]]{0,200}"
    r"|CROSSTALK|MUSIC|APPLAUSE|LAUGHTER)[)\]]"
)
_UNIDENTIFIED = re.compile(r"unidentified (?!reporter|correspondent|anchor)", re.I)
_LONGEST_HEADING = 14
_DAY = 24 * 3600


class _Line(Struct):
    number: int
    text: str
    # As they are spelled.
    times: tuple[str, ...] = ()
    start: float | None = None
    end: float | None = None
    tag: SpeakerTag | None = None
    # Of the paragraph that it opens, if any.
    speaker: str = ""
    role: Role | None = None
    texts: list[str] = []


def recognises(source: SourceFile) -> bool:
    if source.is_markup:
        return False
    lines = _lines(source.head.split("\n"))
    marked = [line for line in lines if line.tag or line.times]
    return len(marked) > 1 or any(line.tag and (line.tag.role or line is lines[0]) for line in marked)


def read(source: SourceFile) -> list[Broadcast]:
    lines = _lines(source.lines)
    source.tells_time_of_day = any(map(_BRACKETS_AND_TIME.fullmatch, map(str.strip, source.head.split("\n"))))
    _read_times(lines, source)
    first = next((index for index, line in enumerate(lines) if line.tag or line.start is not None), 0)
    if all(len(line.text.split()) <= _LONGEST_HEADING for line in lines[:first]):
        for line in lines[:first]:
            source.note("left out a heading", line.number)
        lines = lines[first:]
    return [source.broadcast(_turns(_paragraphs(lines, source), source))]


def _lines(texts: list[str]) -> list[_Line]:
    lines = [line for line in starmap(_line, enumerate(texts, 1)) if line.text or line.times]
    spoken = [line for line in lines if line.text]
    for index, text in tags_for_set_apart([(line.text, line is not spoken[-1]) for line in spoken]).items():
        spoken[index].text = text
    for line in _bare_names(spoken, sum(bool(line.times) for line in lines)):
        line.text = tag_for(line.text)
    for line, tag in zip(spoken, trusted_tags([find_tag(line.text) for line in spoken]), strict=True):
        line.tag, line.text = tag, tag.rest if tag else line.text
    return lines


def _line(number: int, raw: str) -> _Line:
    text = raw.strip().removeprefix(">>").lstrip("> ")
    if match := _LEADING_MARK.match(text):
        text = text[match.end() :] if "**" in text or text[0] == "#" or _TIME_FIRST.match(text, match.end()) else text
    if match := _BOLD_WITH_TIME.match(text):
        text = match[1] + text[match.end() :]
    if match := _TIME_FIRST.match(text):
        name, times = "", match.groups()
    elif (match := _BRACKETS_AND_TIME.match(text) or _TIME_SECOND.match(text)) and (
        text[0] == "[" or looks_like_name(match[1].strip())
    ):
        name, times = tag_for(match[1].strip()), match.groups()[1:]
    else:
        return _Line(number, text)
    return _Line(number, name + text[match.end() :], tuple(filter(None, times)))


def _bare_names(spoken: list[_Line], times: int) -> list[_Line]:
    """The lines that hold only a name, if that is how the file gives its speakers."""
    short = Counter(line.text for line in spoken if is_short_line(line.text) and looks_like_name(line.text))
    names = [
        line
        for line, after in pairwise(spoken)
        if line.text in short and (after.text not in short or short[line.text] > short[after.text])
    ]
    counts = Counter(line.text for line in names)
    # Headings are short lines too, but they do not come back, and do not go with every time.
    in_use = len(names) >= 0.6 * times if times else len(counts) > 1 and 2 * len(counts) <= len(names) + 1
    if (
        in_use
        and are_names([line.text for line in names])
        and len(names) > sum(bool(find_tag(line.text)) for line in spoken)
    ):
        return names
    return []


def _read_times(lines: list[_Line], source: SourceFile) -> None:
    days, latest = 0, 0.0
    for line in lines:
        seconds = [source.time(time, line.number) for time in line.times]
        if seconds and source.tells_time_of_day:
            days += seconds[0] < latest - _DAY / 2
            latest, seconds = seconds[0], [time + days * _DAY for time in seconds]
        line.start, line.end = (*seconds, None, None)[:2]


def _paragraphs(lines: list[_Line], source: SourceFile) -> list[_Line]:
    cast = _Cast([line.tag for line in lines if line.tag])
    paragraphs: list[_Line] = []
    speaker, role = "", None
    for line in lines:
        text, directions = _DIRECTION.subn("", line.text)
        if directions:
            source.note("left out directions such as (BEGIN VIDEO CLIP)", line.number)
        if line.tag:
            speaker, role = cast.identify(line.tag)
        last = paragraphs[-1] if paragraphs else None
        # A name and a time on lines of their own open one paragraph between them.
        if last and not any(last.texts) and line.tag and not last.tag and line.start is None:
            last.speaker, last.role, last.tag = speaker, role, line.tag
        elif last and not any(last.texts) and not line.tag and line.start is not None and last.start is None:
            last.start, last.end = line.start, line.end
        elif line.tag or line.start is not None or not last:
            paragraphs.append(replace(line, speaker=speaker, role=role))
        paragraphs[-1].texts.append(text.strip())
    return paragraphs


class _Cast:
    """Transcripts introduce `JANE DOE, HOST:` once, and write `DOE:` from then on."""

    def __init__(self, tags: list[SpeakerTag]) -> None:
        # Only where staff are described as such does any other description make a soundbite.
        self._describes_staff = any(tag.role in (Role.ANCHOR, Role.REPORTER) for tag in tags)
        self._introduced = {tag.name for tag in tags if tag.description}
        self._names: dict[str, str] = {}
        self._roles: dict[str, Role] = {}

    def identify(self, tag: SpeakerTag) -> tuple[str, Role | None]:
        name = tag.name if tag.description else self._names.get(tag.name.casefold(), tag.name)
        words = name.casefold().split()
        self._names[" ".join(words)] = name
        is_spelled_out = name.isupper() and name.replace(" ", "").isalpha() and not _UNIDENTIFIED.match(name)
        if (name in self._introduced or is_spelled_out) and len(words) > 1 and len(surname := words[-1]) > 1:
            self._names |= dict.fromkeys((surname, f"{words[-2]} {surname}", f"{words[0][0]}. {surname}"), name)
        if tag.role:
            self._roles[name] = tag.role
        elif self._describes_staff and (tag.description or _UNIDENTIFIED.match(name)):
            self._roles.setdefault(name, Role.SOUNDBITE)
        return name, self._roles.get(name)


def _turns(paragraphs: list[_Line], source: SourceFile) -> list[Turn]:
    texts = [" ".join(join_text(paragraph.texts).split()) for paragraph in paragraphs]
    given = [(paragraph.start, paragraph.end) for paragraph in paragraphs]
    filled = zip(paragraphs, texts, fill_times(given, texts), strict=True)
    spans = [(p, text, source.span(*times, p.number)) for p, text, times in filled if text or p.tag]
    if all(start is not None for start, _ in given):
        return group_cues(Cue(*span, text, p.speaker, role=p.role) for p, text, span in spans)
    source.note("estimated times from the number of words")
    return [Turn(*span, p.speaker, text, p.role, estimated=p.start is None) for p, text, span in spans]
