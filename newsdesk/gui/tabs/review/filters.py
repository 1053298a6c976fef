"""The row of choices that narrows the list of errors."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from newsdesk.core.broadcast import Role
from newsdesk.evaluation.errors.cases import LENGTHS, Case, Fault
from newsdesk.gui.kit.widgets import Choice, row

# The fields of a `Case` to filter by, each with its wording.
_NAMES = {"fault": "kind"} | {field: field for field in ("broadcast", "speaker", "role", "topic", "length")}
_FIXED: dict[str, list[Any]] = {"fault": list(Fault), "role": list(Role), "length": list(LENGTHS)}
_WHEN_EMPTY = {"speaker": "(no speaker)", "topic": "(no story)"}


class CaseFilters(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes = {field: Choice(f"Filter by {name}", {None: f"Any {name}"}) for field, name in _NAMES.items()}
        for box in self.boxes.values():
            box.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(4)
            box.setMaxVisibleItems(20)
            box.currentIndexChanged.connect(self.changed)
        self.setLayout(row(*self.boxes.values(), spacing=6))

    @property
    def chosen(self) -> dict[str, object]:
        return {field: box.currentData() for field, box in self.boxes.items()}

    def offer(self, cases: Sequence[Case], *, keep: bool) -> None:
        """The values that these cases have. With `keep`, choices that still apply stay."""
        for field, box in self.boxes.items():
            values = _FIXED.get(field) or sorted({getattr(case, field) for case in cases} - {None}, key=str.casefold)
            options = {value: str(value) or _WHEN_EMPTY[field] for value in values}
            box.offer({None: f"Any {_NAMES[field]}", **options}, box.currentData() if keep else None)
            longest = max(options.values(), key=len, default="")
            box.view().setMinimumWidth(min(420, self.fontMetrics().horizontalAdvance(longest) + 44))
