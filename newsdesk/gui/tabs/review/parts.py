"""Small parts that the tab's pages share."""

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from newsdesk.evaluation.tables import ResultTable, Row, shown
from newsdesk.gui.kit.listing import Listing

Widget = TypeVar("Widget", bound=QWidget)
_WIDEST_COLUMN, _COLUMN_PADDING = 340, 20


def named(widget: Widget, name: str) -> Widget:
    widget.setAccessibleName(name)
    return widget


class ResultListing(Listing[Row]):
    def __init__(self, name: str) -> None:
        super().__init__(name, {}, lambda row: list(map(shown, row)))
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)

    def show_table(self, table: ResultTable) -> None:
        self.show_items(table.rows, headings=table.columns)
        measure = self.fontMetrics().horizontalAdvance
        for column, title in enumerate(table.columns):
            longest = max((shown(row[column]) for row in table.rows), key=len, default="")
            self.setColumnWidth(column, min(_WIDEST_COLUMN, max(measure(title), measure(longest)) + _COLUMN_PADDING))
