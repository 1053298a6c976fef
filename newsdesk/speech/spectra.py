"""Filter-bank features of 16 kHz sound, at a hundred frames a second."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from newsdesk.speech.arrays import Floats

RATE = 16_000
HOP = 160
FRAME_RATE = RATE // HOP
_WINDOW = 400
BANDS = 80


def kaldi_bands(samples: Floats) -> Floats:
    """Log mel energies (frames, 80) as Kaldi computes them, on which voice models are trained."""
    return mel_bands(kaldi_power(samples))


def kaldi_power(samples: Floats) -> Floats:
    """The power spectrum (frames, 257) under `kaldi_bands`."""
    frames = _frames(samples)
    shaped = np.zeros((len(frames), 512), np.float32)
    # Pre-emphasis and removing each frame's mean are both linear, so the order is free.
    shaped[:, 1:_WINDOW] = _frames(np.diff(samples, prepend=samples[:1]) * 0.97 + samples * 0.03)[:, 1:]
    shaped[:, :_WINDOW] -= 0.03 * frames.mean(axis=1, keepdims=True)
    shaped[:, :_WINDOW] *= np.hanning(_WINDOW).astype(np.float32) ** 0.85
    return _power(shaped)


def mel_bands(power: Floats) -> Floats:
    bands: Floats = np.log(np.maximum(power @ _kaldi_filters(), np.finfo(np.float32).eps))
    return bands


def whisper_bands(samples: Floats, count: int) -> Floats:
    """Log mel energies (frames, count), clipped and scaled as Whisper expects."""
    frames = _frames(np.pad(samples, _WINDOW // 2, mode="reflect"))[:-1]
    power = _power(frames * np.hanning(_WINDOW + 1)[:-1].astype(np.float32))
    bands = np.log10(np.maximum(power @ _slaney_filters(count), 1e-10))
    scaled: Floats = (np.maximum(bands, bands.max() - 8) + 4) / 4
    return scaled


def _frames(samples: Floats) -> Floats:
    return sliding_window_view(samples, _WINDOW)[::HOP]


def _power(frames: Floats) -> Floats:
    spectrum = np.fft.rfft(frames)
    return (spectrum.real**2 + spectrum.imag**2).astype(np.float32, copy=False)


def _triangles(positions: NDArray[np.floating], edges: NDArray[np.floating]) -> Floats:
    rising = (positions[:, None] - edges[:-2]) / np.diff(edges)[:-1]
    falling = (edges[2:] - positions[:, None]) / np.diff(edges)[1:]
    filters: Floats = np.maximum(0, np.minimum(rising, falling)).astype(np.float32)
    return filters


@cache
def _kaldi_filters() -> Floats:
    low, high = np.log1p(np.array([20, RATE / 2]) / 700)
    return _triangles(np.log1p(np.fft.rfftfreq(512, 1 / RATE) / 700), np.linspace(low, high, BANDS + 2))


@cache
def _slaney_filters(count: int) -> Floats:
    """Slaney's scale is linear up to 1 kHz, which is mel 15, and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, count + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    heights = (2 / (edges[2:] - edges[:-2])).astype(np.float32)
    filters: Floats = _triangles(np.fft.rfftfreq(_WINDOW, 1 / RATE), edges) * heights
    return filters
