"""The learning curve: whether more labelling will pay."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from newsdesk.core.broadcast import Kind
from newsdesk.core.estimates import Estimate
from newsdesk.evaluation.scoring.intervals import difference
from newsdesk.evaluation.scoring.scores import MEASURES, Scores
from newsdesk.evaluation.scoring.splits import FEW_BROADCASTS
from newsdesk.evaluation.tables import ResultTable, Row

# If the last steps cannot have gained this much, the next is not worth the work.
_WORTHWHILE = 0.02


class CurvePoint(Struct, frozen=True):
    # Means over the folds.
    broadcasts: float
    turns: int
    scores: dict[Kind, Estimate]


class LearningCurve(Struct, frozen=True):
    model: str
    points: list[CurvePoint]
    # For each variable, what the last steps gained and what follows from that.
    advice: dict[Kind, str]

    def table(self) -> ResultTable:
        rows: list[Row] = [
            (f"{point.turns:,} turns (broadcasts: {point.broadcasts:g})", *map(point.scores.get, self.advice))
            for point in self.points
        ]
        columns = "Trained on", *(MEASURES[kind].title for kind in self.advice)
        note = " ".join(f"{MEASURES[kind].title}: {line}." for kind, line in self.advice.items())
        return ResultTable("learning-curve", f"Learning curve of the {self.model} model", columns, rows, note)


def learning_curve(model: str, steps: Sequence[tuple[float, int, Mapping[Kind, Scores]]], seed: int) -> LearningCurve:
    """From the broadcasts and turns trained on at each step, with the scores that they gave."""
    points = [
        CurvePoint(round(count, 1), turns, {kind: each.headline for kind, each in scores.items()})
        for count, turns, scores in steps
    ]
    # The last step alone is mostly noise, so the last two are judged together where the curve is long enough.
    back = 2 if len(steps) > 3 else 1
    _, since, before = steps[-1 - back] if len(steps) > 1 else (0, 0, {})
    _, _, latest = steps[-1]
    advice = {kind: _advice(scores, before.get(kind), since, seed) for kind, scores in latest.items()}
    return LearningCurve(model, points, advice)


def _advice(now: Scores, before: Scores | None, since: int, seed: int) -> str:
    gain = difference(now.ratio, before.ratio, seed) if before else None
    if gain is None or gain.interval is None or (len(now.broadcasts) < FEW_BROADCASTS and gain.interval[0] <= 0):
        return "too few labelled broadcasts to tell"
    low, high = gain.interval
    outlook = "it has levelled off" if high < _WORTHWHILE else "too close to call"
    return f"{'more labels should pay' if low > 0 else outlook} ({gain.value:+.2f} since {since:,} turns)"
