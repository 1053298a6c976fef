"""Exporting the labels: which broadcasts, whose, in what format and where to."""

import os
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QFormLayout, QLineEdit, QWidget

from newsdesk.formats.registry import WRITABLE, named_losses
from newsdesk.gui.kit.widgets import STRETCH, Button, Choice, Dialog, column, label, named, row
from newsdesk.gui.state.session import Session
from newsdesk.storage.home import home_folder
from newsdesk.text.english import plural

# The first is the default, as it is for the command, since it alone loses nothing.
_USEFUL_FIRST = ("json", "xlsx", "csv", "tsv", "eaf", "textgrid", "label-studio")


class ExportDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__("Export the labels", parent)
        self._session, project, place = session, session.project, session.place
        formats = {name: WRITABLE[name].title for name in (*_USEFUL_FIRST, *WRITABLE)}
        self.format = Choice("Format", formats, place.export_format)
        self.losses = label(look="muted", wrap=True)
        self.losses.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.losses.setAlignment(Qt.AlignmentFlag.AlignTop)
        one = {session.editor.id: f"Only {session.editor.id[:60]}"} if session.editor else {}
        count = len(project.broadcast_ids())
        self.broadcasts = Choice("Broadcasts", {None: f"All {plural(count, 'broadcast')}, a file each", **one})
        people = project.annotators()
        mine = {session.annotator: "Mine"} if session.blind or session.annotator in people else {}
        others = {name: name for name in people if name != session.annotator}
        self.whose = Choice("Labels", mine if session.blind else {None: "The team's", **mine, **others})
        beside = Path.home() if project.folder.is_relative_to(home_folder()) else project.folder.parent
        self.folder = named(QLineEdit(place.export_folder or str(beside / f"{project.folder.name} labels")), "Folder")
        form = QFormLayout(verticalSpacing=8, horizontalSpacing=12)
        form.addRow("Format", self.format)
        form.addRow("", self.losses)
        form.addRow("Broadcasts", self.broadcasts)
        form.addRow("Labels", self.whose)
        form.addRow("Folder", row(self.folder, Button("Choose…", self._choose_folder), grow=self.folder))
        form.setRowVisible(self.broadcasts, count > 1)
        form.setRowVisible(self.whose, bool(others))
        self.confirm = Button("Export", self.accept, look="primary")
        self.confirm.setDefault(True)
        self.setLayout(
            column(form, 8, row(STRETCH, Button("Cancel", self.reject), self.confirm), margins=(20, 18, 20, 16))
        )
        self.setMinimumWidth(560)
        self.format.currentIndexChanged.connect(self._describe)
        self.folder.textChanged.connect(lambda text: self.confirm.setEnabled(bool(text.strip())))
        self._describe()
        self.format.setFocus()

    @property
    def destination(self) -> Path:
        """A bare name lies beside the project, and not wherever the program was started."""
        return self._session.project.folder.parent / os.path.expanduser(self.folder.text().strip())  # noqa: PTH111 (Path's raises for an unknown user)

    def accept(self) -> None:
        place = self._session.place
        place.export_format, place.export_folder = self.format.currentData(), str(self.destination)
        self._session.keep_place()
        super().accept()

    def _describe(self) -> None:
        entry = WRITABLE[self.format.currentData()]
        holds = "" if "codes" in entry.loses else "Holds all labels, codes and notes. "
        self.losses.setText(holds + (f"Cannot hold {named_losses(entry.loses)}." if entry.loses else ""))

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Export into", str(self.destination.parent)):
            self.folder.setText(folder)
