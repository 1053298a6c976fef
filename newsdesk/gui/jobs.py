"""Background jobs as the window sees them: callbacks on its own thread, and a list to show."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from newsdesk.core.errors import NewsdeskError
from newsdesk.jobs.events import Done, Event, Failed, Notice, Partial, Progressed
from newsdesk.jobs.worker import Job, Worker

Callback = Callable[[Any], object]


@dataclass(eq=False)
class Task:
    job: Job
    lane: str
    # Shown in the status bar with a Cancel button. Empty for work that needs no showing.
    title: str
    on_done: Callback | None
    on_partial: Callback | None
    on_failed: Callable[[NewsdeskError], object] | None
    # Called last, however the job ended.
    on_ended: Callable[[], object] | None
    doing: str = ""
    done: float = 0.0


class Jobs(QObject):
    """Each lane is one child process, which runs its jobs in order."""

    changed = Signal()
    noticed = Signal(str)
    failed = Signal(object)
    _heard = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.workers: dict[str, Worker] = {}
        self._tasks: dict[Job, Task] = {}
        self._closed = False
        self._heard.connect(self._hear, Qt.ConnectionType.QueuedConnection)

    @property
    def tasks(self) -> list[Task]:
        """Those waiting or running."""
        return list(self._tasks.values())

    def start(
        self,
        target: str,
        /,
        *arguments: object,
        title: str = "",
        lane: str = "quick",
        on_done: Callback | None = None,
        on_partial: Callback | None = None,
        on_failed: Callable[[NewsdeskError], object] | None = None,
        on_ended: Callable[[], object] | None = None,
        **keywords: object,
    ) -> Task:
        """Run `target`, named as "module:function". A fault that has no `on_failed` is shown to the user."""
        task = Task(Job(target, arguments, keywords), lane, title, on_done, on_partial, on_failed, on_ended)
        if not self._closed:
            if lane not in self.workers:
                self.workers[lane] = Worker(self._heard.emit, idle_seconds=900 if lane == "quick" else 90)
            self._tasks[task.job] = task
            self.workers[lane].submit(task.job)
            self.changed.emit()
        return task

    def cancel(self, task: Task | None) -> None:
        if task and self._tasks.pop(task.job, None):
            self.workers[task.lane].cancel(task.job)
            self._end(task)

    def close(self) -> None:
        self._closed = True
        self._tasks.clear()
        while self.workers:
            self.workers.popitem()[1].close()

    def _hear(self, job: Job, event: Event) -> None:
        task = self._tasks.get(job)
        if task is None:
            return
        if isinstance(event, Progressed):
            task.doing, task.done = event
            self.changed.emit()
        elif isinstance(event, Notice):
            self.noticed.emit(event.line)
        elif isinstance(event, Partial):
            if task.on_partial:
                task.on_partial(event.value)
        else:
            del self._tasks[job]
            try:
                if isinstance(event, Done) and task.on_done:
                    task.on_done(event.value)
                elif isinstance(event, Failed):
                    (task.on_failed or self.failed.emit)(event.error)
            finally:
                self._end(task)

    def _end(self, task: Task) -> None:
        if task.on_ended:
            task.on_ended()
        self.changed.emit()
