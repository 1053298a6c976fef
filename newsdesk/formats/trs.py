"""Transcriber TRS. Sections become stories, and each stretch between two Sync marks keeps its times."""

import re
from collections import defaultdict
from datetime import date

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.source import Source
from newsdesk.formats.xml_tree import Element, has_root, parse_xml
from newsdesk.text.languages import language_code
from newsdesk.transcripts.cues import Cue, group_cues, story_name


def recognises(source: Source) -> bool:
    return has_root(source, "Trans")


def read(source: Source) -> list[Broadcast]:
    root = parse_xml(source)
    names = {e.get("id"): e.get("name").strip() for e in root.all("Speakers", "Speaker")}
    topics = {e.get("id"): e.get("desc").strip() for e in root.all("Topics", "Topic")}
    sections = root.all("Episode", "Section")
    # A file whose sections were never set has a single one, with no topic.
    has_stories = len(sections) > 1 or any(section.get("topic") for section in sections)
    cues: list[Cue] = []
    topic = None
    for section in sections:
        said = [cue for turn in section.all("Turn") for cue in _cues(turn, names, source)]
        if section.get("topic"):
            topic = topics.get(section.get("topic")) or section.get("topic")
        elif has_stories:
            is_report = section.get("type") == "report"
            topic = story_name(" ".join(cue.text for cue in said[:6]), topic) if is_report else ""
        for cue in said:
            cue.topic = topic
        cues += said
    aired = next((episode.get("air_date") for episode in root.all("Episode")), "")
    turns = tuple(group_cues(cues, changes_marked=True))
    return [Broadcast(source.path.stem, turns, language_code(root.get("xml:lang")), _date(aired))]


def _cues(turn: Element, names: dict[str, str], source: Source) -> list[Cue]:
    start, end = (source.time(turn.get(key), turn.line) for key in ("startTime", "endTime"))
    start, end = source.span(start, end, turn.line)
    speakers = [names.get(key) or key for key in turn.get("speaker").split()]
    # Each stretch's start and line, and what each speaker says in it.
    stretches: list[tuple[float, int, dict[str, list[str]]]] = [(start, turn.line, defaultdict(list))]
    speaker = speakers[0] if speakers else ""
    for part in turn.content:
        if isinstance(part, str):
            stretches[-1][2][speaker].append(part)
        elif part.tag == "Sync":
            stretches.append((source.time(part.get("time"), part.line), part.line, defaultdict(list)))
        elif part.tag == "Who":
            by_number = {str(number): name for number, name in enumerate(speakers, 1)}
            speaker = by_number.get(part.get("nb"), "")
        elif part.tag in ("Event", "Comment", "Background", "Vocal"):
            source.note("left out marks of noises and music, and comments", part.line)
        else:
            stretches[-1][2][speaker].append(f" {part.text} ")
    ends = [
        max(time, before[0]) for before, (time, _, _) in zip(stretches, [*stretches[1:], (end, 0, {})], strict=True)
    ]
    cues = [
        Cue(*source.span(time, stop, line), text, name)
        for (time, line, said), stop in zip(stretches, ends, strict=True)
        for name, parts in said.items()
        if (text := " ".join("".join(parts).split()))
    ]
    if cues and not speakers:
        cues[0].opens = True
    if not cues and not speakers:
        source.note("left out turns with neither a speaker nor words", turn.line)
    return cues or [Cue(start, end, "", name) for name in speakers]


def _date(aired: str) -> str | None:
    """From 20000410, 2000-04-10 or 980428."""
    match = re.match(r"(\d{4}|\d\d)[-/]?(\d\d)[-/]?(\d\d)(?!\d)", aired)
    if not match or (len(match[1]) == 2 and len(match[0]) > 6):
        return None
    year, month, day = map(int, match.groups())
    try:
        found = date(year if year > 99 else year + (1900 if year > 50 else 2000), month, day)
    except ValueError:
        return None
    return found.isoformat() if 1900 < found.year < 2100 else None
