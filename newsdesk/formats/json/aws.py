"""The results of an Amazon Transcribe job."""

from bisect import bisect_right

from msgspec import Struct

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.json.speech import Segment, turns_of
from newsdesk.formats.source import SourceFile
from newsdesk.text.languages import language_code

_OPENING_MARKS = ("¿", "¡")


class _Alternative(Struct, gc=False):
    content: str = ""


class _Item(Struct, gc=False):
    """A word or a punctuation mark; or, with no alternatives, one speaker's stretch."""

    alternatives: list[_Alternative] = []
    type: str = ""
    start_time: float | None = None
    end_time: float | None = None
    speaker_label: str | None = None
    channel_label: str | None = None


class _Speakers(Struct):
    segments: list[_Item] = []


class _Channel(Struct):
    channel_label: str
    items: list[_Item] = []


class _Channels(Struct):
    channels: list[_Channel] = []


class _Results(Struct):
    items: list[_Item] = []
    speaker_labels: _Speakers | list[_Speakers] | None = None
    channel_labels: _Channels | None = None
    language_code: str | None = None


class _Job(Struct):
    results: _Results


def recognises(source: SourceFile) -> bool:
    results = bytes(source.json_keys.get("results", b""))
    return results.startswith(b"{") and b'"transcripts"' in results and b'"items"' in results


def read(source: SourceFile) -> list[Broadcast]:
    results: _Results = source.json_as(_Job).results
    labels = results.speaker_labels or []
    # Older jobs name the speakers only of these stretches, and not of each word.
    stretches = [each for some in (labels if isinstance(labels, list) else [labels]) for each in some.segments]
    stretches.sort(key=_start)
    channels = results.channel_labels.channels if results.channel_labels and not stretches else []
    words = [word for each in channels or [_Channel("", results.items)] for word in _words(each, stretches)]
    return [source.broadcast(turns_of(words, source), language=language_code(results.language_code))]


def _words(channel: _Channel, stretches: list[_Item]) -> list[Segment]:
    words: list[Segment] = []
    opening = ""
    for item in channel.items:
        text = item.alternatives[0].content if item.alternatives else ""
        if item.type == "punctuation" and words and text not in _OPENING_MARKS:
            words[-1].text += text
        elif item.type == "punctuation":
            opening += text
        elif text:
            speaker = item.speaker_label
            if not speaker and (after := bisect_right(stretches, _start(item), key=_start)):
                speaker = stretches[after - 1].speaker_label
            speaker = speaker or item.channel_label or channel.channel_label
            words.append(Segment(item.start_time, item.end_time, opening + text, speaker))
            opening = ""
    return words


def _start(item: _Item) -> float:
    return item.start_time or 0
