"""Airtime by any names, with what a reader must know of the figures."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from newsdesk.core.broadcast import Kind, Label, Role
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.variables import Variables, folded, named, spelled
from newsdesk.evaluation.statistics.airtime import Coverage, Group, coverage, groups, headings, share_text, time_text
from newsdesk.evaluation.statistics.bars import Bars, Chart, airtime_bars, length_bars, time_bars
from newsdesk.evaluation.statistics.turns import (
    BROADCAST,
    DATE,
    MODEL,
    SPEAKER,
    Level,
    Mask,
    Selection,
    Turns,
    column_of,
    names_of,
    wording,
)
from newsdesk.evaluation.tables import ResultTable, Row
from newsdesk.project.project import Project
from newsdesk.workflows.export import whose_labels
from newsdesk.workflows.statistics.columns import in_broadcast
from newsdesk.workflows.statistics.turn_table import read_turns

# A name with the value, or the values, that a turn must have.
Where = Mapping[str, Level | Collection[Level]]
FIGURES = ("seconds", "share", "turns", "median_seconds")


class Question(NamedTuple):
    by: tuple[str, ...] = ()
    selection: Selection = Selection()
    # None for the team's labels.
    annotator: str | None = None
    use_model: bool = False

    @classmethod
    def parse(
        cls, project: Project, by: str | Iterable[str], where: Where | None, annotator: str | None, use_model: bool
    ) -> "Question":
        """From names and values as a person writes them."""
        variables = project.variables
        given = by.split(",") if isinstance(by, str) else by
        names = tuple(dict.fromkeys(_name(each, variables) for each in given if each.strip()))
        wanted = {_name(name, variables): levels for name, levels in (where or {}).items()}
        listed = {name: [each] if isinstance(each, Label | None) else list(each) for name, each in wanted.items()}
        return cls(names, Selection(listed), whose_labels(project, annotator), use_model)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.by, *self.selection.where]))

    def for_chart(self, chart: Chart | None) -> "Question":
        """With only the names that the chart shows. Lengths are of soundbites, unless another role is asked for."""
        if chart is Chart.LENGTHS:
            selection = self.selection.within(Selection({Kind.ROLE.value: [Role.SOUNDBITE.value]}))
            return self._replace(by=tuple(name for name in self.by if name != Kind.ROLE)[:1], selection=selection)
        if chart is Chart.TIME:
            return self._replace(by=(*[name for name in self.by if name != DATE][:1], DATE))
        return self._replace(by=self.by[:2]) if chart else self


class Statistics(NamedTuple):
    # Each has the names, and then `FIGURES`; and `model_seconds` where the model was asked for.
    rows: list[dict[str, Any]]
    coverage: Coverage
    # What is uncoded, estimated or the model's, in sentences.
    notes: list[str]


class Count:
    """The turns that a question is about. `more` names further columns to read."""

    def __init__(
        self,
        project: Project,
        question: Question,
        more: Iterable[str] = (),
        *,
        progress: Progress = silent,
        notify: Notify = silent,
    ) -> None:
        how: dict[str, Any] = {"annotator": question.annotator, "use_model": question.use_model}
        self.turns = read_turns(project, question.names, more, **how, progress=progress, notify=notify)
        self.project, self.question = project, question

    def understood(self) -> "Count":
        """With the values that it selects by spelled as the turns have them. One that cannot be meant is an error."""
        selection = self.question.selection
        where = {name: [_level(self.turns, name, each) for each in given] for name, given in selection.where.items()}
        self.question = self.question._replace(selection=selection._replace(where=where))
        return self

    @property
    def title(self) -> str:
        return f"Airtime by {' and '.join(self.question.by)}{self._condition()}"

    def groups(self) -> list[Group]:
        return groups(self.turns, self.question.by, self.question.selection)

    @cached_property
    def coverage(self) -> Coverage:
        return coverage(self.turns, self.question.by, self.question.selection)

    def rows(self) -> list[dict[str, Any]]:
        by, figures = self.question.by, (*FIGURES, "model_seconds") if self.question.use_model else FIGURES
        rows: list[dict[str, Any]] = [
            dict(zip((*by, *figures), (*each.levels, *each[1:]), strict=False)) for each in self.groups()
        ]
        for row in rows if {SPEAKER, BROADCAST} <= set(by) else ():
            row[SPEAKER] = row[SPEAKER] and row[SPEAKER].removesuffix(in_broadcast("", row[BROADCAST]))
        return rows

    def table(self) -> ResultTable:
        by, with_model = self.question.by, self.question.use_model
        rows: list[Row] = [tuple(each.texts(by, self.turns.variables, with_model)) for each in self.groups()]
        return ResultTable("airtime", self.title, tuple(headings(by, with_model)), rows)

    def bars(self, chart: Chart, most: int, shares: bool) -> Bars:
        """The question must be `for_chart`."""
        by, selection = self.question.by, self.question.selection
        if chart is Chart.LENGTHS:
            roles = self._selected(Kind.ROLE)
            noun = roles if roles == Role.SOUNDBITE else f"{roles} turn"
            bars = length_bars(self.turns, by[0] if by else None, selection, noun)
            return bars._replace(title=bars.title + self._condition(but=Kind.ROLE))
        if chart is Chart.TIME:
            bars = time_bars(self.turns, by[0] if by[1:] else None, selection, shares)
        else:
            bars = airtime_bars(self.turns, by, selection, most, shares)
        return bars._replace(title=bars.title + self._condition())

    def notes(self) -> list[str]:
        notes, covered = [], self.coverage
        if covered.uncoded:
            lacking = self._lacking(self.question.by, self.turns.selected(self.question.selection))
            amount = f"{time_text(covered.uncoded)} ({share_text(covered.uncoded, covered.seconds)})"
            notes.append(f"{amount} is uncoded for {lacking}, and counts in no share.")
        if covered.no_story:
            notes.append(f"{time_text(covered.no_story)} is in no story, and counts in no share.")
        if covered.by_model:
            notes.append(f"{share_text(covered.by_model, covered.coded)} of the coded time has the model's labels.")
        return [*notes, *self.accuracy(), *self.cautions()]

    def accuracy(self) -> list[str]:
        """Of the model, on each variable for which it has stood in."""
        names = [
            name for name in self.question.names or self.turns.variables if self.turns.from_origin([name], MODEL).any()
        ]
        if not names:
            return []
        from newsdesk.workflows.statistics.accuracy import accuracy_notes  # It would slow every other count.

        return accuracy_notes(self.project, names)

    def cautions(self) -> list[str]:
        covered, selected_by = self.coverage, self._lacking(self.question.selection.where, slice(None))
        cautions = (
            (covered.tied, "is uncoded because the coders are tied; the Team tab settles ties"),
            (covered.unselectable, f"is left out because its {selected_by} is uncoded"),
            (covered.estimated, "is timed by estimate, from word counts"),
        )
        return [f"{time_text(seconds)} {text}." for seconds, text in cautions if seconds]

    def _lacking(self, names: Iterable[str], among: Mask | slice) -> str:
        return " or ".join(name for name in names if self.turns.having([name], None)[among].any())

    def _condition(self, but: str = "") -> str:
        parts = [f"{name} is {self._selected(name)}" for name in self.question.selection.where if name != but]
        return f", where {' and '.join(parts)}" if parts else ""

    def _selected(self, name: str) -> str:
        return " or ".join(wording(name, each, self.turns.variables) for each in self.question.selection.where[name])


def stats(
    project: Project | str | Path,
    by: str | Sequence[str],
    *,
    where: Where | None = None,
    annotator: str | None = None,
    use_model: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Statistics:
    """Airtime by each combination of the names in `by`: speaker, role, story, broadcast, date, outlet or a variable.

    Uncoded time has a row of its own, with None for the value and no share. `where={"role": "soundbite"}` counts only
    those turns. The labels are the team's, or one `annotator`'s; with `use_model`, the model's fill their gaps.
    """
    project = Project.open(project)
    if not (question := Question.parse(project, by, where, annotator, use_model)).by:
        raise NewsdeskError(f"name something to count by: {', '.join(names_of(project.variables))}")
    count = Count(project, question, progress=progress, notify=notify).understood()
    return Statistics(count.rows(), count.coverage, count.notes())


def _name(given: str, variables: Variables) -> str:
    known = names_of(variables)
    if name := next((name for name in known if folded(name) == folded(given)), None):
        return name
    if variable := named(variables.values(), given):
        return str(variable.name)
    raise NewsdeskError(f"cannot count by {given.strip()[:40]!r}; the names are: {', '.join(known)}")


def _level(turns: Turns, name: str, given: Level) -> Level:
    if given is None:
        return None
    text, variable = folded(spelled(given)), turns.variables.get(column_of(name))
    for level in turns.factor(name).levels:
        spellings = wording(name, level, turns.variables), "" if level is None else spelled(level)
        if level == given or (text and text in map(folded, spellings)):
            return level
    if not variable or variable.is_text:
        raise NewsdeskError(f"no turn has the {name} {spelled(given)[:40]!r}")
    try:
        return variable.parse(given)
    except ValueError as error:
        raise NewsdeskError(str(error)) from error
