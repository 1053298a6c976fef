"""NIST STM: one segment of one speaker a line."""

import re
from collections import defaultdict

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.nist.records import as_broadcasts, mostly_fit, records
from newsdesk.formats.source import SourceFile
from newsdesk.formats.times import is_time
from newsdesk.transcripts.cues import Cue, group_cues

_NOT_SPEECH = re.compile(r"ignore_?time_?segment_?in_?scoring|inter_segment_gap|excluded_region", re.I)
# Scoring categories, such as <o,f0,male>. A word such as <unk> is none.
_LABEL = re.compile(r"\A<(?!(?:unk|hes|noise|sil|laugh)>)[^<>]{0,200}>(?: |$)", re.I)
_ALTERNATIVES = re.compile(r"\{([^{}/]*)/[^{}]*\}")
_MOST_NESTED = 8


def recognises(source: SourceFile) -> bool:
    return mostly_fit(source, _fits)


def read(source: SourceFile) -> list[Broadcast]:
    recordings: dict[str, list[Cue]] = defaultdict(list)
    for line, fields in records(source, _fits, fixed_width=False):
        if len(fields) < 5:
            raise source.error("an STM record needs a recording, a channel, a speaker, a start and an end", line)
        recording, _, speaker, start, end, *words = fields
        if source.is_last(line) and not words:
            raise source.error("the last record has no words: the file is cut short", line)
        span = source.span(source.time(start, line), source.time(end, line), line)
        text = _LABEL.sub("", " ".join(words))
        if _NOT_SPEECH.fullmatch(speaker) or _NOT_SPEECH.match(text):
            source.note("left out stretches that are marked as not to be scored", line)
        else:
            recordings[recording].append(Cue(*span, _first_choices(text, source, line), speaker))
    return as_broadcasts(source, {name: group_cues(cues) for name, cues in recordings.items()})


def _fits(fields: list[str]) -> bool:
    return len(fields) >= 5 and is_time(fields[3]) and is_time(fields[4])


def _first_choices(text: str, source: SourceFile, line: int) -> str:
    for _ in range(_MOST_NESTED):
        if not _ALTERNATIVES.search(text):
            break
        text = _ALTERNATIVES.sub(lambda choices: "" if choices[1].strip() == "@" else choices[1], text)
        source.note("kept the first of each set of alternative words", line)
    return " ".join(text.replace("\\;", ";").split())
