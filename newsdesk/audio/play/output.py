"""The sound device, through PortAudio."""

import atexit
import ctypes
import struct
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from newsdesk.audio.decode.decoder import Samples
from newsdesk.audio.render.clips import SampleFormat
from newsdesk.core.errors import NewsdeskError

# Fills a buffer whose first frame will be heard at the given `time.perf_counter`, and says whether it had sound.
Fill = Callable[[Samples, float], bool]

# The callback needs Python's lock, so the device holds enough to outlast the window's longest stall.
_LATENCY_SECONDS = 0.12
_BUFFER_SECONDS = 0.01
_UNRESPONSIVE_SECONDS = 2.0
# An open device starts at once, but keeps a laptop awake.
_IDLE_SECONDS = 60.0
_WATCH_SECONDS = 0.5


class Output(Protocol):
    def open(self, fill: Fill) -> SampleFormat:
        """Start calling `fill`, unless that is going on already. May block; raises NewsdeskError."""

    @property
    def lost(self) -> bool:
        """Whether the device has stopped asking for sound since it was opened."""

    def close(self) -> None: ...


class DeviceOutput:
    """The system's default device, whichever that is at the moment.

    PulseAudio and PipeWire move a stream to the new default themselves, and so does Windows for its sound mapper.
    On macOS a stream stays with its device, so it is opened again.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stream: Any = None
        # Whether PortAudio's list of devices may be out of date, and the default when it was made.
        self._stale_devices = False
        self._listed_default: int | None = None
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

    def open(self, fill: Fill) -> SampleFormat:
        with self._lock:
            self._needed = time.perf_counter()
            unresponsive = self._needed - self._called > _UNRESPONSIVE_SECONDS
            if self._stream is not None and (unresponsive or self._finished.is_set()):
                self._stale_devices = True
                self._close_stream()
            if self._stream is None:
                self._start(fill)
            return self._sample_format()

    def close(self) -> None:
        with self._lock:
            self._close_stream()

    def _start(self, fill: Fill, wanted: SampleFormat | None = None) -> None:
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

        finished, default = threading.Event(), _macos_default_device()
        try:
            if self._stale_devices or self._listed_default not in (None, default):
                # PortAudio lists devices only as it starts, and sounddevice has no public way to restart it.
                sounddevice._terminate()
                sounddevice._initialize()
            self._listed_default = default
            device = _default_device(sounddevice)
            rate, channels = wanted or (device["default_samplerate"], min(2, device["max_output_channels"]))
            self._stream = sounddevice.OutputStream(
                device=device["index"],
                samplerate=rate,
                channels=channels,
                blocksize=round(_BUFFER_SECONDS * rate),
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
        self._stale_devices, self._called, self._finished = False, time.perf_counter(), finished
        atexit.register(self.close)
        threading.Thread(target=self._watch, args=(self._stream, fill), daemon=True).start()

    def _watch(self, stream: Any, fill: Fill) -> None:
        """Let go of the stream once it is idle, and replace it if the default device changes."""
        while self._stream is stream:
            time.sleep(_WATCH_SECONDS)
            with self._lock, suppress(NewsdeskError):
                if self._stream is not stream:
                    return
                if time.perf_counter() - self._needed > _IDLE_SECONDS:
                    self._close_stream()
                elif _macos_default_device() != self._listed_default:
                    # The sound already queued has the old device's rate and channels.
                    wanted = self._sample_format()
                    self._close_stream(moving=True)
                    self._start(fill, wanted)

    def _sample_format(self) -> SampleFormat:
        return SampleFormat(round(self._stream.samplerate), self._stream.channels)

    def _close_stream(self, *, moving: bool = False) -> None:
        stream, self._stream = self._stream, None
        # The old stream sets its own event as it closes, which in a move must not look like a loss.
        self._finished = threading.Event()
        if not moving:
            self._finished.set()
        if stream is not None:
            atexit.unregister(self.close)
            with suppress(Exception):
                stream.close()


def _default_device(sounddevice: Any) -> Any:
    if sys.platform == "win32":
        # The first output of the first host API, MME, is the sound mapper.
        for device in sounddevice.query_devices():
            if device["hostapi"] == 0 and device["max_output_channels"]:
                return device
    return sounddevice.query_devices(kind="output")


def _macos_default_device() -> int:
    """Core Audio's id for the default output at this moment; 0 on other systems."""
    device, size = ctypes.c_uint32(), ctypes.c_uint32(4)
    if sys.platform == "darwin":
        core_audio = ctypes.CDLL("/System/Library/Frameworks/CoreAudio.framework/CoreAudio")
        # Object 1 is the system. This asks for its default output, in the global scope's main element.
        address = struct.pack("III", int.from_bytes(b"dOut"), int.from_bytes(b"glob"), 0)
        core_audio.AudioObjectGetPropertyData(1, address, 0, None, ctypes.byref(size), ctypes.byref(device))
    return device.value
