"""Telling whether a file still holds the recording that a broadcast's turns were made from."""

import math
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.former_timeline import FORMER_TRACKS, former_timeline
from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import FileError
from newsdesk.core.fingerprint import TIMELINE, Fingerprint
from newsdesk.core.retiming import Retiming
from newsdesk.core.sound import Sound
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
_UNMOVED = Retiming()


def fingerprint_of(source: Path | Sound, until: float = math.inf) -> Fingerprint:
    """Of the whole recording or, if it goes on well past `until`, of that much."""
    recording = Recording(source)
    is_whole = recording.duration <= until + _SAME_SECONDS
    seconds, digest = (recording.duration, sampled_digest(recording.path)) if is_whole else (until, "")
    return Fingerprint(digest, seconds := round(seconds, 3), _levels(recording, seconds), recording.taken, TIMELINE)


def holds(path: Path, known: Fingerprint) -> bool:
    """Whether the file has that recording, perhaps with more after it."""
    with suppress(FileError):
        return (digest := sampled_digest(path)) == known.file or _sounds_like(path, digest, known)
    return False


def same_recording(one: Broadcast, other: Broadcast) -> bool:
    """Whether two fingerprinted broadcasts have one recording, although either may have less of it or have lost it."""
    ours, theirs = one.fingerprint, other.fingerprint
    assert ours and theirs
    if ours.file and ours.file == theirs.file:
        return True
    if abs(ours.seconds - theirs.seconds) <= _SAME_SECONDS and _levels_match(ours.levels, theirs.levels):
        return True
    return any(path and holds(path, known) for path, known in ((one.audio, theirs), (other.audio, ours)))


def has_grown(broadcast: Broadcast) -> bool:
    """Whether its recording now goes on past the point where it used to end, as a download does."""
    sound, known = broadcast.sound, broadcast.fingerprint
    with suppress(FileError):
        if sound and known and sampled_digest(sound.path) != known.file:
            return Recording(sound).duration > known.seconds + _SAME_SECONDS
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


def up_to_date(broadcast: Broadcast) -> Broadcast:
    """A verified broadcast, on the present timeline if an earlier release stored it and its recording is there."""
    is_former = broadcast.fingerprint and broadcast.fingerprint.is_former
    return moved[0] if is_former and (moved := from_former_timeline(broadcast)) else broadcast


def from_former_timeline(broadcast: Broadcast) -> tuple[Broadcast, Retiming] | None:
    """The verified broadcast with its turns on the sound that they marked, and how they moved. Needs the recording."""
    if not (path := broadcast.audio):
        return None
    try:
        retiming, end = former_timeline(path)
        # The first track was heard, and stays so.
        tracks = taken if set(FORMER_TRACKS) <= set(taken := Recording(path).taken) else FORMER_TRACKS
        if (known := broadcast.fingerprint) and known.is_former and known.file != sampled_digest(path):
            end = retiming.time(known.seconds)
        fingerprint = fingerprint_of(Sound(path, tracks), until=end)
    except FileError:
        return None
    return replace(retiming.applied(broadcast), fingerprint=fingerprint), retiming


def _levels_match(one: str, other: str) -> bool:
    """Whether two fingerprints' `levels`, taken at the same places, are those of one recording."""
    if not len(one) == len(other) == 2 * _PROBES * (len(_BAND_EDGES_HERTZ) - 1):
        return False
    ours, theirs = (np.frombuffer(bytes.fromhex(levels), np.uint8).astype(int) for levels in (one, other))
    return bool(np.abs(ours - theirs).reshape(_PROBES, -1).mean(1).max() <= _SAME_DECIBELS)


@lru_cache(maxsize=256)
def _sounds_like(path: Path, _digest: str, known: Fingerprint) -> bool:
    recording = Recording(Sound(path, FORMER_TRACKS if known.is_former else known.tracks))
    retiming = former_timeline(path).retiming if known.is_former else _UNMOVED
    long_enough = recording.duration >= retiming.time(known.seconds) - _SAME_SECONDS
    return long_enough and _levels_match(known.levels, _levels(recording, known.seconds, retiming))


def _levels(recording: Recording, seconds: float, retiming: Retiming = _UNMOVED) -> str:
    """In hexadecimal, each band's decibels above the floor, in probes spread evenly over the first `seconds`."""
    levels = b""
    length = min(_PROBE_SECONDS, seconds / _PROBES)
    for probe in range(_PROBES):
        start = retiming.time((probe + 0.5) * seconds / _PROBES - length / 2)
        blocks = list(recording.as_recorded(start, start + length)) or [np.zeros((0, 1), np.float32)]
        sound = np.nan_to_num(np.concatenate(blocks).T.astype(float))
        size = max(1, sound.shape[1])
        power = np.square(np.abs(np.fft.rfft(sound * np.hanning(sound.shape[1]), size)) / size).mean(0)
        bands = np.histogram(np.fft.rfftfreq(size, 1 / recording.rate), _BAND_EDGES_HERTZ, weights=power)[0]
        decibels = 10 * np.log10(bands.clip(1e-12)) - _FLOOR_DECIBELS
        levels += decibels.clip(0, 255).round().astype(np.uint8).tobytes()
    return levels.hex()
