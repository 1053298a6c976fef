"""The project's saved summaries as the window sees them: which is open, and changes that can be undone."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.length import Length
from newsdesk.core.saved import SavedSummary
from newsdesk.gui.kit.widgets import timer
from newsdesk.gui.state.tab import Tab
from newsdesk.project.editing.history import ProjectStep
from newsdesk.project.editing.saved_summaries import digest_for
from newsdesk.project.store.former_digests import former_digests
from newsdesk.project.store.summaries import SummaryStore

if TYPE_CHECKING:
    from newsdesk.gui.state.session import Session

WATCH_MILLISECONDS = 2000


class Summaries(QObject):
    # Any summary was made, changed or deleted, or another is open.
    changed = Signal()
    # The open one is to play as soon as it is whole.
    play_wanted = Signal()

    def __init__(self, session: "Session") -> None:
        super().__init__()
        self._session, self.store = session, SummaryStore(session.project.files)
        # What Listen shows. None for the open broadcast's own summary.
        self.current: SavedSummary | None = self.store.get(session.place.summary)
        # The ids of those that were asked for in this sitting, whose recordings may therefore be analyzed.
        self.asked_for: set[str] = set()
        self._reported: set[str] = set()
        watch = timer(self, WATCH_MILLISECONDS, self.catch_up, repeats=True)
        watch.start()
        session.closed.connect(watch.stop)
        session.broadcasts_changed.connect(self.catch_up)
        session.opened.connect(self._take_former_digests)

    def open(self, summary_id: str) -> None:
        """Show it in Listen."""
        self._show(summary_id)
        if self._session.tab is not Tab.LISTEN:
            self._session.show_tab(Tab.LISTEN)

    def close(self) -> None:
        self._show("")

    def open_digest(
        self, name: str, broadcast_ids: Sequence[str], length: Length | None = None, *, play: bool = False
    ) -> None:
        """Save and show a digest. It waits for those of its recordings that lack their analysis, and then may play."""
        try:
            digest = digest_for(self._session.project, self.store, name, broadcast_ids, length)
        except NewsdeskError as error:
            self._session.failed.emit(error)
            return
        self.asked_for.add(digest.id)
        if self.store.get(digest.id) or self.put(digest, "making a digest"):
            self.open(digest.id)
            if play:
                self.play_wanted.emit()

    def add(self, summary: SavedSummary, title: str) -> None:
        """Save it as a new one, and show that."""
        self.put(replace(summary, id=self.store.new_id()), title)

    def put(self, summary: SavedSummary, title: str) -> bool:
        """Save and show it, as a step to undo that `title` names. False, with the error shown, if it is refused."""
        try:
            self._change(summary.id, summary, title)
        except NewsdeskError as error:
            self._session.failed.emit(error)
            return False
        return True

    def amend(self, summary: SavedSummary) -> None:
        """Save what follows from the last change to it, which is undone with that change."""
        self._write(summary.id, summary)

    def delete(self) -> None:
        if summary := self.current:
            self._change(summary.id, None, f"deleting “{summary.name}”")
            undo = self._session.actions.key_text("undo")
            self._session.said.emit(f"Deleted “{summary.name}”. {undo} brings it back")
        else:
            self._session.said.emit("This is the broadcast's own summary, which is not in the list")

    def catch_up(self) -> None:
        """Take in what another window, a command or a sync tool has done."""
        if self.store.catch_up():
            self._show(self._session.place.summary)
        for error in self.store.damaged.values():
            if str(error) not in self._reported:
                self._reported.add(str(error))
                self._session.failed.emit(error)

    def _change(self, summary_id: str, summary: SavedSummary | None, title: str) -> None:
        other = self.store.get(summary_id)
        if summary == other:
            return

        def revert(did: str) -> None:
            nonlocal other
            self.catch_up()
            if self.store.changes_elsewhere(summary_id) != since:
                self._session.said.emit(f"That summary has been changed elsewhere since {title}, and is left as it is")
                return
            other, wanted = self.store.get(summary_id), other
            self._write(summary_id, wanted)
            self.open(summary_id)
            self._session.said.emit(f"{did} {title}")

        since = self.store.changes_elsewhere(summary_id)
        self._write(summary_id, summary)
        self._session.history.record(ProjectStep(revert))

    def _write(self, summary_id: str, summary: SavedSummary | None) -> None:
        self.store.queue(summary_id, summary, self._session.annotator)
        self._session.saver.save(self.store)
        self._show(summary_id)

    def _show(self, summary_id: str) -> None:
        session, self.current = self._session, self.store.get(summary_id)
        session.place.summary = summary_id if self.current else ""
        session.keep_place()
        self.changed.emit()

    def _take_former_digests(self) -> None:
        """The upgrade has taken in all that were there, but git may bring more from a colleague's earlier release."""
        session, editor = self._session, self._session.editor
        if not (editor and editor.summary_edits.digests):
            return
        if self.store.take_in(former_digests(session.project.files, session.annotator, editor.id)):
            # In a project that cannot be written, they are listed all the same.
            with suppress(NewsdeskError):
                self.store.save()
            self.changed.emit()
