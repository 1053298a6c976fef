"""When each packet of sound is heard, for formats whose own time stamps cannot be trusted to the sample.

One pass over the file notes every packet, and decodes only enough of them to learn their true lengths. Reading then
places each packet by the index, so a seek gives what streaming does.
"""

import math
from array import array
from contextlib import suppress
from itertools import chain, count, pairwise
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from newsdesk.audio.decode.clocks import LONGEST_DROPOUT, Clock, picture_clock, sound_times
from newsdesk.audio.decode.ffmpeg import (
    Packet,
    PacketDecoder,
    format_of,
    opened,
    packets_of,
    picture_stream,
    sound_streams,
)
from newsdesk.audio.decode.file_part import FilePart
from newsdesk.audio.decode.indexes import cached_index

# These have no time stamps. FFmpeg makes some up, wrongly where the rate changes.
BARE_STREAMS = ("aac", "loas", "ac3", "eac3", "mp3")
# These can be entered at any byte.
STREAMS = (*BARE_STREAMS, "mpegts", "mpeg", "flv")
INDEXED_FORMATS = (*STREAMS, "matroska", "asf", "ogg")
_BATCH = 32
_VORBIS_MODE = 0b110
# More than this after the last packet is no tag or index, but sound that is out of reach.
_TRAILER_BYTES, _TRAILER_SHARE = 200_000, 0.1
# Nearly a half. With just that, times half way between two samples would round to either from packet to packet.
_ROUNDING = 0.5123

# A row for each packet. `place` is the byte where it starts, or where the last one that FFmpeg could place does.
PacketIndex = NDArray[np.void]
_ROW = np.dtype(
    [
        *(("track", "u2"), ("place", "i8"), ("size", "i4"), ("stamp", "f8"), ("time", "f8")),
        *(("frames", "i4"), ("rate", "i4"), ("channels", "u1"), ("damaged", "?")),
    ]
)
# The frames, rate and channels that a packet decodes to.
_Shape = tuple[int, int, int]


def packet_indexes(path: Path, extent: range | None = None) -> dict[int, PacketIndex]:
    """By number, of each track that has sound."""
    index = cached_index("packets", path, _scan, extent)
    parts = np.split(index, 1 + np.flatnonzero(np.diff(index["track"])))
    return {int(part["track"][0]): part for part in parts if len(part)}


class _TrackScan:
    def __init__(self, stream: av.AudioStream) -> None:
        self._decoder, self._tick = PacketDecoder(stream), float(stream.time_base or 0)
        self._codec = stream.codec_context.name
        self._batch: list[Packet] = []
        # Decoding these readies the decoder for the batch.
        self._primers: list[Packet] = []
        # By kind.
        self._shapes: dict[int | None, _Shape] = {}
        self._last_shape: _Shape | None = None
        self._largest_size = 0
        self._places, self._stamps, self._measured = array("q"), array("d"), array("i")
        self._sizes = array("i")
        self._damaged: list[int] = []

    def add(self, packet: Packet) -> None:
        if len(self._batch) == _BATCH:
            self._measure(is_last=False)
        self._batch.append(packet)

    def finished(self) -> PacketIndex:
        """With no `track` and `time` yet, and -1 for the places that FFmpeg does not give."""
        self._measure(is_last=True)
        index = np.zeros(len(self._places), _ROW)
        index["place"], index["size"], index["stamp"] = self._places, self._sizes, self._stamps
        index["frames"], index["rate"], index["channels"] = np.reshape(self._measured, (-1, 3)).T
        index["damaged"][self._damaged] = True
        return index

    def _kinds(self) -> list[int | None]:
        """Packets of one kind decode to one length, until the stream changes."""
        if self._codec == "vorbis":
            # Its length depends on the block sizes of this packet and the last, which FFmpeg often gets wrong.
            modes = [
                memoryview(packet)[0] & _VORBIS_MODE for packet in (*(self._primers or self._batch[:1]), *self._batch)
            ]
            return [last << 8 | mode for last, mode in pairwise(modes)]
        is_pcm = self._codec.startswith("pcm")
        return [packet.size if is_pcm else packet.duration for packet in self._batch]

    def _expected_shapes(self, kinds: list[int | None]) -> list[_Shape] | None:
        """Of the batch, if its last packet bears them out and nothing in it is strange."""
        batch = self._batch
        if max(self._sizes[-_BATCH:]) > 2 * self._largest_size:
            return None
        with suppress(KeyError):
            shapes = [self._shapes[kind] for kind in kinds]
            for packet in self._primers_among(batch[:-1]):
                self._decoder.decode(packet)
            if _shape_of(self._decoder.decode(batch[-1])) == shapes[-1]:
                return shapes
        return None

    def _primers_among(self, packets: list[Packet]) -> list[Packet]:
        if self._codec == "aac_latm":
            # Only some of its packets state the rate and channels, and those begin with a clear bit.
            return [packet for packet in packets if bytes(packet)[3:4] < b"\x80"][-1:] or self._primers
        return packets[-1:] if self._codec == "vorbis" else []

    def _measure(self, is_last: bool) -> None:
        batch, kinds, first_row = self._batch, self._kinds(), len(self._places)
        self._sizes.extend([packet.size for packet in batch])
        self._places.extend([-1 if (place := packet.pos) is None else place for packet in batch])
        self._stamps.extend([math.nan if (pts := packet.pts) is None else pts * self._tick for packet in batch])
        if is_last or not (shapes := self._expected_shapes(kinds)):
            for packet in self._primers:
                self._decoder.decode(packet)
            shapes = list(map(self._decoded_shape, batch, kinds, count(first_row)))
        self._measured.extend(chain.from_iterable(shapes))
        self._primers, self._batch = self._primers_among(batch), []

    def _decoded_shape(self, packet: Packet, kind: int | None, row: int) -> _Shape:
        frames = self._decoder.decode(packet)
        if frames and (shape := _shape_of(frames)):
            if self._last_shape and shape[1:] != self._last_shape[1:]:
                self._shapes.clear()
            elif not self._last_shape and frames[0].pts is not None:
                # The encoder's delay has been taken off the first.
                self._stamps[row] = frames[0].pts * self._tick
            self._shapes[kind] = self._last_shape = shape
            self._largest_size = max(self._largest_size, packet.size)
            return shape
        if frames is None and self._last_shape:
            self._damaged.append(row)
            return self._shapes.get(kind, self._last_shape)
        self._stamps[row] = math.nan
        return (0, *self._last_shape[1:]) if self._last_shape else (0, 0, 0)


