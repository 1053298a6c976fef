"""Bringing a file's times onto the clock of its recording, which starts at 0."""

from collections.abc import Iterable

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn, Word
from newsdesk.core.span import Span, clock
from newsdesk.formats import limits
from newsdesk.formats.source import SourceFile
from newsdesk.formats.timecode import TIMECODE, FrameRate

_HOUR = 3600
# Broadcasters start a programme's clock at one of these hours, so that bars and a countdown can come before it.
_PROGRAMME_HOURS = (1, 10)
_LEAD_IN_SECONDS = 120
# A programme's first words come within this many seconds.
_OPENING_SECONDS = 300
# A last caption may stay up for this long after the recording has ended.
_LINGER_SECONDS = 10
# Subtitlers put the programme's title in a cue at zero that is too brief to be seen.
_TITLE_CUE_SECONDS = 1


def programme_offset(broadcasts: list[Broadcast], source: SourceFile) -> float:
    """The seconds to add to the times of a file whose clock does not start with its recording; else 0."""
    turns = [turn for broadcast in broadcasts for turn in broadcast.turns if turn.end > _TITLE_CUE_SECONDS]
    first, last = min((turn.start for turn in turns), default=0), max((turn.end for turn in turns), default=0)
    if first < _HOUR - _LEAD_IN_SECONDS or not (origin := _origin(first, last, source)):
        return 0
    seconds, reason = origin
    source.note(f"counted its times from {reason}; --offset 0 leaves them as they are")
    return -seconds


def shifted(broadcast: Broadcast, source: SourceFile) -> Broadcast:
    """With the file's offset added to every time, and without what then lies before the recording's start."""
    offset = source.offset

    def moved(time: float) -> float:
        return max(0.0, round(time + offset, 6))

    def stays(span: Span) -> bool:
        return span.end + offset > 0 or span.start + offset >= 0

    def words(given: Iterable[Word]) -> tuple[Word, ...]:
        return tuple([Word(moved(word.start), moved(word.end), word.text, word.doubtful) for word in given])

    def turn(given: Turn) -> Turn:
        heard = given.recognised and words(given.recognised)
        return replace(
            given, start=moved(given.start), end=moved(given.end), words=words(given.words), recognised=heard
        )

    kept = [turn(each) for each in broadcast.turns if stays(each)]
    if broadcast.turns and not kept:
        raise source.error(f"with an offset of {offset:g} s, every turn lies before the recording's start")
    if cause := limits.impossible(0, broadcast.duration + offset if kept else 0):
        raise source.error(f"with an offset of {offset:g} s, a turn {cause}")
    for _ in broadcast.turns[len(kept) :]:
        source.note("left out a turn that lies before the recording's start")
    music = tuple(Span(moved(span.start), moved(span.end)) for span in broadcast.music if stays(span))
    return replace(broadcast, turns=tuple(kept), music=music)


def _origin(first: float, last: float, source: SourceFile) -> tuple[float, str] | None:
    """Where on the file's clock the recording starts, with the words for it."""
    recording = source.recording.clock() if source.recording else None
    # A clock in hours, minutes and seconds keeps true time, and timecode at 29.97 frames a second may not.
    rate = source.frame_rate or FrameRate(round((recording and recording.frame_rate) or 0) or 30)

    def fits(origin: float) -> bool:
        return recording is not None and last - origin <= recording.seconds + _LINGER_SECONDS

    if recording and (stated := TIMECODE.fullmatch(recording.timecode)) and (source.frame_rate or not fits(0)):
        origin = rate.seconds(*map(int, stated.groups()))
        if _HOUR - _LEAD_IN_SECONDS <= origin <= first + _LEAD_IN_SECONDS and fits(origin):
            return origin, f"{recording.timecode}, where the video's timecode starts"
    if fits(0):
        return None
    if source.tells_time_of_day:
        return first, f"its first line, since {clock(first)} is a time of day"
    # Only a recording that ends before the first turn can show that turn to be part of a lead-in.
    is_beyond = recording is not None and first > recording.seconds
    hours = int((first + (_LEAD_IN_SECONDS if is_beyond else 1)) / rate.seconds(1))
    origin = rate.seconds(hours)
    opens_on_the_hour = first - origin < _OPENING_SECONDS
    if fits(origin):
        is_likely = opens_on_the_hour or (is_beyond and source.spells_clock)
    else:
        is_usual = opens_on_the_hour and source.spells_clock and hours in _PROGRAMME_HOURS
        is_likely = is_usual and (is_beyond or not recording)
    if hours and is_likely:
        return origin, f"{hours:02}:00:00, where its programme clock starts"
    return None
