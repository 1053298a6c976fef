"""A variable's values with their keys, above the table, from which the next key picks one."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QGridLayout

from newsdesk.core.broadcast import Label, Turn
from newsdesk.core.variables import Variable
from newsdesk.gui.actions.code_keys import value_keys
from newsdesk.gui.actions.keyboard import key_names
from newsdesk.gui.actions.registry import ALL_KEYS, Actions
from newsdesk.gui.kit.widgets import ShortenedLabel, column, label, row, tooltip
from newsdesk.gui.tabs.annotate.chips import Chip
from newsdesk.gui.tabs.annotate.prompt import BRIEF_ABSENCES

_WIDEST_CHIP = 190


class Picker(QFrame):
    toggled = Signal()
    # The value, or None to clear the code.
    picked = Signal(object)
    skipped = Signal()

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._title, self._description = ShortenedLabel(), ShortenedLabel(look="muted")
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self.chips: list[Chip] = []
        self._current, self._across = -1, 1
        # While it is open, the variable that it asks for.
        self.variable: Variable | None = None
        top = row(self._title, label("Backspace clears · Esc cancels", "muted"), grow=self._title)
        self.setLayout(column(top, self._grid, self._description, spacing=5, margins=(10, 7, 10, 6)))
        self.setProperty("look", "banner")
        self.setProperty(ALL_KEYS, True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.hide()

    def ask(self, variable: Variable, title: str, turn: Turn) -> None:
        """`turn` is as shown, and Enter picks the value that it has."""
        for chip in self.chips:
            chip.hide()
            chip.deleteLater()
        self.variable, self.chips = variable, [Chip(variable, value) for value in variable.values]
        widest = max(self.fontMetrics().horizontalAdvance(value.name) for value in variable.values.values()) + 44
        room = (self.parentWidget() or self).width() - 20
        self._across = max(1, room // max(110, min(widest, _WIDEST_CHIP)))
        for number in range(max(self._across, self._grid.columnCount())):
            self._grid.setColumnStretch(number, int(number < self._across))
        for number, (chip, (value, key)) in enumerate(zip(self.chips, value_keys(variable).items(), strict=True)):
            chip.show_state(variable.wording(value), key, turn)
            chip.setAccessibleName(f"{chip.caption}, key {key}")
            chip.setToolTip(tooltip(variable.values[value].description or chip.caption))
            chip.clicked.connect(partial(self._pick, value))
            self._grid.addWidget(chip, *divmod(number, self._across))
        self._title.setText(title)
        self.setAccessibleName(title)
        self._point_at(next((number for number, chip in enumerate(self.chips) if chip.is_shown), -1))
        self.show()
        self.setFocus()
        self.toggled.emit()

    def leave(self) -> None:
        if self.variable:
            self.variable = None
            self.toggled.emit()
            self.hide()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if event.reason() not in BRIEF_ABSENCES:
            self.leave()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = key_names(event)
        steps = {"Left": -1, "Right": 1, "Up": -self._across, "Down": self._across}
        if keys[0] in steps:
            self._point_at(0 if self._current < 0 else max(0, min(self._current + steps[keys[0]], len(self.chips) - 1)))
        elif event.isAutoRepeat():
            return
        elif chip := next(
            (chip for key in keys for chip in self.chips if chip.key == key.removeprefix("Shift+")), None
        ):
            chip.click()
        elif keys[0] == "Return" and self._current >= 0:
            self.chips[self._current].click()
        elif keys[0] in ("Return", "Tab"):
            self.skipped.emit()
        elif keys[0] in ("Backspace", "Del"):
            self._pick(None)
        elif keys[0] == "Esc":
            self.leave()
        elif self._actions.meant_by(keys) == "play":
            self._actions["play"].trigger()

    def _pick(self, value: Label | None, _checked: bool = False) -> None:
        self.picked.emit(value)

    def _point_at(self, current: int) -> None:
        assert self.variable
        self._current, text = current, self.variable.description
        for number, (chip, value) in enumerate(zip(self.chips, self.variable.values.values(), strict=True)):
            chip.is_current = number == current
            chip.update()
            if chip.is_current:
                text = f"Enter takes {value.name}" + (value.description and f": {value.description}")
        self._description.setText(text or "Press a value's key, or move with the arrows")
