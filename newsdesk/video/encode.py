"""Writes clips to an MP4 with their picture."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import groupby, repeat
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
from newsdesk.video import NEAR_SECONDS
from newsdesk.video.fitting import Size, even_size, fitted_for_file
from newsdesk.video.footage import Demand, Footage, Frame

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
    stream.codec_context.thread_type = "FRAME"

    def written() -> Iterator[float]:
        for number, image in enumerate(made_ahead(_images(clips, cards, target), 4)):
            # The encoder would otherwise copy the source's choice of frame types.
            image.pts, image.time_base, image.pict_type = number, 1 / target.rate, PictureType.NONE
            container.mux(stream.encode(image))
            yield float(number / target.rate)
        container.mux(stream.encode(None))

    return written()


def _images(clips: Sequence[Clip], cards: Sequence[Card], target: VideoFormat) -> Iterator[av.VideoFrame]:
    """One for each frame of the file. A frame of the source is fitted once, however long it lasts."""
    counts: deque[int] = deque()

    def distinct() -> Iterator[Frame]:
        for frame, run in groupby(_frames(clips, cards, target)):
            counts.append(sum(1 for _ in run))
            yield frame

    for image in fitted_for_file(distinct(), target.size):
        yield from repeat(image, counts.popleft())


def _frames(clips: Sequence[Clip], cards: Sequence[Card], target: VideoFormat) -> Iterator[Frame]:
    """The one on show in the middle of each frame of the file. A clip's last is held through the silence after it."""
    rate, times, cursor = float(target.rate), offsets(clips), None
    for clip, card, begins, ends in zip(clips, cards, times, times[1:], strict=False):
        if not (cursor and cursor.footage.sound == clip.sound):
            cursor = _Cursor(Footage(clip.sound))
        with cursor.footage:
            stand_in = None
            # Counted from the start of the whole, so that rounding never adds up.
            for number in range(round(begins * rate), round(ends * rate)):
                frame = cursor.frame_at(min(clip.end, clip.start + (number + 0.5) / rate - begins))
                yield frame or (stand_in := stand_in or _frame_of(card, target.size))


def _frame_of(card: Card, size: Size) -> Frame:
    from newsdesk.video.card import drawn_card  # matplotlib is slow to import.

    return Frame(0.0, drawn_card(card.title, card.detail, size), 1.0)


class _Cursor:
    """Reads on where it can, since the cuts around a struck word would each go back to the same key frame."""

    def __init__(self, footage: Footage) -> None:
        self.footage, self._time = footage, math.inf
        self._frames: Iterator[Frame] = iter(())
        self._frame: Frame | None = None
        self._following: Frame | None = None

    def frame_at(self, time: float) -> Frame | None:
        step, self._time = time - self._time, time
        if not 0 <= step <= NEAR_SECONDS:
            self._frames = self.footage.frames(time, lambda: Demand(self._time))
            self._frame, self._following = next(self._frames, None), next(self._frames, None)
        while self._following and self._following.time <= time:
            self._frame, self._following = self._following, next(self._frames, None)
        return self._frame
