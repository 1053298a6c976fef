"""Levels, phone lines, rooms and the station's music, all computed."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, signal

RATE = 24_000
# About -22 dB of full scale, which leaves room for the peaks of speech.
SPEECH_LEVEL = 0.08

Samples = NDArray[np.float64]

# Each note is its start in seconds and its pitch in semitones from concert A.
_TUNES = {
    "opening": [(0, -7), (0.22, 0), (0.44, 5), (0.66, 7), (1.1, 0), (1.32, 7), (1.54, 9), (1.54, -19), (1.54, -7)],
    "link": [(0, 0), (0.14, 7), (0.28, 5), (0.28, -19)],
    "closing": [(0, 9), (0.22, 7), (0.44, 0), (0.66, 4), (1.1, 5), (1.1, -7), (1.1, -19)],
}
_BED = [-19, -7, -12, -7, -19, -7, -10, -7, -22, -10, -15, -10, -24, -12, -8, -12]


def silence(seconds: float) -> Samples:
    return np.zeros(round(seconds * RATE))


def audible(samples: Samples) -> slice:
    """From the first sound to the last, taking 36 dB below the loudest 20 ms for silence."""
    power = ndimage.uniform_filter1d(samples**2, RATE // 50)
    loud = np.flatnonzero(power > power.max() * 10**-3.6)
    # Some voices trail off into a long breath, where a last soft consonant needs only a moment.
    clear = np.flatnonzero(power > power.max() * 10**-2.6)
    return slice(int(loud[0]), int(min(loud[-1], clear[-1] + 0.12 * RATE)) + 1)


def faded(samples: Samples, seconds: float) -> Samples:
    steps = np.arange(len(samples))
    return samples * np.minimum(1, np.minimum(steps, steps[::-1]) / (seconds * RATE))


def limited(samples: Samples) -> Samples:
    """Rounds off the rare peak, so that the codec's overshoot cannot clip."""
    return 0.85 * np.tanh(samples / 0.85)


def placed(speech: Samples, sound: str, random: np.random.Generator) -> Samples:
    """A turn as heard from the studio, a phone, a hall or outside, or over the music bed. Its timing is kept."""
    speech = _at_level(speech, SPEECH_LEVEL)
    noise = random.standard_normal(len(speech))
    if sound == "phone":
        line = _band(np.tanh(3 * speech) + 0.006 * noise, 300, 3400, order=6)
        speech = _at_level(line, SPEECH_LEVEL * 0.9)
    elif sound == "hall":
        decay = np.exp(-np.arange(RATE) / (0.11 * RATE))
        room = _band(random.standard_normal(RATE), 150, 5000) * decay
        echo = signal.fftconvolve(speech, room)[: len(speech)]
        speech = _at_level(speech + _at_level(echo, SPEECH_LEVEL * 0.28), SPEECH_LEVEL)
    elif sound == "outside":
        gusts = 1 + 0.4 * np.sin(np.arange(len(speech)) / RATE * random.uniform(0.7, 1.3))
        speech = speech + faded(_at_level(_band(noise, 60, 700, order=1) * gusts, SPEECH_LEVEL * 0.09), 0.15)
    elif sound == "bed":
        notes = [(beat / 4, _BED[beat % len(_BED)]) for beat in range(4 * len(speech) // RATE + 1)]
        speech = speech + faded(_at_level(_play(notes, 0.6)[: len(speech)], SPEECH_LEVEL * 0.16), 0.4)
    return faded(speech, 0.004)


def sting(name: str) -> Samples:
    return faded(_at_level(_play(_TUNES[name], 1.1 if name == "link" else 2.0), SPEECH_LEVEL * 0.9), 0.004)


def _play(notes: list[tuple[float, int]], ring: float) -> Samples:
    """Chimes that each die away over `ring` seconds."""
    time = np.arange(round(ring * RATE)) / RATE
    music = silence(notes[-1][0] + ring + 0.01)
    for start, pitch in notes:
        phase = 2 * np.pi * 440 * 2 ** (pitch / 12) * time
        tone = np.sin(phase + 1.6 * np.exp(-5 * time) * np.sin(2 * phase)) + 0.3 * np.sin(1.004 * phase)
        first = round(start * RATE)
        music[first : first + len(time)] += faded(tone * np.exp(-4 * time / ring), 0.006)
    return music


def _band(samples: Samples, low: float, high: float, order: int = 2) -> Samples:
    return np.asarray(signal.sosfilt(signal.butter(order, [low, high], "bandpass", fs=RATE, output="sos"), samples))


def _at_level(samples: Samples, level: float) -> Samples:
    return samples * (level / float(np.sqrt(np.mean(samples**2))))
