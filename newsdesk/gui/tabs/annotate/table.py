"""The table of turns."""

from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView

from newsdesk.core.broadcast import Label, Turn
from newsdesk.core.colours import Colours
from newsdesk.core.span import clock
from newsdesk.core.variables import VARIABLES, Unit, Variable
from newsdesk.gui.kit.drawing import draw_chip, draw_icon, fill_all, smaller, write
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.state.session import Session
from newsdesk.gui.timeline.painting import blank_picture, label_colour


class Column(NamedTuple):
    name: str
    width: int
    variable: Variable | None = None


TIME, SPEAKER, WORDS = Column("time", 64), Column("speaker", 128), Column("words", 20)
COLUMNS = (
    *(Column(kind, 32, variable) for kind, variable in VARIABLES.items() if variable.is_flag),
    TIME,
    SPEAKER,
    *(Column(kind, 92 if each.values else 140, each) for kind, each in VARIABLES.items() if not each.is_flag),
    WORDS,
)
_HEADINGS = ["★" if variable and variable.is_flag else name.title() for name, _, variable in COLUMNS]
_USUAL_WIDTH, _WIDE_COLUMN = 790, 100


def start_time(turn: Turn) -> str:
    return f"≈{clock(turn.start)}" if turn.estimated else clock(turn.start)


def caption(variable: Variable, value: Label) -> str:
    """What a person typed stays as typed."""
    return str(value) if value and not variable.values else variable.wording(value).capitalize()


class _Row(NamedTuple):
    """All that decides what a row shows. Each variable's value comes with whether a person gave it."""

    labels: tuple[tuple[Label | None, bool], ...]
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


class _Look(NamedTuple):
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
    spans = zip(COLUMNS, pairwise(look.edges), strict=True)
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
        for variable, (value, solid) in zip(VARIABLES.values(), row.labels, strict=True):
            if value is not None:
                goes_on = variable.unit is Unit.STORY and not row.starts_story
                _draw_label(painter, boxes[variable.name], variable, value, solid=solid, goes_on=goes_on)
    return picture


def _draw_label(
    painter: QPainter, box: QRectF, variable: Variable, value: Label, *, solid: bool, goes_on: bool
) -> None:
    c, colour, text = theme.colours, label_colour(variable, value), caption(variable, value)
    if variable.is_flag and value:
        draw_icon(painter, "star" if solid else "star-outline", colour, box.center(), 17)
    elif variable.is_flag:
        if solid:
            draw_icon(painter, "check", c.muted, box.center(), 11)
    elif not value:
        if solid or not goes_on:
            write(painter, box, text if solid else f"{text}?", c.muted)
    elif goes_on:
        dashes = [(box.left() + 8, y, 1, 4) for y in range(1, int(box.height()) - 3, 7)]
        fill_all(painter, [(box.left() + 7, 0, 3, box.height())] if solid else dashes, colour)
    else:
        width = min(box.width(), painter.fontMetrics().horizontalAdvance(text[:80]) + 15)
        chip = QRectF(box.left(), box.top() + 4, width, box.height() - 8)
        draw_chip(painter, chip, colour, solid=solid, radius=5)
        write(painter, chip.adjusted(7, 0, -4, 0), text, c.surface if solid else colour)


class TurnTable(Listing[int]):
    """Its items are the rows' numbers. The rows are drawn from the session, and their text is for screen readers."""

    # The row and the `Column`.
    cell_clicked = Signal(int, object)
    cell_opened = Signal(int, object)
    menu_wanted = Signal(QPoint)

    def __init__(self, session: Session) -> None:
        super().__init__("Turns", {name: width for name, width, _ in COLUMNS}, self._cells)
        self.show_items((), headings=_HEADINGS)
        self._session, self._clicking = session, False
        self.setAutoScroll(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        for signal in (session.opened, session.changed, session.suggestions_changed):
            signal.connect(self._refresh)
        session.row_changed.connect(self._show_current)

    def paintEvent(self, event: QPaintEvent) -> None:
        session, first, height = self._session, self.rowAt(0), self.verticalHeader().defaultSectionSize()
        if not session.editor or first < 0:
            return
        edges = (0, *accumulate(map(self.columnWidth, range(len(COLUMNS)))))
        look, labeller = _Look(edges, height, self.devicePixelRatioF(), self.font(), theme.colours), session.labeller
        top, names = self.rowViewportPosition(first), session.suggested_names
        with QPainter(self.viewport()) as painter:
            for row in range(len(session.turns))[first : first + self.height() // height + 1]:
                turn = labeller.shown(row)
                state = _Row(
                    tuple((getattr(turn, kind), kind not in turn.predicted) for kind in VARIABLES),
                    start_time(turn),
                    turn.speaker,
                    names.get(turn.speaker, ""),
                    turn.text,
                    round(turn.duration),
                    starts_story=row == first or labeller.stories[row] != labeller.stories[row - 1],
                    at_top=row == first,
                    flagged=row in session.editor.notes,
                    current=row == session.row,
                )
                painter.drawPixmap(0, top + (row - first) * height, _picture(state, look))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # The names give way in a narrow window, and grow in a wide one.
        share = min(1.4, max(0.55, self.width() / _USUAL_WIDTH))
        for number, column in enumerate(COLUMNS):
            if column.width > _WIDE_COLUMN:
                self.setColumnWidth(number, round(share * column.width))
        self._show_current()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self._click(index.row(), COLUMNS[index.column()])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (index := self.indexAt(event.position().toPoint())).isValid():
            self.cell_opened.emit(index.row(), COLUMNS[index.column()])

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        row = self.rowAt(event.y())
        if event.reason() == QContextMenuEvent.Reason.Mouse and row not in (-1, self._session.row):
            self._click(row, TIME)
        self.menu_wanted.emit(event.globalPos())

    def _cells(self, row: int) -> list[str]:
        if row >= len(self._session.turns):
            return [""] * len(COLUMNS)
        turn = self._session.labeller.shown(row)
        cells = {TIME.name: start_time(turn), SPEAKER.name: turn.speaker, WORDS.name: turn.text}
        for kind, variable in VARIABLES.items():
            cells[kind] = variable.wording(getattr(turn, kind)) + (" (suggested)" if kind in turn.predicted else "")
        return [cells[column.name] for column in COLUMNS]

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
        self.setCurrentIndex(self.model().index(row, len(COLUMNS) - 1))
        for near in () if self._clicking else (min(row + 3, last), max(row - 1, 0), row):
            self.scrollTo(self.model().index(near, 0))
        self.viewport().update()
