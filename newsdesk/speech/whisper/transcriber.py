"""Timed words from windows of speech, with a second hearing for whatever Whisper drops."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil

import numpy as np
from msgspec.structs import replace

from newsdesk.core.broadcast import Word
from newsdesk.runtime.parallel import WORKERS, in_parallel
from newsdesk.speech.arrays import Flags, Indexes
from newsdesk.speech.spectra import FRAME_RATE
from newsdesk.speech.whisper.alignment import WindowWord, spoken_words
from newsdesk.speech.whisper.languages import TurnLanguages
from newsdesk.speech.whisper.model import LEAST_LOG_PROB, Encoded, Whisper, rows_of
from newsdesk.speech.whisper.names import NameGuide, for_prompt, with_names
from newsdesk.speech.whisper.windows import SpeechFrames
from newsdesk.text.scripts import runs_on
from newsdesk.text.sentences import SENTENCE_MARKS

# In frames: how much speech with no words means that Whisper dropped some.
_DROPPED = 6 * FRAME_RATE // 5
_BREATH = FRAME_RATE
_SYLLABLE = FRAME_RATE // 5
_RETRIES = 2
# In nepers below a window's loud frames: about 30 dB.
_INAUDIBLE = 7.0


class Transcriber:
    def __init__(self, whisper: Whisper, speech: SpeechFrames, languages: TurnLanguages, guide: NameGuide) -> None:
        self._whisper, self._speech, self._languages, self._guide = whisper, speech, languages, guide

    def words(self, windows: Sequence[Indexes]) -> Iterator[tuple[float, float, list[Word]]]:
        """Batch by batch, in order: the share that is done, the time up to which all is heard, and the new words."""
        # Equal shares for every worker, so that none is left running alone at the end.
        count = min(len(windows), ceil(len(windows) / (self._whisper.batch_size * WORKERS)) * WORKERS)
        batches = [windows[len(windows) * i // count : len(windows) * (i + 1) // count] for i in range(count)]
        latest: Word | None = None
        for done, (batch, heard) in enumerate(zip(batches, in_parallel(self._batch, batches), strict=True), 1):
            for words in filter(None, heard):
                if latest and words[0].start - latest.end < _BREATH / FRAME_RATE:
                    words[0] = replace(words[0], text=self._continued(latest.text, words[0].text))
                latest = words[-1]
            yield done / count, int(batch[-1][-1] + 1) / FRAME_RATE, [word for words in heard for word in words]

    def _continued(self, previous: str, opening: str) -> str:
        """A window's first word, without the capital that Whisper gives it even in mid-sentence."""
        unfinished = previous[-1].isalnum() or previous[-1] == ","
        common = opening[1:].islower() and self._whisper.vocabulary.is_common_word(opening.rstrip(","))
        return opening.lower() if unfinished and common else opening

    def _batch(self, windows: Sequence[Indexes]) -> list[list[Word]]:
        return list(map(_in_recording, self._hear(windows, _RETRIES), windows))

    def _hear(self, windows: Sequence[Indexes], retries: int) -> list[list[WindowWord]]:
        """The words of each window. Speech that got none is heard again on its own."""
        heard = self._by_language(windows)
        gaps = [(row, *gap) for row, words in enumerate(heard) if retries for gap in self._gaps(words, windows[row])]
        for start in range(0, len(gaps), size := self._whisper.batch_size):
            some = gaps[start : start + size]
            results = self._hear([windows[row][first:last] for row, first, last in some], retries - 1)
            for (row, first, last), found in zip(some, results, strict=True):
                if found and np.median([word.log_prob for word in found]) > LEAST_LOG_PROB:
                    heard[row] = [word for word in heard[row] if not first <= word.start < last]
                    heard[row] += _placed(found, np.arange(first, last))
        return [sorted(words, key=lambda word: word.start) for words in heard]

    def _by_language(self, windows: Sequence[Indexes]) -> list[list[WindowWord]]:
        """A window that holds several languages is heard as a window for each."""
        sound = self._encode(windows)
        # By language, and by whether they are whole windows, which need not be encoded again.
        groups: defaultdict[tuple[str, bool], dict[int, Indexes]] = defaultdict(dict)
        for row, divided in enumerate(self._languages.divided(windows, sound)):
            for language, places in divided.items():
                if self._speech.sound.speech[windows[row][places]].sum() >= _SYLLABLE:
                    groups[language, len(divided) == 1][row] = places
        heard: list[list[WindowWord]] = [[] for _ in windows]
        for (language, are_whole), some in groups.items():
            parts = [windows[row][places] for row, places in some.items()]
            found = self._guided(parts, rows_of(sound, list(some)) if are_whole else self._encode(parts), language)
            for (row, places), words in zip(some.items(), found, strict=True):
                heard[row] += _placed(words, places)
        return [sorted(words, key=lambda word: word.start) for words in heard]

    def _guided(self, windows: Sequence[Indexes], sound: Encoded, language: str) -> list[list[WindowWord]]:
        """A window in which a known name seems misheard is decoded again, with the name in the prompt."""
        spell, audible = self._whisper.vocabulary.spell, list(map(self._audible, windows))
        decoded = self._whisper.decode(sound, language)
        heard = [spoken_words(tokens, spell, language, flags) for tokens, flags in zip(decoded, audible, strict=True)]
        if misheard := {row: names for row, words in enumerate(heard) if (names := self._guide.misheard(words))}:
            decoded = self._whisper.decode(rows_of(sound, list(misheard)), language, for_prompt([*misheard.values()]))
            for (row, names), tokens in zip(misheard.items(), decoded, strict=True):
                heard[row] = with_names(heard[row], spoken_words(tokens, spell, language, audible[row]), names)
        return heard

    def _encode(self, windows: Sequence[Indexes]) -> Encoded:
        return self._whisper.encode([self._speech.samples(frames) for frames in windows])

    def _gaps(self, words: Sequence[WindowWord], frames: Indexes) -> Iterator[tuple[int, int]]:
        for start, end in dropped(words, self._audible(frames) & self._speech.sound.speech[frames]):
            # Hearing the same window again would give the same.
            yield from pairwise((start, end) if end - start < len(frames) else (start, end // 2, end))

    def _audible(self, frames: Indexes) -> Flags:
        level = self._speech.sound.level[frames]
        audible: Flags = level > np.quantile(level, 0.9) - _INAUDIBLE
        return audible


def _placed(words: Sequence[WindowWord], places: Indexes) -> list[WindowWord]:
    """Each word is placed by its middle, so that it cannot stretch across sound that its window leaves out."""
    middles = [min(len(places) - 1, (word.start + word.end) // 2) for word in words]
    shifts = [int(places[middle] - middle) for middle in middles]
    return [replace(w, start=int(w.start + by), end=int(w.end + by)) for w, by in zip(words, shifts, strict=True)]


def _in_recording(heard: Sequence[WindowWord], frames: Indexes) -> list[Word]:
    words = _placed(heard, frames)
    for word, following in pairwise(words):
        if runs_on(word.text, following.text):
            # Only their times say whether a space comes between them.
            touches = not following.spaced and following.start - word.end < _BREATH
            word.end = max(word.start, following.start if touches else min(word.end, following.start - 1))
    return [Word(word.start / FRAME_RATE, word.end / FRAME_RATE, word.text, word.doubtful) for word in words]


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
