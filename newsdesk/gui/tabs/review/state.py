"""The evaluation on show, and the jobs that make and fetch it."""

from collections import ChainMap

from PySide6.QtCore import QObject, Signal

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.verdict import Verdict
from newsdesk.evaluation.errors.cases import Case, CaseKey
from newsdesk.evaluation.errors.index import CaseIndex
from newsdesk.evaluation.report.picture import Picture
from newsdesk.evaluation.scoring.splits import Method
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.state.jobs import JobSlot, Lane
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.jobs.job import Job, Relay
from newsdesk.project.editing.editor import Change
from newsdesk.project.editing.project_edits import Changes
from newsdesk.project.store.entries import StoredVerdict
from newsdesk.workflows.learning import review
from newsdesk.workflows.learning.review import ReviewOverview


class ReviewState(QObject):
    # A job began or ended.
    busy_changed = Signal()
    # A new overview came, with its cases.
    arrived = Signal()
    # Carries a `Picture`, whose spots refer to the cases that came last.
    drawn = Signal(object)
    verdicts_changed = Signal()
    outdated_changed = Signal()
    # The user wants some cases listed; carries a title and the cases.
    picked = Signal(str, object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.model = session.project.settings.model
        self.method = Method()
        self.from_scratch: bool | None = None
        self.overview: ReviewOverview | None = None
        self.cases: list[Case] = []
        self.index = CaseIndex()
        self.verdicts: ChainMap[CaseKey, Verdict] = ChainMap({}, {})
        self.pictures: dict[str, Picture] = {}
        # Why the last evaluation failed.
        self.failure = ""
        # Whether what is on show may no longer match the labels or the theme.
        self.stale = True
        # Whether labels have changed since the evaluation. A worker's word on that holds if no edit came meanwhile.
        self.outdated, self._edits = False, 0
        self.evaluating, self.loading = JobSlot(session.jobs, Lane.EVALUATE), JobSlot(session.jobs, Lane.REVIEW)
        self.evaluating.changed.connect(self.busy_changed)
        self.loading.changed.connect(self.busy_changed)
        # Broadcasts whose verdicts the window knows better than a worker, whose answer may be older than an edit.
        self._judged_here: set[str] = set()
        session.changed.connect(self._edited)
        session.summaries.changed.connect(self._summaries_changed)
        session.codebook_changed.connect(self._labels_changed)
        session.reverted.connect(self._check_outdated)

    def load(self, *, or_evaluate: bool = True) -> None:
        """Fetch the last evaluation, or make the first."""
        session, coming, edits = self.session, list[Case](), self._edits

        def receive(part: list[Case] | ReviewOverview | Picture) -> None:
            if isinstance(part, list):
                coming.extend(part)
            elif isinstance(part, ReviewOverview):
                self._set_outdated(part.outdated or edits != self._edits)
                self._take(part, coming)
            else:
                self.pictures[part.key] = part
                self.drawn.emit(part)

        def done(found: bool) -> None:
            if or_evaluate and not found:
                self.evaluate()

        self.stale = False
        job = Job(review.load, session.project, session.annotator, self.model, theme.colours, partial=Relay(receive))
        self.loading.submit(job, done, on_failed=self._fail)

    def evaluate(self, *, experiments: bool = False, learning_curve: bool = False) -> None:
        if self.evaluating.busy:
            return
        session, self.failure = self.session, ""
        how = session.project, self.model, self.method, self.from_scratch, session.preferences.speech
        job = Job(review.refresh, *how, experiments=experiments, learning_curve=learning_curve)
        title = "Running the experiments" if experiments else "Evaluating"
        self.evaluating.submit(job, lambda _: self.load(or_evaluate=False), title, self._fail)

    def take_changes(self, changes: Changes) -> None:
        """The verdicts that a worker is giving or taking back, in several broadcasts."""
        own = self.verdicts.maps[0]
        for name, change in changes.items():
            self._judged_here.add(name)
            for key, entry in change.edit.updates.items() if change.edit else ():
                if isinstance(entry, StoredVerdict):
                    own[name, key[1], key[2]] = entry.verdict
                elif key[0] == "verdict":
                    own.pop((name, key[1], key[2]), None)
        self.verdicts_changed.emit()

    def _take(self, overview: ReviewOverview, cases: list[Case]) -> None:
        if self.overview is None and not self.evaluating.busy:
            self.method = overview.method
        self.overview, self.cases, self.pictures = overview, cases, {}
        self.index = overview.index
        own = {key: each for key, each in overview.own_verdicts.items() if key[0] not in self._judged_here}
        own |= {key: each for key, each in self.verdicts.maps[0].items() if key[0] in self._judged_here}
        self.verdicts = ChainMap(own, overview.others_verdicts)
        self.arrived.emit()
        self.session.reviewed.emit(overview.model)

    def _fail(self, error: NewsdeskError) -> None:
        self.failure = str(error)
        if self.overview:
            self.session.failed.emit(error)

    def _set_outdated(self, outdated: bool) -> None:
        if outdated != self.outdated:
            self.outdated = outdated
            self.outdated_changed.emit()

    def _labels_changed(self) -> None:
        self.stale, self._edits = True, self._edits + 1
        self._set_outdated(True)

    def _summaries_changed(self) -> None:
        self.stale = True

    def _check_outdated(self) -> None:
        """Undoing may have brought the labels back to those that were tested."""
        session, edits = self.session, self._edits

        def done(outdated: bool) -> None:
            self._set_outdated(outdated or edits != self._edits)

        if self.outdated and session.tab is Tab.REVIEW:
            session.jobs.submit(Job(review.is_outdated, session.project), lane=Lane.REVIEW, on_done=done)

    def _edited(self, change: Change) -> None:
        editor = self.session.editor
        self.stale |= change.summary_edits
        if change.labels or change.turns:
            self._labels_changed()
        if change.verdicts and editor:
            self._judged_here.add(editor.id)
            own = {key: each for key, each in self.verdicts.maps[0].items() if key[0] != editor.id}
            self.verdicts.maps[0] = own | {(editor.id, *key): each for key, each in editor.verdicts.items()}
            self.verdicts_changed.emit()
