"""A model's scores over many broadcasts, and those of the trivial baselines."""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import Self

from msgspec import Struct

from newsdesk.core.broadcast import Broadcast, Role
from newsdesk.core.length import Length
from newsdesk.evaluation.guesses import Predictions, rejoined
from newsdesk.evaluation.intervals import Estimate, Ratio, estimate
from newsdesk.evaluation.metrics import (
    Counts,
    Overlap,
    boundary_counts,
    boundary_times,
    mean_overlap,
    soundbite_counts,
    summary_overlap,
)

RANDOM_DRAWS = 100
# One for each `Kind` of label, in its order.
MEASURES = ("Summary score", "Soundbite F1", "Boundary F1")
Interval = tuple[float, float] | None


class SummaryScores(Struct, frozen=True):
    score: float
    interval: Interval
    segment_overlap: float
    topic_overlap: float
    broadcasts: dict[str, Overlap]

    @classmethod
    def of(cls, overlaps: dict[str, Overlap], seed: int) -> Self:
        mean, score = mean_overlap(overlaps.values()), estimate(mean_ratio(overlaps), seed)
        return cls(score.value, score.interval, round(mean.segment, 4), round(mean.topic, 4), overlaps)

    @property
    def headline(self) -> Estimate:
        return Estimate(self.score, self.interval)

    @property
    def ratio(self) -> Ratio:
        return mean_ratio(self.broadcasts)


class RoleScores(Struct, frozen=True):
    soundbite_f1: float
    interval: Interval
    precision: float
    recall: float
    # Soundbite or not, as in the paper, beside always guessing the commoner of the two.
    accuracy: float
    majority_accuracy: float
    broadcasts: dict[str, Counts]

    @classmethod
    def of(cls, counts: dict[str, Counts], turns: int, seed: int) -> Self:
        total, f1 = sum(counts.values(), Counts()), estimate(f1_ratio(counts), seed)
        wrong = total.found + total.true - 2 * total.hits
        shares = total.precision, total.recall, 1 - wrong / turns, max(total.true, turns - total.true) / turns
        precision, recall, accuracy, majority = (round(share, 4) for share in shares)
        return cls(f1.value, f1.interval, precision, recall, accuracy, majority, counts)

    @property
    def headline(self) -> Estimate:
        return Estimate(self.soundbite_f1, self.interval)

    @property
    def ratio(self) -> Ratio:
        return f1_ratio(self.broadcasts)


class StoryScores(Struct, frozen=True):
    boundary_f1: float
    interval: Interval
    precision: float
    recall: float
    broadcasts: dict[str, Counts]

    @classmethod
    def of(cls, counts: dict[str, Counts], seed: int) -> Self:
        total, f1 = sum(counts.values(), Counts()), estimate(f1_ratio(counts), seed)
        return cls(f1.value, f1.interval, round(total.precision, 4), round(total.recall, 4), counts)

    @property
    def headline(self) -> Estimate:
        return Estimate(self.boundary_f1, self.interval)

    @property
    def ratio(self) -> Ratio:
        return f1_ratio(self.broadcasts)


Scores = SummaryScores | RoleScores | StoryScores


def mean_ratio(overlaps: Mapping[str, Overlap], part: str = "score") -> Ratio:
    return {name: (getattr(overlap, part), 1) for name, overlap in overlaps.items()}


def f1_ratio(counts: Mapping[str, Counts]) -> Ratio:
    return {name: (2 * each.hits, each.found + each.true) for name, each in counts.items()}


def summary_scores(
    broadcasts: Sequence[Broadcast], predictions: Predictions, seed: int, share: Length | None = None
) -> SummaryScores | None:
    """Over the broadcasts that have a marked turn. None, as below, where there is nothing to score."""
    overlaps = {
        each.id: summary_overlap(each.turns, guesses.chosen(share))
        for each in _marked(broadcasts)
        if (guesses := predictions.get(each.id)) and guesses.order
    }
    return SummaryScores.of(overlaps, seed) if overlaps else None


