"""The codebook's editor. Each change is made at once, and is a step to undo."""

from collections import Counter
from collections.abc import Callable
from itertools import count
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractButton, QFileDialog, QPushButton, QStackedWidget, QWidget
from shiboken6 import isValid

from newsdesk.core.codebook import NEWS, Codebook
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.variables import Unit, Variable
from newsdesk.formats.json.codebook_json import codebook_text, read_codebook
from newsdesk.gui.dialogs.variable_form import VariableForm, moved
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import STRETCH, Button, Dialog, column, frame, label, row, set_look
from newsdesk.gui.state.jobs import Lane
from newsdesk.gui.state.session import Session
from newsdesk.jobs.job import Job
from newsdesk.project.editing.recoding import Tally, shown_tally, stored_tally
from newsdesk.storage.files import write_atomically
from newsdesk.text.english import capitalised, plural

_FILES = "Codebooks (*.json)"
_WELCOME = (
    "A codebook lists what your study codes, beside roles and topics: variables of each turn, speaker, story or "
    "broadcast. The one for news has a section and a tone for each story, and a source type for each speaker. "
    "You can change it at any time, and labels follow."
)


class CodebookDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__("Codebook", parent)
        self._session = session
        self._stored: Tally | None = None
        # Only the steps that were taken here can be undone here.
        self._done = self._undone = 0
        self.listing = Listing[Variable]("Variables", {"Variable": 135, "Unit": 0}, lambda v: (v.name, v.unit.value))
        self.form, self.message = VariableForm(session, self.change), label(look="muted", wrap=True)
        self.message.setFixedHeight(2 * self.fontMetrics().height() + 4)
        self._undo, self._redo = Button("Undo", self._take_back), Button("Redo", self._take_again)
        self._save, self._start = (
            Button("Save as…", self._save_file),
            Button("Start with the one for news", look="primary"),
        )
        self._start.clicked.connect(
            lambda: self.change("starting a codebook", lambda old: replace(old, variables=NEWS.variables))
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self._welcome())
        self._pages.addWidget(self._editor())
        buttons = (
            Button("Load…", self._load_file),
            self._save,
            STRETCH,
            self._undo,
            self._redo,
            8,
            Button("Done", self.accept),
        )
        self.setLayout(column(self._pages, self.message, row(*buttons), margins=(14, 14, 14, 14), grow=self._pages))
        for button in self.findChildren(QPushButton):
            button.setAutoDefault(False)
        for name, slot in (("undo", self._take_back), ("redo", self._take_again)):
            QShortcut(QKeySequence(session.actions.key(name)), self, slot)
        self.listing.row_changed.connect(self._show_variable)
        self.form.renamed.connect(self._show)
        session.codebook_changed.connect(self._show)
        session.jobs.submit(Job(stored_tally, session.project), lane=Lane.FILES, on_done=self._counted)
        # The counts are of everybody's codes.
        self.form.table.setColumnHidden(self.form.table.columnCount() - 1, session.blind)
        self.resize(940, 640)
        self._show()

    def change(self, title: str, change: Callable[[Codebook], Codebook]) -> bool:
        """False, with the cause shown, if it is refused."""
        before = self._tally().total()
        try:
            is_made = self._session.change_codebook(title, change)
        except NewsdeskError as error:
            self._say(str(error), "error")
            return False
        if is_made:
            self._done, self._undone = self._done + 1, 0
            lost = before - self._tally().total()
            changes = f"{plural(abs(lost), 'label')} {'set aside, until you undo this' if lost > 0 else 'brought back'}"
            self._say(changes if lost else "")
        return True

    def done(self, result: int) -> None:
        self.form.finish()
        super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focus = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(focus, QAbstractButton):
            focus.click()
        else:
            super().keyPressEvent(event)

    def _welcome(self) -> QWidget:
        text = column(label("No variables yet", "heading"), label(_WELCOME, "muted", wrap=True))
        choices = row(self._start, Button("Start with one of my own", self._add), STRETCH)
        return frame(column(STRETCH, text, 8, choices, STRETCH, margins=(190, 0, 190, 0)), "card")

    def _editor(self) -> QWidget:
        buttons = row(
            Button("Add", self._add, tip="Add a variable"),
            Button("Remove", self._remove, tip="Remove this variable, and set its labels aside"),
            STRETCH,
            Button(slot=lambda: self._move(-1), picture="up", tip="Move this variable up"),
            Button(slot=lambda: self._move(1), picture="down", tip="Move this variable down"),
            spacing=4,
        )
        side = frame(column(self.listing, buttons))
        side.setFixedWidth(230)
        return frame(row(side, self.form, spacing=16))

    def _show(self, name: str = "") -> None:
        """Keeps the current variable, or goes to that one."""
        codes, current = self._session.codes, self.listing.item
        names, wanted = [each.name for each in codes], name or (current.name if current else "")
        self.listing.show_items(codes, names.index(wanted) if wanted in names else max(0, self.listing.row))
        if self._pages.currentIndex() != bool(codes) or not self.isVisible():
            self._pages.setCurrentIndex(bool(codes))
            (self.listing if codes else self._start).setFocus()
        self._save.setEnabled(bool(codes))
        self._say("")

    def _show_variable(self) -> None:
        if variable := self.listing.item:
            self.form.show_variable(variable, None if self._stored is None else self._tally())

    def _say(self, text: str, look: str = "muted") -> None:
        self.message.setText(capitalised(text))
        set_look(self.message, look)
        self._undo.setEnabled(self._done > 0)
        self._redo.setEnabled(self._undone > 0)

    def _counted(self, stored: Tally) -> None:
        if isValid(self):
            self._stored = stored
            self.form.show_tally(self._tally())

    def _tally(self) -> Tally:
        return shown_tally(self._session.project.codebook_log.read(), self._stored) if self._stored else Counter()

    def _add(self) -> None:
        self.form.finish()
        # Never a name that was used before, which would bring back that variable's labels.
        used = self._session.project.codebook_log.read().knows
        name = next(name for name in (f"variable {number}" for number in count(1)) if not used(name))
        if self.change("adding a variable", lambda old: old.with_variable(Variable(name, Unit.STORY))):
            self._show(name)
            self.form.begin()

    def _remove(self) -> None:
        self.form.finish()
        if variable := self.listing.item:
            self.change(f"removing {variable.name}", lambda old: old.without(variable.name))

    def _move(self, step: int) -> None:
        self.form.finish()
        at = self.listing.row
        self.change("moving a variable", lambda old: replace(old, variables=tuple(moved(old.variables, at, step))))

    def _take_back(self) -> None:
        self.form.finish()
        if self._done:
            self._done, self._undone = self._done - 1, self._undone + 1
            self._session.undo()

    def _take_again(self) -> None:
        self.form.finish()
        if self._undone:
            self._done, self._undone = self._done + 1, self._undone - 1
            self._session.redo()

    def _load_file(self) -> None:
        self.form.finish()
        if name := QFileDialog.getOpenFileName(self, "Load a codebook", "", _FILES)[0]:
            self.change("loading a codebook", lambda _: read_codebook(name))

    def _save_file(self) -> None:
        self.form.finish()
        if name := QFileDialog.getSaveFileName(self, "Save the codebook", "codebook.json", _FILES)[0]:
            try:
                write_atomically(Path(name), codebook_text(self._session.project.codebook).encode())
                self._say(f"Saved {name}")
            except NewsdeskError as error:
                self._say(str(error), "error")
