"""Which broadcasts are held out together."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.models.arrays import Array

# The fold of a broadcast that has no reviewed rows.
NO_FOLD = -1


def folds_by_date(broadcasts: Sequence[Broadcast], most: int = 5, seed: int = 0) -> list[list[int]]:
    """The indexes held out in each of at most `most` folds of about equal size.

    One date's broadcasts share stories and clips, so they are never divided. An undated broadcast stands alone.
    """
    by_date: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for index, broadcast in enumerate(broadcasts):
        by_date[(broadcast.day, "") if broadcast.day else ("", broadcast.id)].append(index)
    # Each date has its own place in the order, so a new one moves only the dates at the edges of the folds.
    groups = [by_date[key] for key in sorted(by_date, key=lambda key: random.Random(repr((seed, key))).random())]
    count, ends, edges = min(most, len(groups)), np.cumsum([0, *map(len, groups)]), [0]
    for fold in range(1, count + 1):
        nearest = int(np.abs(ends - len(broadcasts) * fold / count).argmin())
        edges.append(min(max(nearest, edges[-1] + 1), len(groups) - count + fold))
    return sorted(sorted(chain(*groups[first:stop])) for first, stop in pairwise(edges))


def row_folds(broadcasts: Sequence[Broadcast], reviewed: Sequence[Array], most: int, seed: int = 0) -> Array:
    """The fold of each row: by date, by broadcast if there is one date, and by stretches if there is one broadcast.

    `reviewed` says, for each broadcast, which of its rows have a label.
    """
    labelled = [index for index, each in enumerate(reviewed) if each.any()]
    folds = folds_by_date([broadcasts[index] for index in labelled], most, seed)
    if len(folds) == 1:
        folds = folds_by_date([replace(broadcasts[index], date=None) for index in labelled], most, seed)
    rows = [np.full(len(each), NO_FOLD) for each in reviewed]
    for fold, members in enumerate(folds):
        for index in (labelled[member] for member in members):
            so_far = np.cumsum(reviewed[index])
            rows[index][:] = fold if len(folds) > 1 else np.maximum(so_far - 1, 0) * most // so_far[-1]
    return np.concatenate(rows)
