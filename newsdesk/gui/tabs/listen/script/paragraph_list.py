"""A list of paragraphs that draws them, and measures only those that come into view."""

from collections.abc import Callable, Mapping, Sequence
from typing import Generic

from PySide6.QtCore import QAbstractListModel, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from newsdesk.gui.kit.listing import ROOT, Index, Item
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.gui.tabs.listen.script.paragraph import Paragraph, Setting, height_of

# So many rows on either side of the one at the top have their true height.
_MEASURED = 24


class ItemModel(QAbstractListModel, Generic[Item]):
    """For a list whose delegate draws the items. `texts` gives, by role, what a screen reader or a tooltip says."""

    def __init__(self, texts: Mapping[int, Callable[[Item], str]]) -> None:
        super().__init__()
        self._texts = texts
        self.items: Sequence[Item] = ()

    def show(self, items: Sequence[Item]) -> None:
        self.beginResetModel()
        self.items = items
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        return self._texts[role](self.items[index.row()]) if role in self._texts else None


class ParagraphList(QListView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = ItemModel({Qt.ItemDataRole.AccessibleTextRole: _description})
        self.paragraphs: Sequence[Paragraph] = ()
        # Shown in place of no paragraphs.
        self.remark = ""
        self._heights: list[int] = []
        self._measured: set[int] = set()
        self._width = 0
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setAccessibleName(name)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAutoScroll(False)
        self.verticalScrollBar().setSingleStep(20)
        self.verticalScrollBar().valueChanged.connect(lambda: self._lay_out(*self._top()))

    @property
    def number(self) -> int:
        """The current paragraph, or -1."""
        return self.currentIndex().row()

    def select(self, number: int, *, reveal: bool = True) -> None:
        self.setCurrentIndex(self._model.index(number))
        if reveal and self.number >= 0:
            self.reveal(number)

    def setting(self, number: int) -> Setting:
        return Setting(self.paragraphs[number], self.visualRect(self._model.index(number)), self.font())

    def row_at(self, point: QPoint) -> int:
        """Or the nearest row, where there is none."""
        row = self.indexAt(QPoint(1, point.y())).row()
        return row if row >= 0 else 0 if point.y() < 0 else len(self.paragraphs) - 1

    def reveal(self, number: int, word: int | None = None) -> None:
        """Scroll as little as shows that paragraph, or that word of it."""
        if number not in self._measured:
            self._lay_out(number, 0)
        setting, bar, height = self.setting(number), self.verticalScrollBar(), self.viewport().height()
        box = setting.area if word is None else setting.box(word).adjusted(0, -28, 0, 28)
        bar.setValue(bar.value() + min(box.top(), max(0, box.bottom() - height)))

    def scroll_to_top(self, number: int) -> None:
        self._lay_out(number, 0, again=True)

    def show_paragraphs(self, paragraphs: Sequence[Paragraph]) -> None:
        """At the same distance down the list."""
        top = self._top()
        self.paragraphs, self._width = paragraphs, -1
        self._heights = [0] * len(paragraphs)
        self._model.show(paragraphs)
        self._lay_out(*top)

    def paint_row(self, painter: QPainter, setting: Setting, number: int) -> None:
        setting.paint(painter, [0] * len(setting.paragraph.words), None, "")

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out(*self._top())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.paragraphs:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.colours.muted))
                area = self.viewport().rect().adjusted(40, 0, -40, 0)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.remark)

    def _top(self) -> tuple[int, int]:
        """The first row in view, and how much of it is above."""
        index = self.indexAt(QPoint(1, 0))
        return (index.row(), -self.visualRect(index).top()) if index.isValid() else (0, 0)

    def _lay_out(self, top: int, above: int, *, again: bool = False) -> None:
        paragraphs, font, width = self.paragraphs, self.font(), self.viewport().width()
        if width != self._width:
            self._heights = [height_of(each, font, width, exactly=False) for each in paragraphs]
            self._width, self._measured, again = width, set(), True
        elif not again and self._measured.issuperset(self._around(top, _MEASURED // 2)):
            return
        for number in set(self._around(top, _MEASURED)) - self._measured:
            self._heights[number] = height_of(paragraphs[number], font, width, exactly=True)
            self._measured.add(number)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(sum(self._heights[:top]) + above)

    def _around(self, top: int, rows: int) -> range:
        return range(max(0, top - rows), min(len(self.paragraphs), top + 2 * rows))


class _Painter(QStyledItemDelegate):
    def __init__(self, view: ParagraphList) -> None:
        super().__init__(view)
        self._list = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(max(1, self._list._width), self._list._heights[index.row()])

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, number, colours = self._list, index.row(), theme.colours
        setting = Setting(view.paragraphs[number], QRect(option.rect), view.font())
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if number and setting.paragraph.heading:
            painter.fillRect(QRect(18, setting.area.y() + 4, setting.area.width() - 36, 1), QColor(colours.raised))
        if number == view.number:
            painter.setPen(tint(colours.accent, 0.6) if view.hasFocus() else QColor(colours.border))
            painter.setBrush(tint(colours.selection, 0.4))
            painter.drawRoundedRect(QRectF(setting.body).adjusted(6.5, 0.5, -6.5, -0.5), 6, 6)
        view.paint_row(painter, setting, number)
        painter.restore()


def _description(paragraph: Paragraph) -> str:
    turn = paragraph.turn
    return ". ".join(filter(None, (turn.topic, paragraph.speaker, turn.role, paragraph.states, paragraph.text)))
