"""Tables of text: the list of cases, and tables of results."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QTableView

from newsdesk.evaluation.tables import Table, shown
from newsdesk.gui.listing import ROOT, Index, set_up_table

_DISPLAY = int(Qt.ItemDataRole.DisplayRole)


class TextModel(QAbstractTableModel):
    """Cells are made when they are drawn, so showing another list costs the same however long it is."""

    def __init__(self, text: Callable[[Any, int], str]) -> None:
        super().__init__()
        self._text = text
        self.columns: Sequence[str] = ()
        self.items: Sequence[Any] = ()

    def show(self, columns: Sequence[str], items: Sequence[Any]) -> None:
        self.beginResetModel()
        self.columns, self.items = columns, items
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.items)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = _DISPLAY) -> str | None:
        return self._text(self.items[index.row()], index.column()) if role == _DISPLAY else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> str | None:
        return self.columns[section] if role == _DISPLAY and orientation == Qt.Orientation.Horizontal else None


class Grid(QTableView):
    def __init__(self, name: str, text: Callable[[Any, int], str]) -> None:
        super().__init__()
        set_up_table(self, name, ())
        self.setStyleSheet("QTableView::item { padding-left: 3px; }")
        self.content = TextModel(text)
        self.setModel(self.content)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.horizontalHeader().setHighlightSections(False)

    @property
    def item(self) -> Any:
        """The one in the selected row, or None."""
        rows = self.selectionModel().selectedRows()
        return self.content.items[rows[0].row()] if rows else None

    def keyboardSearch(self, search: str) -> None:
        """A stray letter must not jump to another row."""


class ResultGrid(Grid):
    def __init__(self, name: str) -> None:
        super().__init__(name, lambda row, column: shown(row[column]))

    def show_table(self, table: Table) -> None:
        self.content.show(table.columns, table.rows)
        measure = self.fontMetrics().horizontalAdvance
        for column, title in enumerate(table.columns):
            longest = max((shown(row[column]) for row in table.rows), key=len, default="")
            self.setColumnWidth(column, min(340, max(measure(title), measure(longest)) + 20))
