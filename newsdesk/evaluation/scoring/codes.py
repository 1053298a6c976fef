"""The accuracy of suggested codes. Each coded turn, speaker, story or broadcast counts once, however long it is."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from newsdesk.core.broadcast import Broadcast, Label
from newsdesk.core.suggestion import Suggestion
from newsdesk.core.variables import Variable
from newsdesk.evaluation.scoring.held_out import Predictions
from newsdesk.evaluation.scoring.intervals import DECIMALS, estimate
from newsdesk.evaluation.scoring.metrics import Counts
from newsdesk.evaluation.scoring.scores import Scores
from newsdesk.models.codes.units import CodedUnit, coded_units


class CodeScores(Scores, frozen=True):
    accuracy: float
    majority_accuracy: float
    units: int


def tested_units(
    broadcasts: Sequence[Broadcast], variable: Variable, predictions: Predictions
) -> Iterator[tuple[Broadcast, CodedUnit, Suggestion]]:
    for broadcast in broadcasts:
        if held_out := predictions.get(broadcast.id):
            for unit in coded_units(broadcast.turns, variable):
                if variable.name in (suggestion := held_out.suggestions[unit.rows[0]]).codes:
                    yield broadcast, unit, suggestion


def code_scores(
    broadcasts: Sequence[Broadcast], variable: Variable, predictions: Predictions, seed: int = 0
) -> CodeScores | None:
    counts, labels = defaultdict[str, Counts](Counts), Counter[Label]()
    for broadcast, unit, suggestion in tested_units(broadcasts, variable, predictions):
        counts[broadcast.id] += Counts(int(suggestion.label(variable.name) == unit.label), 1, 1)
        labels[unit.label] += 1
    if not labels:
        return None
    found = estimate({name: each.fraction for name, each in counts.items()}, seed)
    majority = round(max(labels.values()) / labels.total(), DECIMALS)
    return CodeScores(found.value, majority, labels.total(), interval=found.interval, broadcasts=dict(counts))
