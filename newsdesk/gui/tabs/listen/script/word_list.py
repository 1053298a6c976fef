"""Paragraphs whose words are selected as in a text editor, but always whole."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QMouseEvent, QPainter

from newsdesk.gui.actions.registry import TAKEN_KEYS
from newsdesk.gui.kit.widgets import timer
from newsdesk.gui.tabs.listen.script.paragraph import Look, Paragraph, Setting
from newsdesk.gui.tabs.listen.script.paragraph_list import ParagraphList
from newsdesk.transcripts.words import middle, sentence_ranges

_SCROLL_MILLISECONDS = 30
_Key = QKeySequence.StandardKey
_TEXT_KEYS = ["Left", "Right", "Del"]


class Place(NamedTuple):
    """Before that word of that paragraph, or after its last."""

    row: int
    word: int


class WordList(ParagraphList):
    selected = Signal()
    # The caret was put before a word by a click; carries the `Place`.
    word_clicked = Signal(object)
    # A double click on a paragraph's "title", "speaker" or "margin".
    opened = Signal(str)
    menu_wanted = Signal(QPoint)
    delete_pressed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(name)
        # Where the selection was begun, and where it has got to.
        self._anchor: Place | None = None
        self.caret: Place | None = None
        self._heard: Place | None = None
        # While the mouse selects: the word and the point that it was pressed on, and where it is now.
        self._pressed: Place | None = None
        self._pressed_at = self._pointer = QPoint()
        self._scrolling = timer(self, _SCROLL_MILLISECONDS, self._scroll_to_pointer, repeats=True)
        self.setMouseTracking(True)
        self.selected.connect(lambda: self.setProperty(TAKEN_KEYS, _TEXT_KEYS if self.is_text else None))

    @property
    def is_text(self) -> bool:
        """Whether the arrows and Del work on its words, and not on stories and cuts."""
        return self.caret is not None

    @property
    def selection(self) -> list[tuple[int, range]]:
        """The selected words of each paragraph that has any."""
        if not (self._anchor and self.caret):
            return []
        first, last = sorted((self._anchor, self.caret))
        return [(row, words) for row in range(first.row, last.row + 1) if (words := self._selected_in(row))]

    @property
    def is_selection_struck(self) -> bool:
        looks = (look for row, words in self.selection for look in self.looks(row)[words.start : words.stop])
        return bool(self.selection) and all(look & Look.STRUCK for look in looks)

    def set_selection(self, anchor: Place | None, caret: Place | None = None, *, reveal: bool = False) -> None:
        """With no `caret`, it only puts the caret at `anchor`."""
        self._anchor, self.caret = anchor, caret or anchor
        if self.caret:
            self.select(self.caret.row, reveal=False)
            if reveal and (count := len(self.paragraphs[self.caret.row].words)):
                self.reveal(self.caret.row, min(self.caret.word, count - 1))
        self.viewport().update()
        self.selected.emit()

    def select_words(self, row: int, words: range, *, reveal: bool = False) -> None:
        self.set_selection(Place(row, words.start), Place(row, words.stop), reveal=reveal)

    def move_caret(self, steps: int, *, selecting: bool = False) -> None:
        """A word on or back. With no caret yet, it starts at the word being heard or at the current paragraph."""
        if self.number < 0:
            return
        heard = self._heard if self._heard and self._heard.row == self.number else None
        caret = self.caret or heard or Place(self.number, 0)
        if self._anchor and self.selection and not selecting:
            target = (max if steps > 0 else min)(self._anchor, caret)
        else:
            target = self._step(caret, steps) if self.caret or selecting else caret
        self.set_selection((self._anchor or caret) if selecting else target, target, reveal=True)

    def show_heard_word(self, row: int, time: float | None) -> None:
        starts = self.paragraphs[row].words if time is not None and 0 <= row < len(self.paragraphs) else ()
        heard = Place(row, max(0, bisect_right(starts, time or 0, key=lambda word: word.start) - 1)) if starts else None
        if heard != self._heard:
            self._heard = heard
            self.viewport().update()

    def show_paragraphs(self, paragraphs: Sequence[Paragraph]) -> None:
        """The selection stays on the same words, as long as they are there."""
        anchor, caret = (self._carried(place, paragraphs) if place else None for place in (self._anchor, self.caret))
        self._anchor, self.caret = (anchor, caret) if anchor and caret else (None, None)
        self._heard, self._pressed = None, self._pressed and self._carried(self._pressed, paragraphs)
        super().show_paragraphs(paragraphs)
        self.selected.emit()

    def looks(self, row: int) -> list[int]:
        """For each word of that paragraph."""
        return [0] * len(self.paragraphs[row].words)

    def picture(self, row: int) -> str:
        """What stands in that paragraph's margin in place of its time."""
        return ""

    def paint_row(self, painter: QPainter, setting: Setting, number: int) -> None:
        looks, is_caret = self.looks(number), self.caret == self._anchor and self.hasFocus()
        for word in self._selected_in(number):
            looks[word] |= Look.SELECTED
        if self._heard and self._heard.row == number:
            looks[self._heard.word] |= Look.HEARD
        caret = self.caret.word if is_caret and self.caret and self.caret.row == number else None
        setting.paint(painter, looks, caret, self.picture(number))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.number < 0:
            return
        caret = self.caret or Place(self.number, 0)
        count = len(self.paragraphs[caret.row].words)
        if event.matches(_Key.SelectAll):
            self.select_words(caret.row, range(count))
        elif event.matches(_Key.MoveToNextChar) or event.matches(_Key.MoveToPreviousChar):
            self.move_caret(1 if event.matches(_Key.MoveToNextChar) else -1)
        elif event.key() == Qt.Key.Key_Delete:
            self.delete_pressed.emit()
        elif event.matches(_Key.SelectNextWord) or event.matches(_Key.SelectPreviousWord):
            self.move_caret(1 if event.matches(_Key.SelectNextWord) else -1, selecting=True)
        elif event.matches(_Key.SelectNextLine) or event.matches(_Key.SelectPreviousLine):
            target = self._sentence_edge(caret, 1 if event.matches(_Key.SelectNextLine) else -1)
            self.set_selection(self._anchor or caret, target, reveal=True)
        elif event.matches(_Key.SelectEndOfLine) or event.matches(_Key.SelectStartOfLine):
            target = Place(caret.row, count * event.matches(_Key.SelectEndOfLine))
            self.set_selection(self._anchor or caret, target, reveal=True)
        else:
            super().keyPressEvent(event)
            if self.number != caret.row:
                self.set_selection(None)
                self.reveal(self.number)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self._pointer = event.position().toPoint()
        if not self.paragraphs or event.button() != Qt.MouseButton.LeftButton:
            return
        place = self._word_at(point)
        if not self.setting(place.row).is_on_words(point):
            self.set_selection(None)
            self.select(place.row, reveal=False)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self._anchor:
            self.set_selection(self._anchor, place if place < self._anchor else Place(place.row, place.word + 1))
        else:
            self._pressed, self._pressed_at = place, point
            self.set_selection(place)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._pointer = event.position().toPoint()
        if self._pressed:
            self._drag()
            self._scrolling.start()
        elif self.paragraphs:
            on_words = self.setting(self.row_at(point)).is_on_words(point)
            self.viewport().setCursor(Qt.CursorShape.IBeamCursor if on_words else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed and not self.selection:
            self.word_clicked.emit(pressed)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if not self.paragraphs or event.button() != Qt.MouseButton.LeftButton:
            return
        row, word = self._word_at(point)
        setting = self.setting(row)
        if setting.is_on_words(point):
            self.select_words(row, range(word, word + 1))
        else:
            self.select(row, reveal=False)
            parts = (("title", setting.heading), ("speaker", setting.speaker))
            self.opened.emit(next((name for name, box in parts if box.contains(point)), "margin"))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """A click outside the selection first selects the word under it."""
        if not self.paragraphs:
            return
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            row, word = self._word_at(event.pos())
            if not self.setting(row).is_on_words(event.pos()):
                self.set_selection(None)
                self.select(row, reveal=False)
            elif word not in self._selected_in(row):
                self.select_words(row, range(word, word + 1))
        self.menu_wanted.emit(event.globalPos())

    def _word_at(self, point: QPoint) -> Place:
        row = self.row_at(point)
        return Place(row, self.setting(row).word_at(point))

    def _drag(self) -> None:
        if (first := self._pressed) and (self.selection or (self._pointer - self._pressed_at).manhattanLength() > 3):
            place = self._word_at(self._pointer)
            if place < first:
                self.set_selection(Place(first.row, first.word + 1), place)
            else:
                on_words = self.setting(place.row).is_on_words(QPoint(self.width(), self._pointer.y()))
                self.set_selection(first, Place(place.row, place.word + on_words))

    def _scroll_to_pointer(self) -> None:
        y, bar = self._pointer.y(), self.verticalScrollBar()
        if self._pressed and (beyond := min(0, y) + max(0, y - self.viewport().height())):
            bar.setValue(bar.value() + beyond)
            self._drag()
        else:
            self._scrolling.stop()

    def _selected_in(self, row: int) -> range:
        if not (self._anchor and self.caret):
            return range(0)
        first, last = sorted((self._anchor, self.caret))
        if not first.row <= row <= last.row:
            return range(0)
        count = len(self.paragraphs[row].words)
        return range(first.word if row == first.row else 0, min(count, last.word) if row == last.row else count)

    def _step(self, place: Place, steps: int) -> Place:
        if 0 <= place.word + steps <= len(self.paragraphs[place.row].words):
            return Place(place.row, place.word + steps)
        if not 0 <= (row := place.row + steps) < len(self.paragraphs):
            return place
        count = len(self.paragraphs[row].words)
        return Place(row, min(1, count) if steps > 0 else max(0, count - 1))

    def _sentence_edge(self, place: Place, steps: int) -> Place:
        row, word = self._step(place, steps)
        paragraph = self.paragraphs[row]
        edges = [
            0,
            *(words.stop for _, words in sentence_ranges(paragraph.text, paragraph.words)),
            len(paragraph.words),
        ]
        return Place(row, edges[bisect_left(edges, word) if steps > 0 else bisect_right(edges, word) - 1])

    def _carried(self, place: Place, paragraphs: Sequence[Paragraph]) -> Place | None:
        old = self.paragraphs[place.row]
        if not old.words:
            return None
        is_last = place.word >= len(old.words)
        time = middle(old.words[-1 if is_last else place.word])
        for row, new in enumerate(paragraphs):
            if new.span.contains(time) and new.broadcast.id == old.broadcast.id and new.words:
                nearest = min(range(len(new.words)), key=lambda number: abs(middle(new.words[number]) - time))
                return Place(row, nearest + is_last)
        return None
