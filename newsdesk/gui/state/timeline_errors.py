"""Keeps the models' errors on the open broadcast's timeline."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from newsdesk.core.progress import silent
from newsdesk.core.span import Span
from newsdesk.core.verdict import Judgement
from newsdesk.gui.kit.widgets import timer
from newsdesk.gui.state.jobs import JobSlot, Lane
from newsdesk.gui.state.session import Miss, Session
from newsdesk.jobs.job import Job
from newsdesk.jobs.model_jobs import find_errors

if TYPE_CHECKING:
    from newsdesk.workflows.learning.broadcast_errors import BroadcastErrors

# The suggestions and the waveform go first, and a broadcast that is only passed through costs nothing.
FETCH_PAUSE_MILLISECONDS = 700


class TimelineErrors(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        # The one on show in Review. Until then, the project's.
        self._model: str | None = None
        self._found: BroadcastErrors | None = None
        self._fetching, self._fetch_again = JobSlot(session.jobs, Lane.REVIEW), False
        self._fetching.changed.connect(lambda: self._fetch() if self._fetch_again else None)
        self._pause = timer(self, FETCH_PAUSE_MILLISECONDS, self._fetch)
        session.closed.connect(self._pause.stop)
        for signal in (session.opened, session.model_changed, session.rules_changed, session.broadcasts_changed):
            signal.connect(self._outdate)
        session.reviewed.connect(self._follow_review)
        session.changed.connect(self._show)

    def _outdate(self) -> None:
        self._show()
        self._pause.start()

    def _follow_review(self, model: str) -> None:
        self._model = model
        self._fetch()

    def _fetch(self) -> None:
        """One request at a time, since cancelling one would stop the process that Review shares."""
        session = self._session
        self._fetch_again = self._fetching.busy
        if session.editor and not (session.blind or self._fetching.busy) and session.project.annotators():
            job = Job(find_errors, session.project, session.editor.id, session.annotator, self._model)
            # A file that cannot be read is reported by whatever the user asked for.
            self._fetching.submit(job, self._take, on_failed=silent)

    def _take(self, found: "BroadcastErrors") -> None:
        self._found = found
        self._show()

    def _show(self) -> None:
        """All but those that have been corrected or excused."""
        session, misses = self._session, []
        if not (self._found and (editor := session.editor)):
            return
        verdicts = self._found.others_verdicts | {(editor.id, *key): each for key, each in editor.verdicts.items()}
        for case in () if session.blind else (case for case in self._found.errors if case.broadcast == editor.id):
            verdict, at = case.verdict_in(verdicts), case.row_in(editor.index)
            if at is None or (verdict and verdict.judgement != Judgement.MODEL_WRONG):
                continue
            if case.is_boundary:
                misses.append(Miss(Span(case.time, case.time + 1), case.kind, str(case.error).capitalize()))
            elif editor.turns[at].label(case.kind) in (case.label, None):
                text = f"{case.heading.capitalize()}: the model says {case.says(case.predicted)}"
                misses.append(Miss(Span(case.start, case.end), case.kind, text))
        if misses != list(session.misses):
            session.show_misses(misses)
