from pathlib import Path

import numpy as np
import pytest
import soundfile

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.render.clips import Clip
from newsdesk.audio.render.encode import write_sound

SAMPLE = min((Path(__file__).parents[2] / "sample_broadcasts").glob("*.opus"))


def decibels_above_the_error(folder, suffix, rate, channels):
    speech = Recording(SAMPLE).read(22, 26, rate=rate)
    soundfile.write(folder / "in.wav", source := np.hstack([speech, 0.8 * np.roll(speech, 20)][:channels]), rate)
    write_sound([Clip(folder / "in.wav", 0, 4)], saved := folder / f"out{suffix}")
    middle = slice(rate // 2, 7 * rate // 2)
    error = Recording(saved).read(0, 4)[middle] - source[middle]
    return 10 * np.log10(np.sum(source[middle] ** 2) / np.sum(error**2))


def test_an_m4a_keeps_what_differs_between_the_channels(tmp_path):
    assert decibels_above_the_error(tmp_path, ".m4a", 44100, 2) > 28


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("rate", [22050, 44100, 48000])
def test_an_mp3_is_saved_at_a_broadcasts_rate(tmp_path, rate, channels):
    assert decibels_above_the_error(tmp_path, ".mp3", rate, channels) > 20
