"""Which broadcasts are held out together."""

import random
from collections import defaultdict
from collections.abc import Sequence

from newsdesk.core.broadcast import Broadcast


def date_groups(broadcasts: Sequence[Broadcast]) -> list[list[int]]:
    """The indexes of each date's broadcasts, which share stories and clips. An undated broadcast stands alone."""
    groups: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for index, broadcast in enumerate(broadcasts):
        groups[(broadcast.date, "") if broadcast.date else ("", broadcast.id)].append(index)
    return [groups[key] for key in sorted(groups)]


def folds_by_date(broadcasts: Sequence[Broadcast], most: int = 5, seed: int = 0) -> list[list[int]]:
    """The indexes held out in each of at most `most` folds of about equal size. A date is never divided."""
    groups = date_groups(broadcasts)
    random.Random(seed).shuffle(groups)
    folds: list[list[int]] = [[] for _ in range(min(most, len(groups)))]
    for group in sorted(groups, key=len, reverse=True):
        min(folds, key=len).extend(group)
    return sorted(map(sorted, folds))
