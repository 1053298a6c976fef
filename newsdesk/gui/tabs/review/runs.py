"""The Runs page: name a training run, compare two, or go back to one."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QInputDialog, QWidget

from newsdesk.evaluation.errors.comparison import Comparison
from newsdesk.evaluation.tables import ResultTable, Row
from newsdesk.gui.kit.widgets import STRETCH, Button, Choice, column, frame, label, row
from newsdesk.gui.state.jobs import JobSlot, Lane
from newsdesk.gui.tabs.review.results import ResultListing
from newsdesk.gui.tabs.review.state import ReviewState
from newsdesk.jobs.job import Job
from newsdesk.workflows.learning.runs import compare_runs, name_run, return_to_run, runs_table

_FIXED = "Fixed: the first run's errors that the second does not make"
_BROKE = "Broke: the second run's errors that the first did not make"
# The columns of the runs' table that tell a run apart.
_ID, _TRAINED, _NAME = 0, 1, 3


class RunsPage(QWidget):
    def __init__(self, state: ReviewState) -> None:
        super().__init__()
        self._state, self._session = state, state.session
        self._comparing = JobSlot(self._session.jobs, Lane.EVALUATE)
        self._comparing.changed.connect(self._enable)
        self.comparison: Comparison | None = None
        self.grid, self.scores = ResultListing("Training runs"), ResultListing("The two runs compared")
        self._note, self._method = label(look="muted", wrap=True), label(look="muted", wrap=True)
        self.rename = self._session.actions.button("review.name_run", "Name…")
        self.go_back = Button("Return to the selected run", self._go_back)
        self.before, self.after = Choice("Earlier run", {}), Choice("Later run", {})
        self.compare = Button("Compare", self._compare, look="primary")
        self.fixed, self.broke = Button(slot=lambda: self._open(True)), Button(slot=lambda: self._open(False))
        choice = row(label("From"), self.before, label("to"), self.after, self.compare, STRETCH, self.fixed, self.broke)
        card = frame(column(choice, self.scores, self._method, margins=(12, 10, 12, 10)), "card")
        under = row(self._note, self.rename, self.go_back, grow=self._note)
        self.setLayout(column(self.grid, under, card, spacing=6, grow=self.grid))
        self.setFocusProxy(self.grid)
        self._show_comparison(None)
        self.grid.selectionModel().selectionChanged.connect(self._enable)
        self.grid.doubleClicked.connect(self.ask_for_name)
        for box in (self.before, self.after):
            box.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
            box.currentIndexChanged.connect(self._enable)
        self._session.model_changed.connect(self._fetch)

    def showEvent(self, event: QShowEvent) -> None:
        self._fetch()

    def ask_for_name(self) -> None:
        """Of the selected run, or else the newest."""
        if not (run := self.grid.item or next(iter(self.grid.items), None)):
            return
        question = f"A name for the run of {run[_TRAINED]}. A named run is kept."
        name, agreed = QInputDialog.getText(self, "Name a run", question, text=str(run[_NAME]))
        if agreed:
            job = Job(name_run, self._session.project, str(run[_ID]), name)
            self._session.jobs.submit(job, on_done=lambda _: self._fetch())

    def _fetch(self) -> None:
        if self.isVisible():
            self._session.jobs.submit(Job(runs_table, self._session.project), on_done=self._list)

    def _list(self, table: ResultTable) -> None:
        if table.rows != self.grid.items:
            names, selected = [run[_ID] for run in table.rows], self.grid.item
            is_renamed = names == [run[_ID] for run in self.grid.items]
            self.grid.show_table(table)
            self.grid.hideColumn(_ID)
            self.grid.horizontalHeader().moveSection(self.grid.horizontalHeader().visualIndex(_NAME), 0)
            if selected and selected[_ID] in names:
                self.grid.selectRow(names.index(selected[_ID]))
            runs = {run[_ID]: _called(run) for run in table.rows}
            # The last two, unless others are being compared.
            for box, usual in ((self.before, 1), (self.after, 0)):
                chosen = box.currentData() if self.comparison or is_renamed else None
                box.offer(runs, chosen)
                if chosen not in runs:
                    box.setCurrentIndex(min(usual, len(runs) - 1))
        self._note.setText(table.note)
        self._enable()

    def _enable(self) -> None:
        self.go_back.setEnabled(self.grid.selectionModel().hasSelection())
        self.compare.setEnabled(not self._comparing.busy and self.before.currentIndex() != self.after.currentIndex())

    def _go_back(self) -> None:
        session, run = self._session, self.grid.items[self.grid.row]

        def returned(_: None) -> None:
            session.said.emit(f"Now in use: {_called(run)}")
            session.model_changed.emit()

        session.jobs.submit(Job(return_to_run, session.project, str(run[_ID])), on_done=returned)

    def _compare(self) -> None:
        pair = self.before.currentData(), self.after.currentData()
        job = Job(compare_runs, self._session.project, *pair, method=self._state.method)
        self._comparing.submit(job, self._show_comparison, "Comparing runs")

    def _show_comparison(self, comparison: Comparison | None) -> None:
        self.comparison = comparison
        for part in (self.scores, self.fixed, self.broke):
            part.setVisible(comparison is not None)
        self._method.setText(comparison.table.note if comparison else "See what one run fixed, and what it broke.")
        if comparison:
            self.scores.show_table(comparison.table)
            lines = len(comparison.table.rows) + 1
            self.scores.setFixedHeight(lines * self.scores.verticalHeader().defaultSectionSize() + 8)
            sides = (self.fixed, "fixed", comparison.fixed), (self.broke, "broke", comparison.broke)
            for button, verb, cases in sides:
                button.set_text(f"What it {verb} ({len(cases):,})")
                button.setEnabled(bool(cases))
        self._enable()

    def _open(self, fixed: bool) -> None:
        if self.comparison and fixed:
            self._state.picked.emit(_FIXED, self.comparison.fixed)
        elif self.comparison:
            self._state.picked.emit(_BROKE, self.comparison.broke)


def _called(run: Row) -> str:
    return str(run[_NAME] or run[_TRAINED])
