"""The multiple-choice knapsack: at most one item of each group, for the most worth in the room."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

import numpy as np

# Time is counted in so many steps, whatever the room, so the work grows only with the number of items.
_STEPS = 600


class Item(Protocol):
    @property
    def worth(self) -> float: ...

    @property
    def seconds(self) -> float: ...


AnyItem = TypeVar("AnyItem", bound=Item)


def best_choice(
    groups: Sequence[Sequence[AnyItem]], room: float, enough: float = 0.0, shortfall_cost: float = 0.0
) -> list[AnyItem]:
    """The items chosen, in the order of their groups. Their seconds never add up to more than `room`.

    Each second by which they fall short of `enough` takes `shortfall_cost` from their worth.
    """
    if room <= 0:
        return []
    # For each number of steps, the best choice that takes about so many: its worth, and its exact seconds.
    worth, seconds = np.full(2 * _STEPS + 1, -np.inf), np.zeros(2 * _STEPS + 1)
    # The first half is padding, where an item that is too long looks for what came before it.
    worth[_STEPS] = 0
    cells, tables = np.arange(_STEPS, 2 * _STEPS + 1), []
    for group in groups:
        items = [item for item in group if item.seconds <= room]
        gains, lengths = np.array([(0.0, 0.0), *((item.worth, item.seconds) for item in items)]).T
        steps = np.rint(lengths / room * _STEPS).astype(int)
        before = cells[:, None] - steps
        totals = np.where(seconds[before] + lengths <= room, worth[before] + gains, -np.inf)
        picks = totals.argmax(axis=1)
        origins = cells - steps[picks]
        worth[cells], seconds[cells] = totals.max(axis=1), seconds[origins] + lengths[picks]
        tables.append((items, picks, origins))
    chosen, cell = [], int((worth - shortfall_cost * np.maximum(0, enough - seconds)).argmax())
    for items, picks, origins in reversed(tables):
        if pick := picks[cell - _STEPS]:
            chosen.append(items[pick - 1])
        cell = origins[cell - _STEPS]
    return chosen[::-1]
