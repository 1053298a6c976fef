"""The row of choices that narrows the list of errors."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from newsdesk.core.broadcast import Role
from newsdesk.evaluation.errors.cases import LENGTHS, Case, Fault
from newsdesk.gui.kit.widgets import row
from newsdesk.gui.tabs.review.parts import named

# The fields of a `Case` to filter by, each with its wording.
_NAMES = {"fault": "kind"} | {field: field for field in ("broadcast", "speaker", "role", "topic", "length")}
_FIXED: dict[str, list[Any]] = {"fault": list(Fault), "role": list(Role), "length": list(LENGTHS)}
_WHEN_EMPTY = {"speaker": "(no speaker)", "topic": "(no story)"}


class CaseFilters(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes = {field: named(QComboBox(), f"Filter by {name}") for field, name in _NAMES.items()}
        self._values: dict[str, list[Any]] = {field: [None] for field in _NAMES}
        for field, box in self.boxes.items():
            box.addItem(f"Any {_NAMES[field]}")
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(4)
            box.setMaxVisibleItems(20)
            box.currentIndexChanged.connect(self.changed)
        self.setLayout(row(*self.boxes.values(), spacing=6))

    @property
    def chosen(self) -> dict[str, object]:
        return {field: self._values[field][box.currentIndex()] for field, box in self.boxes.items()}

    def offer(self, cases: Sequence[Case], *, keep: bool) -> None:
        """The values that these cases have. With `keep`, choices that still apply stay."""
        before = self.chosen if keep else {}
        for field, box in self.boxes.items():
            values = _FIXED.get(field) or sorted({getattr(case, field) for case in cases} - {None}, key=str.casefold)
            self._values[field] = [None, *values]
            box.blockSignals(True)
            box.clear()
            box.addItems([f"Any {_NAMES[field]}", *(str(value) or _WHEN_EMPTY[field] for value in values)])
            longest = max(map(str, values), key=len, default="")
            box.view().setMinimumWidth(min(420, self.fontMetrics().horizontalAdvance(longest) + 44))
            box.setCurrentIndex(values.index(wanted) + 1 if (wanted := before.get(field)) in values else 0)
            box.blockSignals(False)
