"""Whether two broadcasts of one name are the same programme. Only their sound, words and times can say."""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from newsdesk.audio.fingerprint import same_recording
from newsdesk.core.broadcast import Broadcast
from newsdesk.text.tokens import words_of

# Turns that run on for longer than this after a recording belong to another, or it is cut short.
OVERRUN_SECONDS = 5.0
# A corrected transcript keeps at least this share of its words in their phrases. Another day's keeps about a quarter.
_SHARED_WORDS = 0.7
_PHRASE_WORDS = 3
# A text this short has too few longer phrases to survive a correction.
_SHORT_TEXT_WORDS, _SHORT_PHRASE_WORDS = 50, 2
# Hourly bulletins repeat most of their script, but each has a passage of its own.
_PASSAGE_WORDS, _SHARED_IN_OWN_PASSAGE = 60, 0.2
_SAMPLED_PHRASES = 100
_SAME_EDGE_SECONDS = 0.25


class Identity:
    """What is compared of a broadcast, kept small since a project may hold a thousand of one name."""

    def __init__(self, broadcast: Broadcast) -> None:
        self._head, self._duration = broadcast.with_turns(()), broadcast.duration
        self._edges = sorted({edge for turn in broadcast.turns for edge in (turn.start, turn.end)})
        self._timed = not any(turn.estimated for turn in broadcast.turns)
        self._hashed: dict[int, tuple[NDArray[np.int64], NDArray[np.int64]]] = {}
        self._words = np.array([hash(word) for turn in broadcast.turns for word in words_of(turn.text)], np.int64)

    def matches(self, other: "Identity") -> bool:
        ours, theirs = self._head, other._head
        if ours.fingerprint and theirs.fingerprint:
            return same_recording(ours, theirs)
        if ours.date and theirs.date and ours.date != theirs.date:
            return False
        if len(self._words) and len(other._words):
            return self._has_the_words_of(other)
        if self._edges and other._edges:
            return self._has_the_times_of(other)
        # Turns and a bare recording have only their names and lengths to compare.
        return ours.id == theirs.id and self._fits_the_sound_of(other) and other._fits_the_sound_of(self)

    def _fits_the_sound_of(self, other: "Identity") -> bool:
        sound = other._head.fingerprint
        return not (sound and self._timed and self._duration > sound.seconds + OVERRUN_SECONDS)

    def _has_the_times_of(self, other: "Identity") -> bool:
        fewer, more = sorted((self._edges, other._edges), key=len)
        near = (bisect_left(more, t - _SAME_EDGE_SECONDS) < bisect_left(more, t + _SAME_EDGE_SECONDS) for t in fewer)
        chance = min(0.8, 2 * _SAME_EDGE_SECONDS * len(more) / (more[-1] or 1))
        return sum(near) / len(fewer) > (1 + chance) / 2

    def _has_the_words_of(self, other: "Identity") -> bool:
        short, long = sorted((self, other), key=lambda each: len(each._words))
        size = min(len(short._words), _SHORT_PHRASE_WORDS) if len(short._words) < _SHORT_TEXT_WORDS else _PHRASE_WORDS
        # A sample rules most pairs out at once.
        phrases = short._phrases(size)
        if long._has(phrases[:: max(1, len(phrases) // _SAMPLED_PHRASES)], size).mean() < _SHARED_WORDS / size:
            return False
        shared = [
            np.convolve(second._has(first._phrases(size), size), np.ones(size)) > 0
            for first, second in ((short, long), (long, short))
        ]
        own_passages = [
            len(words) >= _PASSAGE_WORDS
            and np.convolve(words, np.ones(_PASSAGE_WORDS), "valid").min() < _SHARED_IN_OWN_PASSAGE * _PASSAGE_WORDS
            for words in shared
        ]
        return bool(shared[0].mean() >= _SHARED_WORDS and not all(own_passages))

    def _phrases(self, size: int) -> NDArray[np.int64]:
        """A hash of each run of that many words."""
        if size not in self._hashed:
            runs = np.lib.stride_tricks.sliding_window_view(self._words, size) @ (1_000_003 ** np.arange(size))
            self._hashed[size] = runs, np.sort(runs)
        return self._hashed[size][0]

    def _has(self, phrases: NDArray[np.int64], size: int) -> NDArray[np.bool_]:
        self._phrases(size)
        known = self._hashed[size][1]
        return np.asarray(known.take(known.searchsorted(phrases), mode="clip") == phrases)


def is_same_broadcast(one: Broadcast, other: Broadcast) -> bool:
    return Identity(one).matches(Identity(other))
