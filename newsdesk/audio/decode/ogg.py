"""Ogg files that are chained, as an Icecast capture or joined files are, or that have lost pages.

libsndfile and FFmpeg both lose their way where one link ends and the next begins, so each is read as a file of its own.
"""

import mmap
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, starmap
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from newsdesk.audio.decode.chain import MOST_LINKS, ChainDecoder
from newsdesk.audio.decode.decoder import Decoder, SndfileDecoder, damaged
from newsdesk.audio.decode.indexes import cached_index
from newsdesk.core.errors import FileError

_CAPTURE = b"OggS"
# Flags, granule position, stream and page number. The checksum and the count of segments follow.
_HEADER = struct.Struct("<5xBqII5x")
_CHECKSUM = slice(22, 26)
_FIRST_PAGE = 2
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
# A row of the index is one of these, and the offset of the page that starts a link or follows a loss.
_LINK, _LOSS = range(2)


def ogg_chain(path: Path) -> ChainDecoder | None:
    """None for a file that is not Ogg, or is one whole stream."""
    with path.open("rb") as file:
        if file.read(len(_CAPTURE)) != _CAPTURE or len(index := cached_index("ogg-links", path, _scan)) < 2:
            return None
    starts, losses = (index[index[:, 0] == kind, 1] for kind in (_LINK, _LOSS))
    if len(starts) > MOST_LINKS:
        raise FileError(path, f"it is a chain of more than {MOST_LINKS:,} streams; split it first")
    extents = starmap(range, pairwise([*starts.tolist(), path.stat().st_size]))
    links = [_link(path, each, bool(((each.start < losses) & (losses < each.stop)).any())) for each in extents]
    if not any(links):
        raise damaged(path, 0)
    return ChainDecoder(list(filter(None, links)))


def _link(path: Path, extent: range, has_losses: bool) -> Decoder | None:
    """None if it holds no sound that can be read."""
    # libsndfile would close up a loss, and so bring all that follows forward.
    if not has_losses:
        with suppress(soundfile.SoundFileError):
            if (decoder := SndfileDecoder(path, extent)).is_measured:
                return decoder
    from newsdesk.audio.decode.container import IndexedTrack

    with suppress(FileError):
        return IndexedTrack(path, 1, extent)
    return None


def _scan(path: Path) -> NDArray[np.int64]:
    rows = []
    # The number of each stream's last page.
    numbers: dict[int, int] = {}
    is_opening = has_sound = is_opus = False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        for offset, page in _pages(content):
            flags, granule, stream, number = _HEADER.unpack_from(page)
            if flags & _FIRST_PAGE and not is_opening:
                rows.append((_LINK, offset))
                numbers, has_sound, is_opus = {}, False, b"OpusHead" in page
            # A listener who joins a live stream gets its headers, and then pages from further on. That loses nothing,
            # but in Opus libsndfile then misplaces every seek.
            elif (has_sound or is_opus) and number != numbers.get(stream, -1) + 1:
                rows.append((_LOSS, offset))
            is_opening, numbers[stream], has_sound = bool(flags & _FIRST_PAGE), number, has_sound or granule > 0
    return np.array(rows, np.int64).reshape(-1, 2)


def _pages(content: mmap.mmap) -> Iterator[tuple[int, bytes]]:
    """Each whole and undamaged page, with its offset."""
    offset = 0
    while 0 <= (offset := content.find(_CAPTURE, offset)) <= len(content) - _HEADER.size:
        body = offset + _HEADER.size + content[offset + _HEADER.size - 1]
        page = content[offset : body + sum(content[offset + _HEADER.size : body])]
        if _is_intact(page):
            yield offset, page
            offset += len(page)
        else:
            offset += 1


def _is_intact(page: bytes) -> bool:
    """Ogg's checksum is zlib's with every bit in mirror order, and no inversion."""
    mirrored = bytearray(page.translate(_MIRRORED))
    stated, mirrored[_CHECKSUM] = mirrored[_CHECKSUM], bytes(4)
    return zlib.crc32(mirrored, 0xFFFFFFFF) ^ 0xFFFFFFFF == int.from_bytes(stated)
