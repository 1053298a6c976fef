"""The JSON of Whisper, WhisperX, whisper.cpp, Transformers and the many programs that list segments as they do."""

from collections import Counter

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.json.parsing import parse_json
from newsdesk.formats.json.segments import JsonSegment, listed, segments
from newsdesk.formats.json.speech import Segment, turns_of
from newsdesk.formats.source import SourceFile
from newsdesk.text.languages import language_code
from newsdesk.transcripts.estimate import Times, are_milliseconds

_KEYS = ("segments", "transcription", "chunks", "utterances", "snippets", "word_segments", "words")
_SPEAKER_KEYS = ("speaker", "speaker_id", "speaker_label")
# whisper-timestamped marks a hesitation so, in the words alone.
_HESITATION = "[*]"


def recognises(source: SourceFile) -> bool:
    raw = listed(source, _KEYS)
    return any(key in raw for key in (b'"start"', b'"start_time"', b'"timestamp"', b'"offsets"'))


def read(source: SourceFile) -> list[Broadcast]:
    # insanely-fast-whisper repeats its chunks under "speakers", with the names.
    named = b'"timestamp"' in bytes(source.json_keys.get("speakers", b""))
    found, texts = [], []
    for segment in segments(source, ("speakers",) if named else _KEYS):
        text = " ".join(segment.text("text", "word").split()) or " ".join(word.text for word in _words(segment, 1))
        if text or (_own_speaker(segment) and "text" not in segment.fields):
            found.append(segment)
            texts.append(text)
        else:
            source.note("left out segments with no text", segment.line)
    given, unit = [_times(segment) for segment in found], 1
    whole = all(start and end and start % 1 == end % 1 == 0 for start, end in given[1:])
    if whole and are_milliseconds([(end or 0) - (start or 0) for start, end in given], list(filter(None, texts))):
        source.note("read its times as milliseconds")
        given, unit = [_times(segment, 1000) for segment in found], 1000
    # whisper.cpp's tinydiarize says where the speaker changes, but not to whom.
    changes = [False, *(segment.fields.get("speaker_turn_next") is True for segment in found)]
    mapped = [
        Segment(*times, text, _speaker(segment), _words(segment, unit), opens, segment.line)
        for segment, text, times, opens in zip(found, texts, given, changes, strict=False)
    ]
    # YouTube's captions, as youtube-transcript-api saves them.
    are_captions = all(segment.fields.keys() == {"text", "start", "duration"} for segment in found)
    return [source.broadcast(turns_of(mapped, source, are_captions=are_captions), language=_language(source))]


def _times(segment: JsonSegment, unit: int = 1) -> Times:
    fields = segment.fields
    start, end = fields.get("start"), fields.get("end")
    if "offsets" in fields and isinstance(offsets := fields["offsets"], dict):
        start, end, unit = offsets.get("from"), offsets.get("to"), 1000 * unit
    elif "timestamp" in fields and isinstance(pair := fields["timestamp"], list) and len(pair) == 2:
        start, end = pair
    elif "start_time" in fields:
        start, end = fields["start_time"], fields.get("end_time")
    start, end = segment.seconds(start), segment.seconds(end)
    if end is None and start is not None and (length := segment.seconds(fields.get("duration", fields.get("dur")))):
        end = round(start + length, 6)
    return start and start / unit, end and end / unit


def _own_speaker(segment: JsonSegment) -> str:
    for key in _SPEAKER_KEYS:
        if isinstance(speaker := segment.fields.get(key), dict):
            return str(speaker.get("name") or speaker.get("id") or "").strip()
        if speaker is not None:
            return segment.text(key).strip()
    return ""


def _speaker(segment: JsonSegment) -> str:
    """The segment's own speaker, who is more often right than that of any one word."""
    if own := _own_speaker(segment):
        return own
    votes = Counter(filter(None, map(_own_speaker, segment.children("words"))))
    return max(votes, key=votes.__getitem__, default="")


def _words(segment: JsonSegment, unit: int) -> list[Segment]:
    spoken = ((word, word.text("text", "word").strip()) for word in segment.children("words"))
    return [Segment(*_times(word, unit), text) for word, text in spoken if text and text != _HESITATION]


def _language(source: SourceFile) -> str:
    raw = next(filter(None, map(source.json_keys.get, ("language_code", "language", "result"))), None)
    value = parse_json(bytes(raw), source.path) if raw else None
    return language_code(value.get("language") if isinstance(value, dict) else value)
