"""What the Statistics tab shows, worked out in a job."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from newsdesk.core.colours import Colours
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.evaluation.report.picture import Picture
from newsdesk.evaluation.statistics.airtime import Coverage, Group
from newsdesk.evaluation.statistics.bars import AXIS_PIXELS, BAR_PIXELS, Bars, Chart
from newsdesk.evaluation.statistics.turns import BROADCAST, MODEL, SPEAKER, Level, Selection, column_of
from newsdesk.project.project import Project
from newsdesk.workflows.statistics.columns import RECORDING, in_broadcast
from newsdesk.workflows.statistics.counting import Count, Question

MOST_ROWS, MOST_CHOICES = 1000, 500


class Look(NamedTuple):
    # None for the table.
    chart: Chart | None
    shares: bool
    size: tuple[int, int]
    scale: float
    colours: Colours
    # The name whose levels the tab offers to select by.
    filter: str = ""


class Overview(NamedTuple):
    # As the page asks it.
    question: Question
    title: str
    coverage: Coverage
    accuracy: list[str]
    cautions: list[str]
    choices: list[Level]
    bars: Bars | None
    groups: list[Group]
    group_count: int


class Heard(NamedTuple):
    broadcast: str
    turn: str
    start: float
    end: float
    speaker: str
    text: str
    by_model: bool
    has_sound: bool


def overview(
    project: Project,
    question: Question,
    look: Look,
    *,
    counted: Callable[[Overview], None] = silent,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Picture | None:
    """The figures go to `counted` before the chart is drawn, as loading the plotting library takes longer than they."""
    question = question.for_chart(look.chart)
    count = Count(project, question, [column_of(look.filter)] if look.filter else [], progress=progress, notify=notify)
    choices = []
    if look.filter:
        ranked = count.turns.ranked(look.filter, count.turns.selected(Selection()))
        choices = [count.turns.factor(look.filter).levels[code] for code in ranked[:MOST_CHOICES]]
    most = (look.size[1] - AXIS_PIXELS) // BAR_PIXELS
    bars = count.bars(look.chart, most, look.shares) if look.chart else None
    groups = [] if look.chart else count.groups()
    notes = count.accuracy(), count.cautions()
    counted(
        Overview(
            question,
            bars.title if bars else count.title,
            count.coverage,
            *notes,
            choices,
            bars,
            groups[:MOST_ROWS],
            len(groups),
        )
    )
    if not (bars and bars.parts):
        return None
    from newsdesk.evaluation.report.bar_chart import draw_bars

    return draw_bars(bars, look.colours, look.size, "png", look.scale)


def turns_of(
    project: Project, question: Question, selection: Selection, *, progress: Progress = silent
) -> tuple[list[Heard], int]:
    """The first of the turns behind one of the question's figures, and how many there are."""
    fields = BROADCAST, "turn", "start", "end", SPEAKER, "text", RECORDING
    asked = question._replace(selection=selection)
    turns = Count(project, asked, fields, progress=progress).turns
    rows, by_model = np.flatnonzero(turns.selected(selection)), turns.from_origin(asked.names, MODEL)
    recordings = {turns.columns[RECORDING][row] for row in rows[:MOST_ROWS].tolist()}
    present = {path for path in recordings if path and Path(path).is_file()}
    heard = []
    for row in rows[:MOST_ROWS].tolist():
        broadcast, turn, start, end, speaker, text, recording = (turns.columns[field][row] for field in fields)
        speaker = (speaker or "").removesuffix(in_broadcast("", broadcast))
        heard.append(Heard(broadcast, turn, start, end, speaker, text, bool(by_model[row]), recording in present))
    return heard, len(rows)
