"""Plays clips. No call waits for a disk or a device: the window asks, and then polls."""

import atexit
import threading
import time
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from newsdesk.audio.decode.decoder import Samples
from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.mixing import resampled, with_channels
from newsdesk.audio.play.output import DeviceOutput, Output
from newsdesk.audio.play.stretch import stretch
from newsdesk.audio.render.clips import Clip, offsets, render, sample_format_of
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.sound import Sound

SPEEDS = (0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5)
_AHEAD_SECONDS = 3.0
_BLOCK_SECONDS = 0.5


class Position(NamedTuple):
    # Which clip, and the time in its recording.
    index: int  # type: ignore[assignment]
    time: float
    # Seconds into the joined clips, at normal speed.
    elapsed: float


class _Feed:
    """One stretch of playing at one speed. Its thread appends blocks, and the device's callback takes them."""

    def __init__(self, skip: float, speed: float) -> None:
        self.skip, self.speed = skip, speed
        self.blocks: deque[Samples] = deque()
        # For each buffer sent: when it is heard, and the frames sent before it and with it.
        self.sent: deque[tuple[float, int, int]] = deque(maxlen=256)
        self.rate = self.frames_made = self.frames_sent = 0
        self.cancelled = threading.Event()
        self.complete = False
        self.error: str | None = None
        self._heard = 0.0

    def frames_heard(self) -> float:
        now = time.perf_counter()
        for when, before, after in reversed(self.sent.copy()):
            if when <= now:
                # The device's clock jitters, but a playhead must not step back.
                self._heard = max(self._heard, min(after, before + (now - when) * self.rate))
                break
        return self._heard

    def seconds_ahead(self) -> float:
        return (self.frames_made - self.frames_sent) / self.rate

    def elapsed(self, frames: float) -> float:
        return self.skip + frames * self.speed / max(1, self.rate)


