"""The child process's side of a worker: run each job that arrives, and report on it."""

import inspect
import multiprocessing
import os
import pkgutil
import signal
import sys
import time
from multiprocessing.connection import Connection
from threading import Lock, Thread
from typing import Any

from newsdesk.core.errors import NewsdeskError
from newsdesk.jobs.events import Done, Event, Failed, Notice, Partial, Progressed
from newsdesk.project.log import log_unexpected

PROGRESS_PERIOD_SECONDS = 0.1


def serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)  # The window and its sound come first.
    Thread(target=_leave_with_parent, daemon=True).start()
    while True:
        try:
            target, arguments, keywords = connection.recv()
        except EOFError:
            return
        _Reports(connection).run(target, arguments, keywords)


class _Reports:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._lock = connection, Lock()
        self._last_progress = 0.0

    def run(self, target: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        offered = {
            "progress": self._progress,
            "notify": lambda line: self._send(Notice(line)),
            "partial": lambda value: self._send(Partial(value)),
        }
        try:
            function = pkgutil.resolve_name(target)
            wanted = inspect.signature(function).parameters
            self._send(Done(function(*arguments, **keywords, **{k: v for k, v in offered.items() if k in wanted})))
        except NewsdeskError as error:
            self._send(Failed(error))
        except Exception as error:
            self._send(Failed(NewsdeskError(log_unexpected(error))))

    def _progress(self, doing: str, done: float) -> None:
        if time.monotonic() - self._last_progress >= PROGRESS_PERIOD_SECONDS:
            self._last_progress = time.monotonic()
            self._send(Progressed(doing, done))

    def _send(self, event: Event) -> None:
        with self._lock:
            self._connection.send(event)


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
