"""The current turn's words: follow them as they play, see which are doubtful, click one, or correct them."""

from bisect import bisect_right

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from newsdesk.core.broadcast import Turn
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.tabs.annotate.prompt import BRIEF_ABSENCES
from newsdesk.transcripts.words import timed_words


class Words(QPlainTextEdit):
    sought = Signal(float)
    # The turn as it was when editing began, and its corrected text.
    corrected = Signal(object, str)
    toggled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._turn: Turn | None = None
        # While the words are being edited, their turn.
        self.edited: Turn | None = None
        self._times: list[float] = []
        # Where each word starts and ends in the document.
        self._places: list[tuple[int, int]] = []
        self._doubts: list[QTextEdit.ExtraSelection] = []
        self._highlighted = -1
        theme.changed.connect(self._recolour)
        self.setAccessibleName("Words of this turn")
        self.setMinimumHeight(20)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(0)
        self._set_editing(False)

    def show_turn(self, turn: Turn | None) -> None:
        """While the words are being edited, the turn waits."""
        old, self._turn = self._turn, turn
        if not self.edited and not (old and turn and old.unlabelled() == turn.unlabelled()):
            self._show_text()

    def follow(self, time: float) -> None:
        if self.edited or not self._turn or not self.isVisible():
            return
        word = -1
        if self._turn.start < time < self._turn.end:
            self._index_words()
            word = bisect_right(self._times, time + 0.001) - 1
        if word != self._highlighted:
            self._highlighted = word
            self.setExtraSelections(
                [*self._doubts, self._highlight(*self._places[word])] if word >= 0 else self._doubts
            )

    def begin(self) -> None:
        if self._turn and not self.edited:
            self.edited = self._turn
            self.setExtraSelections(self._doubts)
            self._set_editing(True)
            self.setFocus()

    def finish(self, *, keep: bool = True) -> None:
        if turn := self.edited:
            text, self.edited = self.toPlainText(), None
            self._set_editing(False)
            self._show_text()
            if keep and text.split() != turn.text.split():
                self.corrected.emit(turn, text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab, Qt.Key.Key_Escape):
            self.finish(keep=event.key() != Qt.Key.Key_Escape)
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in BRIEF_ABSENCES:
            self.finish()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if not self.edited and not self.textCursor().hasSelection() and event.button() == Qt.MouseButton.LeftButton:
            self._index_words()
            position = self.cursorForPosition(event.position().toPoint()).position()
            if (word := bisect_right(self._places, position, key=lambda place: place[0]) - 1) >= 0:
                self.sought.emit(self._times[word])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.begin()
        super().mouseDoubleClickEvent(event)

    def _show_text(self) -> None:
        self.setPlainText(self._turn.text if self._turn else "")
        self._times, self._places, self._doubts, self._highlighted = [], [], [], -1
        if self._turn and any(word.doubtful for word in self._turn.words):
            self._index_words()
        self.setExtraSelections(self._doubts)
        self.setToolTip("The recogniser is unsure of the underlined words" if self._doubts else "")

    def _recolour(self) -> None:
        if not self.edited:
            self._show_text()

    def _set_editing(self, editing: bool) -> None:
        self.setReadOnly(not editing)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if editing else Qt.FocusPolicy.NoFocus)
        self.setPlaceholderText("Type the words, then press Enter" if editing else "No words")
        self.setStyleSheet("" if editing else "QPlainTextEdit { border: none; padding: 0; background: transparent; }")
        self.toggled.emit()

    def _index_words(self) -> None:
        if self._times or not self._turn:
            return
        text, done, units = self._turn.text, 0, 0
        for word in timed_words(self._turn):
            if (found := text.find(word.text, done, done + len(word.text) + 40)) >= 0:
                start = units + _utf16_length(text[done:found])
                done, units = found + len(word.text), start + _utf16_length(word.text)
                self._times.append(word.start)
                self._places.append((start, units))
                if word.doubtful:
                    self._doubts.append(self._underline(start, units))

    def _underline(self, start: int, end: int) -> QTextEdit.ExtraSelection:
        selection = self._selection(start, end)
        selection.format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        selection.format.setUnderlineColor(QColor(theme.colours.star))
        return selection

    def _highlight(self, start: int, end: int) -> QTextEdit.ExtraSelection:
        cursor = self.textCursor()
        cursor.setPosition(start)
        self.setTextCursor(cursor)
        selection = self._selection(start, end)
        selection.format.setBackground(QColor(theme.colours.selection))
        selection.format.setForeground(QColor(theme.colours.accent))
        return selection

    def _selection(self, start: int, end: int) -> QTextEdit.ExtraSelection:
        cursor = QTextCursor(self.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        selection = QTextEdit.ExtraSelection()
        selection.cursor = cursor
        return selection


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
