"""One track of AAC, video or whatever else libsndfile cannot read, through FFmpeg."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from newsdesk.audio.decode.clocks import Clock
from newsdesk.audio.decode.decoder import Samples, damaged
from newsdesk.audio.decode.ffmpeg import Packet, PacketDecoder, format_of, open_container, packets_of, picture_stream
from newsdesk.audio.decode.file_part import FilePart
from newsdesk.audio.decode.packet_index import STREAMS, packet_indexes
from newsdesk.audio.decode.timeline import LEAD_SECONDS, Piece, common_channels, unbroken
from newsdesk.core.errors import FileError

# The length that the others state is a guess, or that of the picture.
_EXACT_LENGTH = ("mov", "mxf")
# What a decoder needs after a seek. LATM states its rate in one packet of twenty, and a parser may garble the first.
_WARM_UP_SECONDS, _WARM_UP_PACKETS, _SETTLING_PLACES = 0.3, 32, 3
# A frame that is this near to following on from the last does so.
_JITTER_SECONDS = 0.005
_LONGEST_PIECE_FRAMES = 1 << 16
# A rate or layout that lasts less is an accident of damage. A shorter gap or loss is not worth a word.
_BRIEF_SECONDS = 1.0
_NO_SOUND = "this recording is empty, or its sound cannot be decoded"

# A frame and the time at which it is heard.
_Timed = tuple[float, av.AudioFrame]


class _Run:
    """Frames of one format that follow on. They are gathered, as converting each costs as much as decoding it."""

    def __init__(self, heard_at: float, frame: av.AudioFrame, layout: av.AudioLayout) -> None:
        self._rate, self._channels = frame.sample_rate, layout.nb_channels
        self._gathered, self._converter = av.AudioFifo(), av.AudioResampler("flt", layout)
        self._position, self.held = round(heard_at * self._rate), 0
        self.take(heard_at, frame)

    def take(self, heard_at: float, frame: av.AudioFrame) -> bool:
        """False for a frame that does not belong."""
        if abs(heard_at - (self._position + self.held) / self._rate) > _JITTER_SECONDS:
            return False
        frame.pts = None
        try:
            self._gathered.write(frame)
        except ValueError:
            return False
        self.held += frame.samples
        return True

    def pieces(self) -> Iterator[Piece]:
        """What has been gathered."""
        for part in self._converter.resample(self._gathered.read()) if self.held else ():
            samples = np.asarray(part.to_ndarray(), np.float32).reshape(-1, self._channels)
            yield Piece(self._position, self._rate, samples)
            self._position += part.samples
        self.held = 0


class TrackDecoder(ABC):
    rate: int
    channels: int
    frames: int
    deep: bool
    # When the first sample is heard, which is after zero if the picture starts first.
    start: float
    # What a stretch with other channels is mixed to.
    _layout: av.AudioLayout

    def __init__(self, path: Path, track: int, extent: range | None = None) -> None:
        self.path, self._track, self.extent = path, track, extent
        self.format = ""
        # Opening a long MP4 reads its whole index, so an opened container is kept for the next read.
        self._idle: list[tuple[InputContainer, FilePart]] = []

    def decode(self, first: int, size: int) -> Iterator[Samples]:
        pieces = self._pieces(first / self.rate, min(size, _LONGEST_PIECE_FRAMES))
        return unbroken(pieces, self.rate, self.channels, range(first, self.frames), size)

    def _pieces(self, time: float, size: int) -> Iterator[Piece]:
        """From a little before that time."""
        run, heard_at = None, time
        try:
            for heard_at, frame in self._timed_frames(time - LEAD_SECONDS):
                if not (run and run.take(heard_at, frame)):
                    yield from run.pieces() if run else ()
                    run = _Run(heard_at, frame, self._layout_for(frame.layout))
                if run.held >= size:
                    yield from run.pieces()
            yield from run.pieces() if run else ()
        except av.FFmpegError as error:
            raise damaged(self.path, heard_at) from error

    def _layout_for(self, own: av.AudioLayout) -> av.AudioLayout:
        """FFmpeg mixes surround by what each channel is for, which a layout such as "27 channels" does not say."""
        is_named = not (own.name.endswith("channels") or self._layout.name.endswith("channels"))
        return self._layout if is_named and own.nb_channels not in (1, self.channels) else own

    @abstractmethod
    def damage(self) -> list[float]: ...

    @abstractmethod
    def time_of(self, stamp: float, place: int) -> float:
        """When to show a frame that has that stamp, in seconds, and is stored at that byte."""

    @abstractmethod
    def seek_picture(self, container: InputContainer, picture: av.VideoStream, time: float) -> None:
        """To about that time, though not always to a key frame."""

    @abstractmethod
    def _timed_frames(self, time: float) -> Iterator[_Timed]:
        """From the frame that holds that time, with the decoder warmed up."""

    @contextmanager
    def _opened(self, reuse: bool = False) -> Iterator[tuple[InputContainer, av.AudioStream]]:
        container, file = None, FilePart(self.path, self.extent)
        if reuse:
            with suppress(IndexError):
                container, file = self._idle.pop()
        try:
            container = container or open_container(file, self.format)
            self.format = format_of(container)
            yield container, container.streams.audio[self._track - 1]
        finally:
            file.release()
            if container:
                self._idle[:] = [(container, file)]


class IndexedTrack(TrackDecoder):
    """Placed by an index of its packets."""

    def __init__(self, path: Path, track: int, extent: range | None = None) -> None:
        super().__init__(path, track, extent)
        if (index := packet_indexes(path, extent).get(track)) is None:
            raise FileError(path, _NO_SOUND)
        self.index = index
        self._places, self._times = np.ascontiguousarray(index["place"]), np.maximum.accumulate(index["time"])
        self._lengths = index["frames"] / index["rate"]
        self.rate = max(self._lasting("rate"))
        self.channels = common_channels(self._lasting("channels"))
        self.start = float(self._times[0])
        self.frames = round((self._times[-1] + self._lengths[-1]) * self.rate)
        with self._opened() as (_, stream):
            sample_format, layout = stream.codec_context.format, stream.codec_context.layout
        self.deep = bool(sample_format and sample_format.name.startswith("s32"))
        self._layout = layout if layout.nb_channels == self.channels else av.AudioLayout(f"{self.channels}c")

    def damage(self) -> list[float]:
        ends = self._times + self._lengths
        return list(ends[self.index["damaged"] | (np.append(self._times[1:], 0) - ends >= _BRIEF_SECONDS)])

    def time_of(self, stamp: float, place: int) -> float:
        return self._clock.nearest_time(stamp, place)

    def seek_picture(self, container: InputContainer, picture: av.VideoStream, time: float) -> None:
        places, stamps, times = self._clock
        row = max(0, int(times.searchsorted(time, "right")) - 1)
        if self.format not in STREAMS:
            container.seek(int((stamps[row] + time - times[row]) / (picture.time_base or 1)), stream=picture)
        else:
            container.seek(int(places[row]) if times[row] <= time else 0, unsupported_byte_offset=True)

    @cached_property
    def _clock(self) -> Clock:
        # Of several packets that are stored as one, only the first has a stamp of its own.
        rows = (np.diff(self._places, prepend=-1) > 0) & ~np.isnan(stamps := self.index["stamp"])
        if not rows.any():
            return Clock(self._places, self._times, self._times)
        return Clock(self._places[rows], stamps[rows], self._times[rows])

    def _lasting(self, field: str) -> list[int]:
        changes = np.flatnonzero(np.diff(self.index[field], prepend=-1))
        seconds = np.add.reduceat(self._lengths, changes)
        return list(set(self.index[field][changes][seconds >= min(_BRIEF_SECONDS, seconds.max())].tolist()))

    def _timed_frames(self, time: float) -> Iterator[_Timed]:
        wanted = max(0, int(self._times.searchsorted(time, "right")) - 1)
        entry, times = wanted - _WARM_UP_PACKETS, self.index["time"]
        for _ in range(_SETTLING_PLACES):
            entry = int(self._places.searchsorted(self._places[entry])) - 1 if entry > 0 else 0
        while True:
            with self._opened(reuse=entry > 0) as (container, stream):
                packets = self._numbered(container, stream, entry)
                landed = next(packets, None)
                if entry <= 0 or (landed and landed[0] <= wanted - _WARM_UP_PACKETS):
                    decoder = PacketDecoder(stream, after_seek=entry > 0)
                    for row, packet in chain(filter(None, [landed]), packets):
                        frames, heard_at = decoder.decode(packet), times.item(row)
                        for frame in frames if frames and row >= wanted else ():
                            yield heard_at, frame
                            heard_at += frame.samples / frame.sample_rate
                    return
            # The seek landed late, as it can between key frames.
            entry = wanted - 4 * (wanted - entry)

    def _numbered(self, container: InputContainer, stream: av.AudioStream, entry: int) -> Iterator[tuple[int, Packet]]:
        """The packets from about that row on, each with its own row."""
        places, row, last_place = self._places, None if entry > 0 else -1, None
        try:
            if entry > 0 and self.format in STREAMS:
                container.seek(int(places[entry]), unsupported_byte_offset=True)
            elif entry > 0:
                container.seek(round(np.nan_to_num(self.index["stamp"][entry]) / stream.time_base), stream=stream)
        except av.FFmpegError:
            return
        for packet in packets_of(container, [stream]):
            row, place = None if row is None else row + 1, packet.pos
            if row is not None and row >= len(places):
                return
            if place is not None and place != last_place:
                last_place = place
                if row is None or places.item(row) != place or places.item(row - 1) == place:
                    found = int(places.searchsorted(place))
                    row = found if found < len(places) and places[found] == place else row
            if row is not None:
                yield row, packet


class StampedTrack(TrackDecoder):
    """Placed by its time stamps, which count samples."""

    def __init__(self, path: Path, track: int, extent: range | None = None) -> None:
        super().__init__(path, track, extent)
        with self._opened() as (container, stream):
            frame = self._first_frame(container, stream)
            if frame is None or stream.time_base is None:
                raise FileError(path, _NO_SOUND)
            self.rate, self.channels, self._layout = frame.sample_rate, frame.layout.nb_channels, frame.layout
            self.deep = frame.format.name.startswith("s32")
            self._tick = float(stream.time_base)
            first = (frame.pts or 0) * self._tick
            others = (each for each in (picture_stream(container), *container.streams.audio) if each and each != stream)
            starts = (float(each.start_time * (each.time_base or 0)) for each in others if each.start_time is not None)
            self._origin = min([first, *starts])
            # A gap in the others may be an edit.
            self._is_gapless = self.format == "mxf"
            self.start = first - self._origin
            end = (stream.start_time or 0) + (stream.duration or 0)
            if not stream.duration or self.format not in _EXACT_LENGTH or self._ends_before(end):
                end = (frame.pts or 0) + round(frame.samples / self.rate / self._tick)
                for packet in packets_of(container, [stream]):
                    end = max(end, (packet.pts or 0) + (packet.duration or 0))
                if self.format == "nistsphere" and stream.duration:
                    end = stream.duration
            self.frames = round((end * self._tick - self._origin) * self.rate)

    def damage(self) -> list[float]:
        return []

    def time_of(self, stamp: float, place: int) -> float:
        return stamp - self._origin

    def seek_picture(self, container: InputContainer, picture: av.VideoStream, time: float) -> None:
        container.seek(int((time + self._origin) / (picture.time_base or 1)), stream=picture)

    @staticmethod
    def _first_frame(container: InputContainer, stream: av.AudioStream) -> av.AudioFrame | None:
        decoder = PacketDecoder(stream)
        return next((frame for each in packets_of(container, [stream]) for frame in decoder.decode(each) or ()), None)

    def _ends_before(self, stamp: int) -> bool:
        """A file that is still downloading already states its whole length."""
        near = max(0, stamp - int(_WARM_UP_SECONDS / self._tick))
        with self._opened() as (container, stream), suppress(av.FFmpegError):
            container.seek(near, stream=stream)
            return not any((each.pts or 0) + (each.duration or 0) >= near for each in packets_of(container, [stream]))
        return True

    def _timed_frames(self, time: float) -> Iterator[_Timed]:
        lead = _WARM_UP_SECONDS
        while True:
            seeks = (target := time - lead) > self.start
            with self._opened(reuse=seeks) as (container, stream):
                frames = self._frames_from(container, stream, target if seeks else None)
                landed = next(frames, None)
                if not seeks or (landed and landed[0] <= time - _WARM_UP_SECONDS / 2):
                    for heard_at, frame in chain(filter(None, [landed]), frames):
                        if heard_at + frame.samples / frame.sample_rate > time:
                            yield heard_at, frame
                    return
            # The seek landed late, as it can between key frames.
            lead *= 4

    def _frames_from(self, container: InputContainer, stream: av.AudioStream, time: float | None) -> Iterator[_Timed]:
        """A damaged packet becomes silence. More than a moment of them is an error, as nothing has warned of it."""
        try:
            if time is not None:
                container.seek(int((time + self._origin) / self._tick), stream=stream)
        except av.FFmpegError:
            return
        decoder, reached = PacketDecoder(stream, after_seek=time is not None), self.start if time is None else None
        for packet in chain(packets_of(container, [stream]), [None]):
            frames = decoder.decode(packet)
            if (frames is None or self._is_gapless) and packet and packet.pts is not None:
                due = packet.pts * self._tick - self._origin
                if due - (reached := due if reached is None else reached) > _BRIEF_SECONDS:
                    raise damaged(self.path, reached)
            for frame in frames or ():
                reached = reached if frame.pts is None else frame.pts * self._tick - self._origin
                if reached is not None:
                    yield reached, frame
                    reached += frame.samples / frame.sample_rate
