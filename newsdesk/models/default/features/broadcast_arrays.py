"""A broadcast as arrays: its speakers, sentences and words. Labels and speakers' names are left behind."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from newsdesk.core.broadcast import Broadcast, Word
from newsdesk.models.arrays import Array
from newsdesk.models.default.features.columns import Ranges, directions, group_maxima, group_means, shifted
from newsdesk.models.default.features.ngrams import word_hashes
from newsdesk.models.default.features.terms import TermUses
from newsdesk.models.encoder.stored import sentence_vectors
from newsdesk.models.encoder.weights import WIDTH
from newsdesk.text.tokens import words_of
from newsdesk.transcripts.words import timed_sentences

# In seconds: the least that any stretch weighs, and the silence that is a break in the programme.
INSTANT, BREAK = 0.1, 30
# A speaker who has been silent for so many seconds comes back in another item.
AWAY = 150
# Transcripts' shorter pauses are artefacts of their timing, and longer ones say no more.
TELLING_PAUSES = (3, 60)
# One speaker's turns that lie closer than this are one run, however the transcript cut it.
REJOIN_SECONDS = 5.0
# The lengths of programme, in seconds, that the models tell apart.
_DURATIONS = (180, 3600)
_WORDED_SHARE = 0.6
# As the share of turns that continue a run rises from one to the other, the cuts stop meaning anything.
_CUT_SHARES = (0.3, 0.5)
# A longer pause between two of a speaker's turns explains the cut.
_CUT_SECONDS = 1.0
# A sentence of this many words says half as much as a long one.
_FEW_WORDS = 4


def has_words(broadcast: Broadcast) -> bool:
    """Whether enough is transcribed for the words to count. A recogniser may be only part of the way through."""
    worded = sum(turn.duration + INSTANT for turn in broadcast.turns if turn.text)
    return worded > _WORDED_SHARE * sum(turn.duration + INSTANT for turn in broadcast.turns)


class Stretches:
    """Consecutive stretches of a broadcast: their times, and the range `first:last` of each one's words."""

    def __init__(self, start: Sequence[float] | Array, end: Sequence[float] | Array, edges: Array) -> None:
        self.start, self.end = np.array(start, float), np.array(end, float)
        self.first, self.last = self.whole = Ranges(edges[:-1], edges[1:])
        self.seconds = np.maximum(self.end - self.start, 0)
        self.length = np.log1p(self.seconds)
        self.words = self.last - self.first
        self.gap_before = np.maximum(self.start - shifted(np.maximum.accumulate(self.end), 1, self.start[0]), 0)
        self.gap_after = shifted(self.gap_before, -1)

    def __len__(self) -> int:
        return len(self.start)

    def head(self, words: int) -> Ranges:
        return Ranges(self.first, np.minimum(self.first + words, self.last))

    def tail(self, words: int) -> Ranges:
        return Ranges(np.maximum(self.last - words, self.first), self.last)

    def lead_in(self, words: int) -> Ranges:
        """The last words of the stretch before."""
        return Ranges(np.maximum(self.first - words, shifted(self.first, 1)), self.first)

    def lead_out(self, words: int) -> Ranges:
        """The first words of the stretch after."""
        return Ranges(self.last, np.minimum(self.last + words, shifted(self.last, -1)))


class BroadcastArrays:
    """A broadcast with at least one turn, at three grains.

    `turns` are as given. Speaker `runs` rejoin a speaker's consecutive turns, so that roles and stories come out the
    same however those were cut. `sentences` divide the turns; unless `worded`, each turn is one sentence.
    """

    def __init__(self, broadcast: Broadcast, worded: bool) -> None:
        self.broadcast, self.worded = broadcast, worded
        turns = broadcast.turns
        parts = [(timed_sentences(turn) if worded else []) or [Word(turn.start, turn.end, "")] for turn in turns]
        pieces = [sentence for part in parts for sentence in part]
        self.texts = [piece.text for piece in pieces]
        spoken = [words_of(text) for text in self.texts]
        self.words = [word for sentence in spoken for word in sentence]
        edges = np.cumsum([0, *map(len, spoken)])
        self.sentences = Stretches([piece.start for piece in pieces], [piece.end for piece in pieces], edges)

        sentence_edges = np.cumsum([0, *map(len, parts)])
        self.opening_sentence = sentence_edges[:-1]
        self.turn_of_sentence = np.repeat(np.arange(len(turns)), np.diff(sentence_edges))
        self.turns = Stretches([turn.start for turn in turns], [turn.end for turn in turns], edges[sentence_edges])
        self.duration = max(1.0, float(self.turns.end.max() - self.turns.start[0]))
        self.length = float(np.log(np.clip(self.duration, *_DURATIONS)))

        # Turns without a speaker could be anybody's, so each is its own.
        numbers: dict[object, int] = {}
        speaker = np.array([numbers.setdefault(turn.speaker or i, len(numbers)) for i, turn in enumerate(turns)])
        self.continues = (speaker == shifted(speaker, 1, -1)) & (self.turns.gap_before < REJOIN_SECONDS)
        opening_turn = np.flatnonzero(~self.continues)
        self.run_of_turn = np.cumsum(~self.continues) - 1
        self.run_of_sentence = self.run_of_turn[self.turn_of_sentence]
        self.opens_run = np.diff(self.run_of_sentence, prepend=-1) > 0
        self.speaker_of_turn, self.speaker_of_run = speaker, speaker[opening_turn]
        self.runs = Stretches(
            self.turns.start[opening_turn],
            np.maximum.reduceat(self.turns.end, opening_turn),
            np.append(self.turns.first[opening_turn], len(self.words)),
        )
        # Of each speaker.
        self.first_run = np.unique(self.speaker_of_run, return_index=True)[1]
        self.last_run = group_maxima(np.arange(len(self.runs)), self.speaker_of_run).astype(int)

    @cached_property
    def given_cuts(self) -> Array:
        """For each turn, how likely it is that its start was cut into a speaker's run on purpose.

        A few such cuts mark changes of story. Many mean that the turns were cut at every breath.
        """
        cuts = self.continues & (self.turns.gap_before < (_CUT_SECONDS if self.worded else REJOIN_SECONDS))
        return np.asarray(cuts * np.interp(self.continues.mean(), _CUT_SHARES, (1, 0)))

    @cached_property
    def vectors(self) -> Array:
        """What the encoder makes of each sentence."""
        return sentence_vectors(self.broadcast.id, self.texts)

    @cached_property
    def embeddings(self) -> Array:
        """Each sentence's meaning, as a vector whose length nears 1 as the sentence has more words."""
        substance = self.sentences.words / (self.sentences.words + _FEW_WORDS)
        return np.asarray(directions(self.vectors[:, -WIDTH:].astype(np.float32)) * substance[:, None], np.float32)

    @cached_property
    def terms(self) -> TermUses:
        return TermUses(self.words)

    @cached_property
    def hashes(self) -> Array:
        return word_hashes(self.words)

    def turn_means(self, values: Array) -> Array:
        """The mean of a value of each sentence over each turn."""
        return group_means(values, self.turn_of_sentence, self.sentences.seconds + INSTANT)
