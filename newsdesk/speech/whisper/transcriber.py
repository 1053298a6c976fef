"""Timed words from windows of speech, with a second hearing for whatever Whisper drops."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil

import numpy as np

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Word
from newsdesk.runtime.parallel import WORKERS, in_parallel
from newsdesk.speech.activity import Soundscape
from newsdesk.speech.arrays import Flags, Floats, Indexes, equal_stretches
from newsdesk.speech.spectra import FRAME_RATE, HOP, RATE
from newsdesk.speech.whisper.alignment import WindowWord, spoken_words
from newsdesk.speech.whisper.model import LEAST_LOG_PROB, Whisper
from newsdesk.text.sentences import SENTENCE_MARKS

_LANGUAGE_SAMPLES = 4
# In frames: the length of each of those, and how much speech with no words means that Whisper dropped some.
_LANGUAGE_SAMPLE = 8 * FRAME_RATE
_DROPPED = 6 * FRAME_RATE // 5
_BREATH = FRAME_RATE
_RETRIES = 2
# In nepers below a window's loud frames: about 30 dB.
_INAUDIBLE = 7.0


class Transcriber:
    def __init__(self, whisper: Whisper, recording: Recording, sound: Soundscape) -> None:
        self._whisper, self._recording, self._sound = whisper, recording, sound

    def detect_language(self, windows: Sequence[Indexes]) -> str:
        """By a vote of places far apart, so that one foreign soundbite does not decide."""
        places = {int((part + 0.5) * len(windows) / _LANGUAGE_SAMPLES) for part in range(_LANGUAGE_SAMPLES)}
        samples = (self._samples(windows[place][:_LANGUAGE_SAMPLE]) for place in sorted(places))
        probs = np.sum(list(in_parallel(self._whisper.language_probs, samples)), axis=0)
        return list(self._whisper.languages)[int(probs.argmax())]

    def words(self, windows: Sequence[Indexes], language: str) -> Iterator[tuple[float, float, list[Word]]]:
        """Batch by batch, in order: the share that is done, the time up to which all is heard, and the new words."""
        # Equal shares for every worker, so that none is left running alone at the end.
        count = min(len(windows), ceil(len(windows) / (self._whisper.batch_size * WORKERS)) * WORKERS)
        batches = [windows[len(windows) * i // count : len(windows) * (i + 1) // count] for i in range(count)]
        latest: tuple[int, str] | None = None
        results = in_parallel(lambda batch: self._hear(batch, language, _RETRIES), batches)
        for done, (batch, heard) in enumerate(zip(batches, results, strict=True), 1):
            words = []
            for frames, spoken in zip(batch, heard, strict=True):
                if spoken and latest and frames[spoken[0].start] - latest[0] < _BREATH:
                    spoken[0].text = self._continued(latest[1], spoken[0].text)
                if spoken:
                    latest = frames[spoken[-1].end - 1], spoken[-1].text
                words += [_in_recording(word, frames) for word in spoken]
            yield done / count, int(batch[-1][-1] + 1) / FRAME_RATE, words

    def _continued(self, previous: str, opening: str) -> str:
        """A window's first word, without the capital that Whisper gives it even in mid-sentence."""
        unfinished = previous[-1].isalnum() or previous[-1] == ","
        common = opening[1:].islower() and self._whisper.is_common_word(opening.rstrip(","))
        return opening.lower() if unfinished and common else opening

    def _hear(self, windows: Sequence[Indexes], language: str, retries: int) -> list[list[WindowWord]]:
        """The words of each window. Speech that got none is heard again on its own."""
        heard = self._whisper.hear([self._samples(frames) for frames in windows], language)
        results = []
        for frames, tokens in zip(windows, heard, strict=True):
            level = self._sound.level[frames]
            audible = level > np.quantile(level, 0.9) - _INAUDIBLE
            words = spoken_words(tokens, self._whisper.spell, language, audible)
            for start, end in dropped(words, audible & self._sound.speech[frames]) if retries else ():
                # Hearing the same window again would give the same.
                edges = (start, end) if end - start < len(frames) else (start, end // 2, end)
                for first, last in pairwise(edges):
                    (again,) = self._hear([frames[first:last]], language, retries - 1)
                    if again and np.mean([word.log_prob for word in again]) > LEAST_LOG_PROB:
                        words = [word for word in words if not first <= word.start < last]
                        words += [WindowWord(w.start + first, w.end + first, w.text, w.log_prob) for w in again]
            results.append(sorted(words, key=lambda word: word.start))
        return results

    def _samples(self, frames: Indexes) -> Floats:
        samples = np.zeros(len(frames) * HOP, np.float32)
        for first, last in equal_stretches(frames - np.arange(len(frames))):
            start = frames[first] / FRAME_RATE
            read = self._recording.read(start, start + (last - first) / FRAME_RATE, rate=RATE, mono=True)
            samples[first * HOP : last * HOP][: len(read)] = read[: (last - first) * HOP]
        return np.nan_to_num(samples, posinf=0, neginf=0)


def _in_recording(word: WindowWord, frames: Indexes) -> Word:
    """The word is placed by its middle, so that it cannot stretch across sound that the window leaves out."""
    middle = (word.start + word.end) // 2
    shift = int(frames[middle]) - middle
    return Word((word.start + shift) / FRAME_RATE, (word.end + shift) / FRAME_RATE, word.text)


def dropped(words: Sequence[WindowWord], speech: Flags) -> list[tuple[int, int]]:
    """The gaps between words that hold too much speech to be pauses.

    When Whisper skips, it still looks at the skipped speech as it writes the next word. So a gap takes in a word that
    stands alone between it and the end of a sentence.
    """
    ends = [0, *(word.end for word in words)]
    gaps: list[tuple[int, int]] = []
    for index, end in enumerate([*(word.start for word in words), len(speech)]):
        if speech[ends[index] : end].sum() >= _DROPPED:
            closed = [True, *(word.text.endswith(SENTENCE_MARKS) for word in words[:index])]
            start = ends[index - 1] if closed[-2:] == [True, False] else ends[index]
            gaps.append((gaps.pop()[0] if gaps and gaps[-1][1] > start else start, end))
    return gaps
