"""MP3, read at exact times.

An MP3 has no time stamps, and its header may misstate or omit its length. libsndfile trusts the header and stops
early, and both it and FFmpeg walk the file on a first seek. So the frames are counted once, the count is cached, and
libsndfile decodes only the frames that are asked for.
"""

import io
import tempfile
from array import array
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cache
from itertools import product
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from newsdesk.audio.decode.decoder import OnwardSoundFile, Samples
from newsdesk.audio.decode.file_part import FilePart
from newsdesk.audio.decode.indexes import cached_index

# By the code for MPEG 1, 2 and 2.5.
_RATES = {3: (44100, 48000, 32000), 2: (22050, 24000, 16000), 0: (11025, 12000, 8000)}
_MPEG1_KILOBITS = (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
_MPEG2_KILOBITS = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)
# A frame may keep its data in this many bytes of the frames before it.
_RESERVOIR_BYTES = 511
_DECODER_DELAY = 529
_CHUNK_BYTES = 1 << 20
_LOOKAHEAD_BYTES = 8192


class NotPlainMp3Error(Exception):
    """The file is not Layer III at one rate and channel count throughout."""


@cache
def _frame_sizes() -> dict[bytes, int]:
    """By every valid first three bytes of a Layer III frame."""
    sizes = {}
    for version, no_checksum, rate_code, flags in product(_RATES, (0, 1), range(3), range(4)):
        rate, padding = _RATES[version][rate_code], flags >> 1
        for bitrate_code, kilobits in enumerate(_MPEG1_KILOBITS if version == 3 else _MPEG2_KILOBITS, 1):
            header = bytes((0xFF, 0xE2 | version << 3 | no_checksum, bitrate_code << 4 | rate_code << 2 | flags))
            sizes[header] = _samples_per_frame(rate) * kilobits * 125 // rate + padding
    return sizes


def _samples_per_frame(rate: int) -> int:
    return 1152 if rate >= 32000 else 576


def _tag_size(data: bytes) -> int:
    """The size of the ID3v2 tag that `data` starts with, if any."""
    if not data.startswith(b"ID3") or len(data) < 10:
        return 0
    return 10 + (data[6] << 21 | data[7] << 14 | data[8] << 7 | data[9])


def _starts_frames(data: bytes, position: int) -> bool:
    """Whether three frames follow each other from here, which chance bytes almost never do."""
    for _ in range(3):
        if not (size := _frame_sizes().get(data[position : position + 3])):
            return False
        position += size
    return True


def looks_like_mp3(path: Path) -> bool:
    """Whether frames start at once, or after a little junk in a file named .mp3, as in a captured stream."""
    with path.open("rb") as file:
        while size := _tag_size(file.read(10)):
            file.seek(size - 10, io.SEEK_CUR)
        file.seek(max(0, file.tell() - 10))
        data = file.read(2 * _LOOKAHEAD_BYTES)
    junk = _LOOKAHEAD_BYTES if path.suffix.lower() == ".mp3" and data[4:8] != b"ftyp" else 1
    return any(_starts_frames(data, position) for position in range(junk))


def _find_frames(file: BinaryIO) -> NDArray[np.int64]:
    """Each frame's offset and size, skipping tags and damage."""
    sizes_by_header = _frame_sizes()
    offsets, sizes = array("q"), array("q")
    kinds: set[int] = set()
    base, in_step = 0, False
    while True:
        file.seek(base)
        data = file.read(_CHUNK_BYTES + _LOOKAHEAD_BYTES)
        position, stop, already = 0, min(_CHUNK_BYTES, len(data) - 4), len(offsets)
        if stop <= 0:
            break
        while position < stop:
            size = sizes_by_header.get(data[position : position + 3])
            if size and (in_step or _starts_frames(data, position)):
                offsets.append(base + position)
                sizes.append(size)
                position, in_step = position + size, True
            else:
                in_step = False
                skip = _tag_size(data[position : position + 10])
                following = data.find(b"\xff", position + 1)
                position = position + skip if skip else following if following > 0 else stop
        if len(offsets) > already:
            content, starts = np.frombuffer(data, np.uint8), np.array(offsets[already:]) - base
            codes = (content[starts + 1] & 0x18) | (content[starts + 2] >> 2 & 3) | (content[starts + 3] >= 0xC0) << 2
            kinds.update(np.unique(codes).tolist())
        base += position
    if len(kinds) != 1:
        raise NotPlainMp3Error
    frames = np.column_stack((offsets, sizes))
    return frames[:-1] if frames[-1].sum() > file.seek(0, io.SEEK_END) else frames


def _frames_of(path: Path) -> NDArray[np.int64]:
    with path.open("rb") as file:
        return _find_frames(file)


