"""Agreement between a project's annotators, and every place where they differ."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Turn
from newsdesk.core.mark import Mark, Origin, with_marks
from newsdesk.core.progress import Progress, silent
from newsdesk.core.span import clock
from newsdesk.core.variables import VARIABLES, Unit, Variable, Variables
from newsdesk.evaluation.agreement import (
    Agreement,
    Contingency,
    Reliability,
    Values,
    answers,
    given_twice,
    mean_agreement,
    reliability,
    shared_units,
    tally,
)
from newsdesk.evaluation.agreement import agreement as measure
from newsdesk.evaluation.scoring.metrics import story_changes
from newsdesk.project.editing.editor import Edit
from newsdesk.project.editing.three_way import Conflict
from newsdesk.project.project import Project
from newsdesk.project.store.entries import AGREED, Entries, of_type
from newsdesk.project.team.adjudication import (
    SPEAKER_NAME,
    STORY_START,
    Disagreement,
    EditClash,
    cut_at_story_starts,
    edit_clashes,
    label_disagreements,
    start_disagreements,
)
from newsdesk.project.team.consensus import consensus, marks_on, reviewed
from newsdesk.project.team.rules import Rules, load_rules, store_rules
from newsdesk.text.english import plural

# Annotators who are compared with each other: a pair or, if empty, everybody.
_Group = tuple[str, ...]
# The same turns with each annotator's labels.
_Views = dict[str, list[Turn]]
FIGURE_HEADINGS = ("Variable", "Compared", "Alpha (95% interval)", "Blind labels alone", "All agree")


class PairAgreement(Struct, frozen=True):
    annotators: tuple[str, ...]
    summary: Agreement
    roles: Agreement
    stories: Agreement
    # For every variable by name, and for where stories start.
    codes: dict[str, Reliability]

    def by_turn(self) -> str:
        """The figures that count turns, whatever a variable's unit."""
        summary, roles, stories = self.summary.kappa, self.roles.kappa, self.stories.boundary_f1
        named = {"summary kappa": summary, "role kappa": roles, "story boundary F1": stories}
        known = ", ".join(f"{name} {value:z.2f}" for name, value in named.items() if value is not None)
        return known and f"By turn: {known}"


class TeamReport(PairAgreement, frozen=True):
    pairs: tuple[PairAgreement, ...]
    # About labels and story starts.
    disagreements: tuple[Disagreement, ...]
    # Turns' labels that the team lacks until they are adjudicated, because no answer has a majority.
    ties: int
    # Edits and titles that gave way to somebody else's, and the choices that settle those edits.
    conflicts: tuple[Conflict, ...]
    clashes: tuple[EditClash, ...]
    # Who has labelled each broadcast that is set aside for double coding.
    set_aside: dict[str, tuple[str, ...]]
    # Those of `codes`.
    variables: dict[str, Variable]

    def groups(self) -> dict[str, PairAgreement]:
        """Each pair by name, after everybody if there are several."""
        pairs = {" and ".join(pair.annotators): pair for pair in self.pairs}
        return {"Everybody": self, **pairs} if len(pairs) > 1 else pairs

    def conflicts_left(self) -> list[str]:
        """Of edits. Titles are among the disagreements."""
        clashes = (each for each in self.clashes if each.agreed is None)
        return [f"{each.broadcast} at {clock(each.turn.start)}: {text}" for each in clashes for text in each.conflicts]

    def double_coding(self) -> str:
        done = sum(len(who) > 1 for who in self.set_aside.values())
        count = plural(len(self.set_aside), "broadcast")
        return f"{count} set aside for double coding, {done} coded by two or more" if self.set_aside else ""


def figures(variable: Variable, scores: Reliability) -> tuple[str, ...]:
    """Under `FIGURE_HEADINGS`."""
    unit, blind = variable.unit.value, scores.blind
    counted = f"{scores.units:,} stories" if unit == "story" and scores.units != 1 else plural(scores.units, unit)
    alpha = "all one value" if scores.units and scores.alpha is None else str(scores)
    alone = f"{blind} over {blind.units:,}" if blind.alpha is not None else "–"
    return heading(variable), counted, alpha, alone, "–" if scores.observed is None else f"{scores.observed:.0%}"


def heading(variable: Variable) -> str:
    return {STORY_START.name: "story start", SPEAKER_NAME.name: "speaker's name"}.get(variable.name, variable.noun)


def agreement(project: Project | str | Path, *, set_aside: bool = False, progress: Progress = silent) -> TeamReport:
    """Over everybody and for each pair. `set_aside` counts only the broadcasts that were drawn for double coding."""
    project = Project.open(project)
    rules, names = load_rules(project.files), project.broadcast_ids()
    drawn: dict[str, tuple[str, ...]] = {name: () for name in names if rules.sets_aside(name)}
    names = list(drawn) if set_aside else names
    comparison = _Comparison(project)
    for done, name in enumerate(names):
        progress("Comparing annotators", done / len(names))
        work = project.work(name)
        if name in drawn:
            drawn[name] = coders(work, project.variables)
        if len(work) > 1:
            comparison.add(name, work)
    return comparison.report(drawn)


def settlement(disagreement: Disagreement, annotator: str, agreed: Entries | None = None) -> Edit:
    """The edit to the team's file that sides with that annotator. A clash of edits needs its present entries."""
    return disagreement.settled(disagreement.answers[annotator], agreed or {})


