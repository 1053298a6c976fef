"""The analysis of many broadcasts at once: starting it, stopping it, and how far each has got."""

from PySide6.QtCore import QObject

from newsdesk.core.errors import NewsdeskError
from newsdesk.gui.state.background import Background
from newsdesk.gui.state.jobs import JobSlot, Lane
from newsdesk.gui.state.session import Session
from newsdesk.jobs.job import Job
from newsdesk.text.english import plural
from newsdesk.workflows.analysis.stored import lacking_analysis


class BatchAnalysis(QObject):
    def __init__(self, session: Session, background: Background) -> None:
        super().__init__()
        self._session, self._background = session, background
        self._checking = JobSlot(session.jobs, Lane.FILES)
        self._started: set[str] = set()
        session.opened.connect(self._put_open_first)
        background.analysis_changed.connect(self._report_end)

    def start(self, names: list[str]) -> None:
        """Those that have their turns and words, or no recording, are skipped."""
        session = self._session

        def queue(lacking: list[str]) -> None:
            for name in lacking:
                self._background.analyze(name)
            self._started.update(lacking)
            self._put_open_first()
            rest = f"; {len(names) - len(lacking)} done already or without sound" if len(lacking) < len(names) else ""
            session.said.emit(f"{f'Analyzing {_broadcasts(len(lacking))}' if lacking else 'Nothing to analyze'}{rest}")

        job = Job(lacking_analysis, session.project, names, session.preferences.speech)
        self._checking.submit(job, queue, "Looking for what is left to analyze")

    def stop(self) -> None:
        self._checking.cancel()
        self._started.clear()
        improving = self._background.careful.stop()
        # From the back, so that none begins only to be killed.
        for job in (stopped := list(reversed(self._background.analyses.values()))):
            self._session.jobs.cancel(job)
        self._session.said.emit(
            f"Stopped analyzing {_broadcasts(len(stopped))}; what was found is kept"
            if stopped
            else "Stopped improving the words"
            if improving
            else "Nothing is being analyzed"
        )

    def stage(self, name: str) -> str:
        """Empty unless it is waiting or under way."""
        if state := self._session.jobs.state_of(self._background.analyses.get(name)):
            return f"Analyzing, {state.done:.0%}" if state.doing else "Waiting to be analyzed"
        return ""

    def failure(self, name: str) -> NewsdeskError | None:
        return self._session.jobs.failures.get(name)

    def _put_open_first(self) -> None:
        if editor := self._session.editor:
            self._session.jobs.promote(self._background.analyses.get(editor.id))

    def _report_end(self) -> None:
        if self._started and self._started.isdisjoint(self._background.analyses):
            failed = sum(self.failure(name) is not None for name in self._started)
            self._started.clear()
            self._session.said.emit("Finished analyzing" + f"; {failed} failed, as the list shows" * bool(failed))


def _broadcasts(count: int) -> str:
    return plural(count, "broadcast")
