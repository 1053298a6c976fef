"""The overlay that shows the keys, and the dialog that changes them."""

from itertools import chain

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QScrollArea, QWidget

from newsdesk.gui.actions.keyboard import key_names
from newsdesk.gui.actions.table import MENUS, SPECS
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import Button, Dialog, ShortenedLabel, column, frame, label, named, row
from newsdesk.gui.state.session import Session

COLUMNS = 4
_ON_ANY_LAYOUT = (
    "Digits are the top row's keys, whatever they type. In another alphabet, keys are where a US keyboard has them."
)
_MODIFIER_KEYS = (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_AltGr, Qt.Key.Key_Meta)


class KeysOverlay(Dialog):
    """The keys that work on the tab in view."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__("Keys", parent)
        self._actions = actions = session.actions
        columns: list[list[tuple[str, str]]] = [[] for _ in range(COLUMNS)]
        for title in sorted(
            MENUS, key=lambda title: title not in ("Label", "Go", "Turn", "Words", actions.tab.title())
        ):
            listed = chain(
                *MENUS[title].values(), (name for name in actions.specs if title == "Label" and name not in SPECS)
            )
            names = [name for name in listed if actions.key(name) and actions[name].isEnabled()]
            if lines := [(actions.key_text(name), actions.specs[name].title.rstrip("…")) for name in names]:
                min(columns, key=len).extend([("", title), *lines])
        grid, align = QGridLayout(), Qt.AlignmentFlag
        grid.setVerticalSpacing(4)
        for across, lines in enumerate(columns):
            for down, (key, text) in enumerate(lines):
                if key:
                    grid.addWidget(label(key, "key"), down, 3 * across, align.AlignRight | align.AlignVCenter)
                    grid.addWidget(label(text), down, 3 * across + 1)
                else:
                    grid.addWidget(label(text.upper(), "section"), down, 3 * across + 1, align.AlignBottom)
            grid.setColumnMinimumWidth(3 * across + 2, 2)
        grid.setRowStretch(grid.rowCount(), 1)
        sheet = named(QScrollArea(widgetResizable=True), "Keys")
        sheet.setWidget(keys := frame(grid))
        change, close = Button("Change the keys…", self._change), Button("Close", self.accept, look="primary")
        note = ShortenedLabel(_ON_ANY_LAYOUT, "muted")
        self.setLayout(column(sheet, row(note, change, close, grow=note), margins=(10, 8, 14, 12)))
        self.resize(keys.sizeHint().grownBy(self.contentsMargins() + 32).boundedTo(parent.size()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._actions.meant_by(key_names(event)) == "help" and not event.isAutoRepeat():
            self.accept()
        else:
            super().keyPressEvent(event)

    def _change(self) -> None:
        self.accept()
        self._actions["remap"].trigger()


class _KeyField(QLineEdit):
    """Reads a press as the window will, so that a key chosen on one layout works on it."""

    pressed = Signal(list)

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return super().event(event)
        if event.key() not in (*_MODIFIER_KEYS, 0, Qt.Key.Key_unknown):
            self.pressed.emit(key_names(event))
        return True


class RemapDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__("Change the keys", parent)
        self._session, self._actions = session, session.actions
        self.listing = Listing("Actions", {"Action": 330, "Works in": 100, "Key": 0}, self._cells)
        self.listing.show_items([name for groups in MENUS.values() for name in chain(*groups.values())], 0)
        self.field = named(_KeyField(readOnly=True, placeholderText="New key"), "New key")
        self.field.pressed.connect(self._assign)
        self.listing.activated.connect(lambda: self.field.setFocus())
        self.message = label("Choose an action, press Enter, then press its new key.", "muted", wrap=True)
        buttons = [
            Button("No key", lambda: self._assign([""])),
            Button("Restore all defaults", lambda: self._store({})),
            Button("Done", self.accept, look="primary"),
        ]
        for button in buttons:
            button.setAutoDefault(False)
        self.setLayout(column(self.listing, self.message, row(self.field, *buttons), margins=(14, 14, 14, 14)))
        self.resize(620, 560)

    def _cells(self, name: str) -> tuple[str, ...]:
        return SPECS[name].title.rstrip("…"), SPECS[name].tab.title() or "Every tab", self._actions.key_text(name)

    def _assign(self, keys: list[str]) -> None:
        """Of a press's `key_names`, the first. An action that the press served loses its key, and the user is told."""
        actions, name = self._actions, self.listing.items[self.listing.row]
        # A digit typed with Shift is still there without it.
        taken = {keys[0], *(key for key in keys if not key[-1:].isdigit())} - {""}
        tabs = {SPECS[name].tab, ""}
        rivals = (other for other, spec in SPECS.items() if other != name and (spec.tab in tabs or tabs == {""}))
        losers = [rival for rival in rivals if actions.key(rival) in taken]
        chosen = self._session.preferences.keys | dict.fromkeys(losers, "") | {name: keys[0]}
        self._store({other: key for other, key in chosen.items() if other not in SPECS or key != SPECS[other].key})
        lost = "".join(f" “{SPECS[loser].title}” now has no key." for loser in losers)
        self.message.setText(f"{actions.tip(name)}.{lost}")
        self.listing.setFocus()

    def _store(self, keys: dict[str, str]) -> None:
        self._session.prefer(keys=keys)
        self._actions.remap(keys)
        self.listing.viewport().update()
