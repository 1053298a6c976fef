"""Background jobs as the window sees them: callbacks on its own thread, and a list to show."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import silent
from newsdesk.gui.state.saver import Saver
from newsdesk.jobs.job import Done, Ending, Event, Failed, Job, Progressed, Relayed
from newsdesk.jobs.pool import Pool
from newsdesk.runtime.parallel import CORES, WORKERS, processes_that_fit

Result = TypeVar("Result")

IDLE_SECONDS = 90
# The quick lane's process keeps its model loaded for longer.
QUICK_IDLE_SECONDS = 900


class Lane(Enum):
    """A child process, which runs its jobs in order. Speech has as many as it takes to fill the cores."""

    QUICK = auto()
    # Changes or exports the project's files, and so refuses to while an edit cannot be saved.
    FILES = auto()
    FEEDS = auto()
    SPEECH = auto()
    CAREFUL = auto()
    WAVEFORM = auto()
    TRAINING = auto()
    LISTEN = auto()
    REVIEW = auto()
    EVALUATE = auto()
    EXPLAIN = auto()
    REPORT = auto()
    PEOPLE = auto()
    STATISTICS = auto()


@dataclass(eq=False)
class JobState:
    job: Job[object]
    lane: Lane
    title: str
    on_done: Callable[[Any], object]
    on_failed: Callable[[NewsdeskError], object]
    on_ended: Callable[[], object]
    doing: str = ""
    done: float = 0.0


class Jobs(QObject):
    """A job begins once the edits made before it are saved. Its worker waits for that, and the window does not."""

    changed = Signal()
    noticed = Signal(str)
    failed = Signal(object)
    _heard = Signal(object, object)

    def __init__(self, saver: Saver) -> None:
        super().__init__()
        self._workers: dict[Lane, Pool] = {}
        self._saver = saver
        self._states: dict[Job[object], JobState] = {}
        # By title, why a job failed when it last ran.
        self.failures: dict[str, NewsdeskError] = {}
        self._closed = False
        self._heard.connect(self._hear, Qt.ConnectionType.QueuedConnection)

    @property
    def tasks(self) -> list[JobState]:
        """Those waiting or running."""
        return list(self._states.values())

    @property
    def titled(self) -> list[JobState]:
        """Those that the status bar shows, with those that have begun first."""
        return sorted((state for state in self.tasks if state.title), key=lambda state: not state.doing)

    def submit(
        self,
        job: Job[Result],
        *,
        title: str = "",
        lane: Lane = Lane.QUICK,
        on_done: Callable[[Result], object] = silent,
        on_failed: Callable[[NewsdeskError], object] | None = None,
        on_ended: Callable[[], object] = silent,
    ) -> Job[Result]:
        """A job with a `title` is shown in the status bar, with a Cancel button.

        Its error is shown unless there is an `on_failed`. `on_ended` is called last, however it ended.
        """
        if not self._closed:
            if lane not in self._workers:
                idle = QUICK_IDLE_SECONDS if lane is Lane.QUICK else IDLE_SECONDS
                self._workers[lane] = Pool(
                    _processes(lane), self._heard.emit, partial(self._wait_for_saves, lane), idle
                )
            self._states[job] = JobState(job, lane, title, on_done, on_failed or self.failed.emit, on_ended)
            self.failures.pop(title, None)
            self._workers[lane].submit(job)
            self.changed.emit()
        return job

    def cancel(self, job: Job[object] | None) -> None:
        if job and (state := self._states.pop(job, None)):
            self._workers[state.lane].cancel(job)
            self._end(state)

    def state_of(self, job: Job[object] | None) -> JobState | None:
        return self._states.get(job) if job else None

    def promote(self, job: Job[object] | None) -> None:
        """Let it be the next of its lane to begin."""
        if state := self.state_of(job):
            self._workers[state.lane].promote(state.job)

    def close(self) -> None:
        self._closed = True
        self._states.clear()
        while self._workers:
            self._workers.popitem()[1].close()

    def _wait_for_saves(self, lane: Lane) -> None:
        if (error := self._saver.wait()) and lane is Lane.FILES:
            raise NewsdeskError(f"Nothing was done, because your latest edits are not saved. {error}")

    def _hear(self, job: Job[object], event: Event) -> None:
        state = self._states.get(job)
        if state is None:
            return
        if isinstance(event, Progressed):
            state.doing, state.done = event
            self.changed.emit()
        elif isinstance(event, Relayed):
            # Where the job was given no `notify` of its own, the window shows the line.
            job.relays.get(event.keyword, self.noticed.emit)(event.value)
        elif isinstance(event, Ending):
            del self._states[job]
            try:
                if isinstance(event, Done):
                    state.on_done(event.value)
                elif isinstance(event, Failed):
                    self.failures[state.title] = event.error
                    state.on_failed(event.error)
            finally:
                self._end(state)

    def _end(self, state: JobState) -> None:
        state.on_ended()
        self.changed.emit()


def _processes(lane: Lane) -> int:
    # No more than leaves each its full speed, since somebody is waiting for the first.
    return processes_that_fit(CORES // WORKERS) if lane is Lane.SPEECH else 1


class JobSlot(QObject):
    """Holds one job at a time, so that a new one cancels the last."""

    # A job began or ended.
    changed = Signal()

    def __init__(self, jobs: Jobs, lane: Lane = Lane.QUICK) -> None:
        super().__init__()
        self._jobs, self._lane = jobs, lane
        self._job: Job[object] | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    def submit(
        self,
        job: Job[Result],
        on_done: Callable[[Result], object],
        title: str = "",
        on_failed: Callable[[NewsdeskError], object] | None = None,
    ) -> None:
        def ended() -> None:
            if self._job is job:
                self._job = None
                self.changed.emit()

        before, self._job = self._job, job
        self._jobs.cancel(before)
        self._jobs.submit(job, title=title, lane=self._lane, on_done=on_done, on_failed=on_failed, on_ended=ended)
        self.changed.emit()

    def cancel(self) -> None:
        self._jobs.cancel(self._job)
