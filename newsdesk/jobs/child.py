"""The child process's side of a worker: run each job that arrives, and report on it."""

import inspect
import multiprocessing
import os
import pickle
import signal
import sys
import time
from functools import partial
from multiprocessing.connection import Connection
from threading import Lock, Thread

from newsdesk.core.errors import NewsdeskError
from newsdesk.jobs.job import Done, Event, Failed, Notice, Progressed, Relayed
from newsdesk.project.log import log_unexpected

PROGRESS_PERIOD_SECONDS = 0.1


def serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)  # The window and its sound come first.
    Thread(target=_leave_with_parent, daemon=True).start()
    while True:
        try:
            call = connection.recv_bytes()
        except EOFError:
            return
        _Reports(connection).run(call)


class _Reports:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._lock = connection, Lock()
        self._last_progress = 0.0

    def run(self, call: bytes) -> None:
        offered = {"progress": self._progress, "notify": lambda line: self._send(Notice(line))}
        try:
            function, arguments, keywords, relayed = pickle.loads(call)
            wanted = inspect.signature(function).parameters
            keywords |= {name: report for name, report in offered.items() if name in wanted}
            keywords |= {name: partial(self._relay, name) for name in relayed}
            self._send(Done(function(*arguments, **keywords)))
        except NewsdeskError as error:
            self._send(Failed(error))
        except Exception as error:
            self._send(Failed(NewsdeskError(log_unexpected(error))))

    def _progress(self, doing: str, done: float) -> None:
        if time.monotonic() - self._last_progress >= PROGRESS_PERIOD_SECONDS:
            self._last_progress = time.monotonic()
            self._send(Progressed(doing, done))

    def _relay(self, keyword: str, value: object) -> None:
        self._send(Relayed(keyword, value))

    def _send(self, event: Event) -> None:
        with self._lock:
            self._connection.send(event)


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
