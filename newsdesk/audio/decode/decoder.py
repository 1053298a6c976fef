"""What every way of decoding a file offers, and the plain one: libsndfile."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np
import soundfile
from numpy.typing import NDArray

from newsdesk.audio.decode.file_part import FilePart
from newsdesk.core.errors import FileError
from newsdesk.core.span import clock

# Samples from -1 to 1, shaped (frames, channels), or (frames,) where a function says mono.
Samples = NDArray[np.float32]
# libsndfile's length for a file that does not state one.
_UNKNOWN_FRAMES = 2**62
_VORBIS_PAGE_FRAMES = 255 * 1024


class Decoder(Protocol):
    rate: int
    channels: int
    frames: int
    # Whether the source is lossless with more than 16 bits.
    deep: bool

    def decode(self, first: int, size: int) -> Iterator[Samples]:
        """Blocks of about `size` frames, from exactly frame `first` on. Several may run at once, in any threads."""

    def damage(self) -> list[float]:
        """The times at which sound is known to be missing or unreadable, and is passed over."""


def damaged(path: Path, time: float) -> FileError:
    return FileError(path, f"it is damaged: the sound cannot be read after {clock(time)}")


class OnwardSoundFile(soundfile.SoundFile):  # type: ignore[misc]
    """soundfile seeks after every read of a seekable file, which restarts a lossy decoder and makes it click."""

    def seekable(self) -> bool:
        return False


class SndfileDecoder:
    """WAV, AIFF, FLAC, Ogg Vorbis and Opus, and plain SPHERE."""

    def __init__(self, path: Path, extent: range | None = None) -> None:
        """`extent` gives the bytes that hold the sound, in a file that holds several."""
        self._path, self._extent = path, extent
        with self._opened(soundfile.SoundFile) as file:
            self.rate: int = file.samplerate
            self.channels: int = file.channels
            self.frames: int = file.frames
            self.is_measured = 0 < self.frames < _UNKNOWN_FRAMES
            self._floats = file.subtype in ("FLOAT", "DOUBLE")
            self.deep: bool = self._floats or file.subtype in ("PCM_24", "PCM_32")
            # A truncated FLAC keeps the length in its header, so try the end.
            file.seek(max(0, self.frames - 1))

    def decode(self, first: int, size: int) -> Iterator[Samples]:
        with self._opened(OnwardSoundFile) as file:
            # libsndfile misplaces a seek into the last page of Vorbis.
            entry = min(first, max(0, self.frames - _VORBIS_PAGE_FRAMES)) if file.subtype == "VORBIS" else first
            if entry:
                file.seek(entry)
            file.read(first - entry, dtype="float32")
            while len(block := file.read(size, dtype="float32", always_2d=True)):
                yield np.nan_to_num(block, copy=False, posinf=0, neginf=0) if self._floats else block

    def damage(self) -> list[float]:
        return []

    @contextmanager
    def _opened(self, kind: type[soundfile.SoundFile]) -> Iterator[soundfile.SoundFile]:
        with FilePart(self._path, self._extent) as part, kind(part if self._extent else self._path) as file:
            yield file
