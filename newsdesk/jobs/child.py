"""The child process's side of a worker: run each job that arrives, and report on it."""

import inspect
import multiprocessing
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Lock, Thread

from newsdesk.jobs.job import Call, Done, Event, Failed, Progressed, Relayed, Scratch, explained
from newsdesk.storage.files import scratch_listeners

PROGRESS_PERIOD_SECONDS = 0.1


def serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)  # The window and its sound come first.
    Thread(target=_leave_with_parent, daemon=True).start()
    lock = Lock()

    def send(event: Event) -> None:
        with lock:
            connection.send(event)

    scratch_listeners.append(lambda path: send(Scratch(path)))
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send_bytes(b"ready")
            call = connection.recv_bytes()
            try:
                send(run_job(pickle.loads(call), send))
            except Exception as error:
                send(Failed(explained(error)))


def run_job(call: Call, send: Callable[[Event], None]) -> Done | Failed:
    last_progress = 0.0

    def progress(doing: str, done: float) -> None:
        nonlocal last_progress
        if time.monotonic() - last_progress >= PROGRESS_PERIOD_SECONDS:
            last_progress = time.monotonic()
            send(Progressed(doing, done))

    keywords, relayed = dict(call.keywords), list(call.relayed)
    parameters = inspect.signature(call.function).parameters
    if "progress" in parameters:
        keywords["progress"] = progress
    if "notify" in parameters:
        relayed.append("notify")
    keywords |= {name: lambda value, name=name: send(Relayed(name, value)) for name in relayed}
    try:
        return Done(call.function(*call.arguments, **keywords))
    except Exception as error:
        return Failed(explained(error))


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
