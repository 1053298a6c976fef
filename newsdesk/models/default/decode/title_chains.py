"""Finds the best chains of words, given scores for a chain's first word, each of its steps, and its last word."""

import numpy as np

from newsdesk.models.arrays import Array

# In words: the longest chain, and the longest step.
MOST_WORDS, REACH = 9, 20
IMPOSSIBLE = -1e4
# So many chains are found, of those that score within this much of the best.
_CHAINS, _MARGIN = 150, 16


def step_origins(sentence: Array) -> tuple[Array, Array]:
    """For each word, those from which a step may come, nearest first, and whether each is in the same sentence."""
    origins = np.arange(len(sentence))[:, None] - np.arange(1, REACH + 1)
    return origins.clip(0), (origins >= 0) & (sentence[origins.clip(0)] == sentence[:, None])


def best_chains(first: Array, steps: Array, last: Array, origins: Array) -> tuple[Array, Array]:
    """For each of them, whether it keeps each word, and its score."""
    # Viterbi's search: the best score of a word with so many before it, and by how much each step to it falls short.
    best, shortfalls = [first], [np.broadcast_to(IMPOSSIBLE * (np.arange(REACH) > 0), steps.shape)]
    for _ in range(MOST_WORDS - 1):
        reached = best[-1][origins] + steps
        best.append(reached.max(1))
        shortfalls.append(reached - best[-1][:, None])
    # Chains then grow backwards. One that is whole stays at its first word.
    word, before, scores = _highest(np.stack(best, 1) + last)
    kept, shortfall = word[:, None] == np.arange(len(first)), np.stack(shortfalls)
    while before.any():
        row, step, scores = _highest(scores[:, None] + shortfall[before, word])
        kept, word, before = kept[row], word[row] - (step + 1) * (before[row] > 0), np.maximum(before[row] - 1, 0)
        kept[np.arange(len(kept)), word] = True
    return kept, scores


def _highest(scores: Array) -> tuple[Array, Array, Array]:
    """Their rows, columns and values."""
    flat = scores.ravel()
    top = np.flatnonzero(flat > max(IMPOSSIBLE / 2, flat.max() - _MARGIN))
    if len(top) > _CHAINS:
        top = top[np.argpartition(flat[top], -_CHAINS)[-_CHAINS:]]
    rows, columns = np.divmod(top, scores.shape[1])
    return rows, columns, flat[top]
