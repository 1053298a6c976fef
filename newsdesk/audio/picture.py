"""Whether a recording has a picture, and what that says about its clock."""

from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.sound import Sound


class Picture(NamedTuple):
    # Frames a second, such as 30000/1001.
    frame_rate: Fraction
    # Of the first frame, as 10:00:00:00, or as 10:00:00;00 in drop-frame. None where the file states none.
    timecode: str | None


def has_picture(sound: Sound) -> bool:
    """A cover is no picture. FFmpeg is not loaded for a format that holds sound alone."""
    return Recording(sound).may_have_picture and picture_of(sound.path) is not None


def picture_of(path: Path) -> Picture | None:
    """None for a recording with no picture. Only the header is read."""
    from newsdesk.audio.decode.ffmpeg import opened, picture_stream  # FFmpeg is slow to import.

    with opened(path) as container:
        stream = picture_stream(container)
        if not (stream and (rate := stream.guessed_rate or stream.average_rate)):
            return None
        tags = (stream.metadata, container.metadata, *(each.metadata for each in container.streams.data))
        timecodes = (value for each in tags for key, value in each.items() if key.lower() == "timecode")
        return Picture(Fraction(rate.numerator, rate.denominator), next(timecodes, None))
