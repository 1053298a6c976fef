"""A child process that runs jobs one after another."""

import atexit
import multiprocessing
import multiprocessing.util  # Its own exit handler must be registered first, so that it runs last.
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from types import ModuleType

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import silent
from newsdesk.jobs.child import serve
from newsdesk.jobs.job import Cancelled, Ending, Event, Failed, Job, Scratch, explained
from newsdesk.storage.files import patiently

_starting = Lock()


class ProcessDiedError(NewsdeskError):
    def __str__(self) -> str:
        return "the background process stopped unexpectedly; your labels and models are unchanged"


class Worker:
    """`prepare` is called before each job and `listen` during it, on the worker's own thread. No method waits.

    Cancelling kills the process, and the next job starts another. An idle process is let go, to give its memory back.
    """

    def __init__(
        self,
        listen: Callable[[Job[object], Event], None],
        prepare: Callable[[], object] = silent,
        idle_seconds: float = 120.0,
    ) -> None:
        self._listen, self._prepare, self._idle_seconds = listen, prepare, idle_seconds
        self._queue: SimpleQueue[Job[object] | None] = SimpleQueue()
        self._lock = Lock()
        self._running: Job[object] | None = None
        self._child: tuple[BaseProcess, Connection] | None = None
        self._scratch: list[Path] = []
        self._closed = False
        self._thread = Thread(target=self._work, name="worker", daemon=True)
        self._thread.start()
        # Otherwise Python would wait at exit for a child that waits for work.
        atexit.register(self.close)

    def submit(self, job: Job[object]) -> None:
        self._queue.put(job)

    def cancel(self, job: Job[object]) -> None:
        with self._lock:
            job.cancelled = True
            if job is self._running and self._child:
                self._child[0].kill()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closed = True
        if job := self._running:
            self.cancel(job)
        self._queue.put(None)
        self._thread.join()

    def _work(self) -> None:
        while not self._closed:
            try:
                job = self._queue.get(timeout=self._idle_seconds)
            except Empty:
                self._stop_child()
                continue
            if job:
                self._listen(job, self._run(job))
        self._stop_child()

    def _run(self, job: Job[object]) -> Ending:
        try:
            self._prepare()
            with self._lock:
                if job.cancelled:
                    return Cancelled()
                self._running = job
            process, connection = self._started_child()
            if job.cancelled or self._closed:
                return Cancelled()
            # On Windows, a child that dies before it has taken its end of the pipe never closes it.
            if connection not in wait([connection, process.sentinel]):
                raise EOFError
            connection.recv_bytes()
            connection.send(job.call)
            while not isinstance(event := connection.recv(), Ending):
                if isinstance(event, Scratch):
                    self._scratch.append(event.path)
                self._listen(job, event)
            self._scratch.clear()
            return event
        except (EOFError, OSError):
            self._stop_child()
            return Cancelled() if job.cancelled else Failed(ProcessDiedError())
        except Exception as error:
            self._stop_child()
            return Failed(explained(error))
        finally:
            with self._lock:
                killed, self._running = self._running and job.cancelled, None
            if killed:
                self._stop_child()

    def _started_child(self) -> tuple[BaseProcess, Connection]:
        if self._child and not self._child[0].is_alive():
            self._stop_child()
        if self._child is None:
            # Never forked: a copy of a process with Qt and audio threads is not safe to run.
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=serve, args=(theirs,), name="newsdesk worker")
            with _starting, _main_hidden():
                process.start()
            theirs.close()
            self._child = process, ours
        return self._child

    def _stop_child(self) -> None:
        with self._lock:
            child, self._child = self._child, None
        if child:
            child[0].kill()
            child[0].join()
            child[1].close()
        while self._scratch:
            with suppress(OSError):
                patiently(self._scratch.pop().unlink)


@contextmanager
def _main_hidden() -> Iterator[None]:
    """A spawned child would first run the user's script again, which only a `__main__` guard makes harmless."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
