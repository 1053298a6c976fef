"""Asks how broadcasts should be held out, and whose predictions to score beside the models."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFileDialog, QListWidget, QListWidgetItem, QRadioButton, QSpinBox, QWidget

from newsdesk.evaluation.scoring.splits import Method
from newsdesk.gui.kit.widgets import STRETCH, Button, Dialog, column, label, named, row, tooltip
from newsdesk.gui.tabs.review.state import ReviewState

_ABOUT_PREDICTIONS = "Each folder is scored under its name. Its files never become labels."


class MethodDialog(Dialog):
    """Accepting it evaluates."""

    def __init__(self, state: ReviewState, parent: QWidget) -> None:
        super().__init__("How to evaluate", parent)
        self._state, method, project = state, state.method, state.session.project
        self.by_date = QRadioButton("Cross-validate, keeping each date together")
        self.by_choice = QRadioButton("Test on these broadcasts, and train on the rest")
        (self.by_choice if method.test else self.by_date).setChecked(True)
        self.folds = named(QSpinBox(minimum=1, maximum=100, value=method.folds or 1, suffix=" folds"), "Folds")
        self.folds.setSpecialValueText("3 or 5 folds")
        self.broadcasts = named(QListWidget(), "Broadcasts to test on")
        for name in project.broadcast_ids():
            item = QListWidgetItem(name, self.broadcasts)
            item.setCheckState(Qt.CheckState.Checked if name in method.test else Qt.CheckState.Unchecked)
        self.from_scratch = QCheckBox("From scratch, without the starter models")
        self.from_scratch.setChecked(bool(state.overview.from_scratch if state.overview else state.from_scratch))
        self.seed = named(QSpinBox(maximum=999_999, value=method.seed), "Seed")
        self.folders = named(QListWidget(), "Folders of predictions")
        self.folders.setFixedHeight(76)
        self.folders.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.folders.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for folder in method.predictions:
            self._list(folder)
        self.add, self.remove = Button("Add a folder…", self.ask_for_folder), Button("Remove", self._remove)
        self._go = Button("Evaluate", self.accept, look="primary")
        buttons = row(STRETCH, Button("Cancel", self.reject), self._go)
        parts = row(self.by_date, STRETCH, self.folds), self.by_choice, self.broadcasts
        options = row(self.from_scratch, 24, STRETCH, label("Seed"), self.seed)
        heading = row(label("Another model's predictions"), STRETCH, self.add, self.remove, spacing=6)
        own = heading, self.folders, label(_ABOUT_PREDICTIONS, "muted")
        self.setLayout(column(*parts, options, 8, *own, 4, buttons, grow=self.broadcasts, margins=(16, 16, 16, 16)))
        self._go.setDefault(True)
        self.by_date.toggled.connect(self._enable)
        self.broadcasts.itemChanged.connect(self._enable)
        self.folders.currentRowChanged.connect(self._enable)
        self._enable()

    def ask_for_folder(self) -> bool:
        """Whether one was chosen."""
        near = self._folders() or (str(self._state.session.project.folder),)
        chosen = QFileDialog.getExistingDirectory(self, "Choose a folder of predictions", str(Path(near[-1]).parent))
        if chosen and str(Path(chosen)) not in self._folders():
            self._list(str(Path(chosen)))
        return bool(chosen)

    def accept(self) -> None:
        state, folds = self._state, self.folds.value()
        test = self._ticked() if self.by_choice.isChecked() else ()
        # Whoever adds a folder wants to see its errors.
        state.model = next((each for each in self._folders() if each not in state.method.predictions), state.model)
        state.method = Method(folds if folds > 1 else None, test, self.seed.value(), predictions=self._folders())
        state.from_scratch = self.from_scratch.isChecked()
        state.evaluating.cancel()
        state.evaluate()
        super().accept()

    def _list(self, folder: str) -> None:
        item = QListWidgetItem(folder, self.folders)
        item.setToolTip(tooltip(folder))

    def _remove(self) -> None:
        self.folders.takeItem(self.folders.currentRow())

    def _folders(self) -> tuple[str, ...]:
        return tuple(self.folders.item(at).text() for at in range(self.folders.count()))

    def _ticked(self) -> tuple[str, ...]:
        items = map(self.broadcasts.item, range(self.broadcasts.count()))
        return tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)

    def _enable(self) -> None:
        self.folds.setEnabled(self.by_date.isChecked())
        self.broadcasts.setEnabled(not self.by_date.isChecked())
        self.remove.setEnabled(self.folders.currentRow() >= 0)
        self._go.setEnabled(self.by_date.isChecked() or bool(self._ticked()))