class _Scratch:
    """Hands bytes to libsndfile in a real file. To read memory, it takes Python's lock three times a frame."""

    def __init__(self) -> None:
        self._file: BinaryIO | None = None

    def holding(self, content: bytearray) -> int | io.BytesIO:
        # With a full disk, memory is still good enough to play from.
        with suppress(OSError):
            self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (closed in `close`)
            self._file.seek(0)
            if self._file.write(content) == len(content):
                self._file.truncate()
                self._file.seek(0)
                return self._file.fileno()
        return io.BytesIO(content)

    def close(self) -> None:
        if self._file:
            self._file.close()


class Mp3Decoder:
    deep = False

    def __init__(self, path: Path) -> None:
        self._path = path
        frames = cached_index("mp3-frames", path, _frames_of)
        with path.open("rb") as file:
            file.seek(frames[0, 0])
            first = file.read(frames[0, 1])
        self.rate = _RATES[first[1] >> 3 & 3][first[2] >> 2 & 3]
        self.channels = 1 if first[3] >= 0xC0 else 2
        self._per_frame = _samples_per_frame(self.rate)
        mono_bytes, stereo_bytes = (17, 32) if self.rate >= 32000 else (9, 17)
        self._side_bytes = mono_bytes if self.channels == 1 else stereo_bytes
        # libsndfile guesses a length from the first frame's size. The smallest frame makes it guess long enough.
        smallest = bytes((0xFF, first[1] | 1, 0x10 | first[2] & 0x0C))
        self._silent_frame = (smallest + first[3:4]).ljust(_frame_sizes()[smallest], b"\0")
        described, self._delay, padding = self._read_description(first, len(frames) - 1)
        self._offsets, self._sizes = frames[int(described) :].T
        self.frames = len(self._offsets) * self._per_frame - self._delay - padding

    def damage(self) -> list[float]:
        ends = (self._offsets + self._sizes)[:-1]
        with FilePart(self._path) as file:
            rows = [row for row in np.flatnonzero(self._offsets[1:] != ends).tolist() if not file.has_tag_at(ends[row])]
        return [row * self._per_frame / self.rate for row in rows]

    def _read_description(self, frame: bytes, count: int) -> tuple[bool, int, int]:
        """Whether this frame describes the file, and the samples that the encoder added before and after the sound."""
        tag = frame[4 + self._side_bytes :]
        if tag[:4] not in (b"Xing", b"Info"):
            return frame[36:40] == b"VBRI", 0, 0
        flags = int.from_bytes(tag[4:8])
        lame = tag[8 + sum(size for bit, size in enumerate((4, 4, 100, 4)) if flags >> bit & 1) :]
        if lame[:4] not in (b"LAME", b"Lavf", b"Lavc"):
            return True, 0, 0
        delay, padding = divmod(int.from_bytes(lame[21:24]), 4096)
        whole = int.from_bytes(tag[8:12]) == count
        return True, delay + _DECODER_DELAY, max(0, padding - _DECODER_DELAY) if whole else 0

    def decode(self, first: int, size: int) -> Iterator[Samples]:
        with self._path.open("rb") as file, closing(_Scratch()) as scratch:
            for start in range(first, self.frames, size):
                yield self._decode_range(file, scratch, start + self._delay, min(size, self.frames - start))

    def _decode_range(self, file: BinaryIO, scratch: _Scratch, start: int, count: int) -> Samples:
        # Two frames warm the filters up, and the frames before those hold their data.
        warm = max(0, start // self._per_frame - 2)
        lead, held = warm, 0
        while lead and held < _RESERVOIR_BYTES:
            lead -= 1
            held += max(1, int(self._sizes[lead]) - self._side_bytes - 6)
        stop = -(-(start + count) // self._per_frame)
        offsets, sizes = self._offsets[lead:stop], self._sizes[lead:stop]
        content = bytearray(self._silent_frame)
        breaks = np.flatnonzero(offsets[1:] != offsets[:-1] + sizes[:-1]) + 1
        for begin, end in zip((0, *breaks), (*breaks, len(offsets)), strict=True):
            file.seek(offsets[begin])
            content += file.read(sizes[begin:end].sum())
        position = len(self._silent_frame)
        for size in sizes[: warm - lead].tolist():
            self._mute(content, position)
            position += size
        skipped = start - (lead - 1) * self._per_frame
        with OnwardSoundFile(scratch.holding(content), closefd=False) as sound:
            block: Samples = sound.read(skipped + count, dtype="float32", always_2d=True, fill_value=0)
        return block[skipped:]

    def _mute(self, content: bytearray, position: int) -> None:
        """Make a frame silent but keep the data it holds for later ones. Lacking its own, mpg123 would complain."""
        side = position + (4 if content[position + 1] & 1 else 6)
        content[side : side + self._side_bytes] = bytes(self._side_bytes)
        # Claim the whole reservoir, or the decoder would drop what earlier frames left in it.
        content[side : side + 2] = b"\xff\x80" if self.rate >= 32000 else b"\xff\x00"
