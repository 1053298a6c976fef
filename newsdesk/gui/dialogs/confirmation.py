"""Jobs on files that refuse to do something rash until the user has agreed to it."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.gui.kit.widgets import ask
from newsdesk.gui.state.jobs import Jobs, Lane, Result
from newsdesk.jobs.job import Job
from newsdesk.storage.results import WouldOverwriteError


class Confirmation(NamedTuple):
    refusal: type[FileError]
    question: str
    consent: str


REPLACING = Confirmation(WouldOverwriteError, "Replace what is there?", "Replace")


def submit_or_ask(
    parent: QWidget,
    jobs: Jobs,
    job: Callable[[bool], Job[Result]],
    confirmation: Confirmation,
    title: str,
    on_done: Callable[[Result], object],
) -> None:
    """Run `job(False)`. If that is refused and the user consents, run `job(True)`."""

    def failed(error: NewsdeskError) -> None:
        if not isinstance(error, confirmation.refusal):
            jobs.failed.emit(error)
            return
        # What follows a semicolon is advice for the command line.
        detail = f"{error.path}: {error.cause.split(';')[0]}."
        if ask(parent, confirmation.question, detail, confirmation.consent, risky=True):
            jobs.submit(job(True), title=title, lane=Lane.FILES, on_done=on_done)

    jobs.submit(job(False), title=title, lane=Lane.FILES, on_done=on_done, on_failed=failed)
