"""The response of ElevenLabs' speech to text."""

from msgspec import Struct

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.json.speech import Segment, turns_of
from newsdesk.formats.source import SourceFile
from newsdesk.text.languages import language_code


class _Word(Struct, gc=False):
    text: str = ""
    # Or "spacing", or "audio_event".
    type: str = "word"
    start: float | None = None
    end: float | None = None
    speaker_id: str | None = None
    # As its JavaScript library spells it.
    speakerId: str | None = None


class _Transcript(Struct):
    words: list[_Word] = []
    language_code: str | None = None
    # In place of the others, one for each channel.
    transcripts: list["_Transcript"] = []


def recognises(source: SourceFile) -> bool:
    listed = bytes(source.json_keys.get("words") or source.json_keys.get("transcripts") or b"")
    return "segments" not in source.json_keys and (b'"spacing"' in listed or b'"speaker_id"' in listed)


def read(source: SourceFile) -> list[Broadcast]:
    whole: _Transcript = source.json_as(_Transcript)
    channels, words = whole.transcripts or [whole], []
    for number, channel in enumerate(channels):
        unnamed = f"Channel {number}" if len(channels) > 1 else ""
        for word in channel.words:
            if word.type == "audio_event":
                source.note("left out sounds such as (laughter)")
            elif text := word.text.strip():
                words.append(Segment(word.start, word.end, text, word.speaker_id or word.speakerId or unnamed))
    return [source.broadcast(turns_of(words, source), language=language_code(channels[0].language_code))]
