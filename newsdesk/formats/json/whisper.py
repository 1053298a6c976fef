"""The JSON of Whisper, WhisperX, whisper-timestamped, faster-whisper, whisper.cpp and Transformers."""

from collections import Counter

from newsdesk.core.broadcast import Broadcast, Word
from newsdesk.formats.json.parsing import parse_json
from newsdesk.formats.json.segments import JsonSegment, listed, segments
from newsdesk.formats.source import SourceFile
from newsdesk.text.languages import language_code
from newsdesk.transcripts.cues import Cue, group_cues
from newsdesk.transcripts.estimate import Times, are_milliseconds, fill_times

_KEYS = ("segments", "transcription", "chunks", "word_segments", "words")
# whisper-timestamped marks a hesitation so, in the words alone.
_HESITATION = "[*]"


def recognises(source: SourceFile) -> bool:
    raw = listed(source, _KEYS)
    return any(key in raw for key in (b'"start"', b'"timestamp"', b'"offsets"'))


def read(source: SourceFile) -> list[Broadcast]:
    # insanely-fast-whisper repeats its chunks under "speakers", with the names.
    named = b'"timestamp"' in bytes(source.json_keys.get("speakers", b""))
    found, texts = [], []
    for segment in segments(source, ("speakers",) if named else _KEYS):
        text = " ".join(segment.text("text", "word").split())
        if text or (segment.fields.get("speaker") is not None and "text" not in segment.fields):
            found.append(segment)
            texts.append(text)
        else:
            source.note("left out segments with no text", segment.line)
    given, unit = [_times(segment) for segment in found], 1
    whole = all(start and end and start % 1 == end % 1 == 0 for start, end in given[1:])
    if whole and are_milliseconds([(end or 0) - (start or 0) for start, end in given], list(filter(None, texts))):
        source.note("read its times as milliseconds")
        given, unit = [_times(segment, 1000) for segment in found], 1000
    cues: list[Cue] = []
    for segment, text, times, filled in zip(found, texts, given, fill_times(given, texts), strict=True):
        if None in times:
            source.note("estimated times that a segment lacks", segment.line)
        start, end = source.span(*filled, segment.line, text)
        items = segment.fields["words"] if isinstance(segment.fields.get("words"), list) else []
        words = [JsonSegment(source, segment.line, item) for item in items if isinstance(item, dict)]
        speaker = _speaker(segment, words)
        if not speaker and cues and cues[-1].speaker:
            speaker = cues[-1].speaker
            source.note("gave segments with no speaker to the speaker before them", segment.line)
        cues.append(Cue(start, end, text, speaker, _words(segment, words, start, end, unit)))
    return [source.broadcast(group_cues(cues), language=_language(source))]


def _times(segment: JsonSegment, unit: int = 1) -> Times:
    fields = segment.fields
    start, end = fields.get("start"), fields.get("end")
    if "offsets" in fields and isinstance(offsets := fields["offsets"], dict):
        start, end, unit = offsets.get("from"), offsets.get("to"), 1000 * unit
    elif "timestamp" in fields and isinstance(pair := fields["timestamp"], list) and len(pair) == 2:
        start, end = pair
    start, end = segment.seconds(start), segment.seconds(end)
    return start and start / unit, end and end / unit


def _speaker(segment: JsonSegment, words: list[JsonSegment]) -> str:
    """The segment's own speaker, who is more often right than that of any one word."""
    if segment.fields.get("speaker") is not None:
        return segment.text("speaker").strip()
    votes = Counter(str(speaker) for word in words if (speaker := word.fields.get("speaker")) is not None)
    return max(votes, key=votes.__getitem__, default="").strip()


def _words(segment: JsonSegment, words: list[JsonSegment], start: float, end: float, unit: int) -> tuple[Word, ...]:
    source, line = segment.source, segment.line
    spoken = [(word, text) for word in words if (text := word.text("text", "word").strip()) and text != _HESITATION]
    times, texts = [_times(word, unit) for word, _ in spoken], [text for _, text in spoken]
    if any(None in pair for pair in times):
        source.note("estimated the times of words that have none", line)
        times[0] = (start if times[0][0] is None else times[0][0], times[0][1])
        times[-1] = (times[-1][0], max(end, *(pair[1] or 0 for pair in times)))
    spans = zip(fill_times(times, texts), texts, strict=True)
    return tuple(Word(*source.span(begin, stop, line, text), text) for (begin, stop), text in spans)


def _language(source: SourceFile) -> str:
    raw = source.json_keys.get("language") or source.json_keys.get("result")
    value = parse_json(bytes(raw), source.path) if raw else None
    return language_code(value.get("language") if isinstance(value, dict) else value)
