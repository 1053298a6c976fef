"""Buttons that show a label: solid if a person gave it, outlined if it is suggested, and plain otherwise."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from newsdesk.core.broadcast import Label, Turn
from newsdesk.core.mark import Mark, Origin
from newsdesk.core.variables import Variable
from newsdesk.gui.actions.registry import Actions
from newsdesk.gui.actions.table import label_action
from newsdesk.gui.kit.drawing import draw_chip, write
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.gui.kit.widgets import tooltip

_HOW = {Origin.HAND: "by hand", Origin.BLIND: "blind", Origin.ACCEPTED: "by accepting", Origin.IMPORTED: "by import"}


def caption(variable: Variable, value: Label) -> str:
    """What a person typed stays as typed."""
    wording = variable.wording(value)
    return wording.capitalize() if variable.is_built_in and (variable.values or not value) else wording


class Chip(QAbstractButton):
    def __init__(self, variable: Variable, value: Label | None) -> None:
        super().__init__()
        self.variable, self.value = variable, value
        self.caption, self.key, self.is_shown, self.is_labelled, self.is_current = "", "", False, False, False
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedHeight(self.fontMetrics().height() + 12)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_state(self, text: str, key: str, turn: Turn) -> None:
        """As the turn shows the chip's value."""
        name = self.variable.name
        self.caption, self.key, self.is_shown = text, key, self.value is not None and turn.value(name) == self.value
        self.is_labelled = self.is_shown and name not in turn.predicted
        state = "labelled" if self.is_labelled else "suggested" if self.is_shown else "not set"
        self.setAccessibleDescription(f"{text}, {state}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        c, box = theme.colours, QRectF(self.rect())
        colour = c.of(self.variable, self.value)
        ink = c.ink(colour, solid=self.is_labelled) if self.is_shown else self._plain_ink
        with QPainter(self) as painter:
            solid = self.is_labelled or not self.is_shown
            draw_chip(painter, box, colour if self.is_shown else self._plain_fill, solid=solid, radius=6)
            key_width = painter.fontMetrics().horizontalAdvance(self.key) + 9
            write(painter, box.adjusted(8, 0, -key_width - 1, 0), self.caption, ink)
            write(painter, box.adjusted(box.width() - key_width + 2, 0, 0, 0), self.key, tint(ink, 0.7))
            if self.hasFocus() or self.is_current:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(c.text), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), 5, 5)

    @property
    def _plain_fill(self) -> str:
        return theme.colours.surface

    @property
    def _plain_ink(self) -> str:
        return theme.colours.text


class LabelButton(Chip):
    """Triggers the action that sets `value`. With none, it shows whatever the turn has, and asks for another."""

    def __init__(self, actions: Actions, variable: Variable, value: Label | None = None) -> None:
        super().__init__(variable, value)
        self._actions, self._asks, self.action = actions, value is None, label_action(variable, value)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(actions.specs[self.action].title)
        self.clicked.connect(lambda: actions[self.action].trigger())

    def show_turn(self, turn: Turn, mark: Mark | None) -> None:
        variable, name = self.variable, self.variable.name
        if self._asks:
            self.value = turn.value(name)
        if self.value is None or variable.is_flag:
            text = variable.heading + "…" * (self._asks and variable.is_built_in)
        else:
            text = caption(variable, self.value)
            text = text if variable.is_built_in or variable.values else f"{variable.heading}: {text}"
        self.show_state(text, self._actions.key_text(self.action), turn)
        lines = [self._actions.tip(self.action), variable.description, "" if variable.is_built_in else text]
        if mark and self.is_labelled:
            lines.append(f"Labelled {_HOW[mark.how]}, {mark.when.astimezone():%d %b %Y %H:%M}")
        self.setToolTip(tooltip("\n".join(filter(None, lines))))

    @property
    def _plain_fill(self) -> str:
        return theme.colours.raised

    @property
    def _plain_ink(self) -> str:
        return theme.colours.muted
