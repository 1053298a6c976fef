"""Saves edits on a thread, so that a slow disk never holds up a key."""

from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from newsdesk.core.errors import NewsdeskError
from newsdesk.jobs.job import explained
from newsdesk.project.sheet import Sheet

START_MILLISECONDS = 15
RETRY_MILLISECONDS = 3000


class Saver(QObject):
    state_changed = Signal()
    _finished = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self._unsaved: dict[Sheet, NewsdeskError | None] = {}
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="saver")
        self._retry = QTimer(self, singleShot=True, interval=RETRY_MILLISECONDS)
        self._retry.timeout.connect(self.retry)
        self._finished.connect(self._note, Qt.ConnectionType.QueuedConnection)

    @property
    def saved(self) -> bool:
        """Whether every edit is on disk."""
        return all(sheet.saved for sheet in self._unsaved)

    @property
    def fault(self) -> NewsdeskError | None:
        return next(filter(None, self._unsaved.values()), None)

    def save(self, sheet: Sheet) -> None:
        self._unsaved.setdefault(sheet, None)
        # Once the key has been drawn: encoding a big file holds Python's lock.
        QTimer.singleShot(START_MILLISECONDS, self, lambda: self._start(sheet))
        self.state_changed.emit()

    def retry(self) -> None:
        for sheet in list(self._unsaved):
            self.save(sheet)

    def wait(self) -> NewsdeskError | None:
        """Try every unsaved edit now, and return what stops one from being saved. For any thread."""
        errors = [self._thread.submit(self._write, sheet).result() for sheet in list(self._unsaved)]
        return next(filter(None, errors), None)

    def close(self) -> None:
        self._unsaved.clear()
        self._thread.shutdown()

    def _start(self, sheet: Sheet) -> None:
        if sheet in self._unsaved:
            self._thread.submit(self._write, sheet)

    def _write(self, sheet: Sheet) -> NewsdeskError | None:
        failure = None
        try:
            sheet.save()
        except Exception as error:
            failure = explained(error)
        self._finished.emit(sheet, failure)
        return failure

    def _note(self, sheet: Sheet, fault: NewsdeskError | None) -> None:
        if sheet.saved:
            self._unsaved.pop(sheet, None)
        elif sheet in self._unsaved:
            self._unsaved[sheet] = fault
            if fault:
                self._retry.start()
        self.state_changed.emit()
