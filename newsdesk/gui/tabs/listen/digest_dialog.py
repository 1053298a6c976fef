"""Asks which broadcasts make up a digest, and what it is called."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from newsdesk.core.saved import LONGEST_NAME, MOST_BROADCASTS
from newsdesk.gui.kit.widgets import STRETCH, Button, Dialog, column, label, named, row
from newsdesk.project.editing.saved_summaries import digest_name
from newsdesk.text.english import plural


class DigestDialog(Dialog):
    def __init__(self, parent: QWidget, broadcast_ids: Sequence[str], ticked: Sequence[str], name: str | None) -> None:
        """`name` is None for a new digest."""
        super().__init__("Digest" if name else "New digest", parent)
        self._before = ticked
        self.list = named(QListWidget(), "Broadcasts in the digest")
        self.list.setSpacing(2)
        # A digest still lists a broadcast that was removed, in case it is brought back.
        names = list(dict.fromkeys((*broadcast_ids, *ticked)))
        self._items = [QListWidgetItem(each, self.list) for each in names]
        self.list.setCurrentRow(next((number for number, each in enumerate(names) if each not in ticked), 0))
        self.name = named(QLineEdit(name or digest_name(), maxLength=LONGEST_NAME), "Name of the digest")
        self._count = label("", "muted")
        self._use = Button("Use these" if name else "Make the digest", self.accept, look="primary")
        self._use.setDefault(True)
        self.list.itemChanged.connect(self._show_count)
        self.name.textChanged.connect(self._show_count)
        ticks = Button("All", lambda: self._tick(set(names))), Button("None", lambda: self._tick(()))
        explanation = "Tick the broadcasts to hear together. Each story is told once, by its latest full report."
        buttons = row(*ticks, STRETCH, Button("Cancel", self.reject), self._use)
        parts = label(explanation, wrap=True), self.list, self._count, row(label("Name"), self.name), buttons
        self.setLayout(column(*parts, margins=(16, 16, 16, 16)))
        self.resize(440, 440)
        self._tick(ticked)

    @property
    def chosen(self) -> list[str]:
        """Those that it had stay in their order."""
        ticked = [item.text() for item in self._items if item.checkState() == Qt.CheckState.Checked]
        return ticked if set(ticked) != set(self._before) else list(self._before)

    def _tick(self, names: Collection[str]) -> None:
        with QSignalBlocker(self.list):
            for item in self._items:
                item.setCheckState(Qt.CheckState.Checked if item.text() in names else Qt.CheckState.Unchecked)
        self._show_count()

    def _show_count(self) -> None:
        count = len(self.chosen)
        limit = f"; a digest takes at most {MOST_BROADCASTS}" if count > MOST_BROADCASTS else ""
        self._count.setText(f"{plural(count, 'broadcast')}{limit}")
        self._use.setEnabled(0 < count <= MOST_BROADCASTS and bool(self.name.text().strip()))