def _shape_of(frames: list[av.AudioFrame] | None) -> _Shape | None:
    if not frames:
        return None
    return sum(frame.samples for frame in frames), frames[0].sample_rate, frames[0].layout.nb_channels


def _scan(path: Path, extent: range | None) -> PacketIndex:
    with opened(path, extent) as container:
        name, picture, streams = format_of(container), picture_stream(container), sound_streams(container)
        scans = {stream.index: _TrackScan(stream) for stream in streams.values()}
        frames = array("q")
        for packet in packets_of(container, [*streams.values(), *filter(None, [picture])]):
            if scan := scans.get(packet.stream_index):
                scan.add(packet)
            elif packet.pts is not None and packet.pos is not None:
                frames.extend((packet.pos, packet.pts))
        tracks = {number: scans[stream.index].finished() for number, stream in streams.items()}
        tick = float(picture.time_base or 0) if picture else 0.0
    # The clock of the others is the one that players show, however long it leaves them waiting.
    longest_gap = LONGEST_DROPOUT if name in STREAMS else math.inf
    places, stamps = np.reshape(frames, (-1, 2)).T
    reference = picture_clock(places, stamps * tick, longest_gap) if frames else None
    tracks = {number: index for number, index in tracks.items() if index["frames"].any()}
    for number, index in tracks.items():
        index["track"] = number
        clock = _lay_out(index, is_bare := name in BARE_STREAMS, reference, longest_gap)
        reference = reference or clock
        if is_bare:
            _note_junk(index, name, FilePart(path, extent))
    reached = max([*places[-1:], *((index["place"] + index["size"]).max() for index in tracks.values())], default=0)
    if (size := len(extent or range(path.stat().st_size))) - reached > max(_TRAILER_BYTES, _TRAILER_SHARE * size):
        for index in tracks.values():
            index["damaged"][-1] = True
    origin = min([0.0, *(index["time"][0] for index in tracks.values())])
    whole = np.concatenate([np.zeros(0, _ROW), *tracks.values()])
    whole["time"] = np.floor((whole["time"] - origin) * whole["rate"] + _ROUNDING) / whole["rate"]
    return whole


def _note_junk(index: PacketIndex, format_name: str, file: FilePart) -> None:
    """FFmpeg steps over what lies between packets of AAC, and in the others makes a bad packet of it, be it a tag."""
    ends = index["place"] + index["size"]
    with file:
        for row in np.flatnonzero(index["damaged"]):
            index["damaged"][row] = not file.has_tag_at(index["place"][row])
        for row in np.flatnonzero(ends[:-1] != index["place"][1:]) if format_name == "aac" else ():
            index["damaged"][row] |= not file.has_tag_at(ends[row])


def _lay_out(index: PacketIndex, is_bare: bool, reference: Clock | None, longest_gap: float) -> Clock | None:
    """Fill in the times, and return the track's own clock if it has one."""
    index["rate"][index["rate"] == 0] = index["rate"][index["frames"] > 0][0]
    places = index["place"] = np.maximum.accumulate(index["place"])
    # Of several packets that are stored as one, only the first has a stamp of its own.
    is_stamped = (np.diff(places, prepend=-1) > 0) & ~np.isnan(index["stamp"]) & (not is_bare)
    stamps = np.where(is_stamped, index["stamp"], np.nan)
    times = index["time"] = sound_times(places, stamps, index["frames"] / index["rate"], reference, longest_gap)
    return Clock(places[is_stamped], stamps[is_stamped], times[is_stamped]) if is_stamped.any() else None
