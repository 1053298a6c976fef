"""The JSON of Whisper, WhisperX, whisper-timestamped, faster-whisper, whisper.cpp and Transformers."""

from collections import Counter
from typing import Any

from newsdesk.core.broadcast import Broadcast, Word
from newsdesk.formats.json_text import parse_json
from newsdesk.formats.segments import listed, seconds, segments, text_of
from newsdesk.formats.source import Source
from newsdesk.text.languages import language_code
from newsdesk.transcripts.cues import Cue, group_cues
from newsdesk.transcripts.estimate import Times, are_milliseconds, fill_times

_KEYS = ("segments", "transcription", "chunks", "word_segments", "words")


def recognises(source: Source) -> bool:
    raw = listed(source, _KEYS)
    return raw is not None and any(key in bytes(raw) for key in (b'"start"', b'"timestamp"', b'"offsets"'))


def read(source: Source) -> list[Broadcast]:
    # insanely-fast-whisper repeats its chunks under "speakers", with the names.
    named = b'"timestamp"' in bytes(source.json_keys.get("speakers", b""))
    found = []
    for line, fields in segments(source, ("speakers",) if named else _KEYS):
        if text := " ".join(_text(fields, source, line).split()):
            found.append((line, fields, text))
        elif fields.get("speaker") is not None and "text" not in fields:
            found.append((line, fields, ""))
        else:
            source.note("left out segments with no text", line)
    given = [_times(fields, source, line) for line, fields, _ in found]
    whole = all(start and end and start % 1 == end % 1 == 0 for start, end in given[1:])
    unit = (
        1000
        if whole and are_milliseconds([(b or 0) - (a or 0) for a, b in given], [f[2] for f in found if f[2]])
        else 1
    )
    if unit > 1:
        source.note("read its times as milliseconds")
        given = [(start and start / unit, end and end / unit) for start, end in given]
    cues: list[Cue] = []
    for (line, fields, text), times, filled in zip(found, given, fill_times(given, [f[2] for f in found]), strict=True):
        if None in times:
            source.note("estimated times that a segment lacks", line)
        start, end = source.spoken_span(*filled, text, line)
        words = fields["words"] if isinstance(fields.get("words"), list) else []
        words = [word for word in words if isinstance(word, dict)]
        speaker = _speaker(fields, words, source, line)
        if not speaker and cues and cues[-1].speaker:
            speaker = cues[-1].speaker
            source.note("gave segments with no speaker to the speaker before them", line)
        cues.append(Cue(start, end, text, speaker, _words(words, start, end, unit, source, line)))
    return [Broadcast(source.path.stem, tuple(group_cues(cues)), _language(source))]


def _text(fields: dict[str, Any], source: Source, line: int) -> str:
    text = fields.get("text", fields.get("word"))
    return text if isinstance(text, str) else text_of(text, source, line)


def _times(fields: dict[str, Any], source: Source, line: int) -> Times:
    if isinstance(offsets := fields.get("offsets"), dict):
        start, end = (seconds(offsets.get(key), source, line) for key in ("from", "to"))
        return start and start / 1000, end and end / 1000
    if isinstance(pair := fields.get("timestamp"), list) and len(pair) == 2:
        return seconds(pair[0], source, line), seconds(pair[1], source, line)
    return seconds(fields.get("start"), source, line), seconds(fields.get("end"), source, line)


def _speaker(fields: dict[str, Any], words: list[dict[str, Any]], source: Source, line: int) -> str:
    """The segment's own speaker, who is more often right than that of any one word."""
    if (speaker := fields.get("speaker")) is None:
        votes = Counter(str(word["speaker"]) for word in words if word.get("speaker") is not None)
        speaker = max(votes, key=votes.__getitem__, default="")
    return text_of(speaker, source, line).strip()


def _words(
    items: list[dict[str, Any]], start: float, end: float, unit: int, source: Source, line: int
) -> tuple[Word, ...]:
    texts: list[str] = []
    times: list[Any] = []
    for item in items:
        # whisper-timestamped marks a hesitation as [*], in the words alone.
        if (text := _text(item, source, line).strip()) and text != "[*]":
            texts.append(text)
            begin, stop = seconds(item.get("start"), source, line), seconds(item.get("end"), source, line)
            times.append((begin and begin / unit, stop and stop / unit))
    if any(None in pair for pair in times):
        source.note("estimated the times of words that have none", line)
        times[0] = (start if times[0][0] is None else times[0][0], times[0][1])
        times[-1] = (times[-1][0], max(end, *(pair[1] or 0 for pair in times)))
        times = fill_times(times, texts)
    return tuple(
        Word(*source.spoken_span(begin, stop, text, line), text)
        for (begin, stop), text in zip(times, texts, strict=True)
    )


def _language(source: Source) -> str:
    raw = source.json_keys.get("language") or source.json_keys.get("result")
    value = parse_json(bytes(raw), source.path) if raw else None
    return language_code(value.get("language") if isinstance(value, dict) else value)
