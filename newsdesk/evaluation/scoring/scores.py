"""The one scorer: of training runs, of Review's models and of the trivial baselines. Only reviewed turns count."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn
from newsdesk.core.estimates import Estimate
from newsdesk.core.length import TOP_TENTH, Length
from newsdesk.core.suggestion import Suggestion
from newsdesk.evaluation.scoring import metrics
from newsdesk.evaluation.scoring.held_out import HeldOut, Opening, Predictions
from newsdesk.evaluation.scoring.intervals import DECIMALS, Ratio, estimate
from newsdesk.evaluation.scoring.metrics import Counts, Overlap
from newsdesk.models.codes.units import Accuracy
from newsdesk.models.registry import MODELS
from newsdesk.transcripts.join import rejoined

RANDOM_DRAWS = 100
# Half-done broadcasts say little of a summary's size, as people tend to mark the best turns first.
_MOSTLY_REVIEWED = 0.8
BASELINES = {
    "random": "Random turns",
    "first_turns": "First turns",
    "longest_turns": "Longest turns",
    "majority": "Majority class",
    "anchor_turns": "Every anchor turn",
}


class Measure(NamedTuple):
    """How one variable is scored."""

    # Of its scores and its table in JSON.
    key: str
    title: str
    # Of its headline in a run's record.
    run_key: str


MEASURES = {
    Kind.SUMMARY: Measure("summary", "Summary score", "summary_score"),
    Kind.ROLE: Measure("roles", "Soundbite F1", "soundbite_f1"),
    Kind.TOPIC: Measure("stories", "Boundary F1", "boundary_f1"),
}
ROLE_ACCURACY = "role_accuracy"
# By their keys in a run's record, the scores by which runs are compared: each one's variable and title.
HEADLINES = {each.run_key: (kind, each.title) for kind, each in MEASURES.items()}
HEADLINES[ROLE_ACCURACY] = Kind.ROLE, "Role accuracy"


class Scores(Struct, frozen=True, kw_only=True):
    """A subclass's first field is its headline score, to which the interval belongs."""

    interval: tuple[float, float] | None
    broadcasts: Mapping[str, Overlap | Counts]

    @property
    def headline(self) -> Estimate:
        return Estimate(astuple(self)[0], self.interval)

    @property
    def ratio(self) -> Ratio:
        return {name: each.fraction for name, each in self.broadcasts.items()}

    def by_broadcast(self, part: str) -> dict[str, float]:
        return {name: getattr(each, part) for name, each in self.broadcasts.items()}


class SummaryScores(Scores, frozen=True):
    score: float
    segment_overlap: float
    topic_overlap: float


class RoleScores(Scores, frozen=True):
    soundbite_f1: float
    precision: float
    recall: float
    # Soundbite or not, as in the paper, beside always guessing the commoner of the two.
    accuracy: float
    majority_accuracy: float


class StoryScores(Scores, frozen=True):
    boundary_f1: float
    precision: float
    recall: float


