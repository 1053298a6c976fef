"""The cuts as a list, under the titles of their stories."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Generic

from PySide6.QtCore import QAbstractListModel, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QDropEvent, QFont, QFontMetrics, QPainter, QPaintEvent, QTextLayout, QTextOption
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from newsdesk.core.span import clock
from newsdesk.gui.kit.drawing import draw_icon, write
from newsdesk.gui.kit.listing import ROOT, Index, Item
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.summary.export.script import origin
from newsdesk.summary.summary import Chapter, Cut, Summary

_LEFT, _RIGHT, _HEADING, _PADDING = 62, 18, 36, 8
# A longer cut shows only its opening, unless it is playing or the summary is only for reading.
_MOST_CHARACTERS, _MOST_CHARACTERS_IN_FULL = 420, 4000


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


class _CutModel(ItemModel[Cut]):
    def flags(self, index: Index) -> Qt.ItemFlag:
        dragging = Qt.ItemFlag.ItemIsDragEnabled if index.isValid() else Qt.ItemFlag.ItemIsDropEnabled
        return super().flags(index) | dragging

    def supportedDropActions(self) -> Qt.DropAction:
        return Qt.DropAction.MoveAction


class Playlist(QListView):
    # A cut was dragged in front of another.
    dragged = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self._model = _CutModel({Qt.ItemDataRole.AccessibleTextRole: _description})
        self.summary, self.remark = Summary(), ""
        self.starts: list[float] = []
        # By the number of their first cut.
        self.chapters: dict[int, Chapter] = {}
        # The cut being played, and its sentence.
        self.heard = (-1, -1)
        self.sounding = False
        self.setModel(self._model)
        self.setItemDelegate(_CutPainter(self))
        self.setAccessibleName("The summary's cuts")
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setDragDropMode(QListView.DragDropMode.InternalMove)
        self.verticalScrollBar().setSingleStep(20)

    @property
    def number(self) -> int:
        """The selected cut, or -1."""
        return self.currentIndex().row()

    @property
    def cut(self) -> Cut | None:
        return self.summary.cuts[self.number] if self.number >= 0 else None

    def select(self, number: int) -> None:
        self.setCurrentIndex(self._model.index(number))

    def show_summary(self, summary: Summary, remark: str) -> None:
        """Keeps the selection on the same cut, or else at the same place."""
        number, before, scrolled = self.number, self.cut, self.verticalScrollBar().value()
        self.summary, self.remark, self.starts = summary, remark, summary.starts
        self.chapters = {chapter.cuts[0]: chapter for chapter in summary.chapters()}
        self._model.show(summary.cuts)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        same = {n: cut.overlap(before) for n, cut in enumerate(summary.cuts) if before and cut.key == before.key}
        self.select(min(max(same, key=same.__getitem__, default=max(0, number)), len(summary.cuts) - 1))

    def show_heard(self, number: int, sentence: int, sounding: bool) -> None:
        if (number, sentence, sounding) != (*self.heard, self.sounding):
            if number != self.heard[0]:
                self.scheduleDelayedItemsLayout()
            self.heard, self.sounding = (number, sentence), sounding
            self.viewport().update()

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here."""

    def dropEvent(self, event: QDropEvent) -> None:
        point = event.position().toPoint()
        target = self.indexAt(point)
        below = target.isValid() and point.y() > self.visualRect(target).center().y()
        self.dragged.emit(self.number, target.row() + below if target.isValid() else len(self.summary.cuts))
        event.setDropAction(Qt.DropAction.IgnoreAction)
        self.setState(QListView.State.NoState)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.summary.cuts:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.colours.muted))
                area = self.viewport().rect().adjusted(40, 0, -40, 0)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.remark)


