"""A button that shows one label of the current turn, and the key that sets it."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from newsdesk.core.broadcast import Label, Turn
from newsdesk.core.mark import Mark, Origin
from newsdesk.core.variables import Variable
from newsdesk.gui.actions.registry import Actions
from newsdesk.gui.actions.table import SPECS, label_action
from newsdesk.gui.kit.drawing import draw_chip, write
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.gui.kit.widgets import tooltip
from newsdesk.gui.tabs.annotate.table import caption
from newsdesk.gui.timeline.painting import label_colour

_HOW = {Origin.HAND: "by hand", Origin.BLIND: "blind", Origin.ACCEPTED: "by accepting", Origin.IMPORTED: "by import"}


class LabelButton(QAbstractButton):
    """Solid for a label, outlined for a suggestion, and plain otherwise. Free text has one button, with no `value`."""

    def __init__(self, actions: Actions, variable: Variable, value: Label = "") -> None:
        super().__init__()
        self._actions, self.variable, self._value = actions, variable, value
        self.action = name = label_action(variable, value) if value else variable.name
        self._caption, self._shown, self._labelled = "", False, False
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedHeight(self.fontMetrics().height() + 12)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAccessibleName(SPECS[name].title)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(actions[name].trigger)

    def show_turn(self, turn: Turn, mark: Mark | None) -> None:
        kind, value = self.variable.name, getattr(turn, self.variable.name)
        self._shown = value == self._value if self._value else value is not None
        self._labelled = self._shown and kind not in turn.predicted
        if self.variable.is_flag:
            self._caption = kind.title()
        elif self._value or self._shown:
            self._caption = caption(self.variable, self._value or value)
        else:
            self._caption = f"{kind.title()}…"
        state = "labelled" if self._labelled else "suggested" if self._shown else "not set"
        self.setAccessibleDescription(f"{self._caption}, {state}")
        tip = self._actions.tip(self.action)
        if mark and self._labelled:
            tip += f"\nLabelled {_HOW[mark.how]}, {mark.when.astimezone():%d %b %Y %H:%M}"
        self.setToolTip(tooltip(tip))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        c, box, colour = theme.colours, QRectF(self.rect()), label_colour(self.variable, self._value)
        ink = c.surface if self._labelled else colour if self._shown else c.muted
        with QPainter(self) as painter:
            solid = self._labelled or not self._shown
            draw_chip(painter, box, colour if self._shown else c.raised, solid=solid, radius=6)
            key = self._actions.key_text(self.action)
            key_width = painter.fontMetrics().horizontalAdvance(key) + 9
            write(painter, box.adjusted(8, 0, -key_width - 1, 0), self._caption, ink)
            write(painter, box.adjusted(box.width() - key_width + 2, 0, 0, 0), key, tint(ink, 0.7))
            if self.hasFocus():
                painter.setPen(QPen(QColor(c.text), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), 5, 5)
