"""A variable's values, to type over. Typing in the last row adds one, and so does each line that is pasted."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QAbstractItemView,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
)

from newsdesk.core.codebook import tidy
from newsdesk.core.variables import Unit, Value, Variable
from newsdesk.gui.actions.code_keys import value_keys
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.kit.widgets import tooltip
from newsdesk.project.editing.recoding import Tally

# The field of a value that each column shows, with its heading and width.
_COLUMNS = {"name": ("Value", 170), "key": ("Key", 48), "description": ("Description", 0), "": ("Turns coded", 96)}
_NAME, _KEY, _DESCRIPTION, _COUNT = range(len(_COLUMNS))


class ValueTable(QTableWidget):
    # The value's name, or none for new ones; the field; and the text.
    edited = Signal(str, str, str)
    removal_wanted = Signal()

    def __init__(self) -> None:
        super().__init__(0, len(_COLUMNS))
        self._variable = Variable("", Unit.TURN)
        self._tally: Tally | None = None
        self.setAccessibleName("Values")
        self.setHorizontalHeaderLabels([heading for heading, _ in _COLUMNS.values()])
        for number, (_, width) in enumerate(_COLUMNS.values()):
            self.setColumnWidth(number, width)
        header = self.horizontalHeader()
        header.setSectionResizeMode(_DESCRIPTION, QHeaderView.ResizeMode.Stretch)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionsClickable(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 13)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.itemChanged.connect(self._take)

    @property
    def value(self) -> Value | None:
        """The one in the current row."""
        return self._value_in(self.currentRow())

    def show_variable(self, variable: Variable, tally: Tally | None) -> None:
        """Stays on the current value, or on the last row while values are being added."""
        current, at, is_same = self.value, self.currentRow(), variable.name == self._variable.name
        self._variable, keys, c = variable, value_keys(variable), theme.colours
        with QSignalBlocker(self):
            self.setRowCount(len(variable.values) + 1)
            for row, (label, value) in enumerate(variable.values.items()):
                self._set(row, _NAME, value.name).setData(Qt.ItemDataRole.DecorationRole, QColor(c.of(variable, label)))
                self._set(row, _KEY, keys[label], is_muted=not value.key)
                self._set(row, _DESCRIPTION, value.description).setToolTip(tooltip(value.description))
            for column in range(len(_COLUMNS)):
                self._set(
                    len(variable.values),
                    column,
                    "" if column else "New value…",
                    is_muted=True,
                    is_fixed=column != _NAME,
                )
        self.show_tally(tally)
        names = [*variable.values, None]
        wanted = current and current.name
        self.setCurrentCell(
            0 if not is_same else names.index(wanted) if wanted in names else at, max(0, self.currentColumn())
        )

    def show_tally(self, tally: Tally | None) -> None:
        self._tally = tally
        with QSignalBlocker(self):
            for row, label in enumerate(self._variable.values):
                text = "" if tally is None else f"{tally[self._variable.name, label]:,}"
                self._set(row, _COUNT, text, is_muted=True, is_fixed=True)

    def add(self) -> None:
        self.finish()
        self.setFocus()
        self.setCurrentCell(self.rowCount() - 1, _NAME)
        self.edit(self.currentIndex())

    def finish(self) -> None:
        if isinstance(editor := self.indexWidget(self.currentIndex()), QLineEdit):
            self.commitData(editor)
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.edited.emit("", "name", QGuiApplication.clipboard().text())
        elif event.key() == Qt.Key.Key_Delete:
            self.removal_wanted.emit()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.state() != self.State.EditingState:
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _value_in(self, row: int) -> Value | None:
        return list(self._variable.values.values())[row] if 0 <= row < len(self._variable.values) else None

    def _set(
        self, row: int, column: int, text: str, *, is_muted: bool = False, is_fixed: bool = False
    ) -> QTableWidgetItem:
        item = self.item(row, column) or QTableWidgetItem()
        item.setText(text)
        item.setToolTip("")
        item.setData(Qt.ItemDataRole.DecorationRole, None)
        item.setForeground(QColor(theme.colours.muted if is_muted else theme.colours.text))
        editable = Qt.ItemFlag.ItemIsEditable
        item.setFlags(item.flags() & ~editable if is_fixed else item.flags() | editable)
        if not item.tableWidget():
            self.setItem(row, column, item)
        return item

    def _take(self, item: QTableWidgetItem) -> None:
        """The cell goes back to what it was, and changes only if the codebook does."""
        value, field, text = self._value_in(item.row()), list(_COLUMNS)[item.column()], item.text()
        self.show_variable(self._variable, self._tally)
        self.edited.emit(value.name if value else "", field, tidy(text) if value else text)
