"""Asks how broadcasts should be held out."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QRadioButton, QSpinBox, QWidget

from newsdesk.evaluation.scoring.splits import Method
from newsdesk.gui.kit.widgets import STRETCH, Button, Dialog, column, label, named, row
from newsdesk.gui.tabs.review.state import ReviewState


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
        self._go = Button("Evaluate", self.accept, look="primary")
        buttons = row(STRETCH, Button("Cancel", self.reject), self._go)
        parts = row(self.by_date, STRETCH, self.folds), self.by_choice, self.broadcasts
        options = row(self.from_scratch, 24, STRETCH, label("Seed"), self.seed)
        self.setLayout(column(*parts, options, 4, buttons, margins=(16, 16, 16, 16)))
        self._go.setDefault(True)
        self.by_date.toggled.connect(self._enable)
        self.broadcasts.itemChanged.connect(self._enable)
        self._enable()

    def accept(self) -> None:
        state, folds = self._state, self.folds.value()
        test = self._ticked() if self.by_choice.isChecked() else ()
        state.method = Method(folds if folds > 1 else None, test, self.seed.value())
        state.from_scratch = self.from_scratch.isChecked()
        state.evaluating.cancel()
        state.evaluate()
        super().accept()

    def _ticked(self) -> tuple[str, ...]:
        items = map(self.broadcasts.item, range(self.broadcasts.count()))
        return tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)

    def _enable(self) -> None:
        self.folds.setEnabled(self.by_date.isChecked())
        self.broadcasts.setEnabled(not self.by_date.isChecked())
        self._go.setEnabled(self.by_date.isChecked() or bool(self._ticked()))
