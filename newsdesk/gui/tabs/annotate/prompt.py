"""A line for typing a topic, a name or a note, without leaving the table or stopping the sound."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QSizePolicy

from newsdesk.core.broadcast import Turn
from newsdesk.gui.kit.widgets import STRETCH, Button, ShortenedLabel, column, frame, label, row
from newsdesk.text.scripts import bare_letter

MOST_MATCHES = 4
BRIEF_ABSENCES = (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason)
Choices = Iterable[str | None]


class Answer(NamedTuple):
    text: str
    # Shift was held with Enter.
    shifted: bool = False
    # The annotator went elsewhere without pressing Enter.
    unfinished: bool = False


class Prompt(QFrame):
    """What is typed is taken as it is. Tab or ↓ completes it, so a short name is never swapped for a longer one."""

    toggled = Signal()
    # The turn that was asked about, and the `Answer`.
    answered = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self._title, self._help = label(), ShortenedLabel(look="muted")
        self.field = QLineEdit()
        self.field.setMinimumWidth(200)
        self.field.installEventFilter(self)
        self.field.textEdited.connect(self._match)
        self._buttons = [Button() for _ in range(MOST_MATCHES)]
        for number, button in enumerate(self._buttons):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.setCheckable(True)
            button.clicked.connect(lambda _, number=number: self._close(Answer(self._matches[number])))
        # Each with whether it is a fallback.
        self._choices: dict[str, bool] = {}
        self._matches: list[str] = []
        self._picked = -1
        # While it is open, the turn that it asks about.
        self.turn: Turn | None = None
        self.setProperty("look", "banner")
        self._match_row = frame(row(*self._buttons, STRETCH, spacing=4))
        # However long the matches are, they must not widen the window.
        self._match_row.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        entry = row(self._title, self.field)
        self.setLayout(column(entry, self._match_row, self._help, spacing=4, margins=(10, 7, 10, 6)))
        self._match_row.setFixedHeight(self._buttons[0].sizeHint().height() + 4)
        self.hide()

    def ask(self, turn: Turn, title: str, help_text: str, text: str, choices: Choices, fallbacks: Choices = ()) -> None:
        """`fallbacks` come after every choice that matches, and the best of them always has a place."""
        spellings: dict[str, tuple[str, bool]] = {}
        for is_fallback, names in enumerate((choices, fallbacks)):
            for name in filter(None, names):
                spellings.setdefault(name.casefold(), (name, bool(is_fallback)))
        self.turn, self._given, self._choices = turn, text, dict(spellings.values())
        self._title.setText(title)
        keys = "Tab completes · Esc cancels" if self._choices else "Esc cancels"
        self._help.setText(f"{help_text} · {keys}")
        self.field.setAccessibleName(title)
        self.field.setText(text)
        self.field.selectAll()
        self._match("")
        self.show()
        self.field.setFocus()
        self.toggled.emit()

    def leave(self) -> None:
        """Close, taking anything that was typed as the answer."""
        if self.turn:
            self._close(None if self._text in ("", self._given) else Answer(self._text, unfinished=True))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.FocusOut and isinstance(event, QFocusEvent) and event.reason() not in BRIEF_ABSENCES:
            self.leave()
        if kind != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._close(Answer(self._text, shifted=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)))
        elif event.key() == Qt.Key.Key_Escape:
            self._close(None)
        elif event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Down):
            self._pick(self._picked + 1)
        elif event.key() in (Qt.Key.Key_Backtab, Qt.Key.Key_Up):
            self._pick(max(self._picked, 0) - 1)
        else:
            return False
        return True

    @property
    def _text(self) -> str:
        return " ".join(self.field.text().split())

    def _match(self, typed: str) -> None:
        typed = _bare(typed.strip())
        found = [choice for choice in self._choices if typed in _bare(choice)]
        found.sort(key=lambda choice: (self._choices[choice], not _bare(choice).startswith(typed)))
        fallback = [choice for choice in found if self._choices[choice]][:1]
        self._matches = list(dict.fromkeys([*found[: MOST_MATCHES - 1], *fallback, *found]))[:MOST_MATCHES]
        self._picked = -1
        self._match_row.setVisible(bool(self._choices))
        for number, button in enumerate(self._buttons):
            button.setVisible(number < len(self._matches))
            button.setChecked(False)
            if number < len(self._matches):
                button.set_text(self.fontMetrics().elidedText(self._matches[number], Qt.TextElideMode.ElideRight, 150))

    def _pick(self, number: int) -> None:
        if self._matches:
            self._picked = number % len(self._matches)
            self.field.setText(self._matches[self._picked])
            for other, button in enumerate(self._buttons):
                button.setChecked(other == self._picked)

    def _close(self, answer: Answer | None) -> None:
        turn, self.turn = self.turn, None
        self.toggled.emit()
        self.hide()
        if turn and answer:
            self.answered.emit(turn, answer)


def _bare(text: str) -> str:
    """So that "sanchez" finds Sánchez."""
    return text.lower() if text.isascii() else "".join(map(bare_letter, text.casefold()))
