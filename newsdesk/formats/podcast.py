"""The transcript JSON of the Podcasting 2.0 namespace."""

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.segments import listed, seconds, segments, text_of
from newsdesk.formats.source import Source
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.cues import Cue, group_cues
from newsdesk.transcripts.estimate import fill_times

_KEYS = ("segments",)


def recognises(source: Source) -> bool:
    raw = listed(source, _KEYS)
    return raw is not None and b'"startTime"' in bytes(raw)


def read(source: Source) -> list[Broadcast]:
    found = list(segments(source, _KEYS))
    bodies = [text_of(fields.get("body", fields.get("text")), source, line) for line, fields in found]
    times = [(seconds(f.get("startTime"), source, line), seconds(f.get("endTime"), source, line)) for line, f in found]
    # Where spaces are segments of their own, bodies with none between them are one word.
    spells_spaces = 4 * sum(body.isspace() for body in bodies) > len(bodies)
    if any(None in pair for pair in times):
        source.note("estimated times that a segment lacks")
    spans = fill_times(times, bodies) if any(None in pair for pair in times) else times
    cues: list[Cue] = []
    speaker, after_space = "", True
    for (line, fields), body, (begin, stop) in zip(found, bodies, spans, strict=True):
        speaker = text_of(fields.get("speaker"), source, line).strip() or speaker
        start, end = source.spoken_span(begin or 0.0, stop or 0.0, body, line)
        text, last = " ".join(body.split()), cues[-1] if cues and cues[-1].speaker == speaker else None
        if last and text and ((spells_spaces and not after_space) or text in (*",.?!;:…", "...")):
            last.text, last.end = last.text + text, max(last.end, end)
        elif last and text and (last.start, last.end) == (start, end) and len(last.text) < 1000:
            last.text = join_text((last.text, text))
        elif text:
            cues.append(Cue(start, end, text, speaker))
        after_space = body[-1:].isspace()
    return [Broadcast(source.path.stem, tuple(group_cues(cues)))]
