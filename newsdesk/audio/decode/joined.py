"""WAV, AIFF, FLAC and MP4 files that were joined end to end, as by `cat`. Each header tells of its own part alone."""

import mmap
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, starmap
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsdesk.audio.decode.chain import MOST_LINKS, ChainDecoder
from newsdesk.audio.decode.decoder import Decoder
from newsdesk.audio.decode.indexes import cached_index
from newsdesk.core.errors import FileError

# Each is long enough not to occur by chance. They are searched for one by one, as a choice of them is far slower.
_WAV, _AIFF = re.compile(rb"RIFF....WAVE", re.S), re.compile(rb"FORM....AIF[FC]", re.S)
_FLAC = re.compile(rb"fLaC[\0\x80]\0\0\x22")
_MP4_FIRST_BOX = b"ftyp"


def joined_parts(path: Path) -> list[range]:
    """The bytes of each file that this one is made of. Empty for a file that is just one."""
    with path.open("rb") as file:
        head, size = file.read(12), path.stat().st_size
    stated = int.from_bytes(head[4:8], "little" if _WAV.match(head) else "big") + 8
    is_flac = _FLAC.match(head) or (head.startswith(b"ID3") and path.suffix.lower() == ".flac")
    if not (is_flac or head[4:8] == _MP4_FIRST_BOX or ((_WAV.match(head) or _AIFF.match(head)) and stated != size)):
        return []
    starts = cached_index("joined-parts", path, _scan).tolist()
    if len(starts) > MOST_LINKS:
        raise FileError(path, f"it is more than {MOST_LINKS:,} files joined end to end; split it first")
    return list(starmap(range, pairwise([0, *starts[1:], size]))) if len(starts) > 1 else []


def chain_of(path: Path, parts: Sequence[range], decoder_of: Callable[[range], Decoder]) -> ChainDecoder:
    links = []
    for number, part in enumerate(parts, 1):
        try:
            links.append(decoder_of(part))
        except FileError as error:
            place = f"number {number}, from byte {part.start:,}"
            raise FileError(path, f"it is {len(parts)} files joined end to end, and {place}, cannot be read") from error
    return ChainDecoder(links)


def _scan(path: Path) -> NDArray[np.int64]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content[4:8] == _MP4_FIRST_BOX:
            return np.fromiter(_mp4_starts(content), np.int64)
        header = next((each for each in (_WAV, _AIFF) if each.match(content)), _FLAC)
        return np.fromiter((match.start() for match in header.finditer(content)), np.int64)


def _mp4_starts(content: mmap.mmap) -> Iterator[int]:
    """A file is a row of boxes, each of which begins with its size and its type."""
    offset, size = 0, 8
    while size >= 8 and offset < len(content):
        box = content[offset : offset + 16]
        if box[4:8] == _MP4_FIRST_BOX:
            yield offset
        size = int.from_bytes(box[8:] if box.startswith(b"\0\0\0\1") else box[:4])
        offset += size
