"""A read-only table of text, which asks for a row only when it is drawn."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QDialog, QHeaderView, QTableView

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
Item = TypeVar("Item")
_DISPLAY, _ALIGNMENT = int(Qt.ItemDataRole.DisplayRole), int(Qt.ItemDataRole.TextAlignmentRole)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MOST_CHARACTERS = 400
_MEASURED_ROWS = 200
_GAP = 14


class _Rows(QAbstractTableModel, Generic[Item]):
    def __init__(self, headings: Sequence[str], cells: Callable[[Item], Sequence[str]]) -> None:
        super().__init__()
        self.headings, self._cells = headings, cells
        self.items: Sequence[Item] = ()
        self.figures: Collection[int] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.items)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> object:
        if role == _ALIGNMENT and section in self.figures:
            return _RIGHT
        return self.headings[section] if role == _DISPLAY and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: Index, role: int = _DISPLAY) -> object:
        if role != _DISPLAY:
            return _RIGHT if role == _ALIGNMENT and index.column() in self.figures else None
        return " ".join(self._cells(self.items[index.row()])[index.column()][:_MOST_CHARACTERS].split())


class Listing(QTableView, Generic[Item]):
    """A row for each item. `widths` gives the columns, the last of which stretches, and `cells` an item's texts."""

    row_changed = Signal()
    # The user moved to a row, by key or mouse.
    row_chosen = Signal()

    def __init__(self, name: str, widths: Mapping[str, int], cells: Callable[[Item], Sequence[str]]) -> None:
        super().__init__()
        self._rows = _Rows(list(widths), cells)
        self.setModel(self._rows)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 11)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setStretchLastSection(True)
        header.setSectionsClickable(False)
        for column, width in enumerate(widths.values()):
            self.setColumnWidth(column, width)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.selectionModel().currentRowChanged.connect(self.row_changed)
        self.clicked.connect(self.row_chosen)

    @property
    def row(self) -> int:
        return self.currentIndex().row()

    @property
    def items(self) -> Sequence[Item]:
        return self._rows.items

    @property
    def item(self) -> Item | None:
        """The one in the current row."""
        return self.items[self.row] if self.row >= 0 else None

    def show_items(self, items: Sequence[Item], row: int = -1, headings: Sequence[str] = ()) -> None:
        """Make `row` the current one, and change the columns if `headings` are given."""
        self._rows.beginResetModel()
        self._rows.items, self._rows.headings = items, headings or self._rows.headings
        self._rows.endResetModel()
        self.go(min(row, len(items) - 1))

    def fit_columns(self, widest: Sequence[float] = ()) -> None:
        """Make each column but the last as wide as its text, and at most its share in `widest` of the whole."""
        room = self.viewport().width()
        self.horizontalHeader().setResizeContentsPrecision(_MEASURED_ROWS)
        for column in range(self._rows.columnCount() - 1):
            wanted = max(self.sizeHintForColumn(column), self.horizontalHeader().sectionSizeHint(column)) + _GAP
            most = min(room * widest[column], room - self.columnViewportPosition(column)) if widest else wanted
            self.setColumnWidth(column, int(min(wanted, most)))

    def align_figures(self, columns: Collection[int]) -> None:
        """Set those columns flush right."""
        self._rows.figures = columns

    def go(self, row: int) -> None:
        self.setCurrentIndex(self._rows.index(row, 0))

    def moveCursor(self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """By rows alone, since there is no bar to scroll sideways and back."""
        ends = {action.MoveHome: 0, action.MoveEnd: len(self.items) - 1}
        return self._rows.index(ends.get(action, super().moveCursor(action, modifiers).row()), 0)

    def keyboardSearch(self, search: str) -> None:
        """In the main window letters are commands, so an unassigned one does nothing."""
        if isinstance(self.window(), QDialog):
            super().keyboardSearch(search)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.row
        super().keyPressEvent(event)
        if self.row != before:
            self.row_chosen.emit()
