"""Deepgram's response for a recording."""

from msgspec import Struct

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.json.speech import Segment, turns_of
from newsdesk.formats.source import SourceFile
from newsdesk.text.languages import language_code


class _Word(Struct, gc=False):
    word: str = ""
    punctuated_word: str | None = None
    start: float | None = None
    end: float | None = None
    speaker: int | None = None


class _Alternative(Struct):
    words: list[_Word] = []


class _Channel(Struct):
    alternatives: list[_Alternative] = []
    detected_language: str | None = None


class _Results(Struct):
    channels: list[_Channel]


class _Response(Struct):
    results: _Results


def recognises(source: SourceFile) -> bool:
    results = bytes(source.json_keys.get("results", b""))
    return results.startswith(b"{") and b'"channels"' in results and b'"alternatives"' in results


def read(source: SourceFile) -> list[Broadcast]:
    channels: list[_Channel] = source.json_as(_Response).results.channels
    words = [
        Segment(word.start, word.end, text, _name(word.speaker, number if len(channels) > 1 else None))
        for number, channel in enumerate(channels)
        for best in channel.alternatives[:1]
        for word in best.words
        if (text := word.punctuated_word or word.word)
    ]
    language = language_code(channels[0].detected_language) if channels else ""
    return [source.broadcast(turns_of(words, source), language=language)]


def _name(speaker: int | None, channel: int | None) -> str:
    """Each channel numbers its own speakers."""
    name = "" if speaker is None else f"Speaker {speaker}"
    return name if channel is None else f"Channel {channel} {name}".strip()
