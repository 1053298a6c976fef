"""Telling whether a file still holds the recording that a broadcast's turns were made from."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import FileError
from newsdesk.core.fingerprint import Fingerprint
from newsdesk.storage.cache import sampled_digest

_PROBES = 8
_PROBE_SECONDS = 0.5
_BAND_EDGES_HERTZ = np.geomspace(100, 3500, 33)
# Anything quieter is a codec's noise.
_FLOOR_DECIBELS = -70
# The mean difference in a probe that another decoder or a good codec may cause. Two hisses differ by more.
_SAME_DECIBELS = 1.0
# A codec's padding, or a last frame that a download had cut.
_SAME_SECONDS = 0.5


def fingerprint_of(path: Path) -> Fingerprint:
    seconds = round(Recording(path).duration, 3)
    return Fingerprint(sampled_digest(path), seconds, _levels(path, seconds))


def holds(path: Path, known: Fingerprint) -> bool:
    """Whether the file has that recording, perhaps with more after it."""
    with suppress(FileError):
        return (digest := sampled_digest(path)) == known.file or _sounds_like(path, digest, known)
    return False


def same_recording(one: Broadcast, other: Broadcast) -> bool:
    """Whether two fingerprinted broadcasts have one recording, although either may have less of it or have lost it."""
    ours, theirs = one.fingerprint, other.fingerprint
    assert ours and theirs
    if abs(ours.seconds - theirs.seconds) <= _SAME_SECONDS and _levels_match(ours.levels, theirs.levels):
        return True
    return any(path and holds(path, known) for path, known in ((one.audio, theirs), (other.audio, ours)))


def has_grown(broadcast: Broadcast) -> bool:
    """Whether its recording now goes on past the point where it used to end, as a download does."""
    path, known = broadcast.audio, broadcast.fingerprint
    with suppress(FileError):
        if path and known and sampled_digest(path) != known.file:
            return Recording(path).duration > known.seconds + _SAME_SECONDS
    return False


def verified(broadcast: Broadcast) -> Broadcast:
    """The broadcast, without its `audio` if another recording has taken that file's place."""
    path, known = broadcast.audio, broadcast.fingerprint
    if path and known and path.is_file() and not holds(path, known):
        return replace(broadcast, audio=None, replaced_audio=path)
    return broadcast


def fingerprinted(broadcast: Broadcast) -> Broadcast:
    """The broadcast with a fingerprint, if it had none and its recording can be read."""
    with suppress(FileError):
        if broadcast.audio and not broadcast.fingerprint:
            return replace(broadcast, fingerprint=fingerprint_of(broadcast.audio))
    return broadcast


def _levels_match(one: str, other: str) -> bool:
    """Whether two fingerprints' `levels`, taken at the same places, are those of one recording."""
    if not len(one) == len(other) == 2 * _PROBES * (len(_BAND_EDGES_HERTZ) - 1):
        return False
    ours, theirs = (np.frombuffer(bytes.fromhex(levels), np.uint8).astype(int) for levels in (one, other))
    return bool(np.abs(ours - theirs).reshape(_PROBES, -1).mean(1).max() <= _SAME_DECIBELS)


@lru_cache(maxsize=256)
def _sounds_like(path: Path, _digest: str, known: Fingerprint) -> bool:
    long_enough = Recording(path).duration >= known.seconds - _SAME_SECONDS
    return long_enough and _levels_match(known.levels, _levels(path, known.seconds))


def _levels(path: Path, seconds: float) -> str:
    """In hexadecimal, each band's decibels above the floor, in probes spread evenly over the first `seconds`."""
    recording, levels = Recording(path), b""
    length = min(_PROBE_SECONDS, seconds / _PROBES)
    for probe in range(_PROBES):
        start = (probe + 0.5) * seconds / _PROBES - length / 2
        sound = np.nan_to_num(recording.read(start, start + length).T.astype(float))
        size = max(1, sound.shape[1])
        power = np.square(np.abs(np.fft.rfft(sound * np.hanning(sound.shape[1]), size)) / size).mean(0)
        bands = np.histogram(np.fft.rfftfreq(size, 1 / recording.rate), _BAND_EDGES_HERTZ, weights=power)[0]
        decibels = 10 * np.log10(bands.clip(1e-12)) - _FLOOR_DECIBELS
        levels += decibels.clip(0, 255).round().astype(np.uint8).tobytes()
    return levels.hex()
