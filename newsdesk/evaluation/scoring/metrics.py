"""The papers' measures, and one for story boundaries."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from statistics import fmean

from msgspec import Struct

from newsdesk.core.broadcast import Role, Turn

# Seconds by which a story boundary may be off.
BOUNDARY_TOLERANCE = 15.0


class Overlap(Struct, frozen=True):
    """How far two summaries of one broadcast agree, each part from 0 to 1."""

    segment: float
    topic: float

    @property
    def score(self) -> float:
        """Maskey and Hirschberg's equation 4: w1 * segment overlap + w2 * topic overlap, both weights 1/2."""
        return (self.segment + self.topic) / 2

    @property
    def fraction(self) -> tuple[float, float]:
        """What it adds to the numerator and the denominator of a mean over broadcasts."""
        return self.score, 1


class Counts(Struct, frozen=True):
    """Things found against things to find. Add the counts of several broadcasts, then divide."""

    hits: int = 0
    found: int = 0
    true: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.hits + other.hits, self.found + other.found, self.true + other.true)

    @property
    def precision(self) -> float:
        return self.hits / max(1, self.found)

    @property
    def recall(self) -> float:
        return self.hits / max(1, self.true)

    @property
    def errors(self) -> int:
        return self.found + self.true - 2 * self.hits

    @property
    def fraction(self) -> tuple[float, float]:
        """The numerator and the denominator of F1."""
        return 2 * self.hits, self.found + self.true

    @property
    def f1(self) -> float:
        above, below = self.fraction
        return above / max(1, below)


def summary_overlap(turns: Sequence[Turn], chosen: Collection[int]) -> Overlap:
    """The chosen turns against the marked ones, over the size of the larger set.

    Stories match one to one, so only an equally broad summary scores 1. A turn outside any story matches itself alone.
    Turns whose summary label is unknown count on neither side.
    """
    marked = {index for index, turn in enumerate(turns) if turn.summary}
    picked = {index for index in chosen if turns[index].summary is not None}
    stories = {index: turns[index].story if turns[index].topic else index for index in picked | marked}
    ours, theirs = (Counter(stories[index] for index in side) for side in (picked, marked))
    total = max(len(picked), len(marked), 1)
    return Overlap(len(picked & marked) / total, (ours & theirs).total() / total)


def mean_overlap(overlaps: Collection[Overlap]) -> Overlap:
    """The mean over broadcasts, as in the paper's table 1."""
    return Overlap(fmean(each.segment for each in overlaps), fmean(each.topic for each in overlaps))


def soundbite_counts(true: Iterable[Role | None], predicted: Iterable[Role | None]) -> Counts:
    """Liu and Liu's counts: anchors and reporters are one class, and turns of unknown role are ignored."""
    pairs = Counter(
        (label == Role.SOUNDBITE, guess == Role.SOUNDBITE)
        for label, guess in zip(true, predicted, strict=True)
        if label
    )
    hits = pairs[True, True]
    return Counts(hits, hits + pairs[False, True], hits + pairs[True, False])


def story_changes(turns: Sequence[Turn]) -> list[bool | None]:
    """For each turn, whether another story starts there. None unless it and the turn before have theirs labelled."""
    stories = [None, *(turn.story for turn in turns)]
    return [None if before is None or after is None else before != after for before, after in pairwise(stories)]


def boundary_times(turns: Sequence[Turn]) -> list[float]:
    """When the story changes, between two turns that both have one ("no story" included)."""
    return [turn.start for turn, changes in zip(turns, story_changes(turns), strict=True) if changes]


def match_boundaries(true: Sequence[float], found: Sequence[float]) -> list[tuple[int, int]]:
    """As many pairs of a true and a found boundary within the tolerance as there can be. Both are in time order."""
    pairs, candidate = [], 0
    for index, time in enumerate(true):
        while candidate < len(found) and found[candidate] < time - BOUNDARY_TOLERANCE:
            candidate += 1
        if candidate < len(found) and found[candidate] <= time + BOUNDARY_TOLERANCE:
            pairs.append((index, candidate))
            candidate += 1
    return pairs


def boundary_counts(true: Sequence[float], found: Sequence[float]) -> Counts:
    return Counts(len(match_boundaries(sorted(true), sorted(found))), len(found), len(true))
