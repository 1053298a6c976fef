"""The Review tab."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QStackedWidget, QTabBar, QWidget

from newsdesk.core.estimates import Estimate
from newsdesk.evaluation.scoring.scores import MEASURES
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.kit.widgets import (
    STRETCH,
    ShortenedLabel,
    ask,
    column,
    frame,
    label,
    named,
    row,
    set_look,
    tooltip,
)
from newsdesk.gui.state.jobs import Lane
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.review.experiments import ExperimentsPage
from newsdesk.gui.tabs.review.gallery import Gallery
from newsdesk.gui.tabs.review.method_dialog import MethodDialog
from newsdesk.gui.tabs.review.model_picker import ModelPicker
from newsdesk.gui.tabs.review.queue import ErrorQueue
from newsdesk.gui.tabs.review.results import ScoreTile
from newsdesk.gui.tabs.review.runs import RunsPage
from newsdesk.gui.tabs.review.state import ReviewState
from newsdesk.jobs.job import Job
from newsdesk.text.english import capitalised
from newsdesk.workflows.learning.review import CHANGED, export

_LATER_PAGES: dict[str, Callable[[ReviewState], QWidget]] = {
    "pictures": Gallery,
    "runs": RunsPage,
    "experiments": ExperimentsPage,
}
PAGES = ("errors", *_LATER_PAGES)
# Each file type's suffix, and whether it holds the errors alone.
REPORTS = {
    "Web page (*.html)": (".html", False),
    "Tables as CSV (*.csv)": (".csv", False),
    "Errors and verdicts as CSV (*.csv)": (".csv", True),
    "Everything as JSON (*.json)": (".json", False),
}
_ABOUT = "Review tests the models on labelled broadcasts that they did not train on, and lists what they get wrong."


class ReviewView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.state = state = ReviewState(session)
        self.tabs, self._pages = named(QTabBar(expanding=False), "Review pages"), QStackedWidget()
        self.queue = ErrorQueue(state, partial(self.show_page, 0))
        self._built: dict[str, QWidget] = {"errors": self.queue}
        self.tiles = {kind: ScoreTile(measure.title) for kind, measure in MEASURES.items()}
        self.codes = ShortenedLabel()
        self.notes = ShortenedLabel(look="muted")
        self.model = ModelPicker(state)
        self._evaluate = session.actions.button("review.evaluate", "Evaluate")
        self._export = session.actions.button("review.export", "Export…")
        self.waiting_title, self.waiting_text = label(look="heading"), label(look="muted", wrap=True)
        self._lay_out()
        self.setFocusProxy(self._waiting)

        session.actions.bind(
            {
                **{f"review.page.{page}": partial(self.show_page, at) for at, page in enumerate(PAGES)},
                "review.filter": self._filter,
                "review.evaluate": state.evaluate,
                "review.method": lambda: MethodDialog(state, self).open(),
                "review.predictions": self._add_predictions,
                "review.curve": partial(state.evaluate, learning_curve=True),
                "review.experiments": partial(state.evaluate, experiments=True),
                "review.name_run": self._name_run,
                "review.export": self._ask_for_report,
            }
        )
        self.tabs.currentChanged.connect(self._update)
        state.busy_changed.connect(self._update)
        state.arrived.connect(self._update)
        state.outdated_changed.connect(self._update)
        session.broadcasts_changed.connect(self._outdate)
        theme.changed.connect(self._outdate)
        self._update()

    def page(self, name: str) -> QWidget:
        """Each is built when first shown, so that the tab opens without a pause."""
        if name not in self._built:
            self._built[name] = _LATER_PAGES[name](self.state)
        return self._built[name]

    def toggle_play(self) -> None:
        self.queue.toggle_play()

    def show_page(self, index: int) -> None:
        self.tabs.setCurrentIndex(index)
        self.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        if self.state.stale and not event.spontaneous():
            self.state.load()

    def _lay_out(self) -> None:
        for name in PAGES:
            self.tabs.addTab(name.capitalize())
        for text in (self.waiting_title, self.waiting_text):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        waiting = column(STRETCH, self.waiting_title, self.waiting_text, STRETCH, margins=(120, 0, 120, 40))
        self._waiting = frame(waiting, "card")
        self._waiting.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        method = self._session.actions.button("review.method", "Method…")
        bar = row(self.tabs, STRETCH, self.model, method, self._evaluate, self._export, spacing=6)
        tiles = row()
        for tile in self.tiles.values():
            tiles.addWidget(tile, stretch=1)
        self._scores = frame(column(tiles, self.codes, self.notes, spacing=6))
        self.setLayout(column(self._scores, bar, self._pages, spacing=6, grow=self._pages))

    def _update(self) -> None:
        state, overview = self.state, self.state.overview
        name, focus = PAGES[self.tabs.currentIndex()], QApplication.focusWidget()
        page = self.page(name) if overview or name == "runs" else self._waiting
        if page is not self._pages.currentWidget():
            if self._pages.indexOf(page) < 0:
                self._pages.addWidget(page)
            self._pages.setCurrentWidget(page)
            self.setFocusProxy(page)
            if focus and self._pages.isAncestorOf(focus):
                page.setFocus()
        self._evaluate.setEnabled(not state.evaluating.busy)
        self._export.setEnabled(overview is not None)
        set_look(self._evaluate, "primary" if overview is None or state.outdated else "")
        self._scores.setVisible(overview is not None)
        if overview:
            for kind, tile in self.tiles.items():
                tile.show_scores(overview.model, overview.headlines[kind], overview.findings.get(kind, ""))
            self._show_codes(overview.codes)
            notes = [CHANGED] * state.outdated + overview.notes
            self.notes.setText(" ".join(notes))
            self.notes.setToolTip(tooltip("\n".join(notes)))
            set_look(self.notes, "" if state.outdated else "muted")
        elif state.evaluating.busy or state.loading.busy:
            doing = "Testing the models…" if state.evaluating.busy else "Opening…"
            self._explain(doing, f"{_ABOUT} You can go on working.")
        elif state.failure:
            self._explain("Nothing to review yet", f"{capitalised(state.failure)}.\n\n{_ABOUT}")
        else:
            self._explain("Not evaluated yet", _ABOUT)

    def _show_codes(self, codes: dict[str, tuple[Estimate, float]]) -> None:
        brief = (f"{name} {own.value:.2f} (majority class {usual:.2f})" for name, (own, usual) in codes.items())
        self.codes.setText(f"Accuracy of codes: {' · '.join(brief)}")
        self.codes.setToolTip(tooltip("\n".join(f"{name}: {own}" for name, (own, _) in codes.items())))
        self.codes.setVisible(bool(codes))

    def _explain(self, title: str, text: str) -> None:
        self.waiting_title.setText(title)
        self.waiting_text.setText(text)

    def _outdate(self) -> None:
        self.state.stale = True
        if self.isVisible():
            self.state.load(or_evaluate=False)

    def _filter(self) -> None:
        self.show_page(0)
        self.queue.filters.boxes["heading"].setFocus()

    def _add_predictions(self) -> None:
        dialog = MethodDialog(self.state, self)
        if dialog.ask_for_folder():
            dialog.accept()
        dialog.deleteLater()

    def _name_run(self) -> None:
        self.show_page(PAGES.index("runs"))
        cast(RunsPage, self.page("runs")).ask_for_name()

    def _ask_for_report(self) -> None:
        session = self._session
        suggested = Path(QDir.homePath(), f"{session.project.folder.name} evaluation")
        name, chosen = QFileDialog.getSaveFileName(self, "Export a report", str(suggested), ";;".join(REPORTS))
        if not name:
            return
        (suffix, errors_only), path = REPORTS[chosen], Path(name)
        if path.suffix.lower() not in {known for known, _ in REPORTS.values()}:
            path = path.with_name(path.name + suffix)
            if path.exists() and not ask(self, f"{path.name} already exists.", "", "Replace it"):
                return
        model = self.state.overview.model if self.state.overview else self.state.model
        job = Job(export, session.project, model, path, errors_only and path.suffix.lower() == suffix)
        title, said = f"Saving {path.name}", session.said.emit
        session.jobs.submit(job, title=title, lane=Lane.REPORT, on_done=lambda _: said(f"Saved {path}"))
