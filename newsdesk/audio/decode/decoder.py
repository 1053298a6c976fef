"""What every way of decoding a file offers, and the plain one: libsndfile."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import numpy as np
import soundfile
from numpy.typing import NDArray

# Samples from -1 to 1, shaped (frames, channels), or (frames,) where a function says mono.
Samples = NDArray[np.float32]


class Decoder(Protocol):
    rate: int
    channels: int
    frames: int
    # Whether the source is lossless with more than 16 bits.
    deep: bool

    def decode(self, first: int, size: int) -> Iterator[Samples]:
        """Blocks of about `size` frames, from exactly frame `first` on. Several may run at once, in any threads."""


class OnwardSoundFile(soundfile.SoundFile):  # type: ignore[misc]
    """soundfile seeks after every read of a seekable file, which restarts a lossy decoder and makes it click."""

    def seekable(self) -> bool:
        return False


class SndfileDecoder:
    """WAV, AIFF, FLAC, Ogg Vorbis and Opus, and plain SPHERE."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with soundfile.SoundFile(path) as file:
            self.rate: int = file.samplerate
            self.channels: int = file.channels
            self.frames: int = file.frames
            self._floats = file.subtype in ("FLOAT", "DOUBLE")
            self.deep: bool = self._floats or file.subtype in ("PCM_24", "PCM_32")
            # A truncated FLAC keeps the length in its header, so try the end.
            file.seek(max(0, self.frames - 1))

    def decode(self, first: int, size: int) -> Iterator[Samples]:
        with OnwardSoundFile(self._path) as file:
            if first:
                file.seek(first)
            while len(block := file.read(size, dtype="float32", always_2d=True)):
                yield np.nan_to_num(block, copy=False, posinf=0, neginf=0) if self._floats else block
