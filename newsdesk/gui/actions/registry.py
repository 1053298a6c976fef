"""The table's actions at work in one window: their keys, their buttons, and which are live."""

from collections.abc import Callable, Collection, Mapping

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenuBar,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)

from newsdesk.gui.actions.keyboard import key_names, key_text
from newsdesk.gui.actions.table import SPECS, ActionSpec
from newsdesk.gui.kit.widgets import Button, literal, tooltip
from newsdesk.gui.state.tab import Tab

# Set this property on a list that should keep Enter, Space, Tab and the arrows while it has the focus.
OWN_KEYS = "ownKeys"
# Set this one on a widget that takes keys as a text field does.
ALL_KEYS = "allKeys"
# Set this one to the names of the keys that a widget wants for the present.
TAKEN_KEYS = "takenKeys"
_CONTROL_KEYS = {"Return", "Space", "Tab", "Up", "Down", "Left", "Right", "Home", "End", "PgUp", "PgDown"}
# With Ctrl, these edit text.
_EDITING_KEYS = {*_CONTROL_KEYS, "Backspace", "Del", "Ins", *"ACVXYZ"}
_PRESSES = (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress)
# Given the keys that are taken in Annotate, more actions for it with their slots.
Extension = Callable[[Collection[str]], Mapping[ActionSpec, Callable[[], object]]]


class Actions(QObject):
    keys_changed = Signal()

    def __init__(self, remapped: Mapping[str, str]) -> None:
        super().__init__()
        # The table's, and then the extension's.
        self.specs = dict(SPECS)
        self._actions = {name: self._action(spec) for name, spec in SPECS.items()}
        self._extension: Extension = lambda _: {}
        self._window: QWidget | None = None
        self.show_tab("")
        self.remap(remapped)

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    @property
    def added(self) -> list[QAction]:
        """The extension's."""
        return [action for name, action in self._actions.items() if name not in SPECS]

    def extend(self, extension: Extension) -> None:
        """In place of the last one. It is asked again whenever keys are remapped."""
        self._extension = extension
        self.remap(self._remapped)

    def bind(self, slots: Mapping[str, Callable[[], object]]) -> None:
        for name, slot in slots.items():
            self[name].triggered.connect(lambda _=False, slot=slot: slot())

    def button(self, name: str, text: str = "", *, picture: str = "", look: str = "") -> Button:
        return _ActionButton(self, name, text, picture, look)

    def install(self, window: QWidget) -> None:
        self._window = window
        window.installEventFilter(self)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def show_tab(self, tab: str) -> None:
        self.tab = tab
        for name, spec in self.specs.items():
            self[name].setEnabled(spec.tab in ("", tab))

    def remap(self, remapped: Mapping[str, str]) -> None:
        self._keys = {name: QKeySequence(remapped.get(name, spec.key)).toString() for name, spec in SPECS.items()}
        # A key that the user chose wins over a default that has come to clash with it.
        by_choice = sorted(SPECS, key=remapped.__contains__)
        self._names = {(SPECS[name].tab, self._keys[name]): name for name in by_choice if self._keys[name]}
        self._remapped = remapped
        for name in self.specs.keys() - SPECS.keys():
            del self.specs[name]
            self._actions.pop(name).deleteLater()
        for spec, slot in self._extension({key for tab, key in self._names if tab in ("", Tab.ANNOTATE)}).items():
            self.specs[spec.name], self._actions[spec.name] = spec, self._action(spec)
            self._keys[spec.name], self._names[spec.tab, spec.key] = spec.key, spec.name
            self[spec.name].setEnabled(spec.tab == self.tab)
            self.bind({spec.name: slot})
        for name, key in self._keys.items():
            self[name].setShortcut(QKeySequence(key))
        self.keys_changed.emit()

    def key(self, name: str) -> str:
        return self._keys[name]

    def key_text(self, name: str) -> str:
        return key_text(self.key(name))

    def tip(self, name: str) -> str:
        title = self.specs[name].title.rstrip("…")
        return f"{title} ({key})" if (key := self.key_text(name)) else title

    def meant_by(self, keys: list[str]) -> str | None:
        """The live action for a press, given its `key_names`."""
        return next(
            (name for key in keys if key for tab in (self.tab, "") if (name := self._names.get((tab, key)))), None
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Takes a key before the widget in focus sees it, unless it means something to that widget."""
        if event.type() not in _PRESSES or not isinstance(event, QKeyEvent) or not self._window:
            return False
        focus, keys = self._window.focusWidget() or self._window, key_names(event)
        if watched is not focus or not (name := self.meant_by(keys)):
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            # Or the menu bar of macOS would take the key.
            event.accept()
        elif keys[0] in (focus.property(TAKEN_KEYS) or ()) or _keeps(focus, event, keys[0].rpartition("+")[2]):
            return False
        elif self.specs[name].repeats or not event.isAutoRepeat():
            self[name].trigger()
        return True

    def _action(self, spec: ActionSpec) -> QAction:
        action = QAction(literal(spec.title), self, checkable=spec.checkable)
        # Qt only shows the keys in menus; `eventFilter` answers them.
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        return action

    def _follow_focus(self, _old: QWidget | None, new: QWidget | None) -> None:
        # A filter on the whole application would put Python in the way of every event.
        if new and new.window() is self._window:
            new.installEventFilter(self)


class _ActionButton(Button):
    def __init__(self, actions: Actions, name: str, text: str, picture: str, look: str) -> None:
        super().__init__(text, actions[name].trigger, look=look, picture=picture, tip=actions.tip(name))
        self._actions, self._name = actions, name
        self.setCheckable(actions[name].isCheckable())
        self.setChecked(actions[name].isChecked())
        actions[name].toggled.connect(self.setChecked)
        actions.keys_changed.connect(self._show_key)

    def _show_key(self) -> None:
        self.setToolTip(tooltip(self._actions.tip(self._name)))


def _keeps(focus: QWidget, event: QKeyEvent, key: str) -> bool:
    modifiers = event.modifiers()
    # Ctrl with Alt is AltGr on Windows, which types.
    is_command = modifiers & Qt.KeyboardModifier.ControlModifier and not modifiers & Qt.KeyboardModifier.AltModifier
    if focus.property(ALL_KEYS) and is_command:
        return False
    is_field = isinstance(focus, QLineEdit | QPlainTextEdit | QAbstractSpinBox) and not focus.isReadOnly()
    if is_field or focus.property(ALL_KEYS):
        return key in _EDITING_KEYS if is_command else not Qt.Key.Key_F1 <= event.key() <= Qt.Key.Key_F35
    is_control = isinstance(focus, QAbstractButton | QComboBox | QAbstractSlider | QTabBar) or focus.property(OWN_KEYS)
    return not is_command and (isinstance(focus, QMenuBar) or (bool(is_control) and key in _CONTROL_KEYS))
