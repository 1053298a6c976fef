"""Keeps what the window knows of the project's people up to date, listening to new voices a little at a time."""

from PySide6.QtCore import QObject

from newsdesk.gui.kit.widgets import timer
from newsdesk.gui.state.jobs import JobSlot, Lane
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.jobs.job import Job
from newsdesk.jobs.people_jobs import Survey, survey_people
from newsdesk.project.editing.editor import Change

# Each spell of listening is twice as long as the last, so that results come soon and are not worked out too often.
FIRST_SECONDS, MOST_SECONDS = 2.0, 30.0
_PAUSE_MILLISECONDS = 100


class PeopleWatcher(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._job = JobSlot(session.jobs, Lane.PEOPLE)
        # Of the job under way; 0 for one that only reads what is known.
        self._seconds = 0.0
        self._speakers: object = None
        self._pause = timer(self, _PAUSE_MILLISECONDS, self._begin)
        session.changed.connect(self._changed)
        session.tab_changed.connect(lambda: self._pause.start() if session.tab is Tab.PEOPLE else None)
        session.closed.connect(self._pause.stop)
        for signal in (session.opened, session.broadcasts_changed):
            signal.connect(self._pause.start)

    def _changed(self, change: Change) -> None:
        """Words arrive every few seconds during an analysis, and change nobody's voice."""
        if change.turns and self._speakers != self._present_speakers():
            self._pause.start()

    def _present_speakers(self) -> object:
        return [(turn.start, turn.end, turn.speaker) for turn in self._session.turns]

    def _begin(self) -> None:
        session = self._session
        # Cancelling costs a new process, which is worth it only to cut a long spell short.
        if self._job.busy and self._seconds <= FIRST_SECONDS:
            self._pause.start()
        # A project of one broadcast has nobody to suggest, unless it had more.
        elif session.tab is Tab.PEOPLE or self._speakers is not None or len(session.project.broadcast_ids()) > 1:
            self._speakers = self._present_speakers()
            self._survey(0)

    def _survey(self, seconds: float) -> None:
        session, editor = self._session, self._session.editor
        if not editor:
            return

        def done(survey: Survey) -> None:
            session.people_names = survey.names
            if session.editor is editor:
                session.set_identities(survey.identities)
            session.surveyed.emit(survey)
            if survey.unheard and not self._pause.isActive():
                self._survey(min(MOST_SECONDS, max(FIRST_SECONDS, 2 * seconds)))

        self._seconds, everybody = seconds, session.tab is Tab.PEOPLE
        about = session.project, session.annotator, session.preferences.speech, editor.id
        job = Job(survey_people, *about, everybody=everybody, seconds=seconds)
        self._job.submit(job, done, "People" if seconds else "")
