"""Cells of a table with parts of their text marked."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QTextCharFormat, QTextLayout
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from newsdesk.gui.kit.drawing import utf16_places
from newsdesk.gui.kit.listing import Index
from newsdesk.gui.kit.theme import theme, tint

# As Qt leaves in the cells that it draws itself.
_MARGIN = 3


class Highlighter(QStyledItemDelegate):
    """`marked` gives the characters to mark in a cell's text."""

    def __init__(self, view: QAbstractItemView, marked: Callable[[str], Sequence[range]]) -> None:
        super().__init__(view)
        self._view, self._marked = view, marked

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        bare, box = QStyleOptionViewItem(option), option.rect.adjusted(_MARGIN, 0, -_MARGIN, 0)
        self.initStyleOption(bare, index)
        text, bare.text = option.fontMetrics.elidedText(bare.text, Qt.TextElideMode.ElideRight, box.width()), ""
        self._view.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, bare, painter, self._view)
        layout = QTextLayout(text, option.font)
        layout.setFormats([_marking(text, part) for part in self._marked(text)])
        layout.beginLayout()
        line = layout.createLine()
        layout.endLayout()
        painter.setPen(theme.colours.text)
        layout.draw(painter, QPointF(box.left(), box.top() + (box.height() - line.height()) / 2))


def _marking(text: str, part: range) -> QTextLayout.FormatRange:
    marking, look = QTextLayout.FormatRange(), QTextCharFormat()
    look.setBackground(tint(theme.colours.star, 0.35))
    [(start, stop)] = utf16_places(text, [(part.start, part.stop)])
    marking.start, marking.length, marking.format = start, stop - start, look
    return marking
