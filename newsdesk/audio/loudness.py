"""Loudness and true peaks, after ITU-R BS.1770-4, and a limiter that keeps the peaks down."""

import math
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from newsdesk.audio.decoder import Samples

# The standard's two K-weighting filters, as (numerator, denominator) at 48 kHz.
_K_FILTERS = (
    ((1.53512485958697, -2.69169618940638, 1.19839281085285), (1.0, -1.69065929318241, 0.73248077421585)),
    ((1.0, -2.0, 1.0), (1.0, -1.99004745483398, 0.99007225036621)),
)
_ABSOLUTE_GATE_LUFS = -70.0
_OFFSET_LU = -0.691
_INTERPOLATION_TAPS = 16
_LIMITER_HOP_SECONDS = 0.002
# The gain falls over this many hops before a peak, and rises over as many after it.
_LIMITER_REACH = 8


@cache
def _k_weights(size: int, rate: int) -> Samples:
    """What each bin of a spectrum's squared magnitude adds to the K-weighted mean square."""
    delay = np.exp(-2j * np.pi * np.minimum(np.fft.rfftfreq(size, 1 / rate), 24000) / 48000)
    weights = np.full(len(delay), 2 / size**2)
    for numerator, denominator in _K_FILTERS:
        weights *= np.abs(np.polyval(numerator[::-1], delay) / np.polyval(denominator[::-1], delay)) ** 2
    return weights.astype(np.float32)


def weighted_powers(samples: Samples, rate: int) -> Samples:
    """The K-weighted mean square of each tenth of a second, summed over channels."""
    size = rate // 10
    count = len(samples) // size
    spectra = np.fft.rfft(samples[: count * size].T.reshape(samples.shape[1], count, size))
    powers: Samples = ((spectra.real**2 + spectra.imag**2) @ _k_weights(size, rate)).sum(axis=0)
    return powers


def gated_loudness(powers: Samples) -> float:
    """LUFS from `weighted_powers`: the mean of the 400 ms blocks that pass both gates. Minus infinity for silence."""
    if not len(powers):
        return -math.inf
    blocks = sliding_window_view(powers, min(4, len(powers))).mean(axis=1)
    blocks = blocks[blocks > 10 ** ((_ABSOLUTE_GATE_LUFS - _OFFSET_LU) / 10)]
    if not len(blocks):
        return -math.inf
    return _OFFSET_LU + 10 * math.log10(blocks[blocks > blocks.mean() / 10].mean())


@cache
def _interpolators() -> Samples:
    """Windowed sincs for the points a quarter, a half and three quarters of the way to the next sample."""
    half = _INTERPOLATION_TAPS // 2
    distances = np.arange(1 - half, half + 1)[:, None] - np.array([0.25, 0.5, 0.75])
    return np.asarray(np.sinc(distances) * np.cos(np.pi * distances / (2 * half + 1)) ** 2, np.float32)


def _hop_peaks(samples: Samples, hop: int, ceiling: float) -> Samples:
    """Each hop's true peak. The wave between samples is worked out only where it could reach the ceiling."""
    peaks = np.zeros(-(-len(samples) // hop), np.float32)
    half = _INTERPOLATION_TAPS // 2
    for channel in samples.T:
        high = np.abs(channel) > ceiling / 2
        high[:-1] |= high[1:]
        places = np.flatnonzero(high)
        around = sliding_window_view(np.pad(channel, (half - 1, half)), _INTERPOLATION_TAPS)[places]
        between = np.abs(_interpolators().T @ around.T).max(axis=0, initial=0)
        np.maximum.at(peaks, places // hop, np.maximum(between, np.abs(channel[places])))
    return peaks


def limit(samples: Samples, rate: int, ceiling: float) -> Samples:
    """The samples, turned down smoothly around each true peak above `ceiling`, and untouched elsewhere."""
    hop = _limiter_hop(rate)
    if not len(samples) or (peaks := _hop_peaks(samples, hop, ceiling)).max() <= ceiling:
        return samples
    needed = np.pad(ceiling / np.maximum(peaks, ceiling), 2 * _LIMITER_REACH + 1, constant_values=1)
    # Every gain that the mean takes in is at most what the peak's own hop needs.
    held = sliding_window_view(needed, 2 * _LIMITER_REACH + 2).min(axis=1)
    window = np.hanning(2 * _LIMITER_REACH + 3)[1:-1]
    edges: NDArray[np.float32] = np.convolve(held, window / window.sum(), "valid").astype(np.float32)
    gains = edges[:-1, None] + np.diff(edges)[:, None] * (np.arange(hop, dtype=np.float32) / hop)
    return np.asarray(samples * gains.reshape(-1, 1)[: len(samples)], np.float32)


def limit_blocks(blocks: Iterable[Samples], rate: int, ceiling: float) -> Iterator[Samples]:
    """`limit` over a stream, with the same result however the stream is divided."""
    hop = _limiter_hop(rate)
    margin = (2 * _LIMITER_REACH + 4) * hop
    held, sent = None, 0
    for block in blocks:
        held = block if held is None else np.concatenate((held, block))
        ready = (len(held) - margin) // hop * hop
        if ready >= margin and ready > sent:
            yield limit(held, rate, ceiling)[sent:ready]
            held, sent = held[ready - margin :], margin
    if held is not None:
        yield limit(held, rate, ceiling)[sent:]


def _limiter_hop(rate: int) -> int:
    return round(_LIMITER_HOP_SECONDS * rate)
