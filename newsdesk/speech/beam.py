"""Beam search over one window, whose guesses share a single cache in the decoder.

Each step appends the guesses' latest tokens to that cache, and a mask shows each guess only its own ancestors. So
nothing is copied when guesses branch, and the window's sound, the bulk of the work, is read once for them all.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from newsdesk.speech.arrays import Floats

WIDTH = 3
# A guess whose log chance falls this far behind the best is given up.
_MARGIN = 4.0
_LONGEST_LOOP = 24


class Guess(Struct, frozen=True):
    tokens: tuple[int, ...] = ()
    log_chances: tuple[float, ...] = ()
    # Where in the window the decoder looked, in steps of 20 ms: before the tokens, for each, and for the end.
    attention: tuple[Floats, ...] = ()
    score: float = 0.0
    # The places in the cache of the prompt and of the tokens that have been fed back.
    slots: tuple[int, ...] = ()

    @property
    def mean_score(self) -> float:
        return self.score / (len(self.tokens) + 1)


class Beam:
    def __init__(self, start: Guess, end_token: int, most_tokens: int) -> None:
        # Best first. Empty once the search is over.
        self.live = [start]
        self._finished: list[Guess] = []
        self._end_token, self._most_tokens = end_token, most_tokens

    @property
    def best(self) -> Guess:
        return max(self._finished, key=lambda guess: guess.mean_score)

    def advance(self, logits: Floats, attention: Floats) -> None:
        """Extend the live guesses, given a row of each array for each."""
        options = []
        for guess, row, looked in zip(self.live, logits, attention, strict=False):
            # Tokens further down add nothing that matters to the sum.
            likely = np.flatnonzero(row > row.max() - 2 * _MARGIN)
            chances = log_softmax(row[likely])
            options += [(guess, int(likely[i]), float(chances[i]), looked) for i in np.argsort(-chances)[:WIDTH]]
        options.sort(key=lambda option: -option[0].score - option[2])
        floor = options[0][0].score + options[0][2] - _MARGIN
        self.live = []
        for rank, (guess, token, chance, looked) in enumerate(options[:WIDTH]):
            if (score := guess.score + chance) < floor:
                break
            tokens, chances_so_far, seen = (
                (*guess.tokens, token),
                (*guess.log_chances, chance),
                (*guess.attention, looked),
            )
            surplus = 1 if token == self._end_token or len(tokens) > self._most_tokens else looping_tail(tokens)
            if not surplus:
                self.live.append(Guess(tokens, chances_so_far, seen, score, guess.slots))
                continue
            kept = len(tokens) - surplus
            self._finished.append(Guess(tokens[:kept], chances_so_far[:kept], seen[: kept + 2], score))
            if rank == 0:
                break


def looping_tail(tokens: Sequence[int]) -> int:
    """How many of the last tokens only repeat a phrase, more often than people do; 0 if they do not."""
    for period in range(1, min(_LONGEST_LOOP, len(tokens) // 3) + 1):
        if tokens[-1] == tokens[-1 - period]:
            repeated = period * max(2, -(-12 // period))
            if tokens[-repeated:] == tokens[-repeated - period : -period]:
                return repeated
    return 0


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max()
    result: Floats = shifted - np.log(np.exp(shifted).sum())
    return result
