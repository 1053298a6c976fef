"""Has the frame for a moment ready. No call waits for a disk or a decoder: the window asks, and then polls."""

import atexit
import math
import threading
import time
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.sound import Moment

if TYPE_CHECKING:
    from av import VideoFrame

    from newsdesk.video.fitting import Size
    from newsdesk.video.footage import Footage, Frame

_FRAMES_AHEAD, _FRAMES_BEHIND = 8, 3
# A jump forward of less than this many seconds is read through, which spares going back to a key frame.
_NEAR_SECONDS = 20.0
# A decoder that has been behind for this long shows how far it has come.
_PATIENCE_SECONDS = 0.25
# Stamps are rounded, in Matroska to a millisecond.
_INSTANT = 0.001
_UNDECODABLE = "The picture cannot be decoded here"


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

    def still(self, moment: Moment, box: "Size", following: Moment | None = None) -> Still:
        """The frame for that moment, fitted into the box. `following` is where the next jump is likely to land."""
        if self._standby.distance_to(moment) < self._current.distance_to(moment):
            self._current, self._standby = self._standby, self._current
        still = self._current.still(moment, box)
        if still.is_final:
            self.prepare(following, box)
        return still

    def prepare(self, moment: Moment | None, box: "Size") -> None:
        if moment:
            self._standby.still(moment, box)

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
        self._slides: list[_Slide] = []
        # The latest image among the slides that have been dropped.
        self._passed: VideoFrame | None = None
        self._error = ""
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
            if not self._earliest <= moment.time <= self._moment.time + _NEAR_SECONDS:
                return math.inf
            return max(0.0, moment.time - (self._slides[-1].frame.time if self._slides else self._earliest))

    def still(self, moment: Moment, box: "Size") -> Still:
        with self._changed:
            if not self._moment:
                self._thread.start()
            # A picture that gave out may come back further on.
            gave_out = self._ended and moment.time > self._earliest + _NEAR_SECONDS
            if gave_out or self.distance_to(moment) == math.inf:
                self._seeks += 1
                self._slides, self._passed, self._error, self._ended = [], None, "", False
                self._earliest, self._in_step_at = moment.time, time.perf_counter()
            self._moment, self._box = moment, box
            self._changed.notify()
            if not self._slides:
                return Still(message=self._error, is_final=bool(self._error))
            if is_final := self._slides[due := self._due()].box == box and not self._is_behind():
                self._in_step_at = time.perf_counter()
            images = (each.image for each in self._slides[due::-1] if each.image)
            return Still(next(images, self._passed), is_final=is_final)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _due(self) -> int:
        """The index of the slide for the moment, or else of the nearest."""
        assert self._moment
        return max(0, bisect_right(self._slides, self._moment.time + _INSTANT, key=lambda each: each.frame.time) - 1)

    def _is_behind(self) -> bool:
        """Whether the frame for the moment may be yet to come."""
        assert self._moment
        return not self._ended and self._slides[-1].frame.time <= self._moment.time + _INSTANT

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

        fitter, frames = ScreenFitter(), footage.frames(start, lambda: self._wanted(seek))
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
            else:
                self._add(next(frames, None), seek)

    def _wanted(self, seek: int) -> float:
        if self._closed or self._seeks != seek or not self._moment:
            raise _CalledOffError
        return self._moment.time + _INSTANT

    def _unfitted(self, seek: int) -> _Slide | None:
        """The first that is yet to be shown and does not fit the box."""
        self._wanted(seek)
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
            self._wanted(seek)
            if frame is None:
                self._ended, self._error = True, _UNDECODABLE
                return
            self._slides.append(_Slide(frame))
            for _ in range(self._due() - _FRAMES_BEHIND):
                self._passed = self._slides.pop(0).image or self._passed
                self._earliest = max(self._earliest, self._slides[0].frame.time)

    def _fail(self, error: str, seek: int) -> None:
        with self._changed:
            self._wanted(seek)
            self._slides, self._error, self._ended = [], error, True
            self._changed.wait_for(lambda: self._closed or self._seeks != seek)
