"""What comparing the annotators of one broadcast finds. A project's figures are sums of these."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from newsdesk.core.broadcast import Turn
from newsdesk.core.mark import Origin, with_marks
from newsdesk.core.variables import VARIABLES, Unit, Variables
from newsdesk.evaluation.agreement import Contingency, Values, answers, given_twice, shared_units, tally
from newsdesk.evaluation.scoring.metrics import story_changes
from newsdesk.project.editing.three_way import Conflict
from newsdesk.project.project import Project
from newsdesk.project.store.entries import AGREED, Entries
from newsdesk.project.team.adjudication import (
    STORY_START,
    Disagreement,
    EditClash,
    cut_at_story_starts,
    edit_clashes,
    label_disagreements,
    start_disagreements,
)
from newsdesk.project.team.consensus import consensus, marks_on, reviewed

# Annotators who are compared with each other: a pair, or `EVERYBODY`.
Group = tuple[str, ...]
EVERYBODY: Group = ()
# By group and variable.
Units = dict[tuple[Group, str], list[Values]]
# The same turns with each annotator's labels.
_Views = dict[str, list[Turn]]


class Comparison(NamedTuple):
    units: Units
    blind_units: Units
    # By pair and built-in variable, turn by turn.
    tables: dict[tuple[Group, str], Contingency]
    disagreements: list[Disagreement]
    ties: int
    conflicts: list[Conflict]
    clashes: list[EditClash]


def compare(project: Project, broadcast_id: str, work: Mapping[str, Entries]) -> Comparison:
    base, variables = project.base(broadcast_id), project.variables
    team = consensus(base, work, variables)
    people = {who: entries for who, entries in work.items() if who != AGREED}
    turns = team.broadcast.turns
    views, blind = _views(turns, people, variables)
    cut = cut_at_story_starts(base, people, turns)
    starts, blind_starts = (views, blind) if len(cut) == len(turns) else _views(cut, people, variables)
    tables: dict[tuple[Group, str], Contingency] = {}
    for kind, variable in VARIABLES.items():
        given = {who: answers(view, kind) for who, view in (starts if variable.is_title else views).items()}
        tables |= {((one, other), kind): tally(given[one], given[other]) for one, other in combinations(given, 2)}
    found = [*label_disagreements(team, variables), *start_disagreements(broadcast_id, starts, work.get(AGREED, {}))]
    # By time, and a story's start before what is said of that story.
    found.sort(key=lambda each: (each.turn.start, each.variable.unit is Unit.STORY))
    clashes = list(edit_clashes(project.found(broadcast_id), work, team)) if team.conflicts else []
    used = {name for marks in team.marks.values() for _, name in marks}
    variables = {name: variable for name, variable in variables.items() if name in used}
    units, blind_units = _units(variables, views, starts), _units(variables, blind, blind_starts)
    return Comparison(units, blind_units, tables, found, team.ties, team.conflicts, clashes)


def _units(variables: Variables, views: _Views, starts: _Views) -> Units:
    def of(group: Group) -> dict[str, list[Values]]:
        units = {name: shared_units(variable, [views[who] for who in group]) for name, variable in variables.items()}
        return units | {STORY_START.name: given_twice(story_changes(starts[who]) for who in group if who in starts)}

    counted: dict[Group, dict[str, list[Values]]] = {pair: of(pair) for pair in combinations(views, 2)}
    if counted:
        counted[EVERYBODY] = counted.get(tuple(views)) or of(tuple(views))
    return {(group, name): values for group, units in counted.items() for name, values in units.items()}


def _views(turns: Sequence[Turn], people: Mapping[str, Entries], variables: Variables) -> tuple[_Views, _Views]:
    """With all that each has reviewed, and with their blind labels alone."""
    views, blind = {}, {}
    for who, entries in people.items():
        marks = reviewed(marks_on(entries, turns), turns, variables)
        views[who] = with_marks(turns, marks)
        if alone := {key: mark for key, mark in marks.items() if mark.how is Origin.BLIND}:
            blind[who] = with_marks(turns, alone)
    return views, blind
