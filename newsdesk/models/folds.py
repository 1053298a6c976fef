"""Which broadcasts are held out together."""

import random
from collections import defaultdict
from collections.abc import Sequence

from newsdesk.core.broadcast import Broadcast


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
