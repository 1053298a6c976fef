"""Transcriber TRS. Sections become stories, and each stretch between two Sync marks keeps its times."""

import re
from collections import defaultdict
from itertools import pairwise

from msgspec import Struct

from newsdesk.core.broadcast import NO_STORY, Broadcast, Story
from newsdesk.formats.source import SourceFile
from newsdesk.formats.tiers.xml import Content, has_root, scan_xml
from newsdesk.formats.times import parse_date
from newsdesk.text.languages import language_code
from newsdesk.transcripts.cues import Cue, group_cues, new_story, opening_words

_NOT_SPEECH = ("Event", "Comment", "Background", "Vocal")
# A two-digit year above this is of the last century.
_PIVOT_YEAR = 50


class _Element(Struct):
    tag: str
    attributes: dict[str, str]
    line: int
    # Child elements and text, in order.
    content: list["_Element | str"] = []

    def get(self, name: str) -> str:
        return self.attributes.get(name, "")

    def all(self, *tags: str) -> list["_Element"]:
        """The descendants at the end of this path of tags."""
        children = [child for child in self.content if isinstance(child, _Element) and child.tag == tags[0]]
        return [found for child in children for found in child.all(*tags[1:])] if tags[1:] else children


def recognises(source: SourceFile) -> bool:
    return has_root(source, "Trans")


def read(source: SourceFile) -> list[Broadcast]:
    root = _parse(source)
    names = {speaker.get("id"): speaker.get("name").strip() for speaker in root.all("Speakers", "Speaker")}
    titles = {topic.get("id"): topic.get("desc").strip() for topic in root.all("Topics", "Topic")}
    sections = root.all("Episode", "Section")
    said = [[cue for turn in section.all("Turn") for cue in _cues(turn, names, source)] for section in sections]
    # A file whose sections were never set has a single one, with no topic.
    if len(sections) > 1 or any(section.get("topic") for section in sections):
        _mark_stories(sections, said, titles)
    turns = group_cues((cue for cues in said for cue in cues), changes_marked=True)
    aired = next((episode.get("air_date") for episode in root.all("Episode")), "")
    return [source.broadcast(turns, language=language_code(root.get("xml:lang")), date=_date(aired))]


def _parse(source: SourceFile) -> _Element:
    roots: list[_Element] = []

    def opened(tag: str, attributes: dict[str, str], line: int, parent: Content) -> Content:
        (parent or roots.append)(element := _Element(tag, attributes, line))
        return element.content.append

    scan_xml(source, source.text, opened)
    return roots[0]


def _mark_stories(sections: list[_Element], said: list[list[Cue]], titles: dict[str, str]) -> None:
    """A topic that returns later is one story. A report straight after another is a new one, whatever its topic."""
    told: set[str] = set()
    by_topic: dict[str, Story] = {}
    reported = None
    for section, cues in zip(sections, said, strict=True):
        topic, is_report = section.get("topic"), section.get("type") == "report"
        goes_on = topic and topic in by_topic and not (is_report and topic == reported)
        if cues and (topic or is_report) and not goes_on:
            title = (topic and titles.get(topic)) or topic or opening_words(" ".join(cue.text for cue in cues[:6]))
            by_topic[topic] = new_story(title, cues[0].start, told)
        reported = topic if is_report and cues else None
        for cue in cues:
            cue.story = by_topic[topic] if topic or is_report else NO_STORY


def _cues(turn: _Element, names: dict[str, str], source: SourceFile) -> list[Cue]:
    start, end = (source.time(turn.get(key), turn.line) for key in ("startTime", "endTime"))
    start, end = source.span(start, end, turn.line)
    speakers = {str(number): names.get(key) or key for number, key in enumerate(turn.get("speaker").split(), 1)}
    # Each stretch's start and line, and what each speaker says in it.
    stretches: list[tuple[float, int, dict[str, list[str]]]] = [(start, turn.line, defaultdict(list))]
    speaker = speakers.get("1", "")
    for part in turn.content:
        if isinstance(part, str):
            stretches[-1][2][speaker].append(part)
        elif part.tag == "Sync":
            stretches.append((source.time(part.get("time"), part.line), part.line, defaultdict(list)))
        elif part.tag == "Who":
            speaker = speakers.get(part.get("nb"), "")
        elif part.tag in _NOT_SPEECH:
            source.note("left out marks of noises and music, and comments", part.line)
        else:
            stretches[-1][2][speaker] += (" ", *(text for text in part.content if isinstance(text, str)), " ")
    cues = [
        Cue(*source.span(time, max(time, stop), line), text, name)
        for (time, line, said), (stop, _, _) in pairwise([*stretches, (end, 0, {})])
        for name, pieces in said.items()
        if (text := " ".join("".join(pieces).split()))
    ]
    if cues and not speakers:
        cues[0].opens = True
    if not cues and not speakers:
        source.note("left out turns with neither a speaker nor words", turn.line)
    return cues or [Cue(start, end, "", name) for name in speakers.values()]


def _date(aired: str) -> str | None:
    """From 20000410, 2000-04-10 or 980428."""
    match = re.match(r"(\d{4}|\d\d)[-/]?(\d\d)[-/]?(\d\d)(?!\d)", aired)
    if not match or (len(match[1]) == 2 and len(match[0]) > 6):
        return None
    year = int(match[1])
    year += 0 if year > 99 else 1900 if year > _PIVOT_YEAR else 2000
    return parse_date(f"{year}-{match[2]}-{match[3]}") if 1900 < year < 2100 else None
