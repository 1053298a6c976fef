"""The overlay that shows the keys, and the dialog that changes them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QHeaderView,
    QKeySequenceEdit,
    QScrollArea,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from newsdesk.gui.menus import menu_groups, menu_titles
from newsdesk.gui.session import Session
from newsdesk.gui.widgets import STRETCH, Button, column, frame, label, row

COLUMNS = 4


class KeysOverlay(QDialog):
    """The keys that work on the tab in view."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._actions = actions = session.actions
        titles = sorted(
            menu_titles(actions), key=lambda title: title not in ("Label", "Go", "Turn", actions.tab.title())
        )
        columns: list[list[tuple[str, str]]] = [[] for _ in range(COLUMNS)]
        for title in titles:
            names = [
                name
                for group in menu_groups(actions, title)
                for name in group
                if actions.key(name) and actions[name].isEnabled()
            ]
            if names:
                lines = [(actions.key_text(name), actions.specs[name].title.rstrip("…")) for name in names]
                min(columns, key=len).extend([("", title), *lines])
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        for across, lines in enumerate(columns):
            for down, (key, text) in enumerate(lines):
                if key:
                    grid.addWidget(
                        label(key, "key"), down, 3 * across, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                    )
                    grid.addWidget(label(text), down, 3 * across + 1)
                else:
                    grid.addWidget(label(text.upper(), "section"), down, 3 * across + 1, Qt.AlignmentFlag.AlignBottom)
            grid.setColumnMinimumWidth(3 * across + 2, 2)
        grid.setRowStretch(grid.rowCount(), 1)
        sheet = QScrollArea(widgetResizable=True)
        sheet.setWidget(keys := frame(grid))
        sheet.setAccessibleName("Keys")
        change = Button("Change the keys…", self._change)
        self.setLayout(
            column(sheet, row(STRETCH, change, Button("Close", self.accept, look="primary")), margins=(10, 8, 14, 12))
        )
        self.setWindowTitle("Keys")
        self.resize(keys.sizeHint().grownBy(self.contentsMargins() + 32).boundedTo(parent.size()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() and event.text() == self._actions.key_text("help"):
            self.accept()
        else:
            super().keyPressEvent(event)

    def _change(self) -> None:
        self.accept()
        self._actions["remap"].trigger()


class RemapDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._actions = session, session.actions
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setHeaderLabels(["Action", "Works in", "Key"])
        self.tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.tree.setAccessibleName("Actions")
        self.items: dict[str, QTreeWidgetItem] = {}
        for title in menu_titles(self._actions):
            for name in (name for group in menu_groups(self._actions, title) for name in group):
                spec = self._actions.specs[name]
                self.items[name] = QTreeWidgetItem(self.tree, [spec.title.rstrip("…"), spec.tab.title() or "Every tab"])
        self.field = QKeySequenceEdit(maximumSequenceLength=1)
        self.field.setAccessibleName("New key")
        self.field.setFinishingKeyCombinations([])
        self.field.editingFinished.connect(self._take_key)
        self.tree.itemActivated.connect(lambda: self.field.setFocus())
        self._message = label("Choose an action, press Enter, then press its new key.", "muted", wrap=True)
        buttons = [
            Button("No key", lambda: self._assign("")),
            Button("Restore all defaults", lambda: self._store({})),
            Button("Done", self.accept, look="primary"),
        ]
        for button in buttons:
            button.setAutoDefault(False)
        self.setLayout(column(self.tree, self._message, row(self.field, *buttons), margins=(14, 14, 14, 14)))
        self.setWindowTitle("Change the keys")
        self.resize(620, 560)
        self.tree.setCurrentItem(next(iter(self.items.values())))
        self._show_keys()

    def _take_key(self) -> None:
        key = self.field.keySequence().toString()
        self.field.clear()
        self.tree.setFocus()
        if key:
            self._assign(key)

    def _assign(self, key: str) -> None:
        """An action that had the key loses it, and the user is told."""
        actions = self._actions
        name = next(name for name, item in self.items.items() if item is self.tree.currentItem())
        losers = [rival for rival in actions.rivals(name) if key and QKeySequence(key) in actions[rival].shortcuts()]
        keys = self._session.preferences.keys | dict.fromkeys(losers, "") | {name: key}
        self._store(
            {other: k for other, k in keys.items() if other not in actions.specs or k != actions.specs[other].key}
        )
        lost = "".join(f" “{actions.specs[rival].title}” now has no key." for rival in losers)
        self._message.setText(f"{actions.tip(name)}.{lost}")

    def _store(self, keys: dict[str, str]) -> None:
        self._session.prefer(keys=keys)
        self._actions.remap(keys)
        self._show_keys()

    def _show_keys(self) -> None:
        for name, item in self.items.items():
            item.setText(2, self._actions.key_text(name))
