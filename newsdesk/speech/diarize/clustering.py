"""Grouping and smoothing."""

from collections.abc import Callable

import numpy as np

from newsdesk.speech.arrays import Indexes, Numbers


def agglomerate(affinity: Numbers, merge: Callable[[int, int, Indexes], Numbers]) -> Indexes:
    """Each item's group, after merging the closest pair for as long as any affinity is positive.

    `merge(kept, gone, others)` pools two groups and returns the affinity of the result to the other groups.
    `affinity` is used up. Remembering each group's best partner keeps the time near the square of their number.
    """
    groups = np.arange(len(affinity))
    np.fill_diagonal(affinity, -np.inf)
    partner = affinity.argmax(axis=1)
    alive = np.ones(len(groups), bool)
    while (best := affinity[np.arange(len(groups)), partner]).max() > 0:
        kept = int(best.argmax())
        gone = int(partner[kept])
        groups[groups == gone] = kept
        alive[gone] = False
        others = np.setdiff1d(np.flatnonzero(alive), kept, assume_unique=True)
        affinity[gone] = affinity[:, gone] = -np.inf
        affinity[kept, others] = affinity[others, kept] = merge(kept, gone, others)
        stale = alive & ((partner == kept) | (partner == gone) | (affinity[:, kept] > best))
        partner[stale] = affinity[stale].argmax(axis=1)
    return np.unique(groups, return_inverse=True)[1]


def best_path(scores: Numbers, switch_cost: float) -> Indexes:
    """The column for each row that gives the highest total, less `switch_cost` for each change (Viterbi)."""
    totals = scores.astype(float)
    for step in range(1, len(totals)):
        totals[step] += np.maximum(totals[step - 1], totals[step - 1].max() - switch_cost)
    path: Indexes = totals.argmax(axis=1)
    for step in range(len(totals) - 2, -1, -1):
        if totals[step, path[step + 1]] >= totals[step, path[step]] - switch_cost:
            path[step] = path[step + 1]
    return path
