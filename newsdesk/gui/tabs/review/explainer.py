"""Asks the model why, in a process of its own: first for the case on show, and then for the next."""

from PySide6.QtCore import QObject, Signal

from newsdesk.core.errors import NewsdeskError
from newsdesk.evaluation.errors.cases import Case
from newsdesk.evaluation.errors.occlusion import Explanation
from newsdesk.gui.state.jobs import JobSlot, Lane
from newsdesk.gui.state.session import Session
from newsdesk.jobs.job import Job, Relay
from newsdesk.workflows.learning.explaining import explain


class Explainer(QObject):
    # Carries the case.
    explained = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._slot = session, JobSlot(session.jobs, Lane.EXPLAIN)
        self._known: dict[object, Explanation] = {}
        self._wanted: list[Case] = []
        self._slot.changed.connect(self._ask)

    def of(self, case: Case) -> Explanation | None:
        """None until it has come."""
        return self._known.get(_key(case)) if case.fold else Explanation()

    def want(self, *cases: Case) -> None:
        """In place of those wanted before. One under way is left to finish, as cancelling would unload the model."""
        self._wanted = list(cases)
        self._ask()

    def _ask(self) -> None:
        self._wanted = [case for case in self._wanted if self.of(case) is None]
        if self._slot.busy or not self._wanted:
            return
        case = self._wanted.pop(0)

        def done(explanation: Explanation) -> None:
            self._known[_key(case)] = explanation
            self.explained.emit(case)

        def failed(error: NewsdeskError) -> None:
            done(Explanation(lack=str(error)))

        self._slot.submit(Job(explain, self._session.project, case, early=Relay(done)), done, on_failed=failed)


def _key(case: Case) -> object:
    return case.fold, case.key, case.time, case.end, case.text
