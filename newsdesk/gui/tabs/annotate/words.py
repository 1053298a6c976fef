"""A turn's words: follow them as they play, see which are doubtful, click one, select some, or correct them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QMenu, QPlainTextEdit, QTextEdit

from newsdesk.core.broadcast import Turn
from newsdesk.gui.actions.menus import fill_menu
from newsdesk.gui.kit.drawing import utf16_places
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.tabs.annotate.prompt import BRIEF_ABSENCES
from newsdesk.gui.tabs.clipping import Clipper
from newsdesk.summary.cut.excerpts import Quote
from newsdesk.transcripts.words import places_in, timed_words


class Words(QPlainTextEdit):
    sought = Signal(float)
    # The turn as it was when editing began, and its corrected text.
    corrected = Signal(object, str)
    toggled = Signal()
    # The mouse or a key is about to work on the words, whose turn must then be one of the open broadcast.
    wanted = Signal()

    def __init__(self, session: Session, tab: Tab) -> None:
        """Only in Annotate can the words be corrected."""
        super().__init__()
        self._session, self._tab = session, tab
        self._turn: Turn | None = None
        # While the words are being edited, their turn.
        self.edited: Turn | None = None
        self._times: list[float] = []
        # Where each word starts and ends in the document.
        self._places: list[tuple[int, int]] = []
        # The doubtful words, and those that a search has found.
        self._marks: list[QTextEdit.ExtraSelection] = []
        self._found: Sequence[range] = ()
        self._highlighted = -1
        self._clipper = Clipper(session, self, tab, self._quotes)
        for way, steps in (("previous", -1), ("next", 1)):
            moves = {way: partial(self._step, steps), f"select_{way}": partial(self._extend, steps)}
            session.actions.bind({f"{tab}.words.{name}": slot for name, slot in moves.items()})
        session.actions.bind({"focus.main": partial(self._select, 0, 0)})
        theme.changed.connect(self._recolour)
        self.setAccessibleName("Words of this turn")
        self.setMinimumHeight(20)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(0)
        self._set_editing(False)

    @property
    def selection(self) -> range:
        """The numbers of the words that are selected, in whole or in part."""
        self._index_words()
        cursor = self.textCursor()
        first = bisect_right(self._places, cursor.selectionStart(), key=lambda place: place[1])
        stop = bisect_left(self._places, cursor.selectionEnd(), key=lambda place: place[0])
        return range(first, stop) if cursor.hasSelection() else range(0)

    def show_turn(self, turn: Turn | None, found: Sequence[range] = ()) -> None:
        """While the words are being edited, the turn waits. `found` are characters to mark."""
        old, self._turn, is_same = self._turn, turn, found == self._found
        self._found = found
        if not self.edited and not (is_same and old and turn and old.unlabelled() == turn.unlabelled()):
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
            self.setExtraSelections([*self._marks, self._highlight(*self._places[word])] if word >= 0 else self._marks)

    def begin(self) -> None:
        if self._turn and not self.edited:
            self.edited = self._turn
            self.setExtraSelections(self._marks)
            self._set_editing(True)
            self.setFocus()

    def finish(self, *, keep: bool = True) -> None:
        if turn := self.edited:
            text, self.edited = self.toPlainText(), None
            self._set_editing(False)
            self.clear()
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

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.wanted.emit()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self.edited or event.button() != Qt.MouseButton.LeftButton:
            return
        if words := self.selection:
            self._select(words.start, words.stop)
        elif (word := self._word_at(event.position().toPoint())) >= 0:
            self.sought.emit(self._times[word])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._tab == Tab.ANNOTATE:
            self.begin()
        super().mouseDoubleClickEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """A click outside the selection first selects the word under it."""
        if self.edited:
            super().contextMenuEvent(event)
        elif (word := self._word_at(event.pos())) >= 0:
            if word not in self.selection:
                self._select(word, word + 1)
            menu, clip = QMenu(self), [f"{self._tab}.words.{name}" for name in ("play", "save", "copy")]
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            others = ["words", "speaker"] if self._tab == Tab.ANNOTATE else ["search.open"]
            fill_menu(menu, self._session.actions, [clip, others])
            menu.popup(event.globalPos())

    def _quotes(self) -> list[Quote]:
        self.wanted.emit()
        editor, turn, words = self._session.editor, self._turn, self.selection
        is_open = editor and turn and turn.id in editor.rows and not self.edited
        return [Quote(editor.broadcast, turn, words.start, words.stop)] if editor and turn and is_open and words else []

    def _word_at(self, point: QPoint) -> int:
        self._index_words()
        return bisect_right(self._places, self.cursorForPosition(point).position(), key=lambda place: place[0]) - 1

    def _current_word(self) -> int:
        """The one at the playhead, or else the first that was found."""
        self.wanted.emit()
        self._index_words()
        found = bisect_right(self._places, self._found[0].start, key=lambda place: place[1]) if self._found else 0
        return self._highlighted if self._highlighted >= 0 else found

    def _step(self, steps: int) -> None:
        if 0 <= (word := self._current_word() + steps) < len(self._times) and not self.edited:
            self._select(0, 0)
            self.sought.emit(self._times[word])

    def _extend(self, steps: int) -> None:
        anchor = head = self._current_word()
        if words := self.selection:
            is_forward = self.textCursor().position() > self.textCursor().anchor()
            anchor, head = (words.start, words.stop) if is_forward else (words.stop, words.start)
        if 0 <= head + steps <= len(self._places):
            self._select(anchor, head + steps)

    def _select(self, anchor: int, head: int) -> None:
        """From before one word to before another, which may be the earlier."""
        cursor = self.textCursor()
        cursor.clearSelection()
        if anchor != head:
            ends = self._places[min(anchor, head)][0], self._places[max(anchor, head) - 1][1]
            cursor.setPosition(ends[anchor > head])
            cursor.setPosition(ends[anchor < head], QTextCursor.MoveMode.KeepAnchor)
        self.setTextCursor(cursor)

    def _show_text(self) -> None:
        turn = self._turn
        # The selection stays while only the words' times change.
        if (text := turn.text if turn else "") != self.toPlainText():
            self.setPlainText(text)
        self._times, self._places, self._marks, self._highlighted = [], [], [], -1
        if turn and any(word.doubtful for word in turn.words):
            self._index_words()
            pairs = zip(timed_words(turn), self._places, strict=True)
            self._marks = [self._underline(*place) for word, place in pairs if word.doubtful]
        self.setToolTip("The recogniser is unsure of the underlined words" if self._marks else "")
        found = [self._selection(*place) for place in utf16_places(text, ((r.start, r.stop) for r in self._found))]
        for each in found:
            each.format.setBackground(tint(theme.colours.star, 0.35))
        self._marks += found
        self.setExtraSelections(self._marks)
        if found:
            self._scroll_to(found[0].cursor.selectionStart())

    def _scroll_to(self, position: int) -> None:
        if not (cursor := self.textCursor()).hasSelection():
            cursor.setPosition(position)
            self.setTextCursor(cursor)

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
        if self._turn and not self._times:
            text, words = self._turn.text, timed_words(self._turn)
            self._times, self._places = [word.start for word in words], utf16_places(text, places_in(text, words))

    def _underline(self, start: int, end: int) -> QTextEdit.ExtraSelection:
        selection = self._selection(start, end)
        selection.format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        selection.format.setUnderlineColor(QColor(theme.colours.star))
        return selection

    def _highlight(self, start: int, end: int) -> QTextEdit.ExtraSelection:
        self._scroll_to(start)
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
