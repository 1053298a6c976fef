"""Writes clips to an MP4 with their picture."""

from collections import deque
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.container import OutputContainer
from av.video.frame import PictureType

from newsdesk.audio.picture import picture_of
from newsdesk.audio.render.clips import Clip, offsets
from newsdesk.audio.render.encode import made_ahead, write_sound
from newsdesk.core.broadcast import Word
from newsdesk.core.progress import Progress, silent
from newsdesk.video.fitting import Size, even_size, fitted_for_file
from newsdesk.video.footage import Footage, Frame

X264 = {"preset": "superfast", "crf": "22", "colorspace": "bt709", "color_primaries": "bt709", "color_trc": "bt709"}
_LONGER_SIDE, _SHORTER_SIDE = 1920, 1080
_SLOWEST_RATE, _FASTEST_RATE = 20, 61
# As much as 1080p at 30 frames a second, or 720p at 60.
_MOST_PIXELS_A_SECOND = _LONGER_SIDE * _SHORTER_SIDE * 31


class Card(NamedTuple):
    """What stands in for a picture."""

    title: str = ""
    detail: str = ""


class VideoFormat(NamedTuple):
    size: Size = (1280, 720)
    rate: Fraction = Fraction(25)


def write_video(
    clips: Sequence[Clip],
    cards: Sequence[Card],
    path: Path,
    *,
    title: str = "",
    chapters: Sequence[Word] = (),
    progress: Progress = silent,
) -> None:
    """Each clip has a card, which stands in for a picture that it lacks."""
    picture = partial(_add_picture, clips, cards)
    write_sound(clips, path, title=title, chapters=chapters, progress=progress, picture=picture)


def video_format_of(clips: Sequence[Clip]) -> VideoFormat:
    """That of the largest picture, within what any player takes. An upright one counts only if all are."""
    sources = []
    for sound, start in {clip.sound: clip.start for clip in clips}.items():
        with Footage(sound) as footage:
            if (frame := next(footage.frames(start), None)) and (picture := picture_of(sound.path)):
                width, height = frame.shown_size
                sources.append((width >= height, width * height, picture.frame_rate, frame.shown_size))
    if not sources:
        return VideoFormat()
    *_, rate, shown = max(sources)
    size = even_size(shown, min(1.0, _LONGER_SIDE / max(shown), _SHORTER_SIDE / min(shown)))
    while rate < _SLOWEST_RATE:
        rate *= 2
    while rate > _FASTEST_RATE or rate * size[0] * size[1] > _MOST_PIXELS_A_SECOND:
        rate /= 2
    return VideoFormat(size, rate.limit_denominator(1001))


def _add_picture(clips: Sequence[Clip], cards: Sequence[Card], container: OutputContainer) -> Iterator[float]:
    target = video_format_of(clips)
    stream: Any = container.add_stream("libx264", target.rate, X264, width=target.size[0], height=target.size[1])
    stream.thread_type = "FRAME"

    def written() -> Iterator[float]:
        for number, image in enumerate(made_ahead(_images(clips, cards, target), 4)):
            # The encoder would otherwise copy the source's choice of frame types.
            image.pts, image.time_base, image.pict_type = number, 1 / target.rate, PictureType.NONE
            container.mux(stream.encode(image))
            yield float(number / target.rate)
        container.mux(stream.encode(None))

    return written()


def _images(clips: Sequence[Clip], cards: Sequence[Card], target: VideoFormat) -> Iterator[av.VideoFrame]:
    """One for each frame of the file. The last of a clip is held through the silence after it."""
    rate, times, footage = float(target.rate), offsets(clips), None
    for clip, card, begins, ends in zip(clips, cards, times, times[1:], strict=False):
        # Counted from the start of the whole, so that rounding never adds up. Each is taken at its middle.
        numbers = range(round(begins * rate), round(ends * rate))
        moments = deque(min(clip.end, clip.start + (number + 0.5) / rate - begins) for number in numbers)
        footage = footage if footage and footage.sound == clip.sound else Footage(clip.sound)
        with footage:
            frames = footage.frames(clip.start)
            first = next(frames, None) or _frame_of(card, target.size)
            yield from _sampled(chain([first], frames), moments, target.size)


def _frame_of(card: Card, size: Size) -> Frame:
    from newsdesk.video.card import drawn_card  # matplotlib is slow to import.

    return Frame(0.0, drawn_card(card.title, card.detail, size), 1.0)


def _sampled(frames: Iterator[Frame], moments: deque[float], size: Size) -> Iterator[av.VideoFrame]:
    """The image on show at each moment. A frame is fitted once, however long it lasts."""
    counts: deque[int] = deque()

    def shown() -> Iterator[Frame]:
        frame = next(frames, None)
        while frame and moments:
            following, count = next(frames, None), 0
            while moments and not (following and following.time <= moments[0]):
                moments.popleft()
                count += 1
            if count:
                counts.append(count)
                yield frame
            frame = following

    for image in fitted_for_file(shown(), size):
        yield from repeat(image, counts.popleft())
