"""Speakers told apart by whose microphone hears them best, where each has a track or a channel of their own."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.mixing import resampled
from newsdesk.speech.activity import SpeechRun
from newsdesk.speech.arrays import Floats, Indexes
from newsdesk.speech.diarize.clustering import best_path
from newsdesk.speech.spectra import FRAME_RATE, HOP, RATE

_NOBODY = -1
# A microphone has the floor where it gets this many times the power of any other: 6 dB.
_LEAD = 4.0
_PROBES, _PROBE_SECONDS = 40, 1.0
_SILENT_POWER = 1e-6
# In frames: what a change of microphone must win to be believed, and the speech that makes a speaker.
_SWITCH_COST = FRAME_RATE // 5
_LEAST_SPEECH = 3 * FRAME_RATE // 2
# A voice with less than this share of a microphone's speech, and more on another, has only leaked into it.
_LEAST_SHARE = 0.1


def nearest_microphones(recording: Recording) -> Indexes | None:
    """For each frame, the microphone that has the floor, or -1. None where all hear much the same."""
    if len(groups := recording.track_channels) == 1:
        groups = [slice(channel, channel + 1) for channel in range(recording.channels)]
        if len(groups) == 1 or not _channels_take_turns(recording):
            return None
    parts, rest = [], np.zeros((0, groups[-1].stop), np.float32)
    for block in resampled(recording.as_recorded(), recording.rate, RATE):
        whole, rest = np.split(samples := np.concatenate([rest, block]), [len(samples) // HOP * HOP])
        power = np.square(whole).reshape(-1, HOP, whole.shape[1]).mean(1)
        parts.append(_leaders(np.column_stack([power[:, group].mean(1) for group in groups])))
    return np.concatenate(parts)


def split_by_microphone(runs: Sequence[SpeechRun], voices: list[Indexes], nearest: Indexes) -> list[Indexes]:
    """The speaker of each frame of each run. One microphone may have several, but nobody has two microphones."""
    microphones = [_microphones_of(run, nearest) for run in runs]
    pairs = [np.column_stack(each) for each in zip(voices, microphones, strict=True)]
    kinds, inverse, counts = np.unique(np.concatenate(pairs), axis=0, return_inverse=True, return_counts=True)
    speech = Counter(dict(zip(map(tuple, kinds.tolist()), counts.tolist(), strict=True)))
    rows = {pair: row for row, pair in enumerate(speech)}
    speakers = np.array([rows[_speaker_of(pair, speech)] for pair in rows])[inverse.ravel()]
    return np.split(speakers, np.cumsum([len(each) for each in voices])[:-1])


def _channels_take_turns(recording: Recording) -> bool:
    starts = np.linspace(0, recording.duration, _PROBES, endpoint=False)
    power = np.array([np.square(recording.read(start, start + _PROBE_SECONDS)).mean(0) for start in starts])
    return len(set(_leaders(power).tolist()) - {_NOBODY}) > 1


def _leaders(power: Floats) -> Indexes:
    second, first = np.sort(power, axis=1)[:, -2:].T
    return np.where(first > np.maximum(_LEAD * second, _SILENT_POWER), power.argmax(1), _NOBODY)


def _microphones_of(run: SpeechRun, nearest: Indexes) -> Indexes:
    """Judged where nobody else speaks. A run that no microphone leads for a good part belongs to none."""
    heard = np.where(np.isin(run.frames, run.clear), nearest.take(run.frames, mode="clip"), _NOBODY)
    candidates = np.unique(heard[heard != _NOBODY])
    if (heard != _NOBODY).sum() < len(run.clear) / 2:
        return np.full(len(heard), _NOBODY)
    return candidates[best_path(heard[:, None] == candidates, _SWITCH_COST)]


def _speaker_of(pair: tuple[int, ...], speech: Counter[tuple[int, ...]]) -> tuple[int, ...]:
    """The pair of a voice and a microphone that this one is, or is a stray part of."""
    voice, microphone = pair
    of_voice = [each for each in speech if each[0] == voice and each[1] != _NOBODY]
    home = max(of_voice, key=speech.__getitem__, default=pair)
    if microphone == _NOBODY or pair == home:
        return home
    on_microphone = [each for each in speech if each[1] == microphone]
    if speech[pair] >= max(_LEAST_SPEECH, _LEAST_SHARE * sum(speech[each] for each in on_microphone)):
        return pair
    return max(on_microphone, key=speech.__getitem__)
