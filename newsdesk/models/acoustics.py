"""What the sound adds: pitch, energy, pace, pauses and stings."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from newsdesk.core.errors import NewsdeskError
from newsdesk.models.reading import Array, Reading, Table, group_means, range_sums, shifted
from newsdesk.storage.cache import cache_path, file_key
from newsdesk.storage.files import replacing

RATE = 4000
# Frames of 64 ms, side by side.
FRAME = 256
_LOWEST_HERTZ, _HIGHEST_HERTZ = 65, 400
_VOICED_CORRELATION = 0.5
_OPENING_SECONDS = 3.0
_STING_SECONDS = 4.0
# What a sting, and a pause twice as long as usual, add to the logit that a story opens after it.
_STING_LOGIT = 2.0
_PAUSE_LOGIT = 0.7


def opening_evidence(reading: Reading) -> Array:
    """For each sentence, the logit to add for a sting or an unusual pause ahead of it."""
    sentences, turn = reading.sentences, reading.turn_of_sentence
    since, _ = _music_distances(reading, sentences.start, sentences.end)
    after_sting = since < _STING_SECONDS
    evidence = _STING_LOGIT * (after_sting & (shifted(since, 1, np.inf) >= since))
    timed = np.array([bool(each.words) and not each.estimated for each in reading.broadcast.turns])[turn]
    within = timed & (np.diff(reading.talk_of_sentence, prepend=-1) == 0)
    if within.sum() >= 8:
        pauses = sentences.gap_before[within] + 0.25
        evidence[within] += _PAUSE_LOGIT * np.clip(np.log2(pauses / np.median(pauses)), -1, 2)
    return np.asarray(evidence)


def features(reading: Reading) -> Table | None:
    """How each turn sounds beside its speaker's others. None when the recording cannot be read."""
    if reading.broadcast.audio is None:
        return None
    try:
        level, pitch = _cached_contours(reading.broadcast.audio).astype(float)
    except NewsdeskError:
        return None
    turns, speaker = reading.turns, reading.talk_speaker[reading.talk_of_turn]
    first, last = (np.round(times * RATE / FRAME).astype(int) for times in (turns.start, turns.end))
    early = np.minimum(first + round(_OPENING_SECONDS * RATE / FRAME), last)
    voiced = pitch > 0

    def mean(values: Array, end: Array = last) -> Array:
        return np.asarray(range_sums(values * voiced, first, end) / np.maximum(range_sums(voiced, first, end), 1))

    def spread(values: Array) -> Array:
        return np.asarray(np.sqrt(np.maximum(mean(values**2) - mean(values) ** 2, 0)))

    heard = range_sums(voiced, first, early) > 0
    # Each peak of energy in voiced sound is about one syllable.
    syllables = voiced & (level > shifted(level, 1)) & (level >= shifted(level, -1))
    measures = {
        "pitch": mean(pitch),
        "opening_pitch": mean(pitch, early),
        "pitch_range": spread(pitch),
        "energy": mean(level),
        "opening_energy": mean(level, early),
        "energy_range": spread(level),
        "pace": range_sums(syllables, first, last) / (turns.seconds + 0.5),
    }
    weights = heard * turns.seconds
    table = {name: heard * (value - group_means(value, speaker, weights)[speaker]) for name, value in measures.items()}
    since, until = _music_distances(reading, turns.start, turns.end)
    return table | {"after_sting": np.exp(-since / 10), "before_sting": np.exp(-until / 10)}


def contours(samples: Array) -> Array:
    """Two rows with a value per frame: the level in dB, and the pitch in semitones above 1 Hz, or 0 where unvoiced."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    frames = frames - frames.mean(1, keepdims=True)
    correlation = np.fft.irfft(np.abs(np.fft.rfft(frames, 2 * FRAME)) ** 2)
    power = correlation[:, 0] + 1e-9
    shortest = RATE // _HIGHEST_HERTZ
    candidates = correlation[:, shortest : RATE // _LOWEST_HERTZ + 1]
    level = 10 * np.log10(power / FRAME)
    voiced = (candidates.max(1) > _VOICED_CORRELATION * power) & (level > -60)
    return np.stack([level, voiced * 12 * np.log2(RATE / (shortest + candidates.argmax(1)))])


def _cached_contours(audio: Path) -> Array:
    path = cache_path("contours", file_key(audio), RATE, FRAME, suffix=".npy")
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(path))
    from newsdesk.audio.recording import Recording  # The decoders are slow to import, and seldom needed here.

    rest = np.zeros(0, np.float32)
    parts = [np.zeros((2, 0))]
    for block in Recording(audio).blocks(rate=RATE, mono=True):
        rest = np.concatenate([rest, block.ravel()])
        parts.append(contours(rest))
        rest = rest[len(rest) // FRAME * FRAME :]
    result = np.concatenate(parts, axis=1).astype(np.float16)
    with suppress(NewsdeskError), replacing(path) as scratch:
        np.save(scratch, result)
    return result


def _music_distances(reading: Reading, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Seconds from the last music's end to each start, and from each end to the next music. Speech may overlap it."""
    music = reading.broadcast.music
    stops = np.sort([-np.inf, *(span.end for span in music)])
    begins = np.sort([*(span.start for span in music), np.inf])
    since = starts - stops[np.searchsorted(stops, starts + 1.5) - 1]
    return np.maximum(since, 0), np.maximum(begins[np.searchsorted(begins, ends - 1.5)] - ends, 0)
