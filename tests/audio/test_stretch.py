import numpy as np
import pytest

from newsdesk.audio.play.stretch import stretch
from tests.audio.sounds import pitch_of, tone


def stretched(samples, speed, pieces=23):
    return np.concatenate(list(stretch(np.array_split(samples, pieces), speed, 44100, 1)))


@pytest.mark.parametrize("speed", [0.5, 0.75, 1.25, 2.0, 2.5])
@pytest.mark.parametrize("pitch", [85, 220])
def test_speed_keeps_pitch_and_an_even_level(speed, pitch):
    result = stretched(tone(3, 44100, pitch), speed)
    assert len(result) / 44100 == pytest.approx(3 / speed, abs=0.02)
    assert pitch_of(result, 44100) == pytest.approx(pitch, abs=1.5)
    crests = np.abs(result[2000:42000]).reshape(-1, 500).max(axis=1)
    assert crests.min() > 0.29


@pytest.mark.parametrize("speed", [0.5, 1.5, 2.5])
def test_a_late_sound_is_heard_on_time(speed):
    samples = np.concatenate([np.zeros((20 * 44100, 1), np.float32), tone(1, 44100)])
    onset = np.flatnonzero(np.abs(stretched(samples, speed)) > 0.1)[0] / 44100
    assert onset == pytest.approx(20 / speed, abs=0.025)


def test_the_blocks_make_no_difference():
    samples = tone(1, 44100, 130) * np.linspace(0, 1, 44100, dtype=np.float32)[:, None]
    np.testing.assert_array_equal(stretched(samples, 2.5, 400), stretched(samples, 2.5, 1))


def test_each_channel_keeps_its_own_sound():
    pair = np.hstack([tone(2, 44100, 200), tone(2, 44100, 300)])
    result = np.concatenate(list(stretch(np.array_split(pair, 7), 1.5, 44100, 2)))
    assert [pitch_of(result[:, [side]], 44100) for side in (0, 1)] == pytest.approx([200, 300], abs=1.5)


@pytest.mark.parametrize("speed", [0.5, 2.5])
@pytest.mark.parametrize("seconds", [0, 0.001, 0.03, 0.2])
def test_a_very_short_sound_keeps_its_length(speed, seconds):
    frames = sum(map(len, stretch([tone(seconds, 44100)], speed, 44100, 1)))
    assert frames / 44100 == pytest.approx(seconds / speed, abs=0.05)