def role_scores(broadcasts: Sequence[Broadcast], predictions: Predictions, seed: int) -> RoleScores | None:
    guessed = {
        name: [suggestion.role for suggestion in guesses.suggestions]
        for name, guesses in predictions.items()
        if guesses.has_roles
    }
    return _role_scores(broadcasts, guessed, seed)


def story_scores(broadcasts: Sequence[Broadcast], predictions: Predictions, seed: int) -> StoryScores | None:
    found = {
        each.id: [opening.time for opening in guesses.boundaries(each.turns)]
        for each in broadcasts
        if (guesses := predictions.get(each.id)) and guesses.openings is not None
    }
    return _story_scores(broadcasts, found, seed)


def all_scores(broadcasts: Sequence[Broadcast], predictions: Predictions, seed: int) -> dict[str, Scores]:
    """Each measure that can be scored, by its name."""
    given = broadcasts, predictions, seed
    found = summary_scores(*given), role_scores(*given), story_scores(*given)
    return {measure: scores for measure, scores in zip(MEASURES, found, strict=True) if scores}


def summary_baselines(broadcasts: Sequence[Broadcast], seed: int, share: Length) -> dict[str, SummaryScores]:
    """Random turns (the mean of many draws), the first turns and the longest turns."""
    chance = random.Random(seed)

    def size(broadcast: Broadcast) -> int:
        return share.turn_count(len(broadcast.turns))

    rules: dict[str, Callable[[Broadcast, range], list[Sequence[int]]]] = {
        "random": lambda each, rows: [chance.sample(rows, size(each)) for _ in range(RANDOM_DRAWS)],
        "first_turns": lambda each, rows: [rows[: size(each)]],
        "longest_turns": lambda each, rows: [sorted(rows, key=lambda row: -each.turns[row].duration)[: size(each)]],
    }

    def overlap(each: Broadcast, rule: str) -> Overlap:
        return mean_overlap([summary_overlap(each.turns, pick) for pick in rules[rule](each, range(len(each.turns)))])

    marked = _marked(broadcasts)
    return {rule: SummaryScores.of({each.id: overlap(each, rule) for each in marked}, seed) for rule in rules if marked}


def role_baselines(broadcasts: Sequence[Broadcast], seed: int) -> dict[str, RoleScores]:
    """Every turn a soundbite, or none, whichever is commoner."""
    roles = [turn.role for each in broadcasts for turn in each.turns if turn.role]
    commoner = Role.SOUNDBITE if 2 * roles.count(Role.SOUNDBITE) > len(roles) else None
    scores = _role_scores(broadcasts, {each.id: [commoner] * len(each.turns) for each in broadcasts}, seed)
    return {"majority": scores} if scores else {}


def story_baselines(broadcasts: Sequence[Broadcast], seed: int) -> dict[str, StoryScores]:
    """A story starts wherever an anchor starts to talk."""
    found = {
        each.id: [
            turn.start for turn in rejoined(each).turns[1:] if turn.role == Role.ANCHOR and turn.topic is not None
        ]
        for each in broadcasts
    }
    scores = _story_scores(broadcasts, found, seed)
    return {"anchor_turns": scores} if scores and any(found.values()) else {}


def _marked(broadcasts: Sequence[Broadcast]) -> list[Broadcast]:
    return [each for each in broadcasts if any(turn.summary for turn in each.turns)]


def _role_scores(
    broadcasts: Sequence[Broadcast], guessed: Mapping[str, Sequence[Role | None]], seed: int
) -> RoleScores | None:
    scored = [each for each in broadcasts if each.id in guessed and any(turn.role for turn in each.turns)]
    counts = {each.id: soundbite_counts((turn.role for turn in each.turns), guessed[each.id]) for each in scored}
    turns = sum(turn.role is not None for each in scored for turn in each.turns)
    return RoleScores.of(counts, turns, seed) if counts else None


def _story_scores(broadcasts: Sequence[Broadcast], found: Mapping[str, list[float]], seed: int) -> StoryScores | None:
    counts = {
        each.id: boundary_counts(boundary_times(each.turns), found[each.id])
        for each in broadcasts
        if each.id in found and any(turn.topic is not None for turn in each.turns)
    }
    return StoryScores.of(counts, seed) if any(each.true for each in counts.values()) else None
