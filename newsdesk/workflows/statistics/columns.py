"""One broadcast's turns as the columns of a table, with who gave each label and how."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from newsdesk.core.broadcast import Broadcast, Label, Turn
from newsdesk.core.mark import MarksByTurn, Origin
from newsdesk.core.variables import Unit, Variable, Variables
from newsdesk.evaluation.statistics.turns import (
    ADJUDICATED,
    BROADCAST,
    DATE,
    DURATION,
    ESTIMATED,
    MODEL,
    OUTLET,
    SPEAKER,
    TIED,
    Level,
    coder_of,
    origin_of,
)
from newsdesk.formats.times import parse_date
from newsdesk.project.store.entries import AGREED
from newsdesk.text.speakers import is_placeholder

RECORDING = "\trecording"
# Where coders agree, the label has the first of their origins here.
_INDEPENDENCE = (Origin.BLIND, Origin.HAND, Origin.IMPORTED, Origin.ACCEPTED)
# A label, its origin and its coders.
_Cell = tuple[Level, str | None, tuple[str, ...]]


def in_broadcast(speaker: str, broadcast: str) -> str:
    """A name for the S1 of this broadcast, who is not the S1 of another."""
    return f"{speaker} ({broadcast})"


def columns_of(
    broadcast: Broadcast,
    shown: Sequence[Turn],
    marks: Mapping[str, MarksByTurn],
    variables: Variables,
    *,
    is_alone: bool,
) -> dict[str, list[Any]]:
    """`marks` are each annotator's on the broadcast's turns. `shown` are those turns, perhaps filled by a model."""
    speakers = {
        name: name if is_alone or not is_placeholder(name) else in_broadcast(name, broadcast.id)
        for name in {turn.speaker for turn in shown}
        if name.strip()
    }
    # A time of day may follow the date.
    day = parse_date(broadcast.date or "") or broadcast.date
    shared = {BROADCAST: broadcast.id, DATE: day, OUTLET: broadcast.outlet, RECORDING: broadcast.audio}
    columns: dict[str, list[Any]] = {name: [str(cell) if cell else None] * len(shown) for name, cell in shared.items()}
    columns |= {
        "turn": [turn.id for turn in shown],
        "start": [round(turn.start, 3) for turn in shown],
        "end": [round(turn.end, 3) for turn in shown],
        DURATION: [round(turn.duration, 3) for turn in shown],
        ESTIMATED: [turn.estimated for turn in shown],
        SPEAKER: [speakers.get(turn.speaker) for turn in shown],
        "story_id": [(turn.story and turn.story.id) or None for turn in shown],
        "note": [turn.note or None for turn in shown],
        "text": [turn.text for turn in shown],
    }
    known = {turn.id for turn in broadcast.turns}
    # The parts of a turn that the model has split keep its marks.
    marked = [turn.id if turn.id in known else turn.id.rpartition("+")[0] for turn in shown]
    coders: list[set[str]] = [set() for _ in shown]
    for name, variable in variables.items():
        given = _Given(variable, marks)
        cells = list(map(given.cell, shown, marked))
        columns[name], columns[origin_of(name)] = [cell[0] for cell in cells], [cell[1] for cell in cells]
        columns[coder_of(name)] = ["; ".join(cell[2]) or None for cell in cells]
        for everyone, cell in zip(coders, cells, strict=True):
            everyone.update(cell[2])
    return columns | {"coder": ["; ".join(sorted(each)) or None for each in coders]}


class _Given:
    """What the annotators gave for one variable."""

    def __init__(self, variable: Variable, marks: Mapping[str, MarksByTurn]) -> None:
        self._variable = variable
        self._by_turn: defaultdict[str, dict[str, tuple[Label | None, Origin]]] = defaultdict(dict)
        self._by_value: defaultdict[Label | None, dict[str, Origin]] = defaultdict(dict)
        for who in sorted(marks):
            for (turn, name), mark in marks[who].items():
                if name == variable.name:
                    self._by_turn[turn][who], self._by_value[mark.value][who] = (mark.value, mark.how), mark.how

    def cell(self, turn: Turn, marked: str) -> _Cell:
        name, given = self._variable.name, self._by_turn.get(marked, {})
        if (label := turn.label(name)) is None:
            if len(given) > 1:
                return None, TIED, tuple(given)
            if self._variable.unit is Unit.STORY and turn.topic == "":
                return "", MODEL if turn.label("topic") is None else None, ()
            return (None, None, ()) if (value := turn.value(name)) is None else (value, MODEL, ())
        # A story's or a speaker's label may have been given on another of its turns.
        origins = {who: how for who, (value, how) in given.items() if value == label} or self._by_value.get(label)
        if not origins or AGREED in origins:
            return label, ADJUDICATED, (AGREED,)
        return label, min(origins.values(), key=_INDEPENDENCE.index), tuple(origins)
