"""The slices of the errors, above their list: those that stand out, or one for each speaker, story or other value."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHeaderView

from newsdesk.evaluation.errors.index import HEADING, Chosen
from newsdesk.evaluation.errors.slices import Slice, findings, grouped
from newsdesk.evaluation.errors.worklist import Worklist
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import Choice, label, tooltip
from newsdesk.text.english import capitalised

COLUMNS = {"Slice": 200, "Error": 150, "Count": 78, "Share": 52, "Rate": 48, "Rest": 48, "Judged": 58}
_LEGEND = """Count: the errors, of the cases in which one could be made
Share: of all the errors of that kind
Rate; Rest: how often it is wrong in this slice, and outside it
▲ Its rate is above that of the rest, by much and beyond chance"""
_ORDERS: dict[str, Callable[[Slice], Any] | None] = {
    "Worst first": None,
    "Most errors": lambda each: -each.errors,
    "Highest rate": lambda each: (-(each.rate or 0), -each.errors),
    "By name": lambda each: each.numbers,
}


class GroupList(Listing[Slice | None]):
    """Its first row stands for all the errors. `by`, `order` and `lack` are for the owner to place."""

    # Another slice is chosen, or another way to group.
    changed = Signal()

    def __init__(self) -> None:
        super().__init__("Slices of the errors", COLUMNS, self._cells)
        self.by = Choice("Group the errors", {})
        self.order = Choice("Order of the groups", {name: name for name in _ORDERS})
        self.lack = label("No slice stands out", "muted")
        self._work, self._is_filling = Worklist(), False
        self._within: Chosen = {}
        self.align_figures(range(2, len(COLUMNS)))
        header = self.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setToolTip(tooltip(_LEGEND))
        for choice in (self.by, self.order):
            choice.currentIndexChanged.connect(self._regroup)
        self.row_changed.connect(self._moved)

    @property
    def chosen(self) -> Chosen:
        return self._values(self.item) if self.item else {}

    def offer(self, work: Worklist) -> None:
        """Findings need every case, and not a picked few."""
        self._work = work
        first = "No groups" if work.is_picked else "Where errors gather"
        self.by.offer({"": first} | {by: f"Group by {by}" for by in work.index.groupings}, self.by.currentData())

    def fill(self, within: Chosen) -> None:
        """The chosen slice stays so, if it is still there."""
        by, before, self._within = self.by.currentData(), self.item, within
        index = self._work.index
        slices = grouped(index, by, within) if by else [] if self._work.is_picked else findings(index, within)
        if order := _ORDERS[self.order.currentData()]:
            slices.sort(key=order)
        same = (at for at, each in enumerate(slices, 1) if before and _is_same(each, before))
        self._is_filling = True
        self.show_items([None, *slices], next(same, 0) if before else 0)
        self._is_filling = False
        self.setVisible(bool(slices))
        self.order.setVisible(bool(slices))
        self.lack.setVisible(not (slices or by or self._work.is_picked))

    def _moved(self) -> None:
        if not self._is_filling:
            self.changed.emit()

    def _regroup(self) -> None:
        self.fill(self._within)
        self.changed.emit()

    def _values(self, chosen: Slice) -> Chosen:
        return {HEADING: [self._work.index.columns[HEADING].names.index(chosen.error)], chosen.by: chosen.numbers}

    def _cells(self, each: Slice | None) -> tuple[str, ...]:
        if each is None:
            return "All errors", *[""] * (len(COLUMNS) - 1)
        name = "▲ " * each.stands_out + each.values[0] if self.by.currentData() else capitalised(each.title)
        count = f"{each.errors:,} of {each.cases:,}" if each.cases else f"{each.errors:,}"
        rates = map(_percent, (each.share, each.rate, each.other_rate))
        having, places = self._work.index.having, self._work.judged
        judged = having(self._within, places) & having(self._values(each), places)
        return name, capitalised(each.error), count, *rates, f"{judged.sum():,}" if judged.any() else ""


def _percent(rate: float | None) -> str:
    return "" if rate is None else f"{rate:.1%}" if 0 < rate < 0.01 else f"{rate:.0%}"


def _is_same(one: Slice, other: Slice) -> bool:
    return (one.error, one.by) == (other.error, other.by) and not set(one.values).isdisjoint(other.values)
