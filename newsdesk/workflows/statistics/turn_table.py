"""Every turn of a project, cached by column, so that a question reads only the columns that it is about."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import msgspec

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.suggestion import filled
from newsdesk.evaluation.statistics.turns import (
    BROADCAST,
    DURATION,
    ESTIMATED,
    TIED,
    Turns,
    column_of,
    origin_of,
)
from newsdesk.models.interface import Model
from newsdesk.models.registry import ModelSettings
from newsdesk.project.index import ProjectIndex
from newsdesk.project.project import Project
from newsdesk.project.store.entries import AGREED
from newsdesk.project.team.consensus import consensus
from newsdesk.workflows.learning.loading import suggesting_model
from newsdesk.workflows.statistics.columns import columns_of

_SCHEMA = """
create table if not exists columns (name text, number integer, cells blob, primary key (name, number));
create index if not exists columns_by_broadcast on columns (number);
"""
# Raise it when `columns_of` comes to give other cells for the same files.
_EDITION = 2
# By broadcast, and then by column.
_Cells = dict[str, dict[str, list[Any]]]


def read_turns(
    project: Project,
    names: Iterable[str],
    more: Iterable[str] = (),
    *,
    annotator: str | None = None,
    use_model: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Turns:
    """With what counting by those names needs, and `more` columns. The labels are that annotator's, or the team's.

    With `use_model`, it fills each broadcast that lacks a label of those names. A broadcast that cannot be read is an
    error, because a count without it would look as good as one with it.
    """
    variables, wanted = project.variables, list(map(column_of, names))
    labelled = [name for name in wanted if name in variables]
    columns = list(dict.fromkeys([BROADCAST, DURATION, ESTIMATED, *wanted, *map(origin_of, labelled), *more]))
    cells = _TurnTable(project, annotator).read(columns, "Counting", progress)
    # The table of every turn names nothing, and has every variable.
    learned = [name for name in variables if origin_of(name) in columns]
    learned = [name for name in learned if variables[name].values or variables[name].is_title]
    if use_model and (lacking := {name for name, each in cells.items() if _has_gaps(each, learned)}):
        cells |= _FilledTable(project, annotator, notify).read(columns, "Asking the model", progress, lacking)
    return Turns(
        {name: list(chain.from_iterable(each[name] for each in cells.values())) for name in columns}, variables
    )


def _has_gaps(cells: dict[str, list[Any]], names: Sequence[str]) -> bool:
    pairs = (pair for name in names for pair in zip(cells[name], cells[origin_of(name)], strict=True))
    return any(label is None and origin != TIED for label, origin in pairs)


class _TurnTable(ProjectIndex):
    def __init__(self, project: Project, annotator: str | None) -> None:
        super().__init__(project, "statistics", _SCHEMA, _EDITION, annotator, type(self).__name__)
        self._annotator, self._is_alone = annotator, len(project.broadcast_ids()) == 1

    def read(
        self, columns: Sequence[str], doing: str, progress: Progress, only: Collection[str] | None = None
    ) -> _Cells:
        annotators = [self._annotator, AGREED] if self._annotator else self._project.files.annotators()
        for error in self._refresh(annotators, doing, progress, version=self._version(), only=only):
            raise error
        asked = ", ".join("?" * len(columns))
        query = f"select id, name, cells from columns join broadcasts using (number) where name in ({asked})"
        cells: _Cells = defaultdict(dict)
        with self._connection() as database:
            for broadcast, name, packed in database.execute(query, columns):
                if only is None or broadcast in only:
                    cells[broadcast][name] = msgspec.msgpack.decode(packed)
        if any(len(each) < len(columns) for each in cells.values()):
            raise FileError(self._project.folder, "its codebook changed while it was being counted; try again")
        return dict(sorted(cells.items()))

    def _version(self) -> object:
        return self._is_alone

    def _shown(self, broadcast: Broadcast) -> Sequence[Turn]:
        return broadcast.turns

    def _prepare(self, name: str) -> Callable[[sqlite3.Connection, int], object]:
        project, who = self._project, self._annotator
        work = {who: project.entries(name, who)} if who else project.work(name)
        team = consensus(project.base(name), work, project.variables, reviewed_only=True)
        shown = self._shown(team.broadcast)
        columns = columns_of(team.broadcast, shown, team.marks, project.variables, is_alone=self._is_alone)
        rows = [(str(column), msgspec.msgpack.encode(cells)) for column, cells in columns.items()]
        return lambda database, number: database.executemany(f"insert into columns values (?, {number}, ?)", rows)

    def _forget(self, database: sqlite3.Connection, number: int) -> None:
        database.execute("delete from columns where number = ?", (number,))


class _FilledTable(_TurnTable):
    """With the model's labels where people have given none, and turns split where it sees a story start."""

    def __init__(self, project: Project, annotator: str | None, notify: Notify) -> None:
        super().__init__(project, annotator)
        self._notify = notify

    @cached_property
    def _model(self) -> Model:
        from newsdesk.workflows.analysis.model_choice import project_model  # Slow to import, and seldom needed.

        return project_model(self._project, self._notify)

    def _version(self) -> object:
        model = suggesting_model(self._project)
        run = self._project.runs.in_use(model)
        return (
            super()._version(),
            model,
            ModelSettings(model).build().basis,
            self._project.settings.from_scratch,
            run and run.name,
        )

    def _shown(self, broadcast: Broadcast) -> Sequence[Turn]:
        from newsdesk.workflows.analysis.route import analysis_of

        analysis = analysis_of(broadcast, self._model, notify=self._notify)
        return filled(analysis.broadcast.turns, analysis.suggestions)
