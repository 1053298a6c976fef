"""What the sound adds: pitch, energy, pace, pauses and stings."""

from contextlib import suppress

import numpy as np

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.sound import Sound
from newsdesk.models.arrays import Array
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays, Stretches
from newsdesk.models.default.features.columns import TINY, FeatureTable, Ranges, group_means, shifted
from newsdesk.models.default.state import PipelineState
from newsdesk.storage.cache import cache_path, file_key
from newsdesk.storage.files import replacing

RATE = 4000
# Frames of 64 ms, side by side.
FRAME = 256
_LOWEST_HERTZ, _HIGHEST_HERTZ = 65, 400
_VOICED_CORRELATION, _SILENCE_DECIBELS = 0.5, -60
# In seconds: a turn's opening, and what is added to its length so that a short one's pace is not extreme.
_OPENING, _PADDING = 3.0, 0.5
# In seconds: how far speech may overlap a sting, how soon after one a story opens, and how fast it is forgotten.
_OVERLAP, _AFTER_STING, _STING_DECAY = 1.5, 4.0, 10
# What a sting adds to the logit that a story opens after it.
_STING_LOGIT = 2.0


def opening_evidence(arrays: BroadcastArrays) -> Array:
    """For each sentence, the logit to add for a sting ahead of it. No transcript can teach this."""
    since, _ = _music_distances(arrays, arrays.sentences)
    return np.asarray(_STING_LOGIT * ((since < _AFTER_STING) & (shifted(since, 1, np.inf) >= since)))


def prosody(state: PipelineState) -> FeatureTable:
    """How each turn sounds beside its speaker's others."""
    assert state.contours is not None
    level, pitch = state.contours.astype(float)
    turns, speaker, voiced = state.arrays.turns, state.arrays.speaker_of_turn, pitch > 0
    whole = Ranges(*(np.round(times * RATE / FRAME).astype(int) for times in (turns.start, turns.end)))
    opening = Ranges(whole.first, np.minimum(whole.first + round(_OPENING * RATE / FRAME), whole.last))

    def mean(values: Array, frames: Ranges = whole) -> Array:
        return np.asarray(frames.sum(values * voiced) / np.maximum(frames.sum(voiced), 1))

    def spread(values: Array) -> Array:
        return np.asarray(np.sqrt(np.maximum(mean(values**2) - mean(values) ** 2, 0)))

    # Each peak of energy in voiced sound is about one syllable.
    syllables = voiced & (level > shifted(level, 1)) & (level >= shifted(level, -1))
    measures = {
        "pitch": mean(pitch),
        "opening_pitch": mean(pitch, opening),
        "pitch_range": spread(pitch),
        "energy": mean(level),
        "opening_energy": mean(level, opening),
        "energy_range": spread(level),
        "pace": whole.sum(syllables) / (turns.seconds + _PADDING),
    }
    heard = opening.any(voiced)
    weights = heard * turns.seconds
    table = {name: heard * (value - group_means(value, speaker, weights)[speaker]) for name, value in measures.items()}
    since, until = _music_distances(state.arrays, turns)
    return table | {"after_sting": np.exp(-since / _STING_DECAY), "before_sting": np.exp(-until / _STING_DECAY)}


def contours(samples: Array) -> Array:
    """Two rows with a value per frame: the level in dB, and the pitch in semitones above 1 Hz, or 0 where unvoiced."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    frames = frames - frames.mean(1, keepdims=True)
    correlation = np.fft.irfft(np.abs(np.fft.rfft(frames, 2 * FRAME)) ** 2)
    power = correlation[:, 0] + TINY
    shortest = RATE // _HIGHEST_HERTZ
    candidates = correlation[:, shortest : RATE // _LOWEST_HERTZ + 1]
    level = 10 * np.log10(power / FRAME)
    voiced = (candidates.max(1) > _VOICED_CORRELATION * power) & (level > _SILENCE_DECIBELS)
    return np.stack([level, voiced * 12 * np.log2(RATE / (shortest + candidates.argmax(1)))])


def read_contours(sound: Sound | None) -> Array | None:
    """A recording's `contours`, kept in the cache. None if there is no recording that can be read."""
    try:
        return _cached_contours(sound) if sound else None
    except NewsdeskError:
        return None


def _cached_contours(sound: Sound) -> Array:
    path = cache_path("contours", file_key(sound.path), sound.tracks, RATE, FRAME, suffix=".npy")
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(path))
    from newsdesk.audio.decode.recording import Recording  # The decoders are slow to import, and seldom needed here.

    rest = np.zeros(0, np.float32)
    parts = [np.zeros((2, 0))]
    for block in Recording(sound).blocks(rate=RATE, mono=True):
        rest = np.concatenate([rest, block.ravel()])
        parts.append(contours(rest))
        rest = rest[len(rest) // FRAME * FRAME :]
    result = np.concatenate(parts, axis=1).astype(np.float16)
    with suppress(NewsdeskError), replacing(path) as scratch:
        np.save(scratch, result)
    return result


def _music_distances(arrays: BroadcastArrays, speech: Stretches) -> tuple[Array, Array]:
    """Seconds from the last music's end to each start, and from each end to the next music."""
    stops = np.sort([-np.inf, *(span.end for span in arrays.broadcast.music)])
    begins = np.sort([*(span.start for span in arrays.broadcast.music), np.inf])
    since = speech.start - stops[np.searchsorted(stops, speech.start + _OVERLAP) - 1]
    until = begins[np.searchsorted(begins, speech.end - _OVERLAP)] - speech.end
    return np.maximum(since, 0), np.maximum(until, 0)
