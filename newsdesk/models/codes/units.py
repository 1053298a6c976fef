"""Which variables are learned, and what counts as one example. Light enough for the window to import."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from newsdesk.core.broadcast import Broadcast, Label, Turn
from newsdesk.core.variables import Variable, unit_rows
from newsdesk.models.encoder.weights import ENCODER_VERSION

# Raise it whenever the features or the subjects' weights change: it outdates what runs have learned of codes.
CODES_BASIS = f"codes 1, {ENCODER_VERSION}"
# For each variable. Training takes the cube of this, and further labels add little.
MOST_EXAMPLES = 2500


class CodedUnit(NamedTuple):
    rows: list[int]
    label: Label


class Accuracy(Struct, frozen=True):
    """The share of held-out labels that were suggested rightly."""

    accuracy: float
    # That of always suggesting the commonest value.
    baseline: float
    labels: int

    @classmethod
    def of(cls, pairs: Sequence[tuple[object, object]]) -> "Accuracy | None":
        """From each label and its suggestion."""
        if not pairs:
            return None
        right, commonest = (
            sum(label == guess for label, guess in pairs),
            max(Counter(label for label, _ in pairs).values()),
        )
        return cls(round(right / len(pairs), 4), round(commonest / len(pairs), 4), len(pairs))


def learnable(variables: Iterable[Variable]) -> tuple[Variable, ...]:
    """The study's own that have values to choose between."""
    return tuple(variable for variable in variables if not variable.is_built_in and len(variable.values) > 1)


def coded_units(turns: Sequence[Turn], variable: Variable) -> list[CodedUnit]:
    """Each coded turn, speaker, story or broadcast. One whose turns differ counts once for each stretch of a value."""
    units = []
    for rows in unit_rows(turns, variable.unit):
        for label, stretch in groupby(rows, lambda row: turns[row].label(variable.name)):
            if label is not None and label in variable.values:
                units.append(CodedUnit(list(stretch), label))
    return units


def is_coded(broadcast: Broadcast, variables: Iterable[Variable]) -> bool:
    return any(turn.label(variable.name) in variable.values for variable in variables for turn in broadcast.turns)


def coded_variables(variables: Iterable[Variable], broadcasts: Sequence[Broadcast]) -> tuple[Variable, ...]:
    """The learnable ones that have a label."""
    return tuple(
        variable for variable in learnable(variables) if any(is_coded(each, [variable]) for each in broadcasts)
    )
