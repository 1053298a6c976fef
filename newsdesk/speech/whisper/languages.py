"""Which language each turn is in. Told another, Whisper translates the speech or leaves it out."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from newsdesk.core.broadcast import Turn
from newsdesk.runtime.parallel import in_parallel
from newsdesk.speech.arrays import Floats, Indexes, equal_stretches
from newsdesk.speech.spectra import FRAME_RATE
from newsdesk.speech.whisper.model import Encoded, Whisper
from newsdesk.speech.whisper.windows import SpeechFrames

_VOTES = 4
# In frames: the most that is heard to tell a language, and the least that tells it well.
_SAMPLE = 8 * FRAME_RATE
_ENOUGH = 3 * FRAME_RATE
# How far a change of language may move to a lull, and the length of that.
_REACH, _LULL = FRAME_RATE // 2, FRAME_RATE // 10
# Less of a turn than this in a window goes with its neighbour.
_SLIVER = 2 * FRAME_RATE // 5
# A turn is examined alone if, within its window, the main language has less than this share against its best rival:
# where there is enough of it, and where there is not.
_SUSPECT, _SUSPECT_IF_SHORT = 0.4, 0.9
# It is foreign if another language then has this probability, and so many times that of the expected one.
_LIKELY, _ODDS = 0.4, 8


def language_vote(whisper: Whisper, speech: SpeechFrames, windows: Sequence[Indexes]) -> dict[str, float]:
    """The probability of each language, over places far apart, so that one foreign soundbite does not decide."""
    frames = np.concatenate(windows)
    parts = np.array_split(frames, min(_VOTES, max(1, len(frames) // _ENOUGH)))
    # A short recording is not worth hearing twice.
    size = int(np.clip(len(frames) // 30, _ENOUGH, _SAMPLE))
    sounds = in_parallel(lambda part: whisper.encode([speech.samples(_middle(part, size))], shortest=0), parts)
    probs = np.mean([whisper.language_probs(sound)[0, 0] for sound in sounds], axis=0)
    return dict(zip(whisper.languages, probs.tolist(), strict=True))


class TurnLanguages:
    """Each turn is expected in its own language, or else in the `main` one. With `detect`, it may prove foreign."""

    def __init__(self, whisper: Whisper, speech: SpeechFrames, turns: Sequence[Turn], main: str, detect: bool) -> None:
        self._whisper, self._speech, self._turns, self._main, self._detect = whisper, speech, turns, main, detect
        self._codes = list(whisper.languages)
        self._examined: dict[bytes, str] = {}
        # For each turn, the length and language of its part in each window.
        self._parts: list[list[tuple[int, str]]] = [[] for _ in turns]
        # The turn that each frame belongs to. Where two overlap, the longer.
        self._rows = np.full(len(speech.sound.speech), -1, np.int32)
        for row, turn in sorted(enumerate(turns), key=lambda each: each[1].duration):
            if not turn.estimated:
                self._rows[round(turn.start * FRAME_RATE) : round(turn.end * FRAME_RATE)] = row

    def of_turn(self, row: int) -> str:
        """The language of most of what has been heard of it."""
        frames: Counter[str] = Counter()
        for length, language in sorted(self._parts[row]):
            frames[language] += length
        return max(frames, key=frames.__getitem__, default=self._expected(row))

    def divided(self, windows: Sequence[Indexes], sound: Encoded) -> list[dict[str, Indexes]]:
        """The places in each window by language, given what the encoder made of those windows."""
        owners = [self._owners(frames) for frames in windows]
        parts = [rows == np.unique(rows)[:, None] for rows in owners]
        probs = self._whisper.language_probs(sound, parts)
        return list(map(self._divided, windows, owners, probs))

    def _divided(self, frames: Indexes, rows: Indexes, probs: Floats) -> dict[str, Indexes]:
        spoken = np.zeros(len(frames), np.intp)
        for row, each in zip(np.unique(rows).tolist(), probs, strict=False):
            language = self._language(row, frames[rows == row], each) if self._detect else self._expected(row)
            self._parts[row].append((int((rows == row).sum()), language))
            spoken[rows == row] = self._codes.index(language)
        # A turn's edge may lie inside a word, which must be heard whole.
        noise = np.convolve(self._speech.sound.level[frames], np.ones(_LULL), "same")
        for (first, edge), (_, last) in pairwise(equal_stretches(spoken)):
            start, stop = max((first + edge) // 2, edge - _REACH), min((edge + last + 1) // 2, edge + _REACH)
            lull = start + int(noise[start:stop].argmin())
            spoken[start:lull], spoken[lull:stop] = spoken[first], spoken[last - 1]
        return {self._codes[code]: np.flatnonzero(spoken == code) for code in np.unique(spoken)}

    def _expected(self, row: int) -> str:
        return language if (language := self._turns[row].language) in self._codes else self._main

    def _owners(self, frames: Indexes) -> Indexes:
        """The turn of each frame, or of the nearest frame that has one."""
        rows = self._rows[frames]
        _, inverse, counts = np.unique(rows, return_inverse=True, return_counts=True)
        if not len(owned := np.flatnonzero((rows >= 0) & (counts[inverse] >= _SLIVER))):
            time = frames[0] / FRAME_RATE
            return np.full(len(frames), np.argmin([max(turn.start - time, time - turn.end) for turn in self._turns]))
        nearest = np.rint(np.interp(np.arange(len(rows)), owned, np.arange(len(owned)))).astype(np.intp)
        return rows[owned[nearest]].astype(np.intp)

    def _language(self, row: int, frames: Indexes, probs: Floats) -> str:
        """Of one turn's part of a window. If that is too little, of the turn or else of its speaker's longest."""
        main, speaker = self._codes.index(self._main), self._turns[row].speaker
        frames = frames[self._speech.sound.speech[frames]]
        share = probs[main] / (probs[main] + np.delete(probs, main).max())
        if share >= (_SUSPECT if len(frames) >= _ENOUGH else _SUSPECT_IF_SHORT) and self._expected(row) == self._main:
            return self._main
        theirs = [other for other, turn in enumerate(self._turns) if speaker and turn.speaker == speaker] or [row]
        for other in (row, max(theirs, key=lambda other: self._turns[other].duration)):
            if len(frames) < _ENOUGH:
                frames = max(frames, np.flatnonzero((self._rows == other) & self._speech.sound.speech), key=len)
        if len(frames) < _ENOUGH // 2:
            return self._expected(row)
        if (key := _middle(frames).tobytes()) not in self._examined:
            self._examined[key] = self._language_of(_middle(frames))
        return self._examined[key]

    def _language_of(self, frames: Indexes) -> str:
        sound = self._whisper.encode([self._speech.samples(frames)], shortest=0)
        probs = self._whisper.language_probs(sound)[0, 0]
        if probs.max() < max(_LIKELY, _ODDS * probs[self._codes.index(self._main)]):
            return self._main
        other = self._codes[int(probs.argmax())]
        if len(frames) >= _ENOUGH:
            return other
        # A few words mislead the detector. Of more, a translation is as fluent as a transcript, so this cannot tell.
        return max(self._main, other, key=lambda language: self._whisper.decode(sound, language)[0].mean_score)


def _middle(frames: Indexes, size: int = _SAMPLE) -> Indexes:
    return frames[max(0, (len(frames) - size) // 2) :][:size]
