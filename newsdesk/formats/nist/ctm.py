"""NIST CTM: one word a line."""

from collections import defaultdict

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.formats.nist.records import as_broadcasts, mostly_fit, record_span, records
from newsdesk.formats.source import SourceFile
from newsdesk.formats.times import is_time
from newsdesk.transcripts.cues import Cue, group_cues

# Fillers for silence, and for an alternative with no word.
_NO_WORD = {"@", "<eps>", "<sil>", "<b>"}


def recognises(source: SourceFile) -> bool:
    # With a number for its word, a record looks just like one of STM.
    named = source.path.suffix.lower() == ".ctm"
    return mostly_fit(source, lambda row: _fits(row) and (not is_time(row[4]) or (named and len(row) < 7)))


def read(source: SourceFile) -> list[Broadcast]:
    recordings: dict[str, dict[str, list[Cue]]] = defaultdict(lambda: defaultdict(list))
    skipping, opened = False, None
    for line, fields in records(source, _fits):
        if len(fields) < 5:
            raise source.error("a CTM record needs a recording, a channel, a start, a duration and a word", line)
        recording, channel, start, duration, word = fields[:5]
        mark = word.upper()
        if mark in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):
            skipping, opened = mark == "<ALT>", None if mark == "<ALT_END>" else opened or line
            if skipping:
                source.note("kept the first of each set of alternative words", line)
        elif word in _NO_WORD:
            source.note("left out marks of silence", line)
        elif not skipping:
            said = recordings[recording][channel]
            span = record_span(source, start, duration, line, said[-1].end if said else 0.0)
            speaker = fields[7] if len(fields) > 7 and fields[7].upper() not in ("NA", "<NA>", "NULL") else ""
            said.append(Cue(*span, word.replace("\\;", ";"), speaker))
    if opened:
        raise source.error("these alternatives have no <ALT_END>: the file is cut short", opened)
    return as_broadcasts(source, {name: _turns(channels) for name, channels in recordings.items()})


def _fits(fields: list[str]) -> bool:
    return 5 <= len(fields) <= 8 and is_time(fields[2]) and is_time(fields[3])


def _turns(channels: dict[str, list[Cue]]) -> list[Turn]:
    """The two sides of a call are two speakers."""
    named = (replace(cue, speaker=cue.speaker or f"Channel {name}") for name, cues in channels.items() for cue in cues)
    return group_cues(named if len(channels) > 1 else next(iter(channels.values())))
