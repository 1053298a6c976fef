"""Airtime by group, and how much of it has been coded."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from newsdesk.core.variables import Variables
from newsdesk.evaluation.statistics.turns import (
    BROADCAST,
    ESTIMATED,
    MODEL,
    TIED,
    Level,
    Selection,
    Turns,
    is_value,
    wording,
)
from newsdesk.text.english import capitalised


class Group(NamedTuple):
    levels: tuple[Level, ...]
    seconds: float
    # Of the coded time, so 0 for a group that lacks a value.
    share: float
    turns: int
    median_seconds: float
    # The seconds that are here by a label of the model's.
    model_seconds: float = 0.0

    def texts(self, by: Sequence[str], variables: Variables, with_model: bool) -> list[str]:
        """To go under `headings`."""
        names = (" ".join(wording(*pair, variables).split()) for pair in zip(by, self.levels, strict=True))
        share = f"{self.share:.1%}" if all(map(is_value, self.levels)) else "–"
        texts = [*names, time_text(self.seconds), share, f"{self.turns:,}", time_text(self.median_seconds)]
        return [*texts, share_text(self.model_seconds, self.seconds)] if with_model else texts


class Coverage(NamedTuple):
    """Of the selected turns. All but the first two are seconds, and the next three add up to their airtime."""

    broadcasts: int
    turns: int
    coded: float
    uncoded: float
    no_story: float
    # Of the coded time.
    by_model: float
    # Of the uncoded time.
    tied: float
    estimated: float
    # Not selected only because what they are selected by is uncoded.
    unselectable: float

    @property
    def seconds(self) -> float:
        return self.coded + self.uncoded + self.no_story


def headings(by: Sequence[str], with_model: bool) -> list[str]:
    figures = ["Airtime", "Share", "Turns", "Median turn", *(["The model's"] if with_model else [])]
    return [*map(capitalised, by), *figures]


def groups(turns: Turns, by: Sequence[str], selection: Selection) -> list[Group]:
    """In the order of the first name's levels, then of the second's."""
    mask = turns.selected(selection)
    if not len(rows := np.flatnonzero(mask)):
        return []
    ranks = np.empty((len(by), len(rows)), np.intp)
    for place, name in enumerate(by):
        factor, ranked = turns.factor(name), turns.ranked(name, mask)
        rank_by_code = np.zeros(len(factor.levels), np.intp)
        rank_by_code[ranked] = np.arange(len(ranked))
        ranks[place] = rank_by_code[factor.codes[rows]]
    order = np.lexsort((turns.seconds[rows], *ranks[::-1]))
    starts = np.flatnonzero(np.diff(ranks[:, order], prepend=-1).any(axis=0))
    rows = rows[order]
    seconds, counts, firsts = turns.seconds[rows], np.diff(starts, append=len(rows)), rows[starts]
    totals = np.add.reduceat(seconds, starts)
    medians = (seconds[starts + (counts - 1) // 2] + seconds[starts + counts // 2]) / 2
    by_model = np.add.reduceat(seconds * turns.from_origin([*by, *selection.where], MODEL)[rows], starts)
    coded = totals * ~(turns.having(by, None) | turns.having(by, ""))[firsts]
    levels = ([each.levels[code] for code in each.codes[firsts].tolist()] for each in map(turns.factor, by))
    figures = totals.round(3), coded / (coded.sum() or 1), counts, medians.round(4), by_model.round(3)
    return list(map(Group, zip(*levels, strict=True), *(each.tolist() for each in figures)))


def coverage(turns: Turns, by: Sequence[str], selection: Selection) -> Coverage:
    mask = turns.selected(selection)
    no_story = mask & turns.having(by, "")
    uncoded = mask & turns.having(by, None) & ~no_story
    coded = mask & ~uncoded & ~no_story
    possible = selection._replace(where={name: [*levels, None] for name, levels in selection.where.items()})
    parts = (
        coded,
        uncoded,
        no_story,
        coded & turns.from_origin([*by, *selection.where], MODEL),
        uncoded & turns.from_origin(by, TIED),
        mask & turns.having([ESTIMATED], True),
        turns.selected(possible) & ~mask,
    )
    broadcasts = int(np.count_nonzero(np.bincount(turns.factor(BROADCAST).codes[mask])))
    return Coverage(broadcasts, int(mask.sum()), *(round(float(turns.seconds[part].sum()), 3) for part in parts))


def time_text(seconds: float) -> str:
    """As 8.4 s, 12 min 30 s or 3 h 05 min."""
    if seconds < 59.95:
        return f"{seconds:.1f} s".replace(".0 ", " ")
    if (whole := round(seconds)) < 3600:
        return f"{whole // 60} min {whole % 60:02} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes:02} min"


def share_text(part: float, whole: float = 1.0) -> str:
    """Never 0% for something, nor 100% for less than all."""
    share = part / whole if whole else 0.0
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 - 1e-9 else f"{share:.0%}"