class Player:
    """Call it from one thread."""

    def __init__(self, output: Output | None = None) -> None:
        self.clips: tuple[Clip, ...] = ()
        self._output = output or DeviceOutput()
        self._offsets = [0.0]
        self._speed = 1.0
        self._feed: _Feed | None = None
        # After a change of speed or clips, the old feed sounds until the new one has samples.
        self._outgoing: _Feed | None = None
        self._resting_at = 0.0
        self._ended = False
        self._error: str | None = None

    def prepare(self, sound: Path | Sound) -> None:
        """Open the recording and the device in the background, so that the first play starts at once."""

        def warm_up() -> None:
            # An error is reported if and when someone plays.
            with suppress(NewsdeskError):
                Recording(sound)
                self._output.open(self._fill)

        threading.Thread(target=warm_up, daemon=True).start()

    def play(self, clips: Sequence[Clip], index: int = 0, time: float | None = None) -> None:
        """Play from the start of `clips[index]`, or from `time` in its recording."""
        self.cue(clips, index, time)
        self.resume()

    def cue(self, clips: Sequence[Clip], index: int = 0, time: float | None = None) -> None:
        """As `play`, but paused."""
        self._halt()
        self.clips, self._offsets = tuple(clips), offsets(clips)
        self._ended, self._resting_at = False, self._offsets[index]
        if clips and time is not None:
            clip = clips[index]
            self._resting_at += min(max(time, clip.start), clip.end) - clip.start

    def switch(self, clips: Sequence[Clip]) -> bool:
        """Go on without a break in other clips, if one of them holds the present moment. False if none does."""
        position = self.position
        if position is None or self._ended:
            return False
        sound = self.clips[position.index].sound
        holding = (n for n, clip in enumerate(clips) if clip.sound == sound and clip.start <= position.time <= clip.end)
        if (index := next(holding, None)) is None:
            return False
        self.clips, self._offsets = tuple(clips), offsets(clips)
        shift = self._offsets[index] + position.time - clips[index].start - position.elapsed
        self._resting_at += shift
        for feed in filter(None, (self._feed, self._outgoing)):
            feed.skip += shift
        self._hand_over()
        return True

    def pause(self) -> None:
        self._poll()
        self._halt()

    def resume(self) -> None:
        """Go on from where it paused or failed, or from the start if it ended."""
        if self.clips and not self.playing:
            self._start(0.0 if self._ended else self._resting_at)

    def stop(self) -> None:
        self.cue(())

    def close(self) -> None:
        self.stop()
        self._output.close()

    @property
    def speed(self) -> float:
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        before, self._speed = self._speed, min(max(speed, SPEEDS[0]), SPEEDS[-1])
        if self._speed != before:
            self._hand_over()

    @property
    def playing(self) -> bool:
        self._poll()
        return self._feed is not None

    @property
    def ended(self) -> bool:
        """Whether the last clip has been heard to its end."""
        self._poll()
        return self._ended

    @property
    def error(self) -> str | None:
        """Why the last play failed, in one line."""
        self._poll()
        return self._error

    @property
    def position(self) -> Position | None:
        """What is being heard now, which is behind what has been sent to the device."""
        if not self.clips:
            return None
        self._poll()
        elapsed = min(self._elapsed(), self._offsets[-1])
        index = min(bisect_right(self._offsets, elapsed), len(self.clips)) - 1
        clip = self.clips[index]
        return Position(index, min(clip.end, clip.start + elapsed - self._offsets[index]), elapsed)

    def _elapsed(self) -> float:
        feed, outgoing = self._feed, self._outgoing
        if feed is None:
            return self._resting_at
        heard = feed.frames_heard()
        if outgoing and not heard:
            return min(feed.skip, outgoing.elapsed(outgoing.frames_heard()))
        return feed.elapsed(heard)

    def _poll(self) -> None:
        feed = self._feed
        if feed is None:
            return
        if feed.complete and feed.frames_heard() >= feed.frames_made:
            self._error, self._ended = feed.error, feed.error is None
            self._halt()
        elif feed.rate and self._output.lost:
            self._error = "The sound device stopped. Check it and play again."
            self._halt()

    def _hand_over(self) -> None:
        """Start a new feed from the last sample sent."""
        if self.playing and (feed := self._feed):
            feed.cancelled.set()
            if feed.frames_made or self._outgoing is None:
                self._outgoing = feed
            self._start(self._outgoing.elapsed(self._outgoing.frames_sent))

    def _halt(self) -> None:
        self._resting_at = self._elapsed()
        if self._feed:
            self._feed.cancelled.set()
        self._feed = self._outgoing = None

    def _start(self, skip: float) -> None:
        self._error, self._ended = None, False
        self._feed = _Feed(skip, self._speed)
        arguments = self._feed, self.clips, skip
        threading.Thread(target=self._produce, args=arguments, daemon=True, name="playback").start()

    def _produce(self, feed: _Feed, clips: Sequence[Clip], skip: float) -> None:
        thread = threading.current_thread()

        def finish() -> None:
            feed.cancelled.set()
            thread.join(1.0)

        # A resampler left alive at exit prints pages of warnings.
        atexit.register(finish)
        try:
            source = sample_format_of(clips)
            device = self._output.open(self._fill)
            feed.rate = device.rate
            blocks = resampled(render(clips, source, skip, _BLOCK_SECONDS), source.rate, device.rate)
            for block in stretch(blocks, feed.speed, device.rate, source.channels):
                sound = np.ascontiguousarray(with_channels(block, device.channels))
                feed.frames_made += len(sound)
                feed.blocks.append(sound)
                while feed.seconds_ahead() > _AHEAD_SECONDS and not feed.cancelled.is_set():
                    feed.cancelled.wait(0.1)
                if feed.cancelled.is_set():
                    return
        except NewsdeskError as error:
            feed.error = str(error)
        except Exception as error:
            feed.error = f"Playback failed: {error}"
            raise
        finally:
            feed.complete = True
            atexit.unregister(finish)

    def _fill(self, buffer: Samples, heard_at: float) -> bool:
        """The device's callback. It only copies."""
        feed = self._feed
        if feed and not feed.frames_made:
            feed = self._outgoing
        filled = 0
        while feed and feed.blocks and filled < len(buffer):
            block = feed.blocks.popleft()
            count = min(len(block), len(buffer) - filled)
            buffer[filled : filled + count] = block[:count]
            filled += count
            if count < len(block):
                feed.blocks.appendleft(block[count:])
        buffer[filled:] = 0
        if feed and filled:
            feed.sent.append((heard_at, feed.frames_sent, feed.frames_sent + filled))
            feed.frames_sent += filled
        return filled > 0
