"""The table of turns."""

from enum import IntEnum
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from newsdesk.core.broadcast import Kind, Label, Turn, label_wording
from newsdesk.core.span import clock
from newsdesk.gui.drawing import draw_chip, draw_icon, fill_all, smaller, write
from newsdesk.gui.listing import ROOT, Index, set_up_table
from newsdesk.gui.session import Session
from newsdesk.gui.theme import Colours, theme
from newsdesk.project.desk import Change


class Column(IntEnum):
    SUMMARY = 0
    TIME = 1
    SPEAKER = 2
    ROLE = 3
    TOPIC = 4
    WORDS = 5


_WIDTHS = (32, 64, 128, 92, 140, 20)
_USUAL_WIDTH = 790
_KINDS = {Column.SUMMARY: Kind.SUMMARY, Column.ROLE: Kind.ROLE, Column.TOPIC: Kind.TOPIC}


def start_time(turn: Turn) -> str:
    return "≈" * turn.estimated + clock(turn.start)


class TurnModel(QAbstractTableModel):
    """Gives the table its size, and screen readers its text. The rows are drawn from the session."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._count = len(session.turns)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(Column)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        named = role == Qt.ItemDataRole.AccessibleTextRole or (role == Qt.ItemDataRole.DisplayRole and section)
        return Column(section).name.title() if named and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole or index.row() >= len(self._session.turns):
            return None
        turn, column = self._session.turns[index.row()], Column(index.column())
        if kind := _KINDS.get(column):
            text = label_wording(self._session.labeller.shown(index.row(), kind))
            return f"{text}{' (suggested)' if text and turn.label(kind) is None else ''}"
        return {Column.TIME: start_time(turn), Column.SPEAKER: turn.speaker}.get(column, turn.text)

    def refresh(self) -> None:
        if self._count != len(self._session.turns):
            self.beginResetModel()
            self._count = len(self._session.turns)
            self.endResetModel()


class _Row(NamedTuple):
    """All that decides what a row shows. Each label comes with whether a person gave it."""

    summary: tuple[Label | None, bool]
    role: tuple[Label | None, bool]
    topic: tuple[Label | None, bool]
    time: str
    speaker: str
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
    picture = QPixmap(round(look.edges[-1] * look.ratio), round(height * look.ratio))
    picture.setDevicePixelRatio(look.ratio)
    picture.fill(QColor(c.selection if row.current else c.surface))
    star, time, speaker, role, topic, words = (QRectF(a + 6, 0, b - a - 10, height) for a, b in pairwise(look.edges))
    with QPainter(picture) as painter:
        if row.starts_story and not row.at_top:
            painter.fillRect(0, 0, look.edges[-1], 1, QColor(c.border))
        if row.current:
            painter.fillRect(0, 0, 3, height, QColor(c.accent))
        if row.summary[0]:
            draw_icon(painter, "star" if row.summary[1] else "star-outline", c.star, star.center(), 17)
        elif row.summary[1]:
            draw_icon(painter, "check", c.muted, star.center(), 11)
        if row.flagged:
            draw_icon(painter, "flag", c.accent, QPointF(words.left() + 6, height / 2), 14)
            words.setLeft(words.left() + 18)
        painter.setFont(look.font)
        write(painter, speaker, row.speaker, c.text)
        write(painter, words, row.words or f"{row.seconds} s, no words", c.text if row.words else c.muted)
        painter.setFont(smaller(look.font))
        write(painter, time, row.time, c.muted)
        if row.role[0]:
            _chip(painter, role, str(row.role[0]).title(), c.role(str(row.role[0])), solid=row.role[1])
        if row.topic[0] and row.starts_story:
            _chip(painter, topic, str(row.topic[0]), c.story, solid=row.topic[1])
        elif row.topic[0]:
            dashes = [(topic.left() + 8, y, 1, 4) for y in range(1, height - 3, 7)]
            fill_all(painter, [(topic.left() + 7, 0, 3, height)] if row.topic[1] else dashes, c.story)
        elif row.topic[0] == "" and (row.topic[1] or row.starts_story):
            write(painter, topic, "No story" if row.topic[1] else "No story?", c.muted)
    return picture


def _chip(painter: QPainter, box: QRectF, text: str, colour: str, *, solid: bool) -> None:
    width = min(box.width(), painter.fontMetrics().horizontalAdvance(text[:80]) + 15)
    chip = QRectF(box.left(), box.top() + 4, width, box.height() - 8)
    draw_chip(painter, chip, colour, solid=solid, radius=5)
    write(painter, chip.adjusted(7, 0, -4, 0), text, theme.colours.surface if solid else colour)


class TurnTable(QTableView):
    # The row and the `Column`.
    cell_clicked = Signal(int, int)
    cell_opened = Signal(int, int)
    menu_wanted = Signal(QPoint)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._model = session, TurnModel(session)
        self._clicking = False
        self.setModel(self._model)
        set_up_table(self, "Turns", _WIDTHS)
        self.setAutoScroll(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        session.opened.connect(self._refresh)
        session.changed.connect(self._changed)
        session.suggestions_changed.connect(self.viewport().update)
        session.row_changed.connect(self._show_current)

    def paintEvent(self, event: QPaintEvent) -> None:
        session, first, height = self._session, self.rowAt(0), self.verticalHeader().defaultSectionSize()
        if not session.desk or first < 0:
            return
        edges = (0, *accumulate(map(self.columnWidth, Column)))
        look, labeller = _Look(edges, height, self.devicePixelRatioF(), self.font(), theme.colours), session.labeller
        topics, top = labeller.shown_topics, self.rowViewportPosition(first)
        with QPainter(self.viewport()) as painter:
            for row, turn in enumerate(session.turns[first : first + self.height() // height + 1], first):
                summary, role, topic = ((labeller.shown(row, kind), turn.label(kind) is not None) for kind in Kind)
                state = _Row(
                    summary,
                    role,
                    topic,
                    start_time(turn),
                    turn.speaker,
                    turn.text,
                    round(turn.duration),
                    starts_story=row == first or topics[row] != topics[row - 1],
                    at_top=row == first,
                    flagged=row in session.desk.notes,
                    current=row == session.row,
                )
                painter.drawPixmap(0, top + (row - first) * height, _picture(state, look))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # The names give way in a narrow window, and grow in a wide one.
        share = min(1.4, max(0.55, self.width() / _USUAL_WIDTH))
        for column in (Column.SPEAKER, Column.TOPIC):
            self.setColumnWidth(column, round(share * _WIDTHS[column]))
        self._show_current()

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here, so an unassigned one does nothing."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self._click(index.row(), index.column())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (index := self.indexAt(event.position().toPoint())).isValid():
            self.cell_opened.emit(index.row(), index.column())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        row = self.rowAt(event.y())
        if event.reason() == QContextMenuEvent.Reason.Mouse and row not in (-1, self._session.row):
            self._click(row, Column.TIME)
        self.menu_wanted.emit(event.globalPos())

    def _click(self, row: int, column: int) -> None:
        """The rows stay where they are under the pointer."""
        self._clicking = True
        self.cell_clicked.emit(row, column)
        self._clicking = False

    def _changed(self, change: Change) -> None:
        if change.turns and self._model.rowCount() != len(self._session.turns):
            self._refresh()
            self._show_current()
        self.viewport().update()

    def _refresh(self) -> None:
        self._model.refresh()
        self.viewport().update()

    def _show_current(self) -> None:
        """Keeps the next few turns in sight, since they are what the annotator reads next."""
        row, last = self._session.row, self._model.rowCount() - 1
        self.setCurrentIndex(self._model.index(row, Column.WORDS))
        for near in () if self._clicking else (min(row + 3, last), max(row - 1, 0), row):
            self.scrollTo(self._model.index(near, 0))
        self.viewport().update()
