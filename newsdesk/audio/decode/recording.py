"""A sound or video file, read a piece at a time."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
import soundfile
import soxr

from newsdesk.audio.decode.decoder import Decoder, Samples, SndfileDecoder
from newsdesk.audio.decode.mp3 import Mp3Decoder, NotPlainMp3Error, looks_like_mp3
from newsdesk.core.errors import FileError
from newsdesk.core.span import clock
from newsdesk.storage.cache import file_key
from newsdesk.storage.files import naming_errors

RECORDING_SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".ogg", ".opus", ".oga", ".m4a", ".m4b", ".aac", ".sph", ".nist", ".aif", ".aiff"),
    *(".w64", ".caf", ".au", ".wma", ".mp2", ".ac3", ".amr", ".mka"),
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".wmv", ".flv", ".ts", ".3gp"),
)
LONGEST_HOURS = 48
HIGHEST_RATE = 768_000
_MOST_SAMPLES_AT_ONCE = 2**23
# libsndfile's length for a file that does not state one.
_UNKNOWN_FRAMES = 2**62


def is_recording(path: Path) -> bool:
    """Whether the name is that of a sound or video file. The file is not opened."""
    return path.suffix.lower() in RECORDING_SUFFIXES


class Recording:
    """Times count from the first sample of sound. Safe to share between threads; holds no samples."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._decoder = _open_decoder(self.path, file_key(self.path))
        self.rate, self.channels, self.frames = self._decoder.rate, self._decoder.channels, self._decoder.frames
        self.deep = self._decoder.deep
        self.duration = self.frames / self.rate

    def read(self, start: float, end: float, *, rate: int | None = None, mono: bool = False) -> Samples:
        """The samples between two times, cut short where the recording ends."""
        blocks = self.blocks(start, end, rate=rate, mono=mono, seconds=min(30.0, end - start))
        return np.concatenate([np.zeros((0,) if mono else (0, self.channels), np.float32), *blocks])

    def blocks(
        self,
        start: float = 0.0,
        end: float | None = None,
        *,
        rate: int | None = None,
        mono: bool = False,
        seconds: float = 10.0,
    ) -> Iterator[Samples]:
        """Consecutive blocks of about `seconds` each, shaped (frames, channels), or (frames,) if `mono`."""
        blocks = self._decode(start, self.duration if end is None else min(end, self.duration), seconds)
        return resampled(map(mixed_down, blocks) if mono else blocks, self.rate, rate or self.rate)

    def _decode(self, start: float, end: float, seconds: float) -> Iterator[Samples]:
        position, stop = max(0, round(start * self.rate)), round(end * self.rate)
        if position >= stop:
            return
        size = max(1, min(round(seconds * self.rate) + 1, _MOST_SAMPLES_AT_ONCE // self.channels))
        with naming_errors(self.path):
            try:
                for block in self._decoder.decode(position, size):
                    yield block[: stop - position]
                    position += len(block)
                    if position >= stop:
                        return
            except soundfile.SoundFileError as error:
                raise FileError(self.path, f"the sound cannot be read after {clock(position / self.rate)}") from error


def mixed_down(block: Samples) -> Samples:
    """The mean of the channels."""
    channels = block.shape[1]
    return block[:, 0] if channels == 1 else block @ np.full(channels, 1 / channels, np.float32)


def resampled(blocks: Iterable[Samples], rate: int, new_rate: int) -> Iterator[Samples]:
    """The stream at another rate, with no delay."""
    if rate == new_rate:
        yield from blocks
        return
    resampler = None
    for block in blocks:
        resampler = resampler or soxr.ResampleStream(rate, new_rate, block.shape[1] if block.ndim > 1 else 1)
        yield resampler.resample_chunk(np.ascontiguousarray(block))
    if resampler:
        yield resampler.resample_chunk(block[:0].copy(), last=True)


@lru_cache(maxsize=8)
def _open_decoder(path: Path, _version: object) -> Decoder:
    with naming_errors(path):
        if not path.is_file():
            raise FileError(path, "this is not a file")
        if not path.stat().st_size:
            raise FileError(path, "this file is empty")
        decoder = _first_able_decoder(path)
    if decoder.frames <= 0:
        raise FileError(path, "this recording is empty")
    if not 1000 <= decoder.rate <= HIGHEST_RATE:
        raise FileError(path, f"its sample rate is {decoder.rate} Hz; newsdesk reads 1,000 to {HIGHEST_RATE:,} Hz")
    if decoder.frames > LONGEST_HOURS * 3600 * decoder.rate:
        raise FileError(path, f"this recording is longer than {LONGEST_HOURS} hours; split it first")
    return decoder


def _first_able_decoder(path: Path) -> Decoder:
    with suppress(NotPlainMp3Error, soundfile.SoundFileError):
        if looks_like_mp3(path):
            return Mp3Decoder(path)
        # libsndfile would guess the length of other MPEG audio, and print its doubts.
        if path.suffix.lower() not in (".mp3", ".mp2"):
            decoder = SndfileDecoder(path)
            if 0 < decoder.frames < _UNKNOWN_FRAMES:
                return decoder
    from newsdesk.audio.decode.container import ContainerDecoder

    return ContainerDecoder(path)
