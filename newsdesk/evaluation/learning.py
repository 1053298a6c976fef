"""The learning curve: whether more labelling will pay."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from newsdesk.evaluation.intervals import Estimate, difference
from newsdesk.evaluation.plan import FEW_BROADCASTS
from newsdesk.evaluation.scores import Scores
from newsdesk.evaluation.tables import Cell, Table

# If the last steps cannot have gained this much, the next is not worth the work.
_WORTHWHILE = 0.02


class Point(Struct, frozen=True):
    # Means over the folds.
    broadcasts: float
    turns: int
    # By the name of the measure.
    scores: dict[str, Estimate]


class LearningCurve(Struct, frozen=True):
    model: str
    points: list[Point]
    # For each measure, what the last steps gained and what follows from that.
    advice: dict[str, str]

    def table(self) -> Table:
        rows: list[tuple[Cell, ...]] = [
            (f"{point.turns:,} turns (broadcasts: {point.broadcasts:g})", *map(point.scores.get, self.advice))
            for point in self.points
        ]
        note = " ".join(f"{measure}: {line}." for measure, line in self.advice.items())
        return Table(
            "learning-curve", f"Learning curve of the {self.model} model", ("Trained on", *self.advice), rows, note
        )


def learning_curve(model: str, steps: Sequence[tuple[float, int, Mapping[str, Scores]]], seed: int) -> LearningCurve:
    """From the broadcasts and turns trained on at each step, with the scores that they gave."""
    points = [
        Point(round(count, 1), turns, {measure: each.headline for measure, each in scores.items()})
        for count, turns, scores in steps
    ]
    # The last step alone is mostly noise, so the last two are judged together where the curve is long enough.
    _, since, before = steps[-3 if len(steps) > 3 else -2] if len(steps) > 1 else (0, 0, {})
    advice = {
        measure: _advice(
            difference(scores.ratio, before[measure].ratio, seed) if measure in before else None,
            since,
            len(scores.broadcasts),
        )
        for measure, scores in steps[-1][2].items()
    }
    return LearningCurve(model, points, advice)


def _advice(gain: Estimate | None, since: int, broadcasts: int) -> str:
    if gain is None or gain.interval is None or (broadcasts < FEW_BROADCASTS and gain.interval[0] <= 0):
        return "too few labelled broadcasts to tell"
    low, high = gain.interval
    outlook = (
        "more labels should pay" if low > 0 else "it has levelled off" if high < _WORTHWHILE else "too close to call"
    )
    return f"{outlook} ({gain.value:+.2f} since {since:,} turns)"
