"""The Experiments page: every table of the evaluation, the papers' among them."""

from PySide6.QtWidgets import QWidget

from newsdesk.evaluation.picture import Picture
from newsdesk.evaluation.tables import INTERVALS, Table
from newsdesk.gui.review.findings import Findings, OpenCases
from newsdesk.gui.review.grids import Grid, ResultGrid
from newsdesk.gui.review.picture_card import PictureCard
from newsdesk.gui.widgets import Button, column, label, row, set_look


class Experiments(QWidget):
    def __init__(self, findings: Findings, open_cases: OpenCases) -> None:
        super().__init__()
        self._findings = findings
        self.names = Grid("Tables", lambda table, _: _short_title(table))
        self.names.horizontalHeader().hide()
        self.names.setFixedWidth(250)
        self.run = Button("Run the papers' experiments", findings.session.actions["review.experiments"].trigger)
        self.grid, self.figure = ResultGrid("The chosen table"), PictureCard()
        self._title, self._note = label(look="heading"), label(look="muted", wrap=True)
        right = column(self._title, self.figure, self.grid, self._note, spacing=6)
        right.setStretch(2, 1)
        whole = row(column(self.names, self.run, spacing=6), right, spacing=12)
        whole.setStretch(1, 1)
        self.setLayout(whole)
        self.setFocusProxy(self.names)
        self.figure.hide()
        self.figure.opened.connect(open_cases)
        self.names.selectionModel().selectionChanged.connect(self._show_table)
        findings.arrived.connect(self._list_tables)
        findings.drawn.connect(self._drawn)
        findings.state_changed.connect(self._enable)
        self._list_tables()
        self._enable()

    def _enable(self) -> None:
        self.run.setEnabled(not self._findings.evaluating)

    def _list_tables(self) -> None:
        if overview := self._findings.overview:
            keys, chosen = [table.key for table in overview.tables], self.names.item
            self.names.content.show([""], overview.tables)
            self.names.selectRow(keys.index(chosen.key) if chosen and chosen.key in keys else 0)
            set_look(self.run, "" if overview.has_experiments else "primary")

    def _drawn(self, picture: Picture) -> None:
        if self.names.item and self.names.item.key == picture.key:
            self._show_table()

    def _show_table(self) -> None:
        if table := self.names.item:
            picture = self._findings.pictures.get(table.key)
            self._title.setText(table.title)
            self._title.setVisible(picture is None)
            self._note.setText(f"{table.note} {INTERVALS * table.has_intervals}".strip())
            self.grid.show_table(table)
            self.figure.setVisible(picture is not None)
            if picture:
                self.figure.show_picture(picture, self._findings.cases)


def _short_title(table: Table) -> str:
    authors, comma, rest = table.title.partition(", ")
    papers = {"Maskey and Hirschberg": "M&H", "Liu and Liu": "L&L"}
    return f"{papers[authors]} {rest}" if comma and authors in papers else table.title.partition(":")[0]
