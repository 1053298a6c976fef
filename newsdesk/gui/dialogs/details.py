"""The date and outlet of the open broadcast."""

import re
from functools import partial

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.times import date_in, parse_date, parse_moment
from newsdesk.gui.kit.widgets import STRETCH, Button, Dialog, ShortenedLabel, column, label, named, row
from newsdesk.gui.state.project_edit import ProjectEdit
from newsdesk.gui.state.session import Session
from newsdesk.project.editing.details import set_details
from newsdesk.project.store.entries import AGREED
from newsdesk.text.english import plural


class DetailsDialog(Dialog):
    def __init__(self, session: Session, broadcast: Broadcast, parent: QWidget) -> None:
        super().__init__("Date and outlet", parent)
        self._session, self._id, self._aired = session, broadcast.id, broadcast.date or ""
        series = _series(broadcast.id)
        self._alike = [name for name in session.project.broadcast_ids() if name != self._id and _series(name) == series]
        self.date = named(QLineEdit(broadcast.day or "", placeholderText="As 2026-03-22 or 2026-03-22 18:00"), "Date")
        self.outlet = named(QLineEdit(broadcast.outlet, placeholderText="The station or programme"), "Outlet")
        self.share = QCheckBox(f"Give this outlet to the {plural(len(self._alike), 'other broadcast')} named like it")
        self.share.setToolTip("Those whose names differ only in their numbers")
        self.error = label(look="error", wrap=True)
        form = QFormLayout(verticalSpacing=8, horizontalSpacing=12)
        form.addRow("Date", self.date)
        form.addRow("Outlet", self.outlet)
        form.addRow("", self.share)
        form.setRowVisible(self.share, bool(self._alike and series))
        save = Button("Save", self.accept, look="primary")
        save.setDefault(True)
        buttons = row(STRETCH, Button("Cancel", self.reject), save)
        heading = ShortenedLabel(broadcast.id, "heading")
        self.setLayout(column(heading, 4, form, self.error, buttons, margins=(20, 18, 20, 16)))
        self.setMinimumWidth(500)
        self.date.selectAll()
        self.date.setFocus()

    def accept(self) -> None:
        typed, outlet = self.date.text().strip(), " ".join(self.outlet.text().split())
        if (date := typed and (parse_date(typed) or date_in(typed))) is None:
            self.error.setText("Write the date as 2026-03-22 or 22 March 2026")
            self.date.setFocus()
            return
        if moment := parse_moment(typed):
            date = moment.isoformat()
        elif date and self._aired.startswith(date):
            date = self._aired  # With its time of day.
        edits = dict.fromkeys(self._alike if self.share.isChecked() else (), partial(set_details, outlet=outlet))
        edits[self._id] = partial(set_details, date=date, outlet=outlet)
        ProjectEdit(self._session, "setting the date and outlet", AGREED).apply(edits, "Set the date and outlet")
        super().accept()


def _series(name: str) -> str:
    return re.sub(r"[\W\d_]+", " ", name).strip().casefold()
