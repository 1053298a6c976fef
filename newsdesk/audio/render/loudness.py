"""Loudness and true peaks, after ITU-R BS.1770-4, and a limiter that keeps the peaks down."""

import math
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from newsdesk.audio.decode.decoder import Samples

# The standard's two K-weighting filters, as (numerator, denominator) at 48 kHz.
_K_FILTERS = (
    ((1.53512485958697, -2.69169618940638, 1.19839281085285), (1.0, -1.69065929318241, 0.73248077421585)),
    ((1.0, -2.0, 1.0), (1.0, -1.99004745483398, 0.99007225036621)),
)
_ABSOLUTE_GATE_LUFS = -70.0
_OFFSET_LU = -0.691
_OVERSAMPLING = 4
_LIMITER_HOP_SECONDS = 0.002
# The gain falls over this many hops before a peak, and rises over as many after it.
_LIMITER_REACH = 8
# More would turn a cut of room noise into a roar, or crush one with a few bangs in it.
_MOST_GAIN_DB, _MOST_GIVEN_BACK_DB = 36.0, 8.0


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


def _hop_peaks(samples: Samples, hop: int) -> Samples:
    """Each hop's true peak: the highest point of the wave, between the samples too."""
    width = hop * samples.shape[1]
    fine = soxr.resample(samples, 1, _OVERSAMPLING).ravel()
    between = np.maximum.reduceat(np.abs(fine, out=fine), np.arange(0, len(fine), width * _OVERSAMPLING))
    sampled = np.maximum.reduceat(np.abs(samples).ravel(), np.arange(0, samples.size, width))
    peaks: Samples = np.maximum(between, sampled)
    return peaks


def limit(samples: Samples, rate: int, ceiling: float) -> Samples:
    """The samples, turned down smoothly around each true peak above `ceiling`, and untouched elsewhere."""
    hop = _limiter_hop(rate)
    if not len(samples) or (peaks := _hop_peaks(samples, hop)).max() <= ceiling:
        return samples
    edges = _limiter_gains(peaks, ceiling)
    gains = edges[:-1, None] + np.diff(edges)[:, None] * (np.arange(hop, dtype=np.float32) / hop)
    return np.asarray(samples * gains.reshape(-1, 1)[: len(samples)], np.float32)


def _limiter_gains(peaks: Samples, ceiling: float) -> Samples:
    """The gain at each edge of each hop."""
    needed = np.pad(ceiling / np.maximum(peaks, ceiling), 2 * _LIMITER_REACH + 1, constant_values=1)
    # Every gain that the mean takes in is at most what the peak's own hop needs.
    held = sliding_window_view(needed, 2 * _LIMITER_REACH + 2).min(axis=1)
    window = np.hanning(2 * _LIMITER_REACH + 3)[1:-1]
    return np.convolve(held, window / window.sum(), "valid").astype(np.float32)


def levelling_gain(samples: Samples, rate: int, target: float, ceiling: float) -> float:
    """The gain after which `limit` leaves the samples at `target` LUFS."""
    powers, hop = weighted_powers(samples, rate), _limiter_hop(rate)
    if not math.isfinite(loudness := gated_loudness(powers)):
        return 1.0
    hops = samples[: len(powers) * (rate // 10) // hop * hop].reshape(-1, hop * samples.shape[1])
    peaks, energies = np.abs(hops).max(axis=1), np.einsum("ij,ij->i", hops, hops) + 1e-12
    tenths = np.arange(len(powers)) * (rate // 10) // hop
    plain = decibels = min(_MOST_GAIN_DB, target - loudness)
    # The limiter takes some loudness away. Giving that back makes it take a little more, and so on.
    for _ in range(5):
        limited = energies * _limiter_gains(peaks * np.float32(10 ** (decibels / 20)), ceiling)[1:] ** 2
        kept = np.add.reduceat(limited, tenths) / np.add.reduceat(energies, tenths)
        decibels = plain + min(_MOST_GIVEN_BACK_DB, loudness - gated_loudness(powers * kept.astype(np.float32)))
    return float(10 ** (decibels / 20))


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