class _CutPainter(QStyledItemDelegate):
    def __init__(self, playlist: Playlist) -> None:
        super().__init__(playlist)
        self._list = playlist

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        number, width = index.row(), self._list.viewport().width()
        height = self._list.fontMetrics().height() + 2 * _PADDING
        if number in self._list.chapters:
            height += _HEADING
        return QSize(width, height + _text_height(self._text(number), self._list.font(), width))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        number, colours = index.row(), theme.colours
        cut, area = self._list.summary.cuts[number], QRect(option.rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if chapter := self._list.chapters.get(number):
            self._paint_heading(painter, QRect(area.x(), area.y(), area.width(), _HEADING), chapter)
            area.setTop(area.top() + _HEADING)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(tint(colours.accent, 0.6 if self._list.hasFocus() else 0))
            painter.setBrush(QColor(colours.selection))
            painter.drawRoundedRect(QRectF(area).adjusted(6.5, 0.5, -6.5, -0.5), 6, 6)
        line = QRect(_LEFT, area.top() + _PADDING, area.width() - _LEFT - _RIGHT, self._list.fontMetrics().height())
        current = number == self._list.heard[0]
        if current:
            picture = "sound" if self._list.sounding else "play"
            draw_icon(painter, picture, colours.accent, QPointF(33, line.center().y() + 1), 18)
        else:
            _write_right(painter, QRect(0, line.y(), _LEFT - 14, line.height()), clock(self._list.starts[number]))
        self._paint_speaker(painter, line, cut)
        painter.setPen(QColor(colours.text))
        text = _wrapped(self._text(number), self._list.font(), self._list.viewport().width())
        text.draw(painter, QPointF(_LEFT, line.bottom() + 4), self._highlight(cut) if current else [])
        painter.restore()

    def _paint_heading(self, painter: QPainter, area: QRect, chapter: Chapter) -> None:
        colours, line = theme.colours, area.adjusted(18, 8, -_RIGHT, 0)
        if chapter.cuts[0]:
            painter.fillRect(QRect(line.x(), area.y() + 4, line.width(), 1), QColor(colours.raised))
        _write_right(painter, line, clock(round(chapter.duration)))
        painter.setFont(_bold(self._list.font(), 1.12))
        write(painter, QRectF(line).adjusted(0, 0, -60, 0), chapter.title, colours.text)
        painter.setFont(self._list.font())

    def _paint_speaker(self, painter: QPainter, line: QRect, cut: Cut) -> None:
        colours, plain, role = theme.colours, self._list.font(), cut.turn.role
        source = origin(self._list.summary, cut)
        source = QFontMetrics(plain).elidedText(source, Qt.TextElideMode.ElideRight, line.width() // 2)
        _write_right(painter, line, source)
        line = line.adjusted(0, 0, -QFontMetrics(plain).horizontalAdvance(source) - 12, 0)
        speaker = "" if cut.turn.speaker.casefold() == role else cut.turn.speaker
        parts = [(speaker, _bold(plain), colours.text), ((role or "").capitalize(), _bold(plain), colours.role(role))]
        for text, font, colour in (*parts, (" · ".join(_states(cut)), plain, colours.accent)):
            if text and line.isValid():
                painter.setFont(font)
                write(painter, QRectF(line), text, colour)
                line.setLeft(line.left() + QFontMetrics(font).horizontalAdvance(text) + 10)

    def _text(self, number: int) -> str:
        text = self._list.summary.cuts[number].text
        in_full = number == self._list.heard[0] or self._list.heard[0] < 0
        most = _MOST_CHARACTERS_IN_FULL if in_full else _MOST_CHARACTERS
        return text if len(text) <= most else text[:most].rsplit(" ", 1)[0] + "…"

    def _highlight(self, cut: Cut) -> list[QTextLayout.FormatRange]:
        if not 0 <= (heard := self._list.heard[1]) < len(cut.sentences):
            return []
        text, start = cut.text, 0
        for sentence in cut.sentences[:heard]:
            start = text.find(sentence.text, start) + len(sentence.text)
        start = text.find(cut.sentences[heard].text, start)
        span = QTextLayout.FormatRange()
        # Qt counts in UTF-16.
        span.start, span.length = (
            len(part.encode("utf-16-le")) // 2 for part in (text[:start], cut.sentences[heard].text)
        )
        span.format.setBackground(tint(theme.colours.accent, 0.26 if theme.colours.dark else 0.18))
        return [span]


def _wrapped(text: str, font: QFont, list_width: int) -> QTextLayout:
    layout, wrapping, top = QTextLayout(text, font), QTextOption(), 0.0
    wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(wrapping)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(min(900, max(80, list_width - _LEFT - _RIGHT)))
        line.setPosition(QPointF(0, top))
        top += line.height() + 3
    layout.endLayout()
    return layout


@lru_cache(maxsize=2048)
def _text_height(text: str, font: QFont, list_width: int) -> int:
    return round(_wrapped(text, font, list_width).boundingRect().height()) + 3 if text else 0


def _write_right(painter: QPainter, box: QRect, text: str) -> None:
    painter.setPen(QColor(theme.colours.muted))
    painter.drawText(box, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)


def _description(cut: Cut) -> str:
    return ". ".join(filter(None, (cut.turn.topic, cut.voice, *_states(cut), cut.text)))


def _states(cut: Cut) -> list[str]:
    if cut.introduction:
        return ["Introduction"]
    return [state for state, holds in (("Pinned", cut.pinned), ("Trimmed", cut.trimmed)) if holds]


def _bold(font: QFont, scale: float = 1.0) -> QFont:
    result = QFont(font)
    result.setWeight(QFont.Weight.DemiBold)
    result.setPointSizeF(font.pointSizeF() * scale)
    return result
