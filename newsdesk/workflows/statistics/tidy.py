"""One table of a whole project: a row for each turn, and a column for each variable."""

from itertools import compress
from pathlib import Path
from typing import Any

from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.variables import Variables
from newsdesk.evaluation.statistics.turns import (
    BROADCAST,
    DATE,
    DURATION,
    ESTIMATED,
    OUTLET,
    SPEAKER,
    STORY,
    coder_of,
    column_of,
    names_of,
    origin_of,
)
from newsdesk.project.project import Project
from newsdesk.workflows.statistics.columns import RECORDING
from newsdesk.workflows.statistics.counting import Count, Question, Where


def turn_table(
    project: Project | str | Path,
    *,
    where: Where | None = None,
    annotator: str | None = None,
    use_model: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> list[dict[str, Any]]:
    """A row for every turn of the project, with each label's origin and coders. The options are those of `stats`."""
    project = Project.open(project)
    question = Question.parse(project, (), where, annotator, use_model)
    return tidy_rows(count_everything(project, question, progress=progress, notify=notify).understood())


def count_everything(project: Project, question: Question, *, progress: Progress, notify: Notify) -> Count:
    more = RECORDING, *tidy_columns(project.variables).values()
    return Count(project, question, more, progress=progress, notify=notify)


def tidy_columns(variables: Variables) -> dict[str, str]:
    """Each heading, with the column that it stands for."""
    labelled = [STORY, *(name for name in names_of(variables) if name in variables)]
    plain = (
        BROADCAST,
        DATE,
        OUTLET,
        "turn",
        "start",
        "end",
        DURATION,
        ESTIMATED,
        SPEAKER,
        "story_id",
        *labelled,
        "coder",
    )
    columns = {name: column_of(name) for name in plain}
    for name in labelled:
        for heading, column in ((f"{name}_origin", origin_of(name)), (f"{name}_coder", coder_of(name))):
            while heading in columns:
                heading += "_"
            columns[heading] = column
    return columns | {"note": "note", "text": "text"}


def tidy_rows(count: Count) -> list[dict[str, Any]]:
    """Names are spelled as in the counts, so that grouping this table gives the same figures."""
    turns, columns = count.turns, tidy_columns(count.turns.variables)
    cells = {heading: turns.columns[column] for heading, column in columns.items()}
    for name in names_of(turns.variables):
        levels, codes = turns.factor(name)
        cells[name] = [levels[code] for code in codes.tolist()]
    rows = compress(zip(*cells.values(), strict=True), turns.selected(count.question.selection).tolist())
    return [dict(zip(cells, row, strict=True)) for row in rows]
