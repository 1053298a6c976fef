"""Asks which broadcasts make up a digest."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from newsdesk.gui.kit.widgets import STRETCH, Button, Dialog, column, label, named, row

MOST_BROADCASTS = 50


class DigestDialog(Dialog):
    def __init__(self, parent: QWidget, broadcast_ids: Sequence[str], open_id: str, others: Collection[str]) -> None:
        super().__init__("Digest", parent)
        self.list = named(QListWidget(), "Broadcasts in the digest")
        self.list.setSpacing(2)
        self._items = [QListWidgetItem(name, self.list) for name in broadcast_ids if name != open_id]
        self.list.setCurrentRow(0)
        self._count = label("", "muted")
        self._use, cancel = Button("Use these", self.accept, look="primary"), Button("Cancel", self.reject)
        self._use.setDefault(True)
        self.list.itemChanged.connect(self._show_count)
        ticks = Button("All", lambda: self._tick(set(broadcast_ids))), Button("None", lambda: self._tick(()))
        explanation = (
            f"Tick the broadcasts to hear together with {open_id}. Each story is told once, by its latest full report."
        )
        buttons = row(*ticks, STRETCH, cancel, self._use)
        self.setLayout(column(label(explanation, wrap=True), self.list, self._count, buttons, margins=(16, 16, 16, 16)))
        self.resize(440, 420)
        self._tick(others)

    @property
    def others(self) -> list[str]:
        return [item.text() for item in self._items if item.checkState() == Qt.CheckState.Checked]

    def _tick(self, names: Collection[str]) -> None:
        with QSignalBlocker(self.list):
            for item in self._items:
                item.setCheckState(Qt.CheckState.Checked if item.text() in names else Qt.CheckState.Unchecked)
        self._show_count()

    def _show_count(self) -> None:
        count = len(self.others) + 1
        limit = f"; a digest takes at most {MOST_BROADCASTS}" if count > MOST_BROADCASTS else ""
        self._count.setText(f"{count} broadcasts{limit}" if count > 1 else "This broadcast alone")
        self._use.setEnabled(count <= MOST_BROADCASTS)
