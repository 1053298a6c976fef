"""The heading of a saved summary, and the commands that make, name, lock, copy and delete one."""

from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QWidget

from newsdesk.core.saved import SavedSummary
from newsdesk.gui.kit.widgets import ShortenedLabel, label, row, tooltip
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.listen.digest_dialog import DigestDialog
from newsdesk.gui.tabs.listen.planner import Planner
from newsdesk.summary.select.locked import lock_of


class SavedHeading(QWidget):
    """Hidden while the open broadcast's own summary is on show."""

    def __init__(self, session: Session, planner: Planner, parent: QWidget) -> None:
        # With no parent it would show itself as a window, and take the keyboard.
        super().__init__(parent)
        self._session, self._planner, actions = session, planner, session.actions
        self._lock_when_ready = False
        self.name, self._members = label(look="heading"), ShortenedLabel(look="muted")
        buttons = (
            actions.button("listen.name", "Rename…", look="flat"),
            actions.button("listen.duplicate", "Duplicate", look="flat"),
            actions.button("listen.delete", "Delete", look="flat"),
            actions.button("listen.own", look="flat", picture="close"),
        )
        self.setLayout(row(self.name, 8, self._members, *buttons, spacing=4, margins=(2, 0, 0, 0), grow=self._members))
        commands: dict[str, Callable[[], object]] = {
            "name": self._ask_name,
            "lock": self._toggle_lock,
            "digest": self._ask_digest,
            "duplicate": lambda: self._keep(replace(planner.as_saved(), id=""), "duplicating a summary"),
            "delete": session.summaries.delete,
            "own": session.summaries.close,
        }
        actions.bind({f"listen.{name}": slot for name, slot in commands.items()})
        planner.planned.connect(self._show)
        planner.switched.connect(self._stop_waiting)
        self.hide()

    def _show(self) -> None:
        planner = self._planner
        self.setVisible(planner.saved is not None)
        if saved := planner.saved:
            self.name.ensurePolished()
            self.name.setText(self.name.fontMetrics().elidedText(saved.name, Qt.TextElideMode.ElideMiddle, 420))
            self._members.setText(", ".join([each.id for each in planner.lineup.transcripts] or saved.broadcasts))
            self._members.setToolTip(tooltip(self._members.text()))
        if self._lock_when_ready and not planner.busy:
            self._lock_when_ready = False
            self._toggle_lock()

    def _stop_waiting(self) -> None:
        self._lock_when_ready = False

    def _keep(self, summary: SavedSummary, title: str) -> None:
        if not summary.name:
            self._session.said.emit("There is no summary to keep")
        elif summary.id:
            self._session.summaries.put(summary, title)
        else:
            self._session.summaries.add(summary, title)

    def _ask_name(self) -> None:
        summary = self._planner.as_saved()
        if not summary.name:
            self._session.said.emit("There is no summary to keep")
            return
        dialog = QInputDialog(self.window())
        dialog.setWindowTitle("Rename" if summary.id else "Keep this summary")
        dialog.setLabelText("Its name in the list")
        dialog.setTextValue(summary.name)
        dialog.resize(420, dialog.sizeHint().height())
        title = "renaming a summary" if summary.id else "keeping a summary"
        dialog.textValueSelected.connect(lambda name: self._keep(replace(self._planner.as_saved(), name=name), title))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _toggle_lock(self) -> None:
        planner, summary, say = self._planner, self._planner.as_saved(), self._session.said.emit
        if summary.lock:
            planner.unlock()
            say("Unlocked: the summary fills its length again, around your edits")
        elif planner.awaited:
            say("It can be locked once all its broadcasts are analyzed")
        elif planner.busy:
            self._lock_when_ready = True
        elif not (cuts := planner.lineup.summary.as_written.cuts):
            say("There is no summary to lock")
        else:
            self._keep(replace(summary, lock=lock_of(cuts, summary.edits)), "locking the running order")
            say("Locked: these cuts stay, and an edit changes nothing else")

    def _ask_digest(self) -> None:
        session, planner = self._session, self._planner
        digest = planner.saved if planner.saved and planner.saved.is_digest else None
        dialog = DigestDialog(
            self.window(), session.project.broadcast_ids(), planner.broadcast_ids, digest.name if digest else None
        )

        def accepted() -> None:
            if digest:
                changed = replace(planner.as_saved(), name=dialog.name.text())
                session.summaries.asked_for.add(digest.id)
                session.summaries.put(changed.of_broadcasts(dialog.chosen), "choosing the digest's broadcasts")
            else:
                session.summaries.open_digest(dialog.name.text(), dialog.chosen, planner.as_saved().edits.length)

        dialog.accepted.connect(accepted)
        dialog.open()
