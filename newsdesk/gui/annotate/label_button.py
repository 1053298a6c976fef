"""A button that shows one label of the current turn, and the key that sets it."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from newsdesk.gui.actions import Actions
from newsdesk.gui.drawing import draw_chip, write
from newsdesk.gui.theme import theme, tint
from newsdesk.gui.widgets import tooltip


class LabelButton(QAbstractButton):
    """Solid for a label, outlined for a suggestion, and plain otherwise."""

    def __init__(self, actions: Actions, name: str) -> None:
        super().__init__()
        self._actions, self._name = actions, name
        self._caption, self._hue, self._shown, self._labelled = "", "muted", False, False
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedHeight(self.fontMetrics().height() + 12)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAccessibleName(actions.specs[name].title)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(actions[name].trigger)

    def show_state(self, caption: str, hue: str, shown: bool, labelled: bool, history: str) -> None:
        """`hue` names one of the theme's colours."""
        self._caption, self._hue, self._shown, self._labelled = caption, hue, shown, labelled
        self.setAccessibleDescription(f"{caption}, {'labelled' if labelled else 'suggested' if shown else 'not set'}")
        self.setToolTip(tooltip(f"{self._actions.tip(self._name)}\n{history if labelled else ''}".strip()))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        c, box = theme.colours, QRectF(self.rect())
        colour: str = getattr(c, self._hue)
        ink = c.surface if self._labelled else colour if self._shown else c.muted
        with QPainter(self) as painter:
            draw_chip(
                painter, box, colour if self._shown else c.raised, solid=self._labelled or not self._shown, radius=6
            )
            key = self._actions.key_text(self._name)
            key_width = painter.fontMetrics().horizontalAdvance(key) + 9
            write(painter, box.adjusted(8, 0, -key_width - 1, 0), self._caption, ink)
            write(painter, box.adjusted(box.width() - key_width + 2, 0, 0, 0), key, tint(ink, 0.7))
            if self.hasFocus():
                painter.setPen(QPen(QColor(c.text), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), 5, 5)
