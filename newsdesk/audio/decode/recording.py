"""A sound or video file, read a piece at a time."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from newsdesk.audio.decode.chain import ChainDecoder
from newsdesk.audio.decode.decoder import Decoder, Samples, SndfileDecoder, damaged
from newsdesk.audio.decode.joined import joined_parts
from newsdesk.audio.decode.mp3 import Mp3Decoder, NotPlainMp3Error, looks_like_mp3
from newsdesk.audio.decode.ogg import ogg_chain
from newsdesk.audio.mixing import resampled, sliced, with_channels
from newsdesk.audio.polarity import context_of, in_phase
from newsdesk.core.errors import FileError
from newsdesk.core.sound import Sound, Track
from newsdesk.storage.cache import file_key
from newsdesk.storage.files import naming_errors

RECORDING_SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".ogg", ".opus", ".oga", ".m4a", ".m4b", ".aac", ".sph", ".nist", ".aif", ".aiff"),
    *(".w64", ".caf", ".au", ".wma", ".mp2", ".ac3", ".eac3", ".ec3", ".latm", ".loas", ".amr", ".mka"),
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".wmv", ".flv", ".ts", ".3gp"),
    *(".mxf", ".m2ts", ".mts", ".m2t", ".vob"),
)
LONGEST_HOURS = 48
HIGHEST_RATE = 768_000
_MOST_SAMPLES_AT_ONCE = 2**23


def is_recording(path: Path) -> bool:
    """Whether the name is that of a sound or video file. The file is not opened."""
    return path.suffix.lower() in RECORDING_SUFFIXES


class Recording:
    """Times count from the start of the picture or of the sound, whichever is first.

    Safe to share between threads; holds no samples.
    """

    def __init__(self, source: str | Path | Sound) -> None:
        self.sound = Sound.of(source)
        self.path = self.sound.path
        self.decoder, self.tracks, taken, widths, self.may_have_picture = _open(self.sound, file_key(self.path))
        # The numbers of the tracks that are heard, where there was a choice.
        self.taken = taken if len(self.tracks) > 1 else ()
        self.rate, self.frames, self.deep = self.decoder.rate, self.decoder.frames, self.decoder.deep
        self.duration = self.frames / self.rate
        # Which of the channels of `as_recorded` belong to each track.
        self.track_channels = [slice(*ends) for ends in pairwise(accumulate(widths, initial=0))]
        # Several tracks are mixed to one channel, at equal power.
        self.channels = 1 if len(widths) > 1 else widths[0]
        self._gains = (1 / np.repeat(widths, widths) / math.sqrt(len(widths))).astype(np.float32)[:, None]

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
        """Consecutive blocks of about `seconds` each, shaped (frames, channels), or (frames,) if `mono`.

        A channel is turned over wherever it opposes the others.
        """
        first, stop = self._frames_between(start, end)
        if self.decoder.channels == 1 or first >= stop:
            blocks = self._decode(first, stop, round(seconds * self.rate))
        else:
            before, after = context_of(first, stop, self.rate)
            size = round(seconds * self.rate) + (after - before) - (stop - first)
            blocks = in_phase(self._decode(before, min(after, self.frames), size), self.rate)
            blocks = sliced(blocks, first - before, stop - before)
        if len(self.track_channels) > 1:
            blocks = (block @ self._gains for block in blocks)
        if mono:
            blocks = (with_channels(block, 1)[:, 0] for block in blocks)
        return resampled(blocks, self.rate, rate or self.rate)

    def as_recorded(self, start: float = 0.0, end: float | None = None, *, seconds: float = 10.0) -> Iterator[Samples]:
        """Blocks with every channel of every track taken, and none turned over: for measuring, not for mixing."""
        return self._decode(*self._frames_between(start, end), round(seconds * self.rate))

    def _frames_between(self, start: float, end: float | None) -> tuple[int, int]:
        end = self.duration if end is None else min(end, self.duration)
        return max(0, round(start * self.rate)), round(end * self.rate)

    def _decode(self, first: int, stop: int, size: int) -> Iterator[Samples]:
        if first >= stop:
            return
        size = max(1, min(size + 1, stop - first, _MOST_SAMPLES_AT_ONCE // self.decoder.channels))
        with naming_errors(self.path):
            try:
                for block in sliced(self.decoder.decode(first, size), 0, stop - first):
                    yield block
                    first += len(block)
            except soundfile.SoundFileError as error:
                raise damaged(self.path, self._readable_until(first) / self.rate) from error

    def _readable_until(self, frame: int) -> int:
        """A failed block may be many seconds long, so it is read again in small ones."""
        with suppress(soundfile.SoundFileError):
            for block in self.decoder.decode(frame, self.rate // 10):
                frame += len(block)
        return frame


class _Opened(NamedTuple):
    decoder: Decoder
    tracks: list[Track]
    taken: tuple[int, ...]
    # How many channels each track taken has.
    widths: list[int]
    # False for the formats that hold sound alone.
    may_have_picture: bool = False


@lru_cache(maxsize=8)
def _open(sound: Sound, _version: object) -> _Opened:
    path = sound.path
    with naming_errors(path):
        if not path.is_file():
            raise FileError(path, "this is not a file")
        if not path.stat().st_size:
            raise FileError(path, "this file is empty")
        if decoder := _plain_decoder(path):
            opened = _Opened(decoder, [Track(1)], (1,), [decoder.channels])
        else:
            from newsdesk.audio.decode.tracks import MixDecoder, open_tracks  # FFmpeg is slow to import.

            tracks, taken = open_tracks(sound)
            first, *others = decoders = list(taken.values())
            decoder = MixDecoder(decoders) if others else first
            opened = _Opened(decoder, tracks, tuple(taken), [each.channels for each in decoders], True)
    if decoder.frames <= 0:
        raise FileError(path, "this recording is empty")
    if not 1000 <= decoder.rate <= HIGHEST_RATE:
        raise FileError(path, f"its sample rate is {decoder.rate} Hz; newsdesk reads 1,000 to {HIGHEST_RATE:,} Hz")
    if decoder.frames > LONGEST_HOURS * 3600 * decoder.rate:
        raise FileError(path, f"this recording is longer than {LONGEST_HOURS} hours; split it first")
    return opened


def _plain_decoder(path: Path) -> Decoder | None:
    """For the formats that have one track, and need no FFmpeg."""
    with suppress(NotPlainMp3Error, soundfile.SoundFileError):
        if looks_like_mp3(path):
            return Mp3Decoder(path)
        if chain := ogg_chain(path):
            return chain
        if parts := joined_parts(path):
            links = [SndfileDecoder(path, part) for part in parts]
            return ChainDecoder(links) if all(each.is_measured for each in links) else None
        # libsndfile would guess the length of other MPEG audio, and print its doubts.
        if path.suffix.lower() not in (".mp3", ".mp2") and (decoder := SndfileDecoder(path)).is_measured:
            return decoder
    return None
