"""Whether two broadcasts of one name are the same programme. Only their sound, words and times can say."""

from bisect import bisect_left
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from newsdesk.audio.fingerprint import same_recording
from newsdesk.core.broadcast import Broadcast, Turn, Word
from newsdesk.text.tokens import words_of
from newsdesk.transcripts.words import middle

Hashes = NDArray[np.int64]

# Turns that run on for longer than this after a recording belong to another, or it is cut short.
OVERRUN_SECONDS = 5.0
# A corrected transcript keeps at least this share of its words in their phrases. Another day's keeps about a quarter.
_SHARED_WORDS = 0.7
_PHRASE_WORDS = 3
# A text this short has too few longer phrases to survive a correction.
_SHORT_TEXT_WORDS, _SHORT_PHRASE_WORDS = 50, 2
# Hourly bulletins repeat most of their script, but each has a passage of its own: this share, within these bounds.
_PASSAGE_SHARE, _PASSAGE_WORDS, _SHARED_IN_OWN_PASSAGE = 1 / 8, (8, 60), 0.2
_SAMPLED_PHRASES = 100
_SAME_EDGE_SECONDS = 0.25
# Turns of this many different lengths do not coincide by chance.
_TELLING_LENGTHS = 20
# The most silence between one file's last turn and the first of a file that carries on from it.
_HANDOVER_SECONDS = 30.0


class Identity:
    """What is compared of a broadcast. It is worth keeping, since a project may hold a thousand of one name."""

    def __init__(self, broadcast: Broadcast) -> None:
        self._head, self._duration = broadcast.with_turns(()), broadcast.duration
        self.date = broadcast.date
        self._edges = sorted({edge for turn in broadcast.turns for edge in (turn.start, turn.end)})
        self._timed = not any(turn.estimated for turn in broadcast.turns)
        self._turns = [Word(turn.start, turn.end, turn.text) for turn in broadcast.turns]
        self._text = " ".join(turn.text for turn in broadcast.turns).strip()

    def matches(self, other: "Identity", *, any_date: bool = False) -> bool:
        ours, theirs = self._head, other._head
        if ours.fingerprint and theirs.fingerprint:
            return same_recording(ours, theirs)
        # Most formats hold the day alone.
        is_alike = ours.date in (theirs.date, theirs.day) or theirs.date == ours.day
        if ours.date and theirs.date and not (is_alike or any_date):
            return False
        if self._text and self._text == other._text:
            return True
        if self._is_continued_by(other) or other._is_continued_by(self):
            return True
        if len(self._words) and len(other._words):
            alike = self._edges == other._edges and self._has_telling_times()
            return self._has_the_words_of(other, _SHARED_WORDS / 2 if alike else _SHARED_WORDS)
        if self._edges and other._edges:
            return self._has_the_times_of(other)
        # Turns and a bare recording have only their names and lengths to compare.
        return ours.id == theirs.id and self._fits_the_sound_of(other) and other._fits_the_sound_of(self)

    def _is_continued_by(self, other: "Identity") -> bool:
        """As when two people each hand in their own half. Any turns that both have must match."""
        if not (self._edges and other._edges and self._timed and other._timed):
            return False
        start, end = other._edges[0], self._duration
        if not (self._edges[0] + end) / 2 < start < end + _HANDOVER_SECONDS or other._duration <= end:
            return False
        shared = [
            Broadcast("", tuple(Turn(t.start, t.end, text=t.text) for t in side._turns if start < middle(t) < end))
            for side in (self, other)
        ]
        return is_same_broadcast(*shared)

    def _has_telling_times(self) -> bool:
        return len({round(turn.duration, 1) for turn in self._turns}) >= _TELLING_LENGTHS

    def _fits_the_sound_of(self, other: "Identity") -> bool:
        sound = other._head.fingerprint
        return not (sound and self._timed and self._duration > sound.seconds + OVERRUN_SECONDS)

    def _has_the_times_of(self, other: "Identity") -> bool:
        fewer, more = sorted((self._edges, other._edges), key=len)
        near = (bisect_left(more, t - _SAME_EDGE_SECONDS) < bisect_left(more, t + _SAME_EDGE_SECONDS) for t in fewer)
        chance = min(0.8, 2 * _SAME_EDGE_SECONDS * len(more) / (more[-1] or 1))
        return sum(near) / len(fewer) > (1 + chance) / 2

    def _has_the_words_of(self, other: "Identity", least: float) -> bool:
        short, long = sorted((self, other), key=lambda each: len(each._words))
        if (count := len(short._words)) < _SHORT_TEXT_WORDS:
            size = min(count, _SHORT_PHRASE_WORDS)
        else:
            size = _PHRASE_WORDS
            # A sample rules most pairs out at once.
            known = long._sorted_phrases
            if (known.take(known.searchsorted(short._sample), mode="clip") == short._sample).mean() < least / size:
                return False
        ours, theirs = _phrases(short._words, size), _phrases(long._words, size)
        # For each word of each text, whether it is in a phrase that the other has too.
        shared = [np.convolve(np.isin(one, two), np.ones(size)) > 0 for one, two in ((ours, theirs), (theirs, ours))]
        return bool(shared[0].mean() >= least and (least < _SHARED_WORDS or not all(map(_has_own_passage, shared))))

    @cached_property
    def _words(self) -> Hashes:
        return _hashed_words(self._text)

    @cached_property
    def _sorted_phrases(self) -> Hashes:
        return np.sort(_phrases(self._words, _PHRASE_WORDS))

    @cached_property
    def _sample(self) -> Hashes:
        return _phrases(self._words, _PHRASE_WORDS)[:: max(1, len(self._words) // _SAMPLED_PHRASES)].copy()


@lru_cache(maxsize=2)
def _hashed_words(text: str) -> Hashes:
    return np.fromiter(map(hash, words_of(text)), np.int64)


def _phrases(words: Hashes, size: int) -> Hashes:
    """A hash of each run of that many words."""
    return np.asarray(np.lib.stride_tricks.sliding_window_view(words, size) @ 1_000_003 ** np.arange(size))


def _has_own_passage(shared: NDArray[np.bool_]) -> bool:
    length = int(np.clip(_PASSAGE_SHARE * len(shared), *_PASSAGE_WORDS))
    counts = np.convolve(shared, np.ones(length), "valid")
    return bool(len(shared) >= length and counts.min() < _SHARED_IN_OWN_PASSAGE * length)


def is_same_broadcast(one: Broadcast, other: Broadcast) -> bool:
    return Identity(one).matches(Identity(other))
