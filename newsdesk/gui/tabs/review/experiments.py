"""The Experiments page: every table of the evaluation, the papers' among them."""

from PySide6.QtWidgets import QWidget

from newsdesk.evaluation.report.picture import Picture
from newsdesk.evaluation.tables import INTERVALS, ResultTable
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import column, label, row, set_look
from newsdesk.gui.tabs.review.picture_card import PictureCard
from newsdesk.gui.tabs.review.results import ResultListing
from newsdesk.gui.tabs.review.state import ReviewState


class ExperimentsPage(QWidget):
    def __init__(self, state: ReviewState) -> None:
        super().__init__()
        self._state = state
        self.names = Listing[ResultTable]("Tables", {"": 0}, lambda table: [_short_title(table)])
        self.names.horizontalHeader().hide()
        self.names.setFixedWidth(250)
        self.run = state.session.actions.button("review.experiments", "Run the papers' experiments")
        self.grid, self.figure = ResultListing("The chosen table"), PictureCard(state)
        self._title, self._note = label(look="heading"), label(look="muted", wrap=True)
        right = column(self._title, self.figure, self.grid, self._note, spacing=6, grow=self.grid)
        self.setLayout(row(column(self.names, self.run, spacing=6), right, spacing=12, grow=right))
        self.setFocusProxy(self.names)
        self.figure.hide()
        self.names.row_changed.connect(self._show_table)
        state.arrived.connect(self._list_tables)
        state.drawn.connect(self._drawn)
        state.busy_changed.connect(self._enable)
        self._list_tables()
        self._enable()

    def _enable(self) -> None:
        self.run.setEnabled(not self._state.evaluating.busy)

    def _list_tables(self) -> None:
        if overview := self._state.overview:
            keys, chosen = [table.key for table in overview.tables], self.names.item
            self.names.show_items(overview.tables, keys.index(chosen.key) if chosen and chosen.key in keys else 0)
            set_look(self.run, "" if overview.has_experiments else "primary")

    def _drawn(self, picture: Picture) -> None:
        if self.names.item and self.names.item.key == picture.key:
            self._show_table()

    def _show_table(self) -> None:
        if table := self.names.item:
            picture = self._state.pictures.get(table.key)
            self._title.setText(table.title)
            self._title.setVisible(picture is None)
            self._note.setText(f"{table.note} {INTERVALS}".strip() if table.has_intervals else table.note)
            self.grid.show_table(table)
            self.figure.setVisible(picture is not None)
            if picture:
                self.figure.show_picture(picture)


def _short_title(table: ResultTable) -> str:
    authors, comma, rest = table.title.partition(", ")
    papers = {"Maskey and Hirschberg": "M&H", "Liu and Liu": "L&L"}
    return f"{papers[authors]} {rest}" if comma and authors in papers else table.title.partition(":")[0]
