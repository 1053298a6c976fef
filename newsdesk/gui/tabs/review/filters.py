"""The row of choices that narrows the list of errors."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QSignalBlocker, QStringListModel, Signal
from PySide6.QtWidgets import QWidget

from newsdesk.evaluation.errors.index import HEADING, CaseIndex, Chosen
from newsdesk.gui.kit.widgets import Choice, row
from newsdesk.models.arrays import Array

# The columns to filter by, each with its wording.
_FILTERS = {HEADING: "kind"} | {by: by for by in ("broadcast", "speaker", "role", "topic", "length")}
_WIDEST_LIST, _LIST_PADDING = 420, 44


class CaseFilters(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes = {by: Choice(f"Filter by {name}", {}) for by, name in _FILTERS.items()}
        # A model takes thousands of speakers at once, where adding items would stall.
        self._names = {by: QStringListModel([f"Any {name}"], self) for by, name in _FILTERS.items()}
        self._numbers: Mapping[str, list[int]] = {}
        for by, box in self.boxes.items():
            box.setModel(self._names[by])
            box.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(4)
            box.setMaxVisibleItems(20)
            box.currentIndexChanged.connect(self.changed)
        self.setLayout(row(*self.boxes.values(), spacing=6))

    @property
    def chosen(self) -> Chosen:
        return {by: [self._numbers[by][at - 1]] for by, box in self.boxes.items() if (at := box.currentIndex()) > 0}

    def offer(self, index: CaseIndex, listed: Array, *, keep: bool) -> None:
        """The values that the listed cases have. With `keep`, choices that still apply stay."""
        self._numbers = {by: np.unique(index.columns[by].numbers[listed]).tolist() for by in self.boxes}
        for by, box in self.boxes.items():
            names, current = [index.columns[by].names[number] for number in self._numbers[by]], box.currentText()
            at = names.index(current) + 1 if keep and box.currentIndex() > 0 and current in names else 0
            with QSignalBlocker(box):
                self._names[by].setStringList([f"Any {_FILTERS[by]}", *names])
                box.setCurrentIndex(at)
            longest = self.fontMetrics().horizontalAdvance(max(names, key=len, default=""))
            box.view().setMinimumWidth(min(_WIDEST_LIST, longest + _LIST_PADDING))
