"""Small parts that every view is built from. Text given to them is never read as markup."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QFrame,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QWidget,
)

from newsdesk.gui.kit.icons import icon
from newsdesk.gui.kit.theme import theme

# In `row` and `column`, the space that takes up the slack.
STRETCH = None
Part = QWidget | QLayout | int | None
Margins = tuple[int, int, int, int]
Widget = TypeVar("Widget", bound=QWidget)


def named(widget: Widget, name: str) -> Widget:
    """The name is what a screen reader says."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", look: str = "", *, wrap: bool = False) -> QLabel:
    """`look` is muted, error, good, section, heading, title or key."""
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setWordWrap(wrap)
    result.setProperty("look", look)
    return result


class ShortenedLabel(QLabel):
    """One line, cut short with an ellipsis where it does not fit."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setText(text)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(" ".join(self.text().split()), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Button(QPushButton):
    """Clicking it leaves the keyboard where it was. `look` is primary or flat. With no text, `tip` names it."""

    def __init__(
        self,
        text: str = "",
        slot: Callable[[], object] | None = None,
        *,
        look: str = "",
        picture: str = "",
        tip: str = "",
    ) -> None:
        super().__init__(literal(text))
        self.setProperty("look", look)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(text or tip)
        self.setToolTip(tooltip(tip))
        self.setIconSize(QSize(16, 16))
        if picture and not text:
            self.setFixedSize(30, 28)
        self._picture = ""
        self.set_picture(picture)
        theme.changed.connect(self._draw_picture)
        if slot:
            self.clicked.connect(lambda: slot())

    def set_text(self, text: str) -> None:
        self.setText(literal(text))
        self.setAccessibleName(text)

    def set_picture(self, picture: str) -> None:
        if picture != self._picture:
            self._picture = picture
            self._draw_picture()

    def _draw_picture(self) -> None:
        if self._picture:
            primary = self.property("look") == "primary"
            self.setIcon(icon(self._picture, theme.colours.on_accent if primary else theme.colours.text))


class Choice(QComboBox):
    """`options` gives each value's wording, and `currentData` the value chosen."""

    def __init__(self, name: str, options: Mapping[Any, str], current: object = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.offer(options, current)

    def offer(self, options: Mapping[Any, str], current: object = None) -> None:
        """Choose `current` if it is among them, and else the first. Sends no signal."""
        with QSignalBlocker(self):
            self.clear()
            for value, wording in options.items():
                self.addItem(wording, value)
            self.setCurrentIndex(list(options).index(current) if current in options else 0)


class Dialog(QDialog):
    """Deletes itself once closed."""

    def __init__(self, title: str, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)


def row(*parts: Part, spacing: int = 8, margins: Margins = (0, 0, 0, 0), grow: Part = STRETCH) -> QBoxLayout:
    """A number among the parts is a gap of that many pixels. `grow` is the part that takes up the slack."""
    return _filled(QBoxLayout(QBoxLayout.Direction.LeftToRight), parts, spacing, margins, grow)


def column(*parts: Part, spacing: int = 8, margins: Margins = (0, 0, 0, 0), grow: Part = STRETCH) -> QBoxLayout:
    return _filled(QBoxLayout(QBoxLayout.Direction.TopToBottom), parts, spacing, margins, grow)


def frame(layout: QLayout, look: str = "") -> QFrame:
    """`look` is card, banner or alert."""
    result = QFrame()
    result.setProperty("look", look)
    result.setLayout(layout)
    return result


def splitter(first: QWidget, second: QWidget, sizes: Sequence[int], handle: int = 8) -> QSplitter:
    result = QSplitter(childrenCollapsible=False, handleWidth=handle)
    result.addWidget(first)
    result.addWidget(second)
    result.setSizes(sizes)
    return result


def timer(parent: QObject, milliseconds: int, slot: Callable[[], object], *, repeats: bool = False) -> QTimer:
    """It is yet to be started."""
    result = QTimer(parent, singleShot=not repeats, interval=milliseconds)
    result.timeout.connect(slot)
    return result


def set_look(widget: QWidget, look: str) -> None:
    if widget.property("look") != look:
        widget.setProperty("look", look)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Tooltips are always markup, so text must be escaped."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def literal(text: str) -> str:
    """For buttons and menus, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def ask(parent: QWidget | None, question: str, detail: str, *choices: str, risky: bool = False) -> str | None:
    """The choice made, or None for Cancel. Where the choice is `risky`, Enter cancels."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "newsdesk", "", QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{detail}".strip())
    buttons = {choice: box.addButton(literal(choice), QMessageBox.ButtonRole.AcceptRole) for choice in choices}
    if risky:
        box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    return next((choice for choice, button in buttons.items() if button is box.clickedButton()), None)


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margins: Margins, grow: Part) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part, part is grow)
        elif isinstance(part, QLayout):
            layout.addLayout(part, part is grow)
        elif part is None:
            layout.addStretch(1)
        else:
            layout.addSpacing(part)
    return layout
