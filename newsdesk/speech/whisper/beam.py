"""Beam search over one window, whose hypotheses share a single cache in the decoder.

Each step appends the hypotheses' latest tokens to that cache, and a mask shows each only its own ancestors. So nothing
is copied when they branch, and the window's sound, the bulk of the work, is read once for them all.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from newsdesk.core.softmax import log_softmax
from newsdesk.speech.arrays import Floats

WIDTH = 3
# A hypothesis whose log probability falls this far behind the best is given up.
_MARGIN = 4.0
_LONGEST_LOOP = 24


class Hypothesis(Struct, frozen=True):
    tokens: tuple[int, ...] = ()
    log_probs: tuple[float, ...] = ()
    # Where in the window the decoder looked, in steps of 20 ms: before the tokens, for each, and for the end.
    attention: tuple[Floats, ...] = ()
    score: float = 0.0
    # The places in the cache of the prompt and of the tokens that have been fed back.
    slots: tuple[int, ...] = ()

    @property
    def mean_score(self) -> float:
        return self.score / (len(self.tokens) + 1)

    def extended(self, token: int, log_prob: float, looked: Floats) -> "Hypothesis":
        tokens, log_probs = (*self.tokens, token), (*self.log_probs, log_prob)
        return Hypothesis(tokens, log_probs, (*self.attention, looked), self.score + log_prob, self.slots)

    def shortened(self, surplus: int) -> "Hypothesis":
        kept = len(self.tokens) - surplus
        return Hypothesis(self.tokens[:kept], self.log_probs[:kept], self.attention[: kept + 2], self.score)


class Beam:
    def __init__(self, start: Hypothesis, end_token: int, most_tokens: int) -> None:
        # Best first. Empty once the search is over.
        self.live = [start]
        self._finished: list[Hypothesis] = []
        self._end_token, self._most_tokens = end_token, most_tokens

    @property
    def best(self) -> Hypothesis:
        return max(self._finished, key=lambda hypothesis: hypothesis.mean_score)

    def advance(self, logits: Floats, attention: Floats) -> None:
        """Extend the live hypotheses, given a row of each array for each."""
        extended = []
        for parent, row, looked in zip(self.live, logits, attention, strict=False):
            # Tokens further down add nothing that matters to the sum.
            likely = np.flatnonzero(row > row.max() - 2 * _MARGIN)
            log_probs = log_softmax(row[likely])
            best = np.argsort(-log_probs)[:WIDTH]
            extended += [parent.extended(int(likely[i]), float(log_probs[i]), looked) for i in best]
        extended.sort(key=lambda hypothesis: -hypothesis.score)
        self.live = []
        for hypothesis in extended[:WIDTH]:
            if hypothesis.score < extended[0].score - _MARGIN:
                break
            ended = hypothesis.tokens[-1] == self._end_token or len(hypothesis.tokens) > self._most_tokens
            if surplus := 1 if ended else looping_tail(hypothesis.tokens):
                self._finished.append(hypothesis.shortened(surplus))
                if hypothesis is extended[0]:
                    break
            else:
                self.live.append(hypothesis)


def looping_tail(tokens: Sequence[int]) -> int:
    """How many of the last tokens only repeat a phrase, more often than people do; 0 if they do not."""
    for period in range(1, min(_LONGEST_LOOP, len(tokens) // 3) + 1):
        if tokens[-1] == tokens[-1 - period]:
            repeated = period * max(2, -(-12 // period))
            if tokens[-repeated:] == tokens[-repeated - period : -period]:
                return repeated
    return 0
