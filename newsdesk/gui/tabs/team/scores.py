"""Each variable's agreement, and which of its values are confused."""

from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFrame

from newsdesk.core.variables import Variable
from newsdesk.evaluation.agreement import Reliability
from newsdesk.evaluation.alpha import Confusion
from newsdesk.gui.actions.registry import OWN_KEYS, Actions
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import STRETCH, Choice, ShortenedLabel, column, frame, label, row
from newsdesk.workflows.teams import FIGURE_HEADINGS, TeamReport, figures

MOST_ROWS = 7
FEWEST_ROWS = 3
_NOTHING_YET = "Nothing has labels from two annotators yet. Change annotator, or merge a colleague's copy."
_MEANING = (
    "Krippendorff's alpha is 1 where annotators always agree, and 0 where they agree only by chance.\n"
    "Adjudication does not change it."
)


class _Score(NamedTuple):
    variable: Variable
    reliability: Reliability


class _Confused(NamedTuple):
    variable: Variable
    confusion: Confusion

    def cells(self) -> tuple[str, ...]:
        return f"{self.confusion.units:,}", " / ".join(map(self.variable.wording, self.confusion.values))


class Scores(QFrame):
    # Carries a variable's name and two of its values or none, whose disagreements the user wants listed.
    chosen = Signal(str, tuple)

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._report: TeamReport | None = None
        self.group, self.set_aside = Choice("Annotators to compare", {}), QCheckBox("Only those set aside")
        self.table = Listing[_Score]("Agreement", dict.fromkeys(FIGURE_HEADINGS, 0), lambda each: figures(*each))
        self.confusions = Listing[_Confused]("Confused values", {"Times": 52, "Confused values": 0}, _Confused.cells)
        self.table.horizontalHeader().setToolTip(_MEANING)
        for listing in (self.table, self.confusions):
            listing.setProperty("look", "flat")
            listing.setProperty(OWN_KEYS, True)
            listing.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        tables = row(spacing=18)
        tables.addWidget(self.table, 7)
        tables.addWidget(self.confusions, 3)
        self._tables, self._who, self.remark = frame(tables), label(look="muted"), ShortenedLabel("Comparing…", "muted")
        buttons = actions.button("team.rules", "Rules…"), actions.button("project.merge", "Merge a copy…")
        top = row(label("Agreement", "heading"), self._who, self.group, STRETCH, self.set_aside, *buttons)
        self.setLayout(column(top, self._tables, self.remark, spacing=4, margins=(14, 10, 14, 10)))
        self.setProperty("look", "card")
        for widget in (self._tables, self.group, self.set_aside):
            widget.hide()
        self.group.activated.connect(self._show_group)
        self.table.row_changed.connect(self._show_confusions)
        self.table.row_chosen.connect(self._choose_variable)
        self.confusions.row_chosen.connect(self._choose_values)

    def show_report(self, report: TeamReport) -> None:
        self._report, titles = report, list(report.groups())
        self.group.offer({title: title for title in titles}, self.group.currentData())
        self.group.setVisible(len(titles) > 1)
        self._who.setText(titles[0] if len(titles) == 1 else "")
        self.set_aside.setVisible(bool(report.set_aside) or self.set_aside.isChecked())
        self._show_group()

    def _show_group(self) -> None:
        if not (report := self._report):
            return
        group = report.groups().get(self.group.currentData(), report)
        scores = [_Score(report.variables[name], each) for name, each in group.codes.items() if each.units]
        shown = self.table.item and self.table.item.variable.name
        self.table.show_items(scores, next((at for at, each in enumerate(scores) if each.variable.name == shown), 0))
        self.table.fit_columns()
        rows = min(MOST_ROWS, max(FEWEST_ROWS, len(scores))) * self.table.verticalHeader().defaultSectionSize()
        self._tables.setFixedHeight(rows + self.table.horizontalHeader().sizeHint().height() + 2)
        self._tables.setVisible(bool(scores))
        remarks = report.double_coding(), group.by_turn() if scores else _NOTHING_YET
        self.remark.setText(" · ".join(filter(None, remarks)))

    def _show_confusions(self) -> None:
        if score := self.table.item:
            variable, before = score.variable, self.confusions.item
            items = [_Confused(variable, each) for each in score.reliability.confusions]
            title = f"Confused values of {variable.noun}" if variable.values else "Only closed values are listed here"
            self.confusions.show_items(items, items.index(before) if before in items else -1, ("Times", title))

    def _choose_variable(self) -> None:
        if score := self.table.item:
            self.confusions.go(-1)
            self.chosen.emit(score.variable.name, ())

    def _choose_values(self) -> None:
        if item := self.confusions.item:
            self.chosen.emit(item.variable.name, item.confusion.values)