class Scorer:
    """Each method gives None where there is nothing to score.

    A summary takes the share `top` of the turns. By default that is, as in the paper, the share that people marked.
    """

    def __init__(self, broadcasts: Sequence[Broadcast], seed: int = 0, top: float | None = None) -> None:
        self.broadcasts, self.seed = broadcasts, seed
        self.share = Length(top or _marked_share(broadcasts), "turn_share")

    def scores(self, predictions: Predictions) -> dict[Kind, Scores]:
        found = self.summary(predictions), self.roles(predictions), self.stories(predictions)
        return {kind: scores for kind, scores in zip(MEASURES, found, strict=True) if scores}

    def headlines(self, predictions: Predictions) -> dict[str, float]:
        """As a run's record has them: each measure, and the accuracy with every role told apart."""
        found = {MEASURES[kind].run_key: each.headline.value for kind, each in self.scores(predictions).items()}
        roles = self.role_accuracy(predictions)
        return found | ({ROLE_ACCURACY: roles.accuracy} if roles else {})

    def ratios(self, predictions: Predictions) -> dict[str, Ratio]:
        """Each broadcast's part in each of `HEADLINES`. "Soundbite or not" has no accuracy over all the roles."""
        found = {MEASURES[kind].run_key: each.ratio for kind, each in self.scores(predictions).items()}
        roles = self._role_pairs(predictions)
        if roles and all(guess for pairs in roles.values() for _, guess in pairs):
            found[ROLE_ACCURACY] = {name: (sum(a == b for a, b in pairs), len(pairs)) for name, pairs in roles.items()}
        return found

    def role_accuracy(self, predictions: Predictions) -> Accuracy | None:
        return Accuracy.of([pair for pairs in self._role_pairs(predictions).values() for pair in pairs])

    def summary(self, predictions: Predictions) -> SummaryScores | None:
        overlaps = {
            name: metrics.summary_overlap(turns, held_out.order[: held_out.summary_size(self.share)])
            for name, turns, held_out in self._pairs(predictions, Kind.SUMMARY)
            if held_out.order
        }
        return self._summary_scores(overlaps)

    def roles(self, predictions: Predictions) -> RoleScores | None:
        if not (pairs := self._role_pairs(predictions)):
            return None
        counts = {name: metrics.soundbite_counts(*zip(*each, strict=True)) for name, each in pairs.items()}
        total, turns = sum(counts.values(), Counts()), sum(map(len, pairs.values()))
        accuracy, majority = 1 - total.errors / turns, max(total.true, turns - total.true) / turns
        figures = _rounded(total.f1, total.precision, total.recall, accuracy, majority)
        return RoleScores(*figures, interval=self._interval(counts), broadcasts=counts)

    def stories(self, predictions: Predictions) -> StoryScores | None:
        counts = {
            name: metrics.boundary_counts(metrics.boundary_times(turns), [at.time for at in held_out.boundaries(turns)])
            for name, turns, held_out in self._pairs(predictions, Kind.TOPIC)
            if held_out.openings is not None
        }
        if not (total := sum(counts.values(), Counts())).true:
            return None
        f1, precision, recall = _rounded(total.f1, total.precision, total.recall)
        return StoryScores(f1, precision, recall, interval=self._interval(counts), broadcasts=counts)

    def baselines(self) -> dict[str, dict[Kind, Scores]]:
        """Each of `BASELINES`. Random turns are the mean of many draws."""
        chance = random.Random(self.seed)

        def drawn(turns: Sequence[Turn]) -> Overlap:
            return metrics.summary_overlap(turns, chance.sample(range(len(turns)), self.share.turn_count(len(turns))))

        marked = [each for each in self.broadcasts if any(turn.summary for turn in each.turns)]
        draws = {each.id: metrics.mean_overlap([drawn(each.turns) for _ in range(RANDOM_DRAWS)]) for each in marked}
        at_random = self._summary_scores(draws)
        rules = {name: self.scores(predictions) for name, predictions in baseline_predictions(self.broadcasts).items()}
        return {"random": {Kind.SUMMARY: at_random} if at_random else {}, **rules}

    def _pairs(self, predictions: Predictions, kind: Kind) -> Iterator[tuple[str, Sequence[Turn], HeldOut]]:
        """The broadcasts that have a prediction and a label of that kind. A summary needs a turn that is in it."""
        for each in self.broadcasts:
            if each.id in predictions and any(turn.label(kind) not in (None, False) for turn in each.turns):
                yield each.id, each.turns, predictions[each.id]

    def _role_pairs(self, predictions: Predictions) -> dict[str, list[tuple[Role, Role | None]]]:
        return {
            name: [(turn.role, held_out.suggestions[row].role) for row, turn in enumerate(turns) if turn.role]
            for name, turns, held_out in self._pairs(predictions, Kind.ROLE)
            if held_out.has_roles
        }

    def _summary_scores(self, overlaps: Mapping[str, Overlap]) -> SummaryScores | None:
        if not overlaps:
            return None
        mean = metrics.mean_overlap(overlaps.values())
        score, segment, topic = _rounded(mean.score, mean.segment, mean.topic)
        return SummaryScores(score, segment, topic, interval=self._interval(overlaps), broadcasts=overlaps)

    def _interval(self, tallies: Mapping[str, Overlap | Counts]) -> tuple[float, float] | None:
        return estimate({name: each.fraction for name, each in tallies.items()}, self.seed).interval


def title_of(name: str) -> str:
    """Of a model or a baseline. A name that the user gave stays as it was typed."""
    return name.capitalize() if name in MODELS else BASELINES.get(name, name)


def _rounded(*figures: float) -> list[float]:
    return [round(figure, DECIMALS) for figure in figures]


def _marked_share(broadcasts: Sequence[Broadcast]) -> float:
    """To the nearest percent."""
    marks: list[bool] = []
    for each in broadcasts:
        own = [turn.summary for turn in each.turns if turn.summary is not None]
        if any(own) and len(own) >= _MOSTLY_REVIEWED * len(each.turns):
            marks += own
    return max(0.01, round(fmean(marks), 2)) if marks else TOP_TENTH.amount


def baseline_predictions(broadcasts: Sequence[Broadcast]) -> dict[str, Predictions]:
    """What each baseline that is not random predicts."""
    roles = [turn.role for each in broadcasts for turn in each.turns if turn.role]
    commoner = Role.SOUNDBITE if 2 * roles.count(Role.SOUNDBITE) > len(roles) else None
    rules: defaultdict[str, Predictions] = defaultdict(dict)
    for each in broadcasts:
        rows = range(len(each.turns))
        anchors = tuple(Opening(turn.start) for turn in rejoined(each).turns[1:] if turn.role == Role.ANCHOR)
        rules["first_turns"][each.id] = HeldOut(order=tuple(rows))
        rules["longest_turns"][each.id] = HeldOut(order=tuple(sorted(rows, key=lambda row: -each.turns[row].duration)))
        rules["majority"][each.id] = HeldOut((Suggestion(role=commoner, role_confidence=1),) * len(rows))
        rules["anchor_turns"][each.id] = HeldOut(openings=anchors if Role.ANCHOR in roles else None)
    return rules
