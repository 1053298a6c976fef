"""How far annotators agree, over what both of a pair reviewed."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from msgspec import Struct

from newsdesk.core.broadcast import Label, Turn
from newsdesk.core.variables import VARIABLES, Unit
from newsdesk.evaluation.scoring.metrics import Counts, story_changes

# How often each pair of answers was given: the first annotator's, then the second's.
Contingency = Counter[tuple[Hashable, Hashable]]


class Agreement(Struct, frozen=True):
    # Turns, or for stories the places between turns, that both reviewed.
    compared: int
    # None where there is nothing to compare, or (for kappa) where both only ever gave one answer.
    observed: float | None
    kappa: float | None
    # For stories alone: twice the boundaries that both set, over all the boundaries that either set.
    boundary_f1: float | None = None


def answers(turns: Sequence[Turn], kind: str) -> list[Label | None]:
    """What an annotator said of each turn. Titles are free, so of stories it is whether another one starts."""
    return list(story_changes(turns)) if _is_by_story(kind) else [turn.label(kind) for turn in turns]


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
    return Agreement(total, observed, kappa, starts.f1 if _is_by_story(kind) and starts != Counts() else None)


def mean_agreement(pairs: Sequence[Agreement]) -> Agreement:
    """Over pairs of annotators, each weighted by how much it compared."""

    def mean(field: str) -> float | None:
        known = [(value, pair.compared) for pair in pairs if (value := getattr(pair, field)) is not None]
        return float(sum(value * n for value, n in known) / sum(n for _, n in known)) if known else None

    return Agreement(sum(pair.compared for pair in pairs), mean("observed"), mean("kappa"), mean("boundary_f1"))


def _is_by_story(kind: str) -> bool:
    return VARIABLES[kind].unit is Unit.STORY
