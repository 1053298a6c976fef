"""One unbroken stream of samples, from pieces that may leave gaps, overlap, or differ in rate and channels."""

import math
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from newsdesk.audio.decode.decoder import Decoder, Samples
from newsdesk.audio.mixing import resampled, with_channels

# Pieces must begin this long before the first frame that is wanted, for the resampler to settle.
LEAD_SECONDS = 0.1


class Piece(NamedTuple):
    # In frames at its own rate, from the start of the recording.
    position: int
    rate: int
    samples: Samples


def pieces_of(decoder: Decoder, time: float, size: int) -> Iterator[Piece]:
    position = max(0, round(time * decoder.rate))
    for block in decoder.decode(position, size) if position < decoder.frames else ():
        yield Piece(position, decoder.rate, block)
        position += len(block)


def common_channels(counts: Collection[int]) -> int:
    """Sound whose layout changes is heard in stereo."""
    return max(counts) if len(set(counts)) == 1 else 2


def unbroken(pieces: Iterable[Piece], rate: int, channels: int, frames: range, size: int) -> Iterator[Samples]:
    """Those frames in blocks of `size`. A gap is silent, and of two pieces that overlap the earlier is heard."""
    placed = _conformed(pieces, rate, channels)
    position, samples = 0, np.zeros((0, channels), np.float32)
    for start in frames[::size]:
        block, reached = np.zeros((min(size, frames.stop - start), channels), np.float32), start
        while reached < (stop := start + len(block)) and position < stop:
            reached = max(reached, position)
            part = samples[reached - position : stop - position]
            block[reached - start : reached - start + len(part)] = part
            if (reached := reached + len(part)) < stop:
                position, samples = next(placed, (frames.stop, samples))
        yield block


def _conformed(pieces: Iterable[Piece], rate: int, channels: int) -> Iterator[tuple[int, Samples]]:
    for (start, own_rate), run in groupby(_with_run_starts(pieces), lambda pair: pair[0]):
        # Starting at an instant that both rates sample, the result is the same wherever a seek enters the run.
        padding = start % (own_rate // math.gcd(own_rate, rate))
        position = (start - padding) * rate // own_rate
        blocks = (with_channels(samples, channels) for _, samples in run)
        for block in resampled(chain([np.zeros((padding, channels), np.float32)], blocks), own_rate, rate):
            yield position, block
            position += len(block)


def _with_run_starts(pieces: Iterable[Piece]) -> Iterator[tuple[tuple[int, int], Samples]]:
    """Each piece's samples, with the position and rate of the first in its run of pieces that follow on exactly."""
    start = expected = (0, 0)
    for position, rate, samples in pieces:
        start = start if (position, rate) == expected else (position, rate)
        expected = position + len(samples), rate
        yield start, samples
