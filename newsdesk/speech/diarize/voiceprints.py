"""Voiceprints, by which the speaker of given turns is known in another recording."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Turn
from newsdesk.core.recut import TurnIndex
from newsdesk.core.span import Span
from newsdesk.speech.arrays import Floats
from newsdesk.speech.spectra import FRAME_RATE, RATE, kaldi_bands

if TYPE_CHECKING:
    from newsdesk.speech.diarize.voice_models import VoiceModel

# The starts and ends of the stretches in which a speaker is heard, packed, since a project keeps thousands.
Excerpts = bytes

# In seconds. A speaker is heard in at most so many excerpts, spread over their turns.
_SHORTEST, _EXCERPT, _EXCERPTS = 1.0, 4.0, 8
_MOST_OVERLAP = 0.25
# In nepers. The spectrum of speech varies more than this, and that of silence, hum or hiss less.
_LEAST_VARIATION = 0.5
# Hertz and gains of a telephone line, and the level of its noise.
_LINE, _LINE_NOISE = ([150, 350, 3200, 3600], [0, 1, 1, 0]), 10 ** (-50 / 20)
# No real line is just like that one, which costs a true match about this much.
_LINE_ALLOWANCE = 0.03
# Embeddings of d seconds of one voice have a cosine near d / (d + _NOISE).
_NOISE = 0.6


def excerpts_of(turns: Sequence[Turn]) -> dict[str, Excerpts]:
    """For each speaker who has a second to themselves, at known times."""
    index, spans = TurnIndex(turns), defaultdict(list)
    for turn in turns:
        if turn.speaker and not turn.estimated and turn.duration >= _SHORTEST:
            others = [other for other in index.touching(turn) if other.speaker != turn.speaker]
            count = max(1, round(turn.duration / _EXCERPT))
            for start, end in pairwise(turn.start + turn.duration * step / count for step in range(count + 1)):
                if not others or sum(map(Span(start, end).overlap, others)) <= _MOST_OVERLAP * (end - start):
                    spans[turn.speaker].append((start, end))
    return {speaker: np.array(_spread(own), np.float32).tobytes() for speaker, own in spans.items()}


def voiceprint(recording: Recording, excerpts: Excerpts, model: "VoiceModel") -> Floats:
    """Two embeddings (2, size): of the voice as it was recorded, and as over a telephone. Empty if nothing is heard."""
    heard, seconds = [], []
    for start, end in np.frombuffer(excerpts, np.float32).reshape(-1, 2).tolist():
        sound = recording.read(start, end, rate=RATE, mono=True)
        if len(sound) >= RATE * _SHORTEST / 2 and (bands := kaldi_bands(sound)).mean(axis=1).std() > _LEAST_VARIATION:
            heard.append(model.embed(np.stack([bands, kaldi_bands(_by_telephone(sound))])))
            seconds.append(len(bands) / FRAME_RATE)
    if not heard:
        return np.zeros((2, 0), np.float32)
    means = np.average(heard, axis=0, weights=seconds)
    # Undoes the noise of a short sample, so that one threshold serves a soundbite and a long report.
    scaled: Floats = means * np.sqrt(1 + _NOISE / sum(seconds)) / np.linalg.norm(means, axis=1, keepdims=True)
    return scaled.astype(np.float32)


def similarities(these: Floats, those: Floats) -> Floats:
    """Of each of these voiceprints to each of those: near 1 for one voice.

    Either may have come over a telephone. The two imitations are never compared, since a line makes voices alike.
    """
    result: Floats = these[:, 0] @ those[:, 0].T
    for ours, theirs in ((0, 1), (1, 0)):
        np.maximum(result, these[:, ours] @ those[:, theirs].T + _LINE_ALLOWANCE, out=result)
    return result


def _spread(spans: list[tuple[float, float]]) -> list[tuple[float, float]]:
    count = min(len(spans), _EXCERPTS)
    return [spans[int((each + 0.5) * len(spans) / count)] for each in range(count)]


def _by_telephone(sound: Floats) -> Floats:
    size = math.ceil(len(sound) / RATE) * RATE  # An odd length is many times slower.
    gains = np.interp(np.fft.rfftfreq(size, 1 / RATE), *_LINE)
    narrow = np.fft.irfft(np.fft.rfft(sound, size) * gains)[: len(sound)]
    noisy: Floats = (narrow + np.random.default_rng(0).normal(0, narrow.std() * _LINE_NOISE, len(sound))).astype("f")
    return noisy
