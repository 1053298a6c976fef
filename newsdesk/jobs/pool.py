"""Workers that share one queue of jobs."""

from collections.abc import Callable
from functools import partial
from threading import RLock

from newsdesk.core.progress import silent
from newsdesk.jobs.job import Cancelled, Ending, Event, Job
from newsdesk.jobs.worker import Worker


class Pool:
    """Runs up to `size` jobs at once, begun in order. Otherwise it is used like a `Worker`."""

    def __init__(
        self,
        size: int,
        listen: Callable[[Job[object], Event], None],
        prepare: Callable[[], object] = silent,
        idle_seconds: float = 120.0,
    ) -> None:
        self._size, self._listen = size, listen
        self._new_worker = partial(Worker, self._heard, prepare, idle_seconds)
        self._lock = RLock()
        self._waiting: list[Job[object]] = []
        self._running: dict[Job[object], Worker] = {}
        # The last to finish is the first to be used, since its models are still loaded.
        self._idle: list[Worker] = []

    def submit(self, job: Job[object]) -> None:
        with self._lock:
            self._waiting.append(job)
            self._hand_out()

    def promote(self, job: Job[object]) -> None:
        """Let it be the next to begin, if it is waiting."""
        with self._lock:
            self._waiting.sort(key=lambda other: other is not job)

    def cancel(self, job: Job[object]) -> None:
        with self._lock:
            if worker := self._running.get(job):
                worker.cancel(job)
            elif job in self._waiting:
                self._waiting.remove(job)
                self._listen(job, Cancelled())

    def close(self) -> None:
        with self._lock:
            self._size = 0
            workers = [*self._running.values(), *self._idle]
        for worker in workers:
            worker.close()

    def _hand_out(self) -> None:
        while self._waiting and len(self._running) < self._size:
            job = self._waiting.pop(0)
            self._running[job] = self._idle.pop() if self._idle else self._new_worker()
            self._running[job].submit(job)

    def _heard(self, job: Job[object], event: Event) -> None:
        self._listen(job, event)
        if isinstance(event, Ending):
            with self._lock:
                self._idle.append(self._running.pop(job))
                self._hand_out()
