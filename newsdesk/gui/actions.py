"""The actions at work: their keys, remapping, and which are live."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)

from newsdesk.gui.action_table import SPECS, Spec

__all__ = ["OWN_KEYS", "Actions", "Spec"]

# Set this property on a list that should keep Enter, Space, Tab and the arrows while it has the focus.
OWN_KEYS = "ownKeys"
_CONTROL_KEYS = {
    Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space, Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_Up,
    Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End, Qt.Key.Key_PageUp,
    Qt.Key.Key_PageDown,
}  # fmt: skip
# Keys that people take for one another.
_TWINS = {"Return": "Enter", "+": "="}
_SYMBOLS = {"Return": "Enter", "Up": "↑", "Down": "↓", "Left": "←", "Right": "→"}


class Actions(QObject):
    def __init__(self, remapped: Mapping[str, str]) -> None:
        super().__init__()
        self.specs: dict[str, Spec] = {}
        self._actions: dict[str, QAction] = {}
        self._remapped = dict(remapped)
        self.tab = ""
        self._window: QWidget | None = None
        for spec in SPECS.values():
            self._create(spec)

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def bind(self, slots: Mapping[str, Callable[[], object]]) -> None:
        for name, slot in slots.items():
            self._actions[name].triggered.connect(lambda _=False, slot=slot: slot())

    def add(self, spec: Spec, slot: Callable[[], object]) -> QAction:
        self.bind({spec.name: slot})
        return self[spec.name]

    def _create(self, spec: Spec) -> QAction:
        action = QAction(spec.title, self)
        action.setCheckable(spec.checkable)
        action.setAutoRepeat(spec.repeats)
        action.setEnabled(spec.tab in ("", self.tab))
        self.specs[spec.name], self._actions[spec.name] = spec, action
        self._set_keys(spec.name)
        return action

    def install(self, window: QWidget) -> None:
        self._window = window
        window.addActions(list(self._actions.values()))
        window.installEventFilter(self)

    def show_tab(self, tab: str) -> None:
        self.tab = tab
        for name, spec in self.specs.items():
            if spec.tab:
                self._actions[name].setEnabled(spec.tab == tab)

    def key(self, name: str) -> str:
        return self._remapped.get(name, self.specs[name].key)

    def key_text(self, name: str) -> str:
        """The action's key as people write it."""
        text = QKeySequence(self.key(name)).toString(QKeySequence.SequenceFormat.NativeText)
        modifiers, plus, last = text.rpartition("+")
        return modifiers + plus + _SYMBOLS.get(last, last)

    def tip(self, name: str) -> str:
        title = self.specs[name].title.rstrip("…")
        return f"{title} ({key})" if (key := self.key_text(name)) else title

    def remap(self, remapped: Mapping[str, str]) -> None:
        self._remapped = dict(remapped)
        for name in self.specs:
            self._set_keys(name)

    def rivals(self, name: str) -> list[str]:
        """The actions that can be live at the same time as this one, and so cannot share its key."""
        tab = self.specs[name].tab
        return [other for other, spec in self.specs.items() if other != name and (not tab or spec.tab in ("", tab))]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Keeps keys with the widget that has the focus, where they mean something to it."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._window:
            focus = self._window.focusWidget()
            if focus and _keeps(focus, event):
                event.accept()
                return True
        return False

    def _set_keys(self, name: str) -> None:
        key = self.key(name)
        self._actions[name].setShortcuts([QKeySequence(k) for k in (key, _TWINS.get(key, "")) if k])


def _keeps(focus: QWidget, event: QKeyEvent) -> bool:
    if isinstance(focus, QLineEdit | QPlainTextEdit | QAbstractSpinBox) and not focus.isReadOnly():
        # Control with a digit changes tabs and F-keys move the focus: neither can be typing.
        return event.key() not in range(Qt.Key.Key_F1, Qt.Key.Key_F35) and (
            not event.modifiers() & Qt.KeyboardModifier.ControlModifier or event.key() in {*_CONTROL_KEYS, Qt.Key.Key_Z}
        )
    is_control = isinstance(focus, QAbstractButton | QComboBox | QAbstractSlider | QTabBar) or focus.property(OWN_KEYS)
    return (
        bool(is_control)
        and event.key() in _CONTROL_KEYS
        and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
    )
