"""Asks which broadcasts make up a digest."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from newsdesk.gui.kit.widgets import Button, column, label, row

MOST_BROADCASTS = 50


class DigestDialog(QDialog):
    def __init__(self, parent: QWidget, broadcast_ids: Sequence[str], open_id: str, others: Collection[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Digest")
        self.list = QListWidget()
        self.list.setAccessibleName("Broadcasts in the digest")
        self.list.setSpacing(2)
        self._items = [QListWidgetItem(name, self.list) for name in broadcast_ids if name != open_id]
        for item in self._items:
            item.setCheckState(Qt.CheckState.Checked if item.text() in others else Qt.CheckState.Unchecked)
        self.list.setCurrentRow(0)
        self._count = label("", "muted")
        self._use, cancel = Button("Use these", self.accept, look="primary"), Button("Cancel", self.reject)
        self._use.setDefault(True)
        self.list.itemChanged.connect(self._show_count)
        ticks = [Button("All", lambda: self._tick_all(True)), Button("None", lambda: self._tick_all(False))]
        explanation = (
            f"Tick the broadcasts to hear together with {open_id}. Each story is told once, by its latest full report."
        )
        self.setLayout(
            column(
                label(explanation, wrap=True),
                self.list,
                self._count,
                row(*ticks, None, cancel, self._use),
                margins=(16, 16, 16, 16),
            )
        )
        self.resize(440, 420)
        self._show_count()

    @property
    def others(self) -> list[str]:
        return [item.text() for item in self._items if item.checkState() == Qt.CheckState.Checked]

    def _tick_all(self, ticked: bool) -> None:
        self.list.blockSignals(True)
        for item in self._items:
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.list.blockSignals(False)
        self._show_count()

    def _show_count(self) -> None:
        count = len(self.others) + 1
        too_many = f"; a digest takes at most {MOST_BROADCASTS}" * (count > MOST_BROADCASTS)
        self._count.setText(f"{count} broadcasts{too_many}" if count > 1 else "This broadcast alone")
        self._use.setEnabled(not too_many)
