"""Which broadcasts are held out together."""

import random
from collections import defaultdict
from collections.abc import Sequence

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
    groups = [by_date[key] for key in sorted(by_date)]
    random.Random(seed).shuffle(groups)
    folds: list[list[int]] = [[] for _ in range(min(most, len(groups)))]
    for group in sorted(groups, key=len, reverse=True):
        min(folds, key=len).extend(group)
    return sorted(map(sorted, folds))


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
