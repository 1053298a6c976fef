"""Has the frame for a moment ready. No call waits for a disk or a decoder: the window asks, and then polls."""

import atexit
import math
import threading
import time
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from newsdesk.audio.picture import has_picture
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.sound import Moment
from newsdesk.video import NEAR_SECONDS

if TYPE_CHECKING:
    from av import VideoFrame

    from newsdesk.video.fitting import Size
    from newsdesk.video.footage import Footage, Frame

_FRAMES_AHEAD, _FRAMES_BEHIND = 10, 3
# With less than this many seconds of playing in hand, a decoder leaves out the frames that it can.
_RESERVE_SECONDS = 0.1
# A decoder that has been behind for this long shows how far it has come.
_PATIENCE_SECONDS = 0.25
# Stamps are rounded, in Matroska to a millisecond.
_INSTANT = 0.001
SOUND_ONLY, _UNDECODABLE = "Sound only", "The picture cannot be decoded here"


class Still(NamedTuple):
    """What to show. With neither an image nor a message, there is nothing new yet."""

    # In BGRA.
    image: "VideoFrame | None" = None
    # Why there is no image.
    message: str = ""
    # False while a better one is on its way.
    is_final: bool = False


class Projector:
    """Two decoders take turns, so that one is waiting beyond the next cut. Call it from one thread."""

    def __init__(self) -> None:
        self._current, self._standby = _Decoder(), _Decoder()

    def still(self, moment: Moment, box: "Size", following: Moment | None = None, speed: float = 0.0) -> Still:
        """The frame for that moment, fitted into the box.

        `following` is where the next jump is likely to land, and `speed` how fast the moment is moving on.
        """
        if self._standby.distance_to(moment) < self._current.distance_to(moment):
            self._current, self._standby = self._standby, self._current
        still = self._current.still(moment, box, speed)
        if following and still.is_final:
            self._standby.still(following, box)
        return still

    def close(self) -> None:
        """Its threads end, and let go of their files. It can be used again."""
        for decoder in (self._current, self._standby):
            decoder.close()
        self._current, self._standby = _Decoder(), _Decoder()


@dataclass
class _Slide:
    frame: "Frame"
    image: "VideoFrame | None" = None
    box: "Size | None" = None


class _CalledOffError(Exception):
    pass


