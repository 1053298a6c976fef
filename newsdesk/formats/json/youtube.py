"""YouTube's captions in its own JSON, which yt-dlp saves as json3."""

from itertools import pairwise

from msgspec import Struct, field

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.json.speech import Segment, turns_of
from newsdesk.formats.source import SourceFile

# Only a word's start is given. It lasts until the next, unless there is a pause of more seconds than this.
_LONGEST_WORD = 1.0


class _Piece(Struct, gc=False):
    text: str = field(default="", name="utf8")
    offset: float | None = field(default=None, name="tOffsetMs")


class _Event(Struct):
    start: float = field(default=0, name="tStartMs")
    duration: float | None = field(default=None, name="dDurationMs")
    pieces: list[_Piece] = field(default_factory=list, name="segs")

    @property
    def text(self) -> str:
        return "".join([piece.text for piece in self.pieces]).replace("\u200b", "").strip()


class _Captions(Struct):
    events: list[_Event]


def recognises(source: SourceFile) -> bool:
    return b'"tStartMs"' in bytes(source.json_keys.get("events", b""))


def read(source: SourceFile) -> list[Broadcast]:
    # The others only open a window, or scroll it.
    events: list[_Event] = [event for event in source.json_as(_Captions).events if event.text]
    segments = [_segment(event, after) for event, after in zip(events, [*events[1:], None], strict=False)]
    return [source.broadcast(turns_of(segments, source, are_captions=True))]


def _segment(event: _Event, after: _Event | None) -> Segment:
    start, end = event.start / 1000, None if event.duration is None else (event.start + event.duration) / 1000
    if not any(piece.offset for piece in event.pieces):
        return Segment(start, end, event.text)
    spoken = [
        ((event.start + (piece.offset or 0)) / 1000, text) for piece in event.pieces if (text := piece.text.strip())
    ]
    # A recognised line stays on the screen while the next is spoken.
    end = min(time for time in (end, after and after.start / 1000, spoken[-1][0] + _LONGEST_WORD) if time)
    end = max(end, spoken[-1][0])
    words = [
        Segment(at, min(until, at + _LONGEST_WORD), text) for (at, text), (until, _) in pairwise([*spoken, (end, "")])
    ]
    return Segment(start, end, event.text, words=words)
