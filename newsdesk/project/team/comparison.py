"""What comparing the annotators of one broadcast finds. A project's figures are sums of these."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from newsdesk.core.broadcast import Kind, Turn
from newsdesk.core.mark import MarksByTurn, Origin, with_marks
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
    cut = cut_at_story_starts(base, people, turns)
    marks = _reviewed(turns, people, variables)
    cut_marks = marks if len(cut) == len(turns) else _reviewed(cut, people, variables)
    views = _views(turns, marks)
    starts = views if cut_marks is marks else _views(cut, cut_marks)
    tables: dict[tuple[Group, str], Contingency] = {}
    for kind, variable in VARIABLES.items():
        given = {who: answers(view, kind) for who, view in (starts if variable.is_title else views).items()}
        tables |= {((one, other), kind): tally(given[one], given[other]) for one, other in combinations(given, 2)}
    # A mark may miss a part of a turn that was cut, so the turns as the team votes on them are looked through too.
    versions, agreed = [starts] if starts is views else [views, starts], work.get(AGREED, {})
    disputed = {each.turn.start: each for view in versions for each in start_disagreements(broadcast_id, view, agreed)}
    found = [*label_disagreements(team, variables), *disputed.values()]
    # By time, and a story's start before what is said of that story.
    found.sort(key=lambda each: (each.turn.start, each.variable.unit is Unit.STORY))
    clashes = list(edit_clashes(project.found(broadcast_id), work, team)) if team.conflicts else []
    used = {name for each in marks.values() for _, name in each}
    variables = {name: variable for name, variable in variables.items() if name in used}
    units, blind_units = _units(variables, views, starts), {}
    if sum(map(bool, _blind(marks).values())) > 1:
        # Blind codes are counted by their coder's stories, however those were made.
        blind_units = _units(variables, _views(turns, _blind(marks, Kind.TOPIC)), _views(cut, _blind(cut_marks)))
    return Comparison(units, blind_units, tables, found, team.ties, team.conflicts, clashes)


def _units(variables: Variables, views: _Views, starts: _Views) -> Units:
    def of(group: Group) -> dict[str, list[Values]]:
        labels, stories = [views[who] for who in group], [starts[who] for who in group]
        units = {name: shared_units(each, stories if each.is_title else labels) for name, each in variables.items()}
        return units | {STORY_START.name: given_twice(map(story_changes, stories))}

    counted: dict[Group, dict[str, list[Values]]] = {pair: of(pair) for pair in combinations(views, 2)}
    if counted:
        counted[EVERYBODY] = counted.get(tuple(views)) or of(tuple(views))
    return {(group, name): values for group, units in counted.items() for name, values in units.items()}


def _reviewed(turns: Sequence[Turn], people: Mapping[str, Entries], variables: Variables) -> dict[str, MarksByTurn]:
    return {who: reviewed(marks_on(entries, turns), turns, variables) for who, entries in people.items()}


def _blind(marks: Mapping[str, MarksByTurn], also: str = "") -> dict[str, MarksByTurn]:
    """Those given in blind mode, with all of the variable `also`."""
    return {
        who: {key: mark for key, mark in each.items() if mark.how is Origin.BLIND or mark.kind == also}
        for who, each in marks.items()
    }


def _views(turns: Sequence[Turn], marks: Mapping[str, MarksByTurn]) -> _Views:
    return {who: with_marks(turns, each) for who, each in marks.items()}
