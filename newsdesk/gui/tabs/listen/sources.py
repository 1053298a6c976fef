"""Keeps the analyses of a summary's broadcasts up to date, and waits for those that are still being made."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from newsdesk.audio.peaks import compute_peaks, load_peaks
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import silent
from newsdesk.core.sound import Sound
from newsdesk.gui.state.jobs import JobState, Lane
from newsdesk.gui.state.session import Session
from newsdesk.jobs.job import Job
from newsdesk.workflows.analysis.gathering import Gathered, gather, stamp_of

# More broadcasts would hold up the suggestions, so they are gathered in a process of their own.
_MOST_QUICK = 4


class Sources(QObject):
    """Each broadcast is read again only when it has changed, and only once `fetch` is called."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._ids: tuple[str, ...] = ()
        self._annotator, self._may_analyze = session.annotator, False
        self._gathered: dict[str, Gathered] = {}
        self._stale: set[str] = set()
        self._job: Job[list[Gathered]] | None = None
        # Those whose analysis has been asked for or seen under way, which is not begun again unasked.
        self._tried: set[str] = set()
        self._drawn: set[Sound] = set()
        # Those that are being analyzed, each with its job.
        self.awaited: dict[str, JobState] = {}
        session.edited.connect(lambda name: self.renew([name]))
        session.model_changed.connect(lambda: self.renew(self._ids))
        session.broadcasts_changed.connect(self._renew_changed)
        session.tab_changed.connect(self._renew_changed)
        session.jobs.changed.connect(self._follow_analyses)

    @property
    def unanalyzed(self) -> list[str]:
        """Those that lack their analysis, and that nothing is at work on."""
        return [name for name, each in self._gathered.items() if each.is_unanalyzed and name not in self.awaited]

    @property
    def ready(self) -> int:
        """How many have turns to give, and are not being analyzed."""
        return sum(not each.fault and name not in self.awaited for name, each in self._gathered.items())

    def want(self, broadcast_ids: Sequence[str], annotator: str, *, may_analyze: bool) -> bool:
        """Returns whether that is news."""
        self._may_analyze = may_analyze
        self._stale.update(untried := self._untried())
        if (tuple(broadcast_ids), annotator) == (self._ids, self._annotator):
            return bool(untried)
        kept = broadcast_ids if annotator == self._annotator else ()
        self._ids, self._annotator = tuple(broadcast_ids), annotator
        self._gathered = {name: each for name, each in self._gathered.items() if name in kept}
        self._stale = {name for name in self._ids if name in self._stale or name not in self._gathered}
        self.awaited = self._under_way()
        self._tried.update(self.awaited)
        job, self._job = self._job, None
        if job:
            self._stale = set(self._ids)
        return True

    def fetch(self) -> list[Gathered] | None:
        """None until all are up to date, which `changed` then tells."""
        if self._stale and not self._job:
            self._submit([name for name in self._ids if name in self._stale])
        return None if self._job else [self._explained(name) for name in self._ids]

    def renew(self, broadcast_ids: Sequence[str]) -> None:
        if stale := set(broadcast_ids).intersection(self._ids):
            self._stale |= stale
            self.changed.emit()

    def analyze(self) -> None:
        self._session.analysis_wanted.emit(self.unanalyzed)

    def _untried(self) -> list[str]:
        return [name for name in self.unanalyzed if self._may_analyze and name not in self._tried]

    def _explained(self, name: str) -> Gathered:
        gathered, failure = self._gathered[name], self._session.jobs.failures.get(name)
        if failure and gathered.fault and gathered.is_unanalyzed:
            return gathered._replace(fault=f"could not be analyzed ({failure})")
        return gathered

    def _submit(self, names: list[str]) -> None:
        session, is_first = self._session, not self._gathered.keys() >= set(names)
        found = [Gathered.nothing(name, "was not read, because that was cancelled") for name in names]

        def done(gathered: list[Gathered]) -> None:
            found[:] = gathered

        def failed(error: NewsdeskError) -> None:
            found[:] = [Gathered.nothing(name, f"cannot be summarized ({error})") for name in names]

        def ended() -> None:
            if self._job is job:
                self._job = None
                self._take(dict(zip(names, found, strict=True)))

        self._stale.clear()
        self._job = job = Job(gather, session.project, names, self._annotator, session.preferences.speech)
        title = "Gathering the digest" if is_first and len(self._ids) > 1 else ""
        lane = Lane.LISTEN if len(names) > _MOST_QUICK else Lane.QUICK
        session.jobs.submit(job, title=title, lane=lane, on_done=done, on_failed=failed, on_ended=ended)

    def _take(self, gathered: dict[str, Gathered]) -> None:
        session = self._session
        self._gathered |= gathered
        if untried := self._untried():
            self._tried.update(untried)
            session.analysis_wanted.emit(untried)
        for each in gathered.values():
            sound = each.analysis.broadcast.sound
            if sound and not each.fault and sound not in self._drawn and sound != session.playback.sound:
                self._drawn.add(sound)
                if not load_peaks(sound):
                    session.jobs.submit(Job(compute_peaks, sound), lane=Lane.WAVEFORM, on_failed=silent)
        self.changed.emit()

    def _renew_changed(self) -> None:
        project, settled = self._session.project, self._gathered.keys() - self.awaited.keys()
        self.renew([name for name in settled if self._gathered[name].stamp != stamp_of(project, name, self._annotator)])

    def _under_way(self) -> dict[str, JobState]:
        jobs = {state.title: state for state in self._session.jobs.tasks if state.lane is Lane.SPEECH}
        return {name: jobs[name] for name in self._ids if name in jobs}

    def _follow_analyses(self) -> None:
        before, self.awaited = self.awaited, self._under_way()
        self._tried.update(self.awaited)
        if self.awaited.keys() != before.keys():
            self._stale |= before.keys() - self.awaited.keys()
            self.changed.emit()
