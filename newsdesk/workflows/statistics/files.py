"""Statistics as files: the table of every turn, a table of airtime, or a chart."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from newsdesk.core.colours import LIGHT
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.evaluation.statistics.bars import BAR_PIXELS, Chart
from newsdesk.evaluation.statistics.turns import (
    DATE,
    column_of,
    day_of,
    wording,
)
from newsdesk.formats.tables.csv_text import csv_bytes
from newsdesk.project.project import Project
from newsdesk.storage.files import write_atomically
from newsdesk.storage.results import Results
from newsdesk.workflows.importing.inputs import protected_files
from newsdesk.workflows.statistics.columns import RECORDING
from newsdesk.workflows.statistics.counting import FIGURES, Count, Question, Where
from newsdesk.workflows.statistics.tidy import count_everything, tidy_columns, tidy_rows

TABLES, PICTURES = (".csv", ".tsv", ".xlsx", ".json"), (".png", ".svg")
_CHART_WIDTH, _CHART_HEIGHT, _MOST_BARS = 900, 480, 30


def write_stats(
    project: Project | str | Path,
    path: str | Path,
    by: str | Sequence[str] = (),
    *,
    where: Where | None = None,
    annotator: str | None = None,
    use_model: bool = False,
    chart: str = Chart.AIRTIME,
    shares: bool = False,
    overwrite: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> None:
    """Write the rows of `stats`, or without `by` those of `turn_table`, as CSV, TSV, XLSX or JSON.

    A PNG or SVG file gets the `chart` of "airtime", soundbite "lengths" or change over "time", in `shares` if asked.
    """
    project, path = Project.open(project), Path(path)
    question = Question.parse(project, by, where, annotator, use_model)
    save(project, question, path, Chart(chart), shares=shares, overwrite=overwrite, progress=progress, notify=notify)


def save(
    project: Project,
    question: Question,
    path: Path,
    chart: Chart = Chart.AIRTIME,
    *,
    shares: bool = False,
    overwrite: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> None:
    if (suffix := path.suffix.lower()) not in TABLES + PICTURES:
        raise FileError(path, f"end its name in {', '.join(TABLES)} for a table, or {', '.join(PICTURES)} for a chart")
    if suffix in PICTURES and chart is Chart.AIRTIME and not question.by:
        raise FileError(path, "a chart of airtime needs something to count by, such as --by role")
    with Results(overwrite=overwrite) as results:
        results.claim([path])
        if suffix in PICTURES or question.by:
            asked = question.for_chart(chart if suffix in PICTURES else None)
            count = Count(project, asked, [RECORDING], progress=progress, notify=notify).understood()
        else:
            count = count_everything(project, question, progress=progress, notify=notify).understood()
        results.protect(protected_files(set(count.turns.columns[RECORDING])))
        progress("Writing", 1)
        content = _picture(count, chart, shares, path) if suffix in PICTURES else _table(count, path)
        write_atomically(path, content)
    for note in count.notes():
        notify(note)


def _picture(count: Count, chart: Chart, shares: bool, path: Path) -> bytes:
    from newsdesk.evaluation.report.bar_chart import draw_bars

    bars, notes = count.bars(chart, _MOST_BARS, shares), count.notes()
    if not bars.parts:
        raise FileError(path, " ".join(["there are no turns to chart.", bars.caption, *notes]).strip())
    rows = max(len(bars.bars) * (BAR_PIXELS + 6), len(bars.series) * BAR_PIXELS)
    size = _CHART_WIDTH, 160 + rows if chart is Chart.AIRTIME else _CHART_HEIGHT
    return draw_bars(bars, LIGHT, size, path.suffix.lower()[1:], notes=" ".join(notes)).image


def _table(count: Count, path: Path) -> bytes:
    by, suffix = count.question.by, path.suffix.lower()
    found = count.rows() if by else tidy_rows(count)
    if suffix == ".json":
        return msgspec.json.encode(found) + b"\n"
    headings = list(found[0] if found else (*by, *FIGURES) if by else tidy_columns(count.turns.variables))
    rows = [list(row.values()) for row in found]
    # An empty cell is read as missing, which a turn that is known to be in no story is not.
    for at in (at for at, name in enumerate(headings) if column_of(name) in count.turns.variables):
        for row in (row for row in rows if row[at] == ""):
            row[at] = wording(headings[at], "", count.turns.variables)
    if suffix == ".xlsx":
        return _workbook(headings, rows, path)
    return csv_bytes([headings, *rows], "\t" if suffix == ".tsv" else ",")


def _workbook(headings: list[str], rows: list[list[Any]], path: Path) -> bytes:
    from newsdesk.formats.tables.xlsx_writer import xlsx_bytes

    for at in (at for at, name in enumerate(headings) if name == DATE):
        for row in rows:
            row[at] = day_of(row[at]) or row[at]
    try:
        return xlsx_bytes([headings, *rows])
    except NewsdeskError as error:
        raise FileError(path, str(error)) from error
