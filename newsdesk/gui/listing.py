"""A read-only table of text, which asks for each row only when it is drawn."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_MOST_CHARACTERS = 400


class _Rows(QAbstractTableModel):
    def __init__(self, headings: Sequence[str]) -> None:
        super().__init__()
        self._headings = headings
        self.count = 0
        self.cells: Callable[[int], Sequence[str]] = lambda _: ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return (
            self._headings[section]
            if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
            else None
        )

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return " ".join(self.cells(index.row())[index.column()][:_MOST_CHARACTERS].split())
        return None


def set_up_table(table: QTableView, name: str, widths: Sequence[int]) -> None:
    """The look that all tables share. The last column takes the remaining width."""
    table.setAccessibleName(name)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    table.verticalHeader().hide()
    table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 11)
    header = table.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    header.setStretchLastSection(True)
    header.setSectionsClickable(False)
    for column, width in enumerate(widths):
        table.setColumnWidth(column, width)


class Listing(QTableView):
    row_changed = Signal()
    # The user moved to a row, by key or mouse.
    row_chosen = Signal()

    def __init__(self, name: str, widths: Mapping[str, int]) -> None:
        super().__init__()
        self._rows = _Rows(list(widths))
        self.setModel(self._rows)
        set_up_table(self, name, list(widths.values()))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.selectionModel().currentRowChanged.connect(self.row_changed)
        self.clicked.connect(self.row_chosen)

    @property
    def row(self) -> int:
        return self.currentIndex().row()

    def show_rows(self, count: int, cells: Callable[[int], Sequence[str]]) -> None:
        row = self.row
        self._rows.beginResetModel()
        self._rows.count, self._rows.cells = count, cells
        self._rows.endResetModel()
        self.go(min(max(row, 0), count - 1))

    def go(self, row: int) -> None:
        self.setCurrentIndex(self._rows.index(row, 0))

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here, so an unassigned one does nothing."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.row
        super().keyPressEvent(event)
        if self.row != before:
            self.row_chosen.emit()
