"""Speech and models for tests."""

from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import soundfile

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.progress import silent
from newsdesk.core.span import Span
from newsdesk.formats.registry import read_broadcasts
from newsdesk.runtime.downloads import ModelUnavailableError, fetch
from newsdesk.speech.pretrained import SEGMENTATION, VOICES, whisper_files
from newsdesk.speech.settings import BUILTIN, SpeechSettings

RATE = 16_000
WORDS = SpeechSettings(voice_model=BUILTIN, recogniser="base")
TURNS = SpeechSettings(voice_model=BUILTIN, transcript=False)
WHISPER = whisper_files("base")[-1]


@cache
def bulletin():
    """A synthetic sample broadcast, with its script."""
    return read_broadcasts(Path(__file__).parents[2] / "sample_broadcasts" / "calvenna-2026-03-05.json")[0]


def sound(start, end):
    return Recording(bulletin().audio).read(start, end, rate=RATE, mono=True)


def sting():
    """The longest stretch between two of the first turns, which is music."""
    gaps = (Span(turn.end + 0.2, following.start - 0.2) for turn, following in pairwise(bulletin().turns[:6]))
    return max(gaps, key=lambda gap: gap.duration)


def music(seconds):
    return np.resize(sound(sting().start, sting().end), seconds * RATE)


def saved(path, samples):
    soundfile.write(path, samples, RATE)
    return path


def require(*files):
    try:
        return [fetch(file, "", silent) for file in (SEGMENTATION, *files)][-1]
    except ModelUnavailableError as error:
        pytest.skip(str(error))


def voice_model(data):
    """From the models kept with the real broadcasts, or else from the hub."""
    return str(next((data.parent / "models").glob("campplus*.onnx"), None) or require(VOICES))
