"""AAC, video and whatever else libsndfile cannot read, through FFmpeg."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer

from newsdesk.audio.decode.decoder import Samples
from newsdesk.core.errors import FileError

# Only formats that hold their own sound. Playlists (HLS, DASH, concat, SDP) would name other files and hosts.
_SELF_CONTAINED = "mov,aac,matroska,mpegts,mpeg,avi,asf,flv,ogg,nistsphere,ac3,eac3,amr,wav,w64,mp3,flac,caf,aiff"
_GUARDS = {"format_whitelist": _SELF_CONTAINED, "protocol_whitelist": "none"}
# The length that the others state is a guess, or that of the picture.
_EXACT_LENGTH = ("mov", "asf")
_WARM_UP_SECONDS = 0.3
# Time stamps are rounded, in Matroska to a millisecond. A greater jump is a real gap or overlap.
_JITTER_SECONDS = 0.005
# Before version 19, which Python 3.11 cannot have, PyAV refuses a file whose tags are not UTF-8 unless told otherwise.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


class _ReopeningFile:
    """A file that can be let go between reads, since Windows will not move or replace one that is open."""

    def __init__(self, path: Path) -> None:
        self.name, self._path = str(path), path
        self._file: BinaryIO | None = None
        self._position = 0

    def read(self, size: int) -> bytes:
        return self._open().read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._open().seek(offset, whence)

    def tell(self) -> int:
        return self._open().tell()

    def release(self) -> None:
        if self._file:
            self._position = self._file.tell()
            self._file.close()
            self._file = None

    def _open(self) -> BinaryIO:
        if self._file is None:
            self._file = self._path.open("rb")
            self._file.seek(self._position)
        return self._file


class ContainerDecoder:
    def __init__(self, path: Path) -> None:
        self._path = path
        # Opening a long MP4 reads its whole index, so an opened container is kept for the next read.
        self._idle: list[tuple[InputContainer, _ReopeningFile]] = []
        with self._opened() as container:
            if not container.streams.audio:
                raise FileError(path, "this file has no sound track")
            stream = container.streams.audio[0]
            frame = next(self._frames(container), None)
            if frame is None or stream.time_base is None:
                raise FileError(path, "this recording is empty, or its sound cannot be decoded")
            self.rate: int = frame.sample_rate
            self.channels: int = frame.layout.nb_channels
            self.deep = frame.format.name.startswith("s32")
            self._layout = frame.layout
            self._tick = stream.time_base
            self._origin = frame.pts or 0
            end = (stream.start_time or 0) + (stream.duration or 0)
            if (
                not stream.duration
                or container.format.name.split(",")[0] not in _EXACT_LENGTH
                or self._ends_before(end)
            ):
                end = self._origin + int(frame.samples / self.rate / self._tick)
                with suppress(av.InvalidDataError):
                    for packet in container.demux(stream):
                        end = max(end, (packet.pts or 0) + (packet.duration or 0))
                if container.format.name == "nistsphere" and stream.duration:
                    end = stream.duration
            self.frames: int = self._position(end)

    def _ends_before(self, stamp: int) -> bool:
        """An MP4 that is still downloading already states its whole length."""
        with self._opened() as container, suppress(av.FFmpegError):
            container.seek(max(0, stamp - int(_WARM_UP_SECONDS / self._tick)), stream=container.streams.audio[0])
            return not any(packet.size for packet in container.demux(container.streams.audio[0]))
        return True

    def _position(self, stamp: int) -> int:
        return round((stamp - self._origin) * self._tick * self.rate)

    @contextmanager
    def _opened(self, reuse: bool = False) -> Iterator[InputContainer]:
        container, file = None, _ReopeningFile(self._path)
        if reuse:
            with suppress(IndexError):
                container, file = self._idle.pop()
        try:
            # Given a file object, FFmpeg never takes the file's name for an address.
            container = container or av.open(file, "r", container_options=_GUARDS, **_ANY_TAGS)
            yield container
        except av.FFmpegError as error:
            raise FileError(self._path, "this is not a recording that newsdesk can read, or it is damaged") from error
        finally:
            file.release()
            if container:
                self._idle[:] = [(container, file)]

    @staticmethod
    def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
        for packet in container.demux(container.streams.audio[0]):
            # A damaged packet becomes a gap in the time stamps, and so silence. AAC and AC-3 report one with error
            # codes of their own, not as invalid data.
            with suppress(av.FFmpegError):
                yield from packet.decode()

    def _timed_blocks(self, first: int) -> Iterator[tuple[int | None, Samples]]:
        """Decoded frames with their positions, from some point before `first`."""
        lead = _WARM_UP_SECONDS
        while True:
            target = first / self.rate - lead
            with self._opened(reuse=target > 0) as container:
                if target > 0:
                    try:
                        container.seek(self._origin + int(target / self._tick), stream=container.streams.audio[0])
                    except av.FFmpegError:
                        lead = first / self.rate
                        continue
                resampler, setup = None, None
                for frame in self._frames(container):
                    position = None if frame.pts is None else self._position(frame.pts)
                    if resampler is None and target > 0 and (position is None or position > first):
                        break
                    # Broadcasts switch between stereo and surround in mid-stream.
                    if resampler is None or setup != (frame.format.name, frame.layout.name, frame.sample_rate):
                        setup = (frame.format.name, frame.layout.name, frame.sample_rate)
                        resampler = av.AudioResampler("flt", self._layout, self.rate)
                    for part in resampler.resample(frame):
                        yield position, np.asarray(part.to_ndarray(), np.float32).reshape(-1, self.channels)
                        position = None
                if resampler is not None or target <= 0:
                    return
            # The seek landed late, as it can in a transport stream or between key frames.
            lead *= 4

    def decode(self, first: int, size: int) -> Iterator[Samples]:
        parts: list[Samples] = []
        sent, reached, cursor = first, first, None
        for position, samples in self._timed_blocks(first):
            if cursor is None or (position is not None and abs(position - cursor) > _JITTER_SECONDS * self.rate):
                cursor = position or 0
            while reached < min(cursor, self.frames):
                gap = min(size, cursor - reached)
                yield np.concatenate([*parts, np.zeros((gap, self.channels), np.float32)])
                parts, sent, reached = [], reached + gap, reached + gap
            parts.append(samples[max(0, reached - cursor) :])
            cursor += len(samples)
            reached = max(reached, cursor)
            if reached - sent >= size:
                yield np.concatenate(parts)
                parts, sent = [], reached
        if reached > sent:
            yield np.concatenate(parts)
