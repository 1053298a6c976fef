import numpy as np
import pytest
import soxr

from newsdesk.audio.render.loudness import gated_loudness, limit, limit_blocks, weighted_powers
from tests.audio.sounds import noise, tone


def sine(decibels, seconds, rate=48000):
    return np.repeat(tone(seconds, rate, 1000, 10 ** (decibels / 20)), 2, axis=1)


@pytest.mark.parametrize("rate", [16000, 44100, 48000])
def test_a_stereo_kilohertz_tone_reads_as_its_level(rate):
    assert gated_loudness(weighted_powers(sine(-23, 2, rate), rate)) == pytest.approx(-23, abs=0.1)


def test_quiet_passages_and_silence_are_gated_out():
    samples = np.concatenate([sine(-72, 3), sine(-36, 3), sine(-23, 20), sine(-36, 3)])
    assert gated_loudness(weighted_powers(samples, 48000)) == pytest.approx(-23, abs=0.1)
    assert gated_loudness(weighted_powers(sine(-200, 1), 48000)) == -np.inf


def test_the_limiter_catches_peaks_between_samples_and_leaves_the_rest():
    # At a quarter of the rate and this phase, every sample is 3 dB under the true peak.
    burst = (np.sin(np.pi / 2 * np.arange(4000) + np.pi / 4) * np.hanning(4000)).astype(np.float32)[:, None]
    samples = np.concatenate([tone(0.5, 48000), burst, tone(0.5, 48000)])
    limited = limit(samples, 48000, 0.75)
    assert np.abs(samples).max() < 0.75
    assert np.abs(soxr.resample(limited, 48000, 384000)).max() == pytest.approx(0.75, abs=0.01)
    np.testing.assert_allclose(limited[:20000], samples[:20000], atol=1e-6)


def test_limiting_a_stream_does_not_depend_on_its_blocks():
    samples = 4 * noise(2, 16000)
    streamed = np.concatenate(list(limit_blocks(np.array_split(samples, 77), 16000, 0.8)))
    np.testing.assert_allclose(streamed, limit(samples, 16000, 0.8), atol=1e-4)
