"""Parts of recordings joined into one stream. Playback and export both use it, so they sound the same."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from newsdesk.audio.decode.decoder import Samples
from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.mixing import with_channels
from newsdesk.audio.render.loudness import levelling_gain, limit_blocks
from newsdesk.core.sound import Sound
from newsdesk.core.span import Span
from newsdesk.storage.cache import file_key

TARGET_LUFS = -16.0
# A decibel under the -1 dBTP that is promised, because MP3 and AAC encoding raise peaks.
_CEILING = 10 ** (-2 / 20)
# A plain clip only must not click. A levelled one is an edit, which may also cut into a music bed.
_PLAIN_FADE_SECONDS, _EDIT_FADE_SECONDS = 0.01, 0.03
# A longer clip's loudness is measured on evenly spread pieces, so that it starts as promptly as a short one.
_MEASURED_PIECES, _PIECE_SECONDS = 20, 2.0


class Clip(Struct, frozen=True):
    path: Path
    start: float = 0.0
    # Infinity, for the end of the recording, suits only the last clip of a list.
    end: float = math.inf
    # Seconds of silence after it.
    gap: float = 0.0
    # Whether to bring it to the target loudness.
    levelled: bool = False
    # As in `Sound`.
    tracks: tuple[int, ...] = ()
    # The stretch whose loudness sets its gain, where it is one of several pieces of a sentence that must stay even.
    levelled_as: Span | None = None

    @classmethod
    def of(cls, sound: Sound, start: float, end: float, gap: float = 0.0, *, levelled: bool = False) -> "Clip":
        return cls(sound.path, start, end, gap, levelled, sound.tracks)

    @property
    def sound(self) -> Sound:
        return Sound(self.path, self.tracks)


class SampleFormat(NamedTuple):
    rate: int
    channels: int


def sample_format_of(clips: Iterable[Clip]) -> SampleFormat:
    """The best of the sources' rates, in stereo if any has more than one channel."""
    recordings = [Recording(sound) for sound in {clip.sound for clip in clips}]
    return SampleFormat(max(each.rate for each in recordings), min(2, max(each.channels for each in recordings)))


def offsets(clips: Iterable[Clip]) -> list[float]:
    """When each clip starts in the joined sound, and lastly when that ends."""
    return [0.0, *accumulate(clip.end - clip.start + clip.gap for clip in clips)]


def render(
    clips: Sequence[Clip], target: SampleFormat, skip: float = 0.0, block_seconds: float = 10.0
) -> Iterator[Samples]:
    """The joined sound, from `skip` seconds in."""
    times = offsets(clips)
    for clip, begins, ends in zip(clips, times, times[1:], strict=False):
        if ends <= skip:
            continue
        entered = max(begins, skip)
        # Counted from the start of the whole, so that rounding never adds up.
        due = round(ends * target.rate) - round(entered * target.rate) if math.isfinite(ends) else None
        for block in _clip_blocks(clip, clip.start + entered - begins, target, block_seconds):
            yield block[:due]
            due = None if due is None else max(0, due - len(block))
        while due:
            yield np.zeros((size := min(due, target.rate), target.channels), np.float32)
            due -= size


def _clip_blocks(clip: Clip, start: float, target: SampleFormat, seconds: float) -> Iterator[Samples]:
    recording = Recording(clip.sound)
    end = min(clip.end, recording.duration)
    if start >= end:
        return
    source = recording.blocks(start, end, rate=target.rate, seconds=min(seconds, end - start))
    blocks: Iterator[Samples] = (with_channels(block, target.channels) for block in source if len(block))
    if clip.levelled:
        whole = clip.levelled_as or clip
        measured = whole.start, min(whole.end, recording.duration)
        gain = np.float32(_levelling_gain(clip.sound, file_key(clip.path), *measured, target))
        blocks = limit_blocks((block * gain for block in blocks), target.rate, _CEILING)
    fade = (_EDIT_FADE_SECONDS if clip.levelled else _PLAIN_FADE_SECONDS) * target.rate
    total, position = round((end - start) * target.rate), 0
    for block in blocks:
        if position < fade or position + len(block) > total - fade:
            places = np.arange(position, position + len(block), dtype=np.int64)
            from_edge = np.minimum(places, total - 1 - places)
            near = np.flatnonzero(from_edge < fade)
            block = block.copy()
            block[near] *= np.sin(np.maximum(0, from_edge[near, None]) * (np.pi / 2 / fade)) ** 2
        position += len(block)
        yield block


@lru_cache(maxsize=1024)
def _levelling_gain(sound: Sound, _version: object, start: float, end: float, target: SampleFormat) -> float:
    recording = Recording(sound)
    if end - start <= _MEASURED_PIECES * _PIECE_SECONDS:
        samples = recording.read(start, end)
    else:
        starts = np.linspace(start, end - _PIECE_SECONDS, _MEASURED_PIECES)
        samples = np.concatenate([recording.read(time, time + _PIECE_SECONDS) for time in starts])
    return levelling_gain(with_channels(samples, target.channels), recording.rate, TARGET_LUFS, _CEILING)
