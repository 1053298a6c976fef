"""A recording's frames, each with its time on the timeline of its sound."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise, takewhile
from typing import Any, NamedTuple, Self

import av
from av.container import InputContainer

from newsdesk.audio.decode.chain import ChainDecoder
from newsdesk.audio.decode.container import TrackDecoder
from newsdesk.audio.decode.decoder import Decoder
from newsdesk.audio.decode.ffmpeg import Packet, open_container, packets_of, picture_stream
from newsdesk.audio.decode.file_part import FilePart
from newsdesk.audio.decode.packet_index import STREAMS
from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.decode.tracks import MixDecoder
from newsdesk.core.sound import Sound
from newsdesk.storage.files import naming_errors

# Seconds before a time at which to look for a key frame, in turn. Only some formats can be asked for one.
_LEADS = (0, 2, 8, 32, 128)
# Starting afresh at a key frame pays if it spares more packets than this.
_WORTH_SKIPPING = 8
_MOST_HELD_PACKETS = 2000
# After this many packets with no frame, the picture is past decoding.
_MOST_BARREN_PACKETS = 1000
_MICROSECONDS = 1_000_000
# In a hurry, a frame is spared only if a later one comes within this many seconds.
_BRIEF_SECONDS = 0.15
# The two fields of a frame may be two packets.
_LONGEST_FIELD_SECONDS = 0.021
# How the packets of each broadcast codec begin, or its key frames at least, in a transport stream.
_START_CODES = {"mpeg2video": b"\0\0\1\xb3", "h264": b"\0\0\0\1\x09", "hevc": b"\0\0\0\1\x46"}


class Demand(NamedTuple):
    # Whose frame is wanted by now.
    time: float
    # Whether to spare every frame that no other is predicted from.
    is_hurried: bool = False


# Asked for each packet. It may raise to call the decoding off.
Wanted = Callable[[], Demand]


class Frame(NamedTuple):
    time: float
    image: av.VideoFrame
    # The width of a pixel over its height.
    pixel_aspect: float

    @property
    def quarter_turns(self) -> int:
        """Anticlockwise, to stand it upright."""
        return round(self.image.rotation / 90) % 4

    @property
    def shown_size(self) -> tuple[float, float]:
        """Upright, and in square pixels."""
        width, height = self.image.width * self.pixel_aspect, self.image.height
        return (height, width) if self.quarter_turns % 2 else (width, height)


class Footage:
    """For one thread, and one run of frames at a time."""

    def __init__(self, sound: Sound) -> None:
        self.sound = sound
        self._starts, self._tracks = _parts(Recording(sound).decoder)
        self._reel: _Reel | None = None

    def frames(self, start: float, wanted: Wanted | None = None) -> Iterator[Frame]:
        """In order, from a key frame at or before `start`. Frames before the one that is `wanted` may be left out."""
        first = max(0, bisect_right(self._starts, start) - 1)
        with naming_errors(self.sound.path):
            for track, (begins, ends) in zip(
                self._tracks[first:], pairwise([*self._starts[first:], math.inf]), strict=True
            ):
                if not (self._reel and self._reel.track is track):
                    self._reel = _Reel(track, begins)
                frames = _in_order(self._reel.frames(max(start, begins), wanted or (lambda: Demand(start))))
                yield from takewhile(lambda frame: frame.time < ends, frames)  # noqa: B023

    def release(self) -> None:
        """Let go of the file until the next frame is read."""
        if self._reel:
            self._reel.file.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class _Step(NamedTuple):
    packet: Packet
    time: float
    # Whether packets before it were left out, so that the decoder must start afresh.
    after_skip: bool
    # Whether it matters only if other frames are predicted from it.
    is_spare: bool


class _Reel:
    """The picture that goes with one sound track, which is heard from `begins` on."""

    def __init__(self, track: TrackDecoder, begins: float) -> None:
        self.track, self._begins = track, begins
        self.file = FilePart(track.path, track.extent)
        self._container: InputContainer | None = None

    def frames(self, start: float, wanted: Wanted) -> Iterator[Frame]:
        run_up = 0.0
        for lead in _LEADS:
            entry = start - self._begins - lead
            if entry <= 0 or not self._container:
                self._container = open_container(self.file, self.track.format)
            stream = picture_stream(self._container)
            if not (stream and stream.codec_context):
                return
            is_last = lead == _LEADS[-1]
            try:
                if entry > 0:
                    self.track.seek_picture(self._container, stream, entry)
            except av.FFmpegError:
                continue
            steps = _catching_up(self._timed_packets(self._container, stream), wanted, run_up)
            step = next(steps, None)
            if step and (entry <= 0 or is_last or (step.packet.is_keyframe and step.time <= wanted().time)):
                frames = self._decoded(stream, chain([step], steps))
                frame = next(frames, None)
                is_last |= entry <= 0 and (run_up > 0 or not step.after_skip)
                if frame and (is_last or frame.time <= wanted().time):
                    yield from chain([frame], frames)
                    return
                # The key frame is damaged, or only begins to refresh the picture.
                run_up = max(2.0, 4 * run_up)
            if is_last or (entry <= 0 and not step):
                return

    def _timed_packets(self, container: InputContainer, stream: av.VideoStream) -> Iterator[tuple[float, Packet]]:
        """Their stamps become microseconds on the timeline, which the decoder hands on to their frames."""
        tick, place, time = float(stream.time_base or 0), None, math.inf
        for packet in packets_of(container, [stream]):
            place = place if packet.pos is None else packet.pos
            # AVI has no times to show frames at, and those that FFmpeg makes up may be out of order.
            pts, dts = None if self.track.format == "avi" else packet.pts, packet.dts
            if (stamp := dts if pts is None else pts) is not None and place is not None:
                time = self._begins + self.track.time_of(stamp * tick, place)
                packet.pts, packet.dts = (
                    None if each is None else round((time + (each - stamp) * tick) * _MICROSECONDS)
                    for each in (pts, dts)
                )
            if math.isfinite(time):
                yield time, packet

    def _decoded(self, stream: av.VideoStream, steps: Iterable[_Step]) -> Iterator[Frame]:
        decoder: Any = stream.codec_context
        if decoder.is_open:
            decoder.flush_buffers()
        else:
            decoder.thread_type = "AUTO"
        # A broadcast changes its shape between programmes. In a file, the container's word outranks the codec's.
        stated_aspect = None if self.track.format in STREAMS else stream.sample_aspect_ratio
        interval, time, barren = 1 / float(stream.guessed_rate or 25), None, 0
        for step in chain(steps, [None]):
            images = []
            if step and step.after_skip:
                decoder.flush_buffers()
            if step and (codec := self._codec_of(step.packet)) not in (None, decoder.name):
                images, decoder = _images(decoder, None), av.CodecContext.create(codec, "r")
                decoder.thread_type = "AUTO"
            decoder.skip_frame = "NONREF" if step and step.is_spare else "DEFAULT"
            images += _images(decoder, step.packet if step else None)
            if (barren := 0 if images else barren + 1) > _MOST_BARREN_PACKETS:
                return
            for image in images:
                if (stamp := image.dts if image.pts is None else image.pts) is not None:
                    time = stamp / _MICROSECONDS
                if time is not None:
                    yield Frame(time, image, float(stated_aspect or decoder.sample_aspect_ratio or 1))
                    time += interval

    def _codec_of(self, packet: Packet) -> str | None:
        """A splice may change it, as from standard to high definition."""
        start = bytes(memoryview(packet)[:5]) if self.track.format == "mpegts" else b""
        return next((name for name, code in _START_CODES.items() if start.startswith(code)), None)


def _images(decoder: Any, packet: "Packet | None") -> list[av.VideoFrame]:
    """None from a damaged packet. With no packet, those that the decoder still holds."""
    try:
        return list(decoder.decode(packet))
    except av.FFmpegError:
        return []


def _parts(decoder: Decoder) -> tuple[list[float], list[TrackDecoder]]:
    """Each of the files or services that were joined to make the recording, and when it starts."""
    decoder = decoder.tracks[0] if isinstance(decoder, MixDecoder) else decoder
    starts, links = (decoder.times, decoder.links) if isinstance(decoder, ChainDecoder) else ([0.0], [decoder])
    tracks = [link for link in links if isinstance(link, TrackDecoder)]
    return starts[: len(tracks)], tracks


def _catching_up(packets: Iterator[tuple[float, Packet]], wanted: Wanted, run_up: float) -> Iterator[_Step]:
    """Reading costs far less than decoding, so it runs ahead to the time that is wanted, to see what can be spared.

    It skips only to a key frame that is at least `run_up` seconds before that time.
    """
    held: deque[tuple[float, Packet]] = deque()
    reached = latest = latest_due = -math.inf
    has_begun = skipped = is_spare = False
    while True:
        while (reached <= (now := wanted().time) and len(held) < _MOST_HELD_PACKETS) or not held:
            if not (timed := next(packets, None)):
                break
            reached, packet = timed
            if reached <= now:
                if packet.pts is not None:
                    latest_due = max(latest_due, reached)
                if packet.is_keyframe and reached <= now - run_up and len(held) > (_WORTH_SKIPPING if has_begun else 0):
                    held.clear()
                    skipped = True
            held.append(timed)
        if not held:
            return
        time, packet = held.popleft()
        # A frame that is stored after one which it is shown before may be one that nothing depends on.
        # A packet with no stamp of its own may be the second field of the last frame, and goes with it.
        if packet.pts is not None:
            is_overtaken = time < latest_due - _LONGEST_FIELD_SECONDS
            is_spare = is_overtaken or (wanted().is_hurried and 0 < latest - time < _BRIEF_SECONDS)
        latest = max(time, latest) if latest - time < _BRIEF_SECONDS else time
        yield _Step(packet, time, skipped, is_spare)
        has_begun, skipped = True, False


def _in_order(frames: Iterator[Frame]) -> Iterator[Frame]:
    """A frame whose stamp is out of line with its neighbours' is damaged, and would hold up all that follow."""
    last = -math.inf
    for frame, following in pairwise(chain(frames, [None])):
        if frame and last < frame.time and not (following and last < following.time < frame.time):
            last = frame.time
            yield frame
