from pathlib import Path

import numpy as np
import soundfile

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.render.clips import Clip
from newsdesk.audio.render.encode import write_sound


def test_an_m4a_keeps_what_differs_between_the_channels(tmp_path):
    sample = min((Path(__file__).parents[2] / "sample_broadcasts").glob("*.opus"))
    speech = Recording(sample).read(22, 26, rate=44100)
    soundfile.write(tmp_path / "in.wav", source := np.hstack([speech, 0.8 * np.roll(speech, 20)]), 44100)
    write_sound([Clip(tmp_path / "in.wav", 0, 4)], tmp_path / "out.m4a")
    middle = slice(22050, 154350)
    error = Recording(tmp_path / "out.m4a").read(0, 4)[middle] - source[middle]
    assert 10 * np.log10(np.sum(source[middle] ** 2) / np.sum(error**2)) > 28
