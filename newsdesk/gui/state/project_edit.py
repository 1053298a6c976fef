"""An edit of many broadcasts, made by a job, which is one step to undo."""

from collections.abc import Callable

from newsdesk.core.progress import silent
from newsdesk.gui.state.jobs import Lane
from newsdesk.gui.state.session import Session
from newsdesk.jobs.job import Job, Relay
from newsdesk.project.editing.history import ProjectStep
from newsdesk.project.editing.project_edits import Changes, Edits, edit_broadcasts, reverting
from newsdesk.text.english import plural


class ProjectEdit:
    """`title` completes "Undid …". Each of the edits, by broadcast, must be fit to pickle.

    `planned` hears what it changes, and what each undo and redo does.
    """

    def __init__(
        self, session: Session, title: str, annotator: str | None = None, planned: Callable[[Changes], object] = silent
    ) -> None:
        self._planned = planned
        self._session, self._title, self._annotator = session, title, annotator or session.annotator
        self._changes: Changes = {}
        self._last_did = "Redid"

    def apply(self, edits: Edits, did: str) -> None:
        """`did` is said afterwards, with the number of broadcasts."""

        def planned(changes: Changes) -> None:
            if changes:
                self._changes = changes
                self._planned(changes)
                self._session.history.record(ProjectStep(self._revert))

        self._submit(edits, did, 0, Relay(planned))

    def _revert(self, did: str) -> None:
        def planned(changes: Changes) -> None:
            self._changes, self._last_did = changes, did
            self._planned(changes)

        # After an undo that failed there is nothing to redo.
        if did == self._last_did:
            return
        edits = reverting(self._session.project, self._changes)
        self._submit(edits, f"{did} {self._title}", len(edits), Relay(planned))

    def _submit(self, edits: Edits, did: str, expected: int, planned: Relay[Changes]) -> None:
        session = self._session

        def done(changes: Changes) -> None:
            spared = ", and spared what has been changed elsewhere since" if len(changes) < expected else ""
            session.said.emit(f"{did} in {plural(len(changes), 'broadcast')}{spared}")

        def ended() -> None:
            session.history.is_busy = False
            session.refresh()

        session.history.is_busy = True
        # With no title it has no Cancel button, which would leave it half made.
        job = Job(edit_broadcasts, session.project, self._annotator, edits, planned=planned)
        session.jobs.submit(job, lane=Lane.FILES, on_done=done, on_ended=ended)
        session.said.emit(f"Changing {plural(len(edits), 'broadcast')}…")