class _Decoder:
    """A thread that keeps the frames around one moment decoded and fitted."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, daemon=True, name="picture")
        self._moment: Moment | None = None
        self._box: Size = (0, 0)
        self._speed = 0.0
        self._slides: list[_Slide] = []
        # The latest image among the slides that have been dropped.
        self._passed: VideoFrame | None = None
        self._message = ""
        # Goes up with each jump that calls for a seek.
        self._seeks = 0
        # The earliest time that needs no seek.
        self._earliest = 0.0
        self._ended = self._closed = False
        self._in_step_at = 0.0

    def distance_to(self, moment: Moment) -> float:
        """The seconds that are still to be decoded. Infinity if it would have to seek."""
        with self._changed:
            if not (self._moment and self._moment.sound == moment.sound):
                return math.inf
            if not self._earliest <= moment.time <= self._moment.time + NEAR_SECONDS:
                return math.inf
            return max(0.0, moment.time - (self._slides[-1].frame.time if self._slides else self._earliest))

    def still(self, moment: Moment, box: "Size", speed: float = 0.0) -> Still:
        with self._changed:
            if not self._moment:
                self._thread.start()
            # A picture that gave out may come back further on.
            gave_out = self._ended and moment.time > self._earliest + NEAR_SECONDS
            if gave_out or self.distance_to(moment) == math.inf:
                self._seeks += 1
                self._slides, self._passed, self._message, self._ended = [], None, "", False
                self._earliest, self._in_step_at = moment.time, time.perf_counter()
            self._moment, self._box, self._speed = moment, box, speed
            self._changed.notify()
            if not self._slides:
                return Still(message=self._message, is_final=bool(self._message))
            if is_final := self._slides[due := self._due()].box == box and not self._is_behind():
                self._in_step_at = time.perf_counter()
            images = (each.image for each in self._slides[due::-1] if each.image)
            return Still(next(images, self._passed), is_final=is_final)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    @property
    def _now(self) -> float:
        return self._moment.time + _INSTANT if self._moment else 0.0

    def _in_hand(self) -> float:
        """The seconds beyond the moment that have been decoded."""
        return self._slides[-1].frame.time - self._now if self._slides else 0.0

    def _due(self) -> int:
        """The index of the slide for the moment, or else of the nearest."""
        return max(0, bisect_right(self._slides, self._now, key=lambda each: each.frame.time) - 1)

    def _is_behind(self) -> bool:
        """Whether the frame for the moment may be yet to come."""
        return not self._ended and self._in_hand() <= 0

    def _work(self) -> None:
        # FFmpeg is slow to import.
        from av import FFmpegError

        from newsdesk.video.footage import Footage

        def finish() -> None:
            self.close()
            self._thread.join(2.0)

        # FFmpeg must not be in the middle of a frame while Python shuts down.
        atexit.register(finish)
        footage: Footage | None = None
        while True:
            with self._changed:
                if self._closed:
                    break
                assert self._moment
                seek, (sound, start) = self._seeks, self._moment
            with suppress(_CalledOffError):
                try:
                    footage = footage if footage and footage.sound == sound else Footage(sound)
                    with footage:
                        self._follow(footage, start, seek)
                except NewsdeskError as error:
                    self._fail(str(error), seek)
                except FFmpegError:
                    self._fail(_UNDECODABLE, seek)
        atexit.unregister(finish)

    def _follow(self, footage: "Footage", start: float, seek: int) -> None:
        """Until the next seek."""
        from newsdesk.video.fitting import ScreenFitter
        from newsdesk.video.footage import Demand

        def wanted() -> Demand:
            with self._changed:
                self._check(seek)
                assert self._moment
                if (in_hand := self._in_hand()) <= 0:
                    # What lies before it may now be left out.
                    self._earliest = self._moment.time
                return Demand(self._now, is_hurried=max(0.0, in_hand) < _RESERVE_SECONDS * self._speed)

        fitter, frames = ScreenFitter(), footage.frames(start, wanted)
        while True:
            with self._changed:
                while not (slide := self._unfitted(seek)) and not self._has_room():
                    footage.release()
                    self._changed.wait()
                box = self._box
            if slide:
                image = fitter.fit(slide.frame, box)
                with self._changed:
                    slide.image, slide.box = image, box
            elif (frame := next(frames, None)) or self._slides:
                self._add(frame, seek)
            else:
                raise NewsdeskError(_UNDECODABLE if has_picture(footage.sound) else SOUND_ONLY)

    def _check(self, seek: int) -> None:
        if self._closed or self._seeks != seek:
            raise _CalledOffError

    def _unfitted(self, seek: int) -> _Slide | None:
        """The first that is yet to be shown and does not fit the box."""
        self._check(seek)
        slide = next((each for each in self._slides[self._due() :] if each.box != self._box), None)
        if slide and self._is_behind():
            if time.perf_counter() - self._in_step_at < _PATIENCE_SECONDS:
                return None
            self._in_step_at = time.perf_counter() - _PATIENCE_SECONDS / 2
        return slide

    def _has_room(self) -> bool:
        return not self._ended and len(self._slides) - self._due() <= _FRAMES_AHEAD

    def _add(self, frame: "Frame | None", seek: int) -> None:
        with self._changed:
            self._check(seek)
            if frame is None:
                self._ended = True
                return
            self._slides.append(_Slide(frame))
            for _ in range(self._due() - _FRAMES_BEHIND):
                self._passed = self._slides.pop(0).image or self._passed
                self._earliest = max(self._earliest, self._slides[0].frame.time)

    def _fail(self, message: str, seek: int) -> None:
        with self._changed:
            self._check(seek)
            self._slides, self._message, self._ended = [], message, True
            self._changed.wait_for(lambda: self._closed or self._seeks != seek)
