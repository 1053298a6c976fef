"""The table of turns."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFont,
    QFontMetrics,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractItemView

from newsdesk.core.broadcast import Label, Turn
from newsdesk.core.colours import Colours
from newsdesk.core.span import clock
from newsdesk.core.variables import Unit, Variable
from newsdesk.gui.kit.drawing import draw_chip, draw_icon, fill_all, smaller, write
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.annotate.chips import caption
from newsdesk.gui.timeline.painting import blank_picture


class Column(NamedTuple):
    name: str
    width: int
    variable: Variable | None = None


TIME, SPEAKER, WORDS = Column("time", 60), Column("speaker", 128), Column("text", 20)
_USUAL_WIDTH, _LEAST_FOR_WORDS = 790, 160
# Columns of free text give way down to this share of their width. None of the others is as wide as they are.
_NARROWEST_SHARE, _WIDEST_FIXED = 0.72, 120


def _columns(variables: Collection[Variable], metrics: QFontMetrics) -> list[Column]:
    def width(variable: Variable) -> int:
        texts = [variable.heading, *(caption(variable, value) for value in variable.values)]
        return 140 if variable.is_text else min(_WIDEST_FIXED, max(36, *map(metrics.horizontalAdvance, texts)) + 26)

    flags = (Column(each.name, 32, each) for each in variables if each.is_flag)
    return [
        *flags,
        TIME,
        SPEAKER,
        *(Column(each.name, width(each), each) for each in variables if not each.is_flag),
        WORDS,
    ]


def start_time(turn: Turn) -> str:
    return f"≈{clock(turn.start)}" if turn.estimated else clock(turn.start)


class _Row(NamedTuple):
    """All that decides what a row shows. Each value comes with whether a person gave it, and whether it goes on."""

    labels: tuple[tuple[Label | None, bool, bool], ...]
    time: str
    speaker: str
    suggested_name: str
    words: str
    seconds: int
    # Also true of the top row, so that the story in view is always named.
    starts_story: bool
    at_top: bool
    flagged: bool
    current: bool


@dataclass(eq=False)
class _Columns:
    """Known by identity, as variables cannot be hashed."""

    all: list[Column]

    @property
    def variables(self) -> list[Variable]:
        return [column.variable for column in self.all if column.variable]


class _Look(NamedTuple):
    columns: _Columns
    edges: tuple[int, ...]
    height: int
    ratio: float
    font: QFont
    colours: Colours


# A key changes a row or two, so the others are copied and not drawn again.
@lru_cache(maxsize=80)
def _picture(row: _Row, look: _Look) -> QPixmap:
    c, height = look.colours, look.height
    picture = blank_picture(QSize(look.edges[-1], height), look.ratio, c.selection if row.current else c.surface)
    spans = zip(look.columns.all, pairwise(look.edges), strict=True)
    boxes = {column.name: QRectF(left + 6, 0, right - left - 10, height) for column, (left, right) in spans}
    words = boxes[WORDS.name]
    with QPainter(picture) as painter:
        if row.starts_story and not row.at_top:
            painter.fillRect(0, 0, look.edges[-1], 1, QColor(c.border))
        if row.current:
            painter.fillRect(0, 0, 3, height, QColor(c.accent))
        if row.flagged:
            draw_icon(painter, "flag", c.accent, QPointF(words.left() + 6, height / 2), 14)
            words.setLeft(words.left() + 18)
        painter.setFont(look.font)
        if row.suggested_name:
            write(painter, boxes[SPEAKER.name], f"{row.suggested_name}?", c.muted)
        else:
            write(painter, boxes[SPEAKER.name], row.speaker, c.text)
        write(painter, words, row.words or f"{row.seconds} s, no words", c.text if row.words else c.muted)
        painter.setFont(smaller(look.font))
        write(painter, boxes[TIME.name], row.time, c.muted)
        for variable, (value, solid, goes_on) in zip(look.columns.variables, row.labels, strict=True):
            if value is not None and boxes[variable.name].width() > 0:
                _draw_label(painter, boxes[variable.name], variable, value, solid=solid, goes_on=goes_on)
    return picture


def _cell(variable: Variable, turn: Turn, above: Turn | None, *, starts_story: bool) -> tuple[Label | None, bool, bool]:
    value = turn.value(variable.name)
    is_same_unit = variable.unit is Unit.BROADCAST or (variable.unit is Unit.STORY and not starts_story)
    return (
        value,
        variable.name not in turn.predicted,
        bool(is_same_unit and above and above.value(variable.name) == value),
    )


def _draw_label(
    painter: QPainter, box: QRectF, variable: Variable, value: Label, *, solid: bool, goes_on: bool
) -> None:
    c, colour, text = theme.colours, theme.colours.of(variable, value), caption(variable, value)
    if variable.is_flag and value:
        draw_icon(painter, "star" if solid else "star-outline", colour, box.center(), 17)
    elif variable.is_flag:
        if solid:
            draw_icon(painter, "check", c.muted, box.center(), 11)
    elif value == "":
        if solid or not goes_on:
            write(painter, box, text if solid else f"{text}?", c.muted)
    elif goes_on:
        dashes = [(box.left() + 8, y, 1, 4) for y in range(1, int(box.height()) - 3, 7)]
        fill_all(painter, [(box.left() + 7, 0, 3, box.height())] if solid else dashes, colour)
    else:
        width = min(box.width(), painter.fontMetrics().horizontalAdvance(text[:80]) + 15)
        chip = QRectF(box.left(), box.top() + 4, width, box.height() - 8)
        draw_chip(painter, chip, colour, solid=solid, radius=5)
        write(painter, chip.adjusted(7, 0, -4, 0), text, c.ink(colour, solid=solid))


class TurnTable(Listing[int]):
    """Its items are the rows' numbers. The rows are drawn from the session, and their text is for screen readers."""

    # The row and the `Column`.
    cell_clicked = Signal(int, object)
    cell_opened = Signal(int, object)
    menu_wanted = Signal(QPoint)

    def __init__(self, session: Session) -> None:
        super().__init__("Turns", {}, self._cells)
        self._session, self._clicking, self._columns = session, False, _Columns([])
        # The variables that have been coded, the latest last.
        self._coded: list[str] = []
        self.setAutoScroll(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        for signal in (session.opened, session.changed, session.suggestions_changed):
            signal.connect(self._refresh)
        session.row_changed.connect(self._show_current)
        session.codebook_changed.connect(self._set_columns)
        self._set_columns()

    @property
    def columns(self) -> list[Column]:
        return self._columns.all

    def reveal(self, name: str) -> None:
        """Where there is no room for every variable, keep this one's column in sight."""
        self._coded = [*(other for other in self._coded if other != name), name]
        self._fit_columns()

    def paintEvent(self, event: QPaintEvent) -> None:
        session, first, height = self._session, self.rowAt(0), self.verticalHeader().defaultSectionSize()
        if not session.editor or first < 0:
            return
        edges = (0, *accumulate(map(self.columnWidth, range(len(self.columns)))))
        look = _Look(self._columns, edges, height, self.devicePixelRatioF(), self.font(), theme.colours)
        labeller, variables, above = session.labeller, self._columns.variables, None
        top, names = self.rowViewportPosition(first), session.suggested_names
        with QPainter(self.viewport()) as painter:
            for row in range(len(session.turns))[first : first + self.height() // height + 1]:
                turn = labeller.shown(row)
                starts_story = row == first or labeller.stories[row] != labeller.stories[row - 1]
                state = _Row(
                    tuple(_cell(each, turn, above, starts_story=starts_story) for each in variables),
                    start_time(turn),
                    turn.speaker,
                    names.get(turn.speaker, ""),
                    turn.text,
                    round(turn.duration),
                    starts_story=starts_story,
                    at_top=row == first,
                    flagged=row in session.editor.notes,
                    current=row == session.row,
                )
                painter.drawPixmap(0, top + (row - first) * height, _picture(state, look))
                above = turn

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()
        self._show_current()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self._click(index.row(), self.columns[index.column()])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (index := self.indexAt(event.position().toPoint())).isValid():
            self.cell_opened.emit(index.row(), self.columns[index.column()])

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        row = self.rowAt(event.y())
        if event.reason() == QContextMenuEvent.Reason.Mouse and row not in (-1, self._session.row):
            self._click(row, TIME)
        self.menu_wanted.emit(event.globalPos())

    def _set_columns(self) -> None:
        self._columns = _Columns(_columns(self._session.variables.values(), QFontMetrics(smaller(self.font()))))
        named = {TIME.name: "Time", SPEAKER.name: "Speaker", WORDS.name: "Words"}
        headings = [
            "★" if each and each.is_flag else each.heading if each else named[name] for name, _, each in self.columns
        ]
        self.show_items(self.items, headings=headings)
        self._fit_columns()
        self._show_current()

    def _fit_columns(self) -> None:
        """Names give way in a narrow window, and grow in a wide one. Last to go are the variables coded lately."""
        codes = [each.name for each in reversed(self._session.codes) if each.name not in self._coded] + self._coded
        shown = {column.name: column.width for column in self.columns}

        def share() -> float:
            fixed = sum(width for width in shown.values() if width <= _WIDEST_FIXED)
            return (self.width() - _LEAST_FOR_WORDS - fixed) / (sum(shown.values()) - fixed)

        for name in codes[:-1]:
            if share() < _NARROWEST_SHARE:
                shown.pop(name, None)
        scale = max(0.55, min(1.4, self.width() / _USUAL_WIDTH, share()))
        for number, (name, width, _) in enumerate(self.columns):
            self.setColumnHidden(number, name not in shown)
            self.setColumnWidth(number, round(scale * width) if width > _WIDEST_FIXED else width)
        self.viewport().update()

    def _cells(self, row: int) -> list[str]:
        if row >= len(self._session.turns):
            return [""] * len(self.columns)
        turn = self._session.labeller.shown(row)
        cells = {TIME.name: start_time(turn), SPEAKER.name: turn.speaker, WORDS.name: turn.text}
        for kind, variable in ((each.name, each) for each in self._columns.variables):
            cells[kind] = variable.wording(turn.value(kind)) + (" (suggested)" if kind in turn.predicted else "")
        return [cells[column.name] for column in self.columns]

    def _click(self, row: int, column: Column) -> None:
        """The rows stay where they are under the pointer."""
        self._clicking = True
        self.cell_clicked.emit(row, column)
        self._clicking = False

    def _refresh(self) -> None:
        if len(self.items) != len(self._session.turns):
            self.show_items(range(len(self._session.turns)))
            self._show_current()
        self.viewport().update()

    def _show_current(self) -> None:
        """Keeps the next few turns in sight, since they are what the annotator reads next."""
        row, last = self._session.row, len(self.items) - 1
        self.setCurrentIndex(self.model().index(row, len(self.columns) - 1))
        for near in () if self._clicking else (min(row + 3, last), max(row - 1, 0), row):
            self.scrollTo(self.model().index(near, 0))
        self.viewport().update()