def coders(work: Mapping[str, Entries], variables: Variables) -> tuple[str, ...]:
    """Those whose work on a broadcast has a code or, in a project with no codebook, any label."""
    names = variables.keys() - VARIABLES.keys() or variables.keys()
    marks = {who: of_type(entries, Mark) for who, entries in work.items() if who != AGREED}
    return tuple(who for who in marks if any(mark.value is not None and mark.kind in names for mark in marks[who]))


def set_rules(
    project: Project | str | Path,
    *,
    blind: bool | None = None,
    share_stories: bool | None = None,
    double_coding: float | None = None,
) -> Rules:
    """Change those that are given, and return them all. `double_coding` is the share to set aside, from 0 to 1."""
    project = Project.open(project)
    before, switches = load_rules(project.files), {"blind": blind, "share_stories": share_stories}
    rules = replace(before, **{name: value for name, value in switches.items() if value is not None})
    if double_coding is not None:
        rules = rules.with_share(double_coding, project.broadcast_ids())
    if rules != before:
        store_rules(project.files, rules)
    return load_rules(project.files)


class _Comparison:
    def __init__(self, project: Project) -> None:
        self._project, self._variables = project, project.variables
        self._tables: defaultdict[_Group, defaultdict[str, Contingency]] = defaultdict(lambda: defaultdict(Counter))
        # By group, variable, and whether they are of blind labels alone.
        self._units: defaultdict[tuple[_Group, str, bool], list[Values]] = defaultdict(list)
        self._disagreements: list[Disagreement] = []
        self._clashes: list[EditClash] = []
        self._conflicts: list[Conflict] = []
        self._ties = 0

    def add(self, name: str, work: Mapping[str, Entries]) -> None:
        base, variables = self._project.base(name), self._variables
        team = consensus(base, work, variables)
        self._ties += team.ties
        self._conflicts += team.conflicts
        if team.conflicts:
            self._clashes += edit_clashes(self._project.found(name), work, team)
        people = {who: entries for who, entries in work.items() if who != AGREED}
        turns = team.broadcast.turns
        views, blind = _views(turns, people, variables)
        cut = cut_at_story_starts(base, people, turns)
        starts, blind_starts = (views, blind) if len(cut) == len(turns) else _views(cut, people, variables)
        self._count_units(views, starts, is_blind=False)
        self._count_units(blind, blind_starts, is_blind=True)
        for kind, variable in VARIABLES.items():
            given = {who: answers(view, kind) for who, view in (starts if variable.is_title else views).items()}
            for first, second in combinations(given, 2):
                self._tables[first, second][kind] += tally(given[first], given[second])
        found = [*label_disagreements(team, variables), *start_disagreements(name, starts, work.get(AGREED, {}))]
        self._disagreements += sorted(found, key=_in_order)

    def report(self, set_aside: dict[str, tuple[str, ...]]) -> TeamReport:
        built_in = {name: self._variables[name] for name in VARIABLES}
        own = {name: variable for name, variable in self._variables.items() if name not in built_in}
        variables = {str(name): each for name, each in (own | built_in | {STORY_START.name: STORY_START}).items()}

        def codes(group: _Group) -> dict[str, Reliability]:
            units = self._units
            return {
                name: reliability(each, units[group, name, False], units[group, name, True])
                for name, each in variables.items()
            }

        kappas = {pair: [measure(table[kind], kind) for kind in Kind] for pair, table in sorted(self._tables.items())}
        summary, roles, stories = (mean_agreement([each[at] for each in kappas.values()]) for at in range(len(Kind)))
        overall = codes(())
        pairs = tuple(
            PairAgreement(pair, each[0], each[1], each[2], codes(pair) if len(kappas) > 1 else overall)
            for pair, each in kappas.items()
        )
        return TeamReport(
            tuple(self._project.annotators()), summary, roles, stories, overall, pairs, tuple(self._disagreements),
            self._ties, tuple(self._conflicts), tuple(self._clashes), set_aside, variables,
        )  # fmt: skip

    def _count_units(self, views: _Views, starts: _Views, *, is_blind: bool) -> None:
        counted: dict[_Group, dict[str, list[Values]]] = {}
        for group in combinations(views, 2):
            counted[group] = self._shared_units(group, views, starts)
        if counted:
            counted[()] = counted[tuple(views)] if len(views) == 2 else self._shared_units(tuple(views), views, starts)
        for group, units in counted.items():
            for name, values in units.items():
                self._units[group, name, is_blind] += values

    def _shared_units(self, group: _Group, views: _Views, starts: _Views) -> dict[str, list[Values]]:
        units = {name: shared_units(each, [views[who] for who in group]) for name, each in self._variables.items()}
        return units | {STORY_START.name: given_twice(story_changes(starts[who]) for who in group if who in starts)}


def _in_order(disagreement: Disagreement) -> tuple[float, bool]:
    """By time, and a story's start before what is said of that story."""
    return disagreement.turn.start, disagreement.variable.unit is Unit.STORY


def _views(turns: Sequence[Turn], people: Mapping[str, Entries], variables: Variables) -> tuple[_Views, _Views]:
    """With all that each has reviewed, and with their blind labels alone."""
    views, blind = {}, {}
    for who, entries in people.items():
        marks = reviewed(marks_on(entries, turns), turns, variables)
        views[who] = with_marks(turns, marks)
        if alone := {key: mark for key, mark in marks.items() if mark.how is Origin.BLIND}:
            blind[who] = with_marks(turns, alone)
    return views, blind
