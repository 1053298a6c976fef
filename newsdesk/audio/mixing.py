"""Changing the channels or the rate of a stream of samples."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from newsdesk.audio.decode.decoder import Samples


def with_channels(block: Samples, channels: int) -> Samples:
    present = block.shape[1]
    if present == channels:
        return block
    # Surround files order their channels in several ways, so all are mixed alike, at equal power.
    mono = block @ np.full(present, 1 / (math.sqrt(present) if present > 2 else present), np.float32)
    return np.repeat(mono[:, None], channels, axis=1)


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


def sliced(blocks: Iterable[Samples], first: int, stop: int) -> Iterator[Samples]:
    """The stream's frames from `first` up to `stop`. No more of it is read."""
    position = 0
    for block in blocks:
        if len(part := block[max(0, first - position) : stop - position]):
            yield part
        if (position := position + len(block)) >= stop:
            return
