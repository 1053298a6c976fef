"""The sound device, through PortAudio."""

import atexit
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from newsdesk.audio.clips import Quality
from newsdesk.audio.decode.decoder import Samples
from newsdesk.core.errors import NewsdeskError

# Fills a buffer whose first frame will be heard at the given `time.perf_counter`, and says whether it had sound.
Fill = Callable[[Samples, float], bool]

# The callback needs Python's lock, so the device holds enough to outlast the window's longest stall.
_LATENCY_SECONDS = 0.12
_BUFFER_SECONDS = 0.01
_UNRESPONSIVE_SECONDS = 2.0
# An open device starts at once, but keeps a laptop awake.
_IDLE_SECONDS = 60.0


class Output(Protocol):
    def open(self, fill: Fill) -> Quality:
        """Start calling `fill`, unless that is going on already. May block; raises NewsdeskError."""

    @property
    def lost(self) -> bool:
        """Whether the device has stopped asking for sound since it was opened."""

    def close(self) -> None: ...


class DeviceOutput:
    """The system's default device."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stream: Any = None
        self._stale_devices = False
        self._finished = threading.Event()
        self._called = self._needed = self._watched = self._watched_since = 0.0

    @property
    def lost(self) -> bool:
        now = time.perf_counter()
        # Only time under watch counts. If this whole process was held up, so was the callback.
        if now - self._watched > _UNRESPONSIVE_SECONDS / 2:
            self._watched_since = now
        self._watched = now
        return self._finished.is_set() or now - max(self._called, self._watched_since) > _UNRESPONSIVE_SECONDS

    def open(self, fill: Fill) -> Quality:
        with self._lock:
            self._needed = time.perf_counter()
            unresponsive = self._needed - self._called > _UNRESPONSIVE_SECONDS
            if self._stream is not None and (unresponsive or self._finished.is_set()):
                self._stale_devices = True
                self._close_stream()
            if self._stream is None:
                self._start(fill)
            return Quality(round(self._stream.samplerate), self._stream.channels)

    def close(self) -> None:
        with self._lock:
            self._close_stream()

    def _start(self, fill: Fill) -> None:
        try:
            import sounddevice
        except OSError as error:
            raise NewsdeskError("No sound: the PortAudio library is not installed") from error

        def callback(buffer: Samples, _frames: int, times: Any, _status: object) -> None:
            self._called = now = time.perf_counter()
            delay = times.outputBufferDacTime - times.currentTime
            # Some host APIs give no times.
            if fill(buffer, now + (delay if times.outputBufferDacTime and 0 <= delay < 2 else _LATENCY_SECONDS)):
                self._needed = now

        self._finished = finished = threading.Event()
        try:
            if self._stale_devices:
                # PortAudio lists devices only as it starts, and sounddevice has no public way to restart it.
                sounddevice._terminate()
                sounddevice._initialize()
            device = sounddevice.query_devices(kind="output")
            self._stream = sounddevice.OutputStream(
                samplerate=device["default_samplerate"],
                channels=min(2, device["max_output_channels"]),
                blocksize=round(_BUFFER_SECONDS * device["default_samplerate"]),
                dtype="float32",
                latency=_LATENCY_SECONDS,
                callback=callback,
                finished_callback=finished.set,
            )
            self._stream.start()
        except (sounddevice.PortAudioError, ValueError) as error:
            self._stale_devices = True
            self._close_stream()
            raise NewsdeskError("No sound device was found. Connect one and play again.") from error
        self._stale_devices, self._called = False, time.perf_counter()
        atexit.register(self.close)
        threading.Thread(target=self._close_when_idle, args=(self._stream, finished), daemon=True).start()

    def _close_when_idle(self, stream: object, finished: threading.Event) -> None:
        while not finished.wait(_IDLE_SECONDS / 4):
            with self._lock:
                if self._stream is stream and time.perf_counter() - self._needed > _IDLE_SECONDS:
                    self._close_stream()

    def _close_stream(self) -> None:
        stream, self._stream = self._stream, None
        self._finished.set()
        if stream is not None:
            atexit.unregister(self.close)
            with suppress(Exception):
                stream.close()
