"""The table of turns."""

from enum import IntEnum
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QMouseEvent, QPainter
from PySide6.QtWidgets import QAbstractItemView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from newsdesk.core.broadcast import Kind, label_wording
from newsdesk.core.span import clock
from newsdesk.gui.listing import ROOT, Index, set_up_table
from newsdesk.gui.session import Session
from newsdesk.gui.theme import theme
from newsdesk.gui.timeline.painting import draw_chip, draw_icon, fill_all, write
from newsdesk.project.desk import Change


class Column(IntEnum):
    SUMMARY = 0
    TIME = 1
    SPEAKER = 2
    ROLE = 3
    TOPIC = 4
    WORDS = 5


_WIDTHS = (32, 64, 128, 92, 140)
_KINDS = {Column.SUMMARY: Kind.SUMMARY, Column.ROLE: Kind.ROLE, Column.TOPIC: Kind.TOPIC}


class TurnModel(QAbstractTableModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._count = len(session.turns)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(Column)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.AccessibleTextRole:
            return Column(section).name.title()
        if orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole:
            return "" if section == Column.SUMMARY else Column(section).name.title()
        return None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole or index.row() >= len(self._session.turns):
            return None
        turn, column = self._session.turns[index.row()], Column(index.column())
        if kind := _KINDS.get(column):
            value = self._session.labeller.shown(index.row(), kind)
            text = label_wording(value)
            return f"{text}{' (suggested)' if text and turn.label(kind) is None else ''}"
        return {Column.TIME: "≈" * turn.estimated + clock(turn.start), Column.SPEAKER: turn.speaker}.get(
            column, turn.text
        )

    def refresh(self) -> None:
        if self._count != len(self._session.turns):
            self.beginResetModel()
            self._count = len(self._session.turns)
            self.endResetModel()


class _Painter(QStyledItemDelegate):
    def __init__(self, session: Session, table: QTableView) -> None:
        super().__init__(table)
        self._session = session
        self._small = QFont(table.font())
        self._small.setPointSizeF(self._small.pointSizeF() * 0.9)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        session, c, row, column = self._session, theme.colours, index.row(), index.column()
        if not session.desk or row >= len(session.turns):
            return
        turn, cell, topics = session.turns[row], QRectF(option.rect), session.labeller.shown_topics
        starts_story = row == 0 or topics[row] != topics[row - 1]
        if row == session.row:
            painter.fillRect(cell, QColor(c.selection))
            if column == Column.SUMMARY:
                painter.fillRect(QRectF(cell.left(), cell.top(), 3, cell.height()), QColor(c.accent))
        if starts_story and row:
            painter.fillRect(QRectF(cell.left(), cell.top(), cell.width(), 1), QColor(c.border))
        box = cell.adjusted(6, 0, -4, 0)
        painter.setFont(option.font if column in (Column.SPEAKER, Column.WORDS) else self._small)
        if column == Column.SUMMARY:
            centre = cell.center() + QPointF(1, 0)
            if session.labeller.shown(row, Kind.SUMMARY):
                draw_icon(painter, "star" if turn.summary else "star-outline", c.star, centre, 17)
            elif turn.summary is False:
                draw_icon(painter, "check", c.muted, centre, 11)
        elif column == Column.ROLE:
            if role := session.labeller.shown(row, Kind.ROLE):
                _chip(painter, box, str(role).title(), c.role(str(role)), solid=turn.role is not None)
        elif column == Column.TOPIC:
            if topic := topics[row]:
                if starts_story:
                    _chip(painter, box, topic, c.story, solid=turn.topic is not None)
                elif turn.topic is None:
                    dashes = ((box.left() + 8, y, 1, 4) for y in range(int(cell.top()) + 1, int(cell.bottom()) - 3, 7))
                    fill_all(painter, dashes, c.story)
                else:
                    painter.fillRect(QRectF(box.left() + 7, cell.top(), 3, cell.height()), QColor(c.story))
            elif turn.topic == "":
                write(painter, box, "No story", c.muted)
        elif column == Column.TIME:
            write(painter, box, "≈" * turn.estimated + clock(turn.start), c.muted)
        elif column == Column.SPEAKER:
            write(painter, box, turn.speaker, c.text)
        else:
            if row in session.desk.notes:
                draw_icon(painter, "flag", c.accent, QPointF(box.left() + 6, box.center().y()), 14)
                box.setLeft(box.left() + 18)
            write(painter, box, turn.text or f"{turn.duration:.0f} s, no words", c.text if turn.text else c.muted)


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
        self.setModel(self._model)
        self.setItemDelegate(_Painter(session, self))
        set_up_table(self, "Turns", _WIDTHS)
        self.setAutoScroll(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        session.opened.connect(self._refresh)
        session.changed.connect(self._changed)
        session.suggestions_changed.connect(self.viewport().update)
        session.row_changed.connect(self._show_current)

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here, so an unassigned one does nothing."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self.cell_clicked.emit(index.row(), index.column())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (index := self.indexAt(event.position().toPoint())).isValid():
            self.cell_opened.emit(index.row(), index.column())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        row = self.rowAt(event.y())
        if event.reason() == QContextMenuEvent.Reason.Mouse and row not in (-1, self._session.row):
            self.cell_clicked.emit(row, Column.TIME)
        self.menu_wanted.emit(event.globalPos())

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
        if not self.underMouse() or not 0 <= self.rowViewportPosition(row) < self.viewport().height() - self.rowHeight(
            row
        ):
            for near in (min(row + 3, last), max(row - 1, 0), row):
                self.scrollTo(self._model.index(near, 0))
        self.viewport().update()
