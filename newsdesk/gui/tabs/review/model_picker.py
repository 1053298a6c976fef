"""Chooses whose errors Review shows, and sets them against another model's."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from newsdesk.evaluation.errors.cases import Case
from newsdesk.evaluation.scoring.scores import title_of
from newsdesk.gui.kit.widgets import Button, Choice, literal, row
from newsdesk.gui.state.jobs import JobSlot, Lane
from newsdesk.gui.tabs.review.state import ReviewState
from newsdesk.jobs.job import Job
from newsdesk.models.registry import MODELS, available_models
from newsdesk.text.english import plural
from newsdesk.workflows.learning.review import avoided_errors

_WIDEST = 220


class ModelPicker(QWidget):
    def __init__(self, state: ReviewState) -> None:
        super().__init__()
        self._state, self._registered = state, list(available_models())
        self._comparing = JobSlot(state.session.jobs, Lane.REVIEW)
        self.choice, self.menu = Choice("Model to review", {}), QMenu(self)
        self.choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.choice.setMaximumWidth(_WIDEST)
        self.compare = Button("Compare", tip="List the errors that one model makes and another avoids")
        self.compare.setMenu(self.menu)
        self.compare.setStyleSheet("QPushButton { padding-right: 22px }")
        self.setLayout(row(self.choice, self.compare, spacing=6))
        self.choice.currentIndexChanged.connect(self._choose)
        state.arrived.connect(self._arrived)
        state.busy_changed.connect(self._update)
        self._update()

    def _arrived(self) -> None:
        """Another model stands in for one that is gone, or that failed."""
        if (overview := self._state.overview) and not self._state.evaluating.busy:
            self._state.model = overview.model
        self._update()

    def _update(self) -> None:
        state, overview = self._state, self._state.overview
        tested = overview.models if overview else []
        names = {name: f"{title_of(name)} model" if name in MODELS else name for name in (*self._registered, *tested)}
        is_coming = state.model in names and (state.evaluating.busy or state.loading.busy)
        self.choice.offer(names, overview.model if overview and not is_coming else state.model)
        self.menu.clear()
        model = overview.model if overview else ""
        for other in (name for name in tested if name != model):
            for pair in ((model, other), (other, model)):
                wording = "Where {} is wrong and {} is right".format(*map(title_of, pair))
                self.menu.addAction(literal(wording), partial(self._compare, *pair))
            self.menu.addSeparator()
        self.compare.setEnabled(not self.menu.isEmpty())

    def _choose(self) -> None:
        """A plug-in is tested only once it is asked for."""
        state = self._state
        state.model = self.choice.currentData()
        if state.model in MODELS or (state.overview and state.model in state.overview.models):
            state.load(or_evaluate=False)
        else:
            state.evaluating.cancel()
            state.evaluate()

    def _compare(self, model: str, other: str) -> None:
        def show(cases: list[Case]) -> None:
            title = f"{plural(len(cases), 'error')} that {title_of(model)} makes and {title_of(other)} avoids"
            self._state.picked.emit(title, cases)

        self._comparing.submit(Job(avoided_errors, self._state.session.project, model, other), show)
