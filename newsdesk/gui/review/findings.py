"""The evaluation on show, and the jobs that make and fetch it."""

from collections import ChainMap
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.verdict import Verdict
from newsdesk.evaluation.cases import Case, Key
from newsdesk.evaluation.overview import Overview
from newsdesk.evaluation.picture import Palette, Picture
from newsdesk.evaluation.plan import Split
from newsdesk.gui.jobs import Task
from newsdesk.gui.session import Session
from newsdesk.gui.theme import theme
from newsdesk.project.desk import Change

# Lists cases in the queue, under a title.
OpenCases = Callable[[str, Sequence[Case]], None]

_JOBS = "newsdesk.workflows.evaluate_review"


class Findings(QObject):
    # A job began or ended.
    state_changed = Signal()
    # A new overview came, with its cases.
    arrived = Signal()
    # Carries a `Picture`, whose spots refer to the cases that came last.
    drawn = Signal(object)
    verdicts_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.model = "default"
        self.split = Split()
        self.from_scratch: bool | None = None
        self.overview: Overview | None = None
        self.cases: list[Case] = []
        self.errors: list[Case] = []
        self.verdicts: ChainMap[Key, Verdict] = ChainMap({}, {})
        self.pictures: dict[str, Picture] = {}
        # Why the last evaluation failed.
        self.fault = ""
        # Whether what is on show may no longer match the labels or the theme.
        self.stale = True
        self.evaluating: Task | None = None
        self.loading: Task | None = None
        # Broadcasts whose verdicts the window knows better than a worker, which may read a file before it is saved.
        self._judged_here: set[str] = set()
        session.changed.connect(self._edited)

    def load(self, *, or_evaluate: bool = True) -> None:
        """Fetch the last evaluation, or make the first."""
        session, coming = self.session, list[Case]()

        def receive(part: list[Case] | Overview | Picture) -> None:
            if isinstance(part, list):
                coming.extend(part)
            elif isinstance(part, Overview):
                self._take(part, coming)
            else:
                self.pictures[part.key] = part
                self.drawn.emit(part)

        def ended() -> None:
            self.loading = None
            self.state_changed.emit()

        session.jobs.cancel(self.loading)
        self.stale = False
        palette = Palette(*(getattr(theme.colours, name) for name in Palette.__struct_fields__))
        self.loading = session.jobs.start(
            f"{_JOBS}:load",
            *(session.project, session.annotator, self.model, palette),
            lane="review",
            on_partial=receive,
            on_done=lambda found: self.evaluate() if or_evaluate and not found else None,
            on_failed=self._fail,
            on_ended=ended,
        )
        self.state_changed.emit()

    def evaluate(self, *, experiments: bool = False, learning_curve: bool = False) -> None:
        if self.evaluating:
            return
        session = self.session

        def ended() -> None:
            self.evaluating = None
            self.state_changed.emit()

        self.fault = ""
        self.evaluating = session.jobs.start(
            f"{_JOBS}:refresh",
            *(session.project, self.model, self.split, self.from_scratch, session.preferences.speech),
            experiments=experiments,
            learning_curve=learning_curve,
            title="Running the experiments" if experiments else "Evaluating",
            lane="evaluate",
            on_done=lambda _: self.load(or_evaluate=False),
            on_failed=self._fail,
            on_ended=ended,
        )
        self.state_changed.emit()

    def export(self, path: Path, errors_only: bool) -> None:
        session = self.session
        session.jobs.start(
            f"{_JOBS}:export",
            *(session.project, self.model, path, errors_only),
            title=f"Saving {path.name}",
            lane="report",
            on_done=lambda _: session.said.emit(f"Saved {path}"),
        )

    def _take(self, overview: Overview, cases: list[Case]) -> None:
        if self.overview is None and not self.evaluating:
            self.split = overview.split
        self.overview, self.cases, self.pictures = overview, cases, {}
        self.errors = [case for case in cases if case.fault]
        own = {key: each for key, each in overview.own_verdicts.items() if key[0] not in self._judged_here}
        own |= {key: each for key, each in self.verdicts.maps[0].items() if key[0] in self._judged_here}
        self.verdicts = ChainMap(own, overview.others_verdicts)
        self.arrived.emit()

    def _fail(self, error: NewsdeskError) -> None:
        self.fault = str(error)
        if self.overview:
            self.session.faulted.emit(error)

    def _edited(self, change: Change) -> None:
        desk = self.session.desk
        self.stale |= change.labels or change.turns
        if change.verdicts and desk:
            self._judged_here.add(desk.id)
            own = {key: each for key, each in self.verdicts.maps[0].items() if key[0] != desk.id}
            self.verdicts.maps[0] = own | {(desk.id, *key): each for key, each in desk.verdicts.items()}
            self.verdicts_changed.emit()
