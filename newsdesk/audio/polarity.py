"""Turning over a channel for as long as it opposes the others, so that mixing them cancels no voice.

The sound is judged in cells on a fixed grid, each by its near neighbours alone, so a seek gives what streaming does.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from newsdesk.audio.decode.decoder import Samples

_CELLS_PER_SECOND = 50
# By its correlation, a cell votes to turn the channel over or to leave it. Pauses and hiss abstain.
_OPPOSED, _AGREEING = -0.7, 0.3
# In cells: how far a vote reaches on either side, and the majority that wide stereo does not get by chance.
_REACH, _MAJORITY = 10, 4
_JUDGED_SAMPLES_PER_CELL = 160


def context_of(first: int, stop: int, rate: int) -> tuple[int, int]:
    """The frames that `in_phase` must be given to judge those from `first` up to `stop`."""
    cell, margin = _cell_and_margin(rate)
    return max(0, first // cell * cell - margin), -(-stop // cell) * cell + margin


def in_phase(blocks: Iterable[Samples], rate: int) -> Iterator[Samples]:
    """The same frames, and the very same samples where no channel opposes another."""
    cell, margin = _cell_and_margin(rate)
    held, sent = None, 0
    for block in blocks:
        held = block if held is None else np.concatenate([held, block])
        if (ready := len(held) // cell * cell - margin) > sent:
            yield _turned(held, cell)[sent:ready]
            spent = max(0, ready - margin)
            held, sent = held[spent:], ready - spent
    if held is not None:
        yield _turned(held, cell)[sent:]


def _cell_and_margin(rate: int) -> tuple[int, int]:
    cell = rate // _CELLS_PER_SECOND
    return cell, (_REACH + _MAJORITY + 1) * cell


def _turned(samples: Samples, cell: int) -> Samples:
    if not (count := len(samples) // cell):
        return samples
    cells = samples[: count * cell].reshape(count, cell, -1)[:, :: max(1, cell // _JUDGED_SAMPLES_PER_CELL)]
    result = samples
    for channel, votes in enumerate(_votes(cells), 1):
        carried = _sum_around(votes, _REACH) >= _MAJORITY
        # At a clip's edges the vote is split, and each cell decides for itself.
        opposed = carried | ((votes > 0) & (_sum_around(carried, _MAJORITY) > 0))
        if opposed.any():
            result = samples.copy() if result is samples else result
            # The gain glides from one cell's middle to the next, so that turning over makes no click.
            result[:, channel] *= np.interp(np.arange(len(samples)), (np.arange(count) + 0.5) * cell, 1 - 2 * opposed)
    return result


def _sum_around(values: NDArray[np.int_ | np.bool_], reach: int) -> NDArray[np.int_]:
    return np.convolve(values.astype(int), np.ones(2 * reach + 1, int))[reach:-reach]


def _votes(cells: Samples) -> Iterator[NDArray[np.int_]]:
    """For each channel but the first, 1 in the cells where it opposes those before it, and -1 where it agrees."""
    # A steady offset is no sound.
    earlier, *others = (each - each.mean(1, keepdims=True) for each in np.ascontiguousarray(cells.transpose(2, 0, 1)))
    for channel in others:
        product = np.vecdot(earlier, channel)
        scale = np.sqrt(np.vecdot(earlier, earlier) * np.vecdot(channel, channel))
        opposed = product < _OPPOSED * scale
        yield opposed.astype(int) - (product > _AGREEING * scale)
        earlier = earlier + np.where(opposed[:, None], -channel, channel)
