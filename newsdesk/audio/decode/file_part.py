"""A file, or a range of its bytes, for a decoder to read as if it were a whole file."""

import io
from pathlib import Path
from typing import BinaryIO

# What stands between the frames of MP3 or AAC files that were joined.
_TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LYRICS")


class FilePart:
    """It can be let go between reads, since Windows will not move or replace a file that is open."""

    def __init__(self, path: Path, extent: range | None = None) -> None:
        self.name, self._path = str(path), path
        self._file: BinaryIO | None = None
        self._extent = range(path.stat().st_size) if extent is None else extent
        self._position = 0

    def read(self, size: int) -> bytes:
        self._file = self._file or self._path.open("rb", buffering=0)
        self._file.seek(self._extent.start + self._position)
        left = max(0, len(self._extent) - self._position)
        content = self._file.read(min(size, left))
        self._position += len(content)
        return content

    def readinto(self, buffer: memoryview) -> int:
        content = self.read(len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, len(self._extent))[whence])
        return self._position

    def tell(self) -> int:
        return self._position

    def has_tag_at(self, offset: int) -> bool:
        self.seek(offset)
        return self.read(max(map(len, _TAGS))).startswith(_TAGS)

    def release(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def __enter__(self) -> "FilePart":
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
