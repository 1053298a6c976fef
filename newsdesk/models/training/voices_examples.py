"""Thousands of voices made from a hundred real ones, each with CAM++'s embedding of it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import soxr
from numpy.random import Generator
from scipy.fft import idct

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.errors import FileError
from newsdesk.formats.registry import read_broadcasts
from newsdesk.speech.arrays import Flags, Floats, Numbers, widened
from newsdesk.speech.diarize.voice_models import VoiceModel
from newsdesk.speech.spectra import FRAME_RATE, HOP, RATE, kaldi_bands, kaldi_power, mel_bands

# In frames. The teacher hears only a part, so the student has to learn the voice and not the words.
_LENGTH, _TAUGHT = 8 * FRAME_RATE, 3 * FRAME_RATE
# In seconds, of one real voice.
_LEAST_SPEECH, _MOST_SPEECH = 6, 150
_BINS = 257
# The cosines that draw a spectrum's envelope, and none fine enough for its harmonics.
_SMOOTH = idct(np.eye(_BINS, dtype=np.float32)[:30], norm="ortho")
_MELS = np.log1p(np.linspace(0, RATE / 2, _BINS) / 700)


def real_voices(share: Path, broadcasts: Sequence[Path]) -> list[Floats]:
    """The speech of each voice, from the `usr/share` of the Debian packages and from broadcasts with turns."""
    files: dict[str, list[Path]] = {}
    for voice, path in _spoken_files(share):
        files.setdefault(voice, []).append(path)
    sounds = [map(_sound, paths) for paths in files.values()]
    turns: dict[str, list[Floats]] = {}
    for broadcast in (read_broadcasts(path)[0] for path in broadcasts):
        recording = Recording(broadcast.audio or "")
        for turn in broadcast.turns:
            turns.setdefault(turn.speaker, []).append(recording.read(turn.start, turn.end, rate=RATE, mono=True))
    voices = [_joined(each) for each in (*sounds, *map(iter, turns.values()))]
    return [_above_noise(voice) for voice in voices if len(voice) >= _LEAST_SPEECH * RATE]


def backgrounds(share: Path) -> Floats:
    """The filter banks of music and sound effects, end to end."""
    effects = [path for path in sorted(share.glob("tuxpaint/stamps/**/*.ogg")) if "_desc" not in path.name]
    sounds = map(_sound, [*sorted(share.glob("games/hedgewars/Data/Music/*.ogg")), *effects])
    return kaldi_bands(np.concatenate([_levelled(sound) for sound in sounds if sound.any()]))


def examples(voices: Sequence[Floats], teacher: VoiceModel, count: int, random: Generator) -> tuple[Numbers, Floats]:
    """The filter banks (count, frames, 80) of new voices, and their embeddings."""
    chances = np.sqrt([len(voice) for voice in voices])
    chosen = random.choice(len(voices), count, p=chances / chances.sum())
    bands = np.stack([_new_voice(voices[each], random).astype(np.float16) for each in chosen])
    return bands, np.concatenate([teacher.embed(bands[first : first + 4, :_TAUGHT]) for first in range(0, count, 4)])


def _spoken_files(share: Path) -> Iterator[tuple[str, Path]]:
    for pattern in ("ktuberling/sounds/*", "klettres/*", "games/hedgewars/Data/Sounds/voices/*"):
        for folder in sorted(share.glob(pattern)):
            paths = (path for path in sorted(folder.rglob("*")) if path.suffix in (".ogg", ".opus", ".wav"))
            yield from ((str(folder), path) for path in paths if "@" not in folder.name)
    for path in sorted(share.glob("tuxpaint/stamps/**/*_desc*.ogg")):
        yield path.stem.partition("_desc")[2], path
    for path in sorted(share.glob("games/fillets-ng/sound/*/*/*-*.ogg")):
        level, language, parts = path.parts[-3], path.parts[-2], path.stem.split("-")
        character = parts[len(parts) > 2]
        # The two fish, m and v, are in every level.
        yield f"{language} {character} {level[0] < 'h' if character in ('m', 'v') else level}", path
    for name in ("all", "mmt1", "ve9qrp", "vk2tpm_004", "vk5qi"):
        yield name, share / "codec2" / "wav" / f"{name}.wav"


def _sound(path: Path) -> Floats:
    try:
        return Recording(path).read(0, 30, rate=RATE, mono=True)
    except FileError:
        return np.zeros(0, np.float32)


def _joined(sounds: Iterator[Floats]) -> Floats:
    """Without their silences, which in files of one word would be most of it."""
    parts, length = [np.zeros(0, np.float32)], 0
    while length < _MOST_SPEECH * RATE and (sound := next(sounds, None)) is not None:
        if (power := _power(sound)).any():
            parts.append(_levelled(_only(sound, widened(power > power.max() / 1000, 3))))
            length += len(parts[-1])
    return np.concatenate(parts)


def _above_noise(sound: Floats) -> Floats:
    power = _power(sound)
    return _only(sound, widened(power > min(4 * np.quantile(power, 0.15), power.mean() / 2), 5))


def _power(sound: Floats) -> Floats:
    power: Floats = np.square(sound[: len(sound) // HOP * HOP]).reshape(-1, HOP).mean(axis=1)
    return power


def _only(sound: Floats, frames: Flags) -> Floats:
    return sound[np.flatnonzero(frames.repeat(HOP))]


def _levelled(sound: Floats) -> Floats:
    result: Floats = sound * (0.07 / sound.std())
    return result


def _new_voice(speech: Floats, random: Generator) -> Floats:
    """Another pitch, pace, vocal tract and manner."""
    pitch, pace = np.exp(random.normal(-0.03, 0.13)), random.uniform(0.95, 1.35)
    needed = round((_LENGTH * pace + 5) * HOP * pitch)
    sound = speech.take(random.integers(len(speech)) + np.arange(needed), mode="wrap")
    power = kaldi_power(soxr.resample(sound, RATE * pitch, RATE, "LQ"))[(np.arange(_LENGTH) * pace).astype(int)]
    spectrum = np.log(power + 1e-7)
    envelope = spectrum @ _SMOOTH.T
    harmonics = (spectrum - envelope @ _SMOOTH) * random.uniform(0.85, 1.1)
    # Resampling moved the formants as far as the pitch, which is farther than they differ between people.
    stretch = np.exp(_curve(random, 0.03) + random.normal(0, 0.04)) * pitch ** random.uniform(0, 0.8)
    bins = np.arange(_BINS)
    warped = np.array([np.interp(bins * stretch, bins, cosine) for cosine in _SMOOTH], np.float32)
    # How the spectrum's shape follows loudness and tilt.
    swing = envelope[:, :3] - envelope[:, :3].mean(axis=0)
    manner = (swing / swing.std(axis=0)) @ np.array([_curve(random, 0.12) for _ in range(3)])
    return mel_bands(np.exp(envelope @ warped + harmonics + manner))


def _curve(random: Generator, size: float) -> Floats:
    """A random function of frequency that is smooth on the mel scale."""
    cosines = np.cos(np.pi * np.outer(np.arange(1, 7), _MELS / _MELS[-1]))
    curve: Floats = (random.normal(0, size / np.sqrt(3), 6) @ cosines).astype(np.float32)
    return curve
