"""The transcript JSON of the Podcasting 2.0 namespace."""

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.json.segments import listed, segments
from newsdesk.formats.source import SourceFile
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.cues import Cue, group_cues
from newsdesk.transcripts.estimate import fill_times

_KEYS = ("segments",)
_PUNCTUATION = (*",.?!;:…", "...")
# Segments with the same times make one cue, up to this many characters.
_LONGEST_CUE = 1000


def recognises(source: SourceFile) -> bool:
    return b'"startTime"' in listed(source, _KEYS)


def read(source: SourceFile) -> list[Broadcast]:
    found = list(segments(source, _KEYS))
    bodies = [segment.text("body", "text") for segment in found]
    times = [(each.seconds(each.fields.get("startTime")), each.seconds(each.fields.get("endTime"))) for each in found]
    # Where spaces are segments of their own, bodies with none between them are one word.
    spells_spaces = 4 * sum(body.isspace() for body in bodies) > len(bodies)
    if any(None in pair for pair in times):
        source.note("estimated times that a segment lacks")
    cues: list[Cue] = []
    speaker, after_space = "", True
    for segment, body, span in zip(found, bodies, fill_times(times, bodies), strict=True):
        speaker = segment.text("speaker").strip() or speaker
        start, end = source.span(*span, segment.line, body)
        text, last = " ".join(body.split()), cues[-1] if cues and cues[-1].speaker == speaker else None
        if last and text and ((spells_spaces and not after_space) or text in _PUNCTUATION):
            last.text, last.end = last.text + text, max(last.end, end)
        elif last and text and (last.start, last.end) == (start, end) and len(last.text) < _LONGEST_CUE:
            last.text = join_text((last.text, text))
        elif text:
            cues.append(Cue(start, end, text, speaker))
        after_space = body[-1:].isspace()
    return [source.broadcast(group_cues(cues))]
