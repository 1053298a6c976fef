"""How far annotators agree, over what at least two of them reviewed."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby
from typing import Literal

import msgspec
from msgspec import Struct

from newsdesk.core.broadcast import Label, Turn
from newsdesk.core.variables import VARIABLES, Unit, Variable, folded, unit_rows
from newsdesk.evaluation.alpha import Alpha, Confusion, confusions, krippendorff_alpha
from newsdesk.evaluation.scoring.metrics import Counts, story_changes

# How often each pair of answers was given: the first annotator's, then the second's.
Contingency = Counter[tuple[Hashable, Hashable]]
# Those that one unit was given.
Values = tuple[Label, ...]
# Which of an annotator's own speakers or stories a turn is in, and its value.
_OwnUnit = tuple[Hashable, Label]


class Agreement(Struct, frozen=True):
    # Turns, or for stories the places between turns, that both reviewed.
    compared: int
    # None where there is nothing to compare, or (for kappa) where both only ever gave one answer.
    observed: float | None
    kappa: float | None
    # For stories alone: twice the boundaries that both set, over all the boundaries that either set.
    boundary_f1: float | None = None


class Reliability(Alpha, frozen=True):
    """Of one variable."""

    unit: Unit = Unit.TURN
    level: Literal["nominal", "interval"] = "nominal"
    # Of the labels that were given in blind mode, alone.
    blind: Alpha = msgspec.field(default_factory=Alpha)
    # For a closed variable.
    confusions: tuple[Confusion, ...] = ()


def answers(turns: Sequence[Turn], kind: str) -> list[Label | None]:
    """What an annotator said of each turn. Titles are free, so of stories it is whether another one starts."""
    return list(story_changes(turns)) if VARIABLES[kind].is_title else [turn.label(kind) for turn in turns]


def tally(first: Iterable[Label | None], second: Iterable[Label | None]) -> Contingency:
    return Counter(pair for pair in zip(first, second, strict=True) if None not in pair)


def agreement(table: Contingency, kind: str) -> Agreement:
    """Cohen's kappa is (observed - chance) / (1 - chance), with chance from each annotator's own shares."""
    total = table.total()
    if not total:
        return Agreement(0, None, None)
    firsts: Counter[Hashable] = Counter()
    seconds: Counter[Hashable] = Counter()
    for (first, second), count in table.items():
        firsts[first] += count
        seconds[second] += count
    observed = sum(count for (first, second), count in table.items() if first == second) / total
    chance = sum(count * seconds[answer] for answer, count in firsts.items()) / total**2
    kappa = (observed - chance) / (1 - chance) if chance < 1 else None
    starts = Counts(table[True, True], firsts[True], seconds[True])
    return Agreement(total, observed, kappa, starts.f1 if VARIABLES[kind].is_title and starts != Counts() else None)


def mean_agreement(pairs: Sequence[Agreement]) -> Agreement:
    """Over pairs of annotators, each weighted by how much it compared."""

    def mean(field: str) -> float | None:
        known = [(value, pair.compared) for pair in pairs if (value := getattr(pair, field)) is not None]
        return float(sum(value * n for value, n in known) / sum(n for _, n in known)) if known else None

    return Agreement(sum(pair.compared for pair in pairs), mean("observed"), mean("kappa"), mean("boundary_f1"))


def reliability(variable: Variable, units: Sequence[Values], blind: Sequence[Values]) -> Reliability:
    whole, alone = (krippendorff_alpha(each, is_number=variable.is_number) for each in (units, blind))
    level: Literal["nominal", "interval"] = "interval" if variable.is_number else "nominal"
    confused = confusions(units) if variable.values else ()
    return Reliability(
        **msgspec.structs.asdict(whole), unit=variable.unit, level=level, blind=alone, confusions=confused
    )


def shared_units(variable: Variable, views: Sequence[Sequence[Turn]]) -> list[Values]:
    """The values of each unit that at least two labelled. `views` are the same turns with each annotator's labels.

    Annotators cut their own stories, so each story is matched with those that it overlaps most. What is left over
    comes from a disputed start, and is not counted against this variable.
    """
    if variable.unit is Unit.TURN:
        return given_twice([_value(turn, variable) for turn in view] for view in views)
    seconds: defaultdict[tuple[_OwnUnit | None, ...], float] = defaultdict(float)
    for turn, *owns in zip(views[0], *(_own_units(variable, view) for view in views), strict=True):
        if len(owns) - owns.count(None) > 1:
            seconds[tuple(owns)] += turn.duration
    overlaps = sorted(seconds, key=seconds.__getitem__)
    longest = {(who, own): owns for owns in overlaps for who, own in enumerate(owns) if own}
    return [tuple(own[1] for own in owns if own) for owns in dict.fromkeys(longest.values())]


def given_twice(columns: Iterable[Sequence[Label | None]]) -> list[Values]:
    """From each annotator's answers, the values of each place that has at least two."""
    places = (tuple(value for value in values if value is not None) for values in zip(*columns, strict=True))
    return [values for values in places if len(values) > 1]


def _own_units(variable: Variable, turns: Sequence[Turn]) -> list[_OwnUnit | None]:
    """Turns that were labelled apart from the rest of their speaker's or their story's are a unit of their own."""
    values = [_value(turn, variable) for turn in turns]
    keys: list[Hashable] = [None] * len(turns)
    for number, rows in enumerate(unit_rows(turns, variable.unit)):
        is_storyless = variable.unit is Unit.STORY and not turns[rows[0]].topic
        for part, (_, run) in enumerate(groupby(rows, values.__getitem__)):
            for row in run:
                keys[row] = number, part if is_storyless else 0
    return [None if value is None else (key, value) for key, value in zip(keys, values, strict=True)]


def _value(turn: Turn, variable: Variable) -> Label | None:
    value = turn.value(variable.name)
    return folded(value) if isinstance(value, str) and variable.is_text else value
