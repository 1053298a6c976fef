"""NIST CTM: one word a line."""

from collections import defaultdict

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.formats import nist
from newsdesk.formats.source import Source
from newsdesk.formats.times import parse_time
from newsdesk.transcripts.cues import Cue, group_cues

# Fillers for silence, and for an alternative with no word.
_NO_WORD = {"@", "<eps>", "<sil>", "<b>"}


def recognises(source: Source) -> bool:
    # With a number for its word, a record looks just like one of STM.
    named = source.path.suffix.lower() == ".ctm"
    return nist.mostly(
        source, lambda fields: _fits(fields) and (parse_time(fields[4]) is None or (named and len(fields) < 7))
    )


def read(source: Source) -> list[Broadcast]:
    recordings: dict[str, dict[str, list[Cue]]] = defaultdict(lambda: defaultdict(list))
    skipping, opened = False, None
    for line, fields in nist.records(source, _fits):
        if len(fields) < 5:
            raise source.fault("a CTM record needs a recording, a channel, a start, a duration and a word", line)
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
            span = nist.timed(source, start, duration, line, said[-1].end if said else 0.0)
            speaker = fields[7] if len(fields) > 7 and fields[7].upper() not in ("NA", "<NA>", "NULL") else ""
            said.append(Cue(*span, word.replace("\\;", ";"), speaker))
    if opened:
        raise source.fault("these alternatives have no <ALT_END>: the file is cut short", opened)
    return nist.broadcasts(source, {name: _turns(channels) for name, channels in recordings.items()})


def _fits(fields: list[str]) -> bool:
    return 5 <= len(fields) <= 8 and parse_time(fields[2]) is not None and parse_time(fields[3]) is not None


def _turns(channels: dict[str, list[Cue]]) -> list[Turn]:
    """The two sides of a call are two speakers."""
    if len(channels) == 1:
        return group_cues(*channels.values())
    return group_cues(
        replace(cue, speaker=cue.speaker or f"Channel {channel}") for channel, cues in channels.items() for cue in cues
    )
