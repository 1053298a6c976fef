"""Saves edits on a thread, so that a slow disk never holds up a key."""

from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from newsdesk.core.errors import NewsdeskError
from newsdesk.gui.kit.widgets import timer
from newsdesk.jobs.job import explained

START_MILLISECONDS = 15
RETRY_MILLISECONDS = 3000


class Savable(Protocol):
    """Holds edits until they are written."""

    @property
    def saved(self) -> bool: ...

    def save(self) -> None: ...


class Saver(QObject):
    state_changed = Signal()
    _finished = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self._unsaved: dict[Savable, NewsdeskError | None] = {}
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="saver")
        self._retry = timer(self, RETRY_MILLISECONDS, self.retry)
        self._finished.connect(self._note, Qt.ConnectionType.QueuedConnection)

    @property
    def saved(self) -> bool:
        """Whether every edit is on disk."""
        return all(file.saved for file in self._unsaved)

    @property
    def error(self) -> NewsdeskError | None:
        return next(filter(None, self._unsaved.values()), None)

    def save(self, file: Savable) -> None:
        self._unsaved.setdefault(file, None)
        # Once the key has been drawn: encoding a big file holds Python's lock.
        QTimer.singleShot(START_MILLISECONDS, self, lambda: self._start(file))
        self.state_changed.emit()

    def retry(self) -> None:
        for file in list(self._unsaved):
            self.save(file)

    def wait(self) -> NewsdeskError | None:
        """Try every unsaved edit now, and return what stops one from being saved. For any thread."""
        errors = [self._thread.submit(self._write, file).result() for file in list(self._unsaved)]
        return next(filter(None, errors), None)

    def close(self) -> None:
        self._unsaved.clear()
        self._thread.shutdown()

    def _start(self, file: Savable) -> None:
        if file in self._unsaved:
            self._thread.submit(self._write, file)

    def _write(self, file: Savable) -> NewsdeskError | None:
        failure = None
        try:
            file.save()
        except Exception as error:
            failure = explained(error)
        self._finished.emit(file, failure)
        return failure

    def _note(self, file: Savable, error: NewsdeskError | None) -> None:
        if file.saved:
            self._unsaved.pop(file, None)
        elif file in self._unsaved:
            self._unsaved[file] = error
            if error:
                self._retry.start()
        self.state_changed.emit()
