"""The Review tab."""

from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QComboBox, QFileDialog, QStackedWidget, QTabBar, QWidget

from newsdesk.core.broadcast import Kind
from newsdesk.core.span import Span
from newsdesk.core.verdict import Judgement
from newsdesk.gui.review.experiments import Experiments
from newsdesk.gui.review.findings import Findings
from newsdesk.gui.review.gallery import Gallery
from newsdesk.gui.review.method_dialog import MethodDialog
from newsdesk.gui.review.naming import add_actions, named
from newsdesk.gui.review.queue import Queue
from newsdesk.gui.review.runs import Runs
from newsdesk.gui.review.scoreboard import Scoreboard
from newsdesk.gui.session import Miss, Session
from newsdesk.gui.theme import theme
from newsdesk.gui.widgets import STRETCH, Button, ShortenedLabel, ask, column, frame, label, row, set_look, tooltip
from newsdesk.models.model import MODEL_NAMES
from newsdesk.workflows.evaluate_verdicts import row_of

# Each page's title, and the attribute that holds it.
PAGES = {"Errors": "queue", "Pictures": "gallery", "Runs": "runs", "Experiments": "experiments"}
# Each file type's suffix, and whether it holds the errors alone.
REPORTS = {
    "Web page (*.html)": (".html", False),
    "Tables as CSV (*.csv)": (".csv", False),
    "Errors and verdicts as CSV (*.csv)": (".csv", True),
    "Everything as JSON (*.json)": (".json", False),
}


class ReviewView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.findings = findings = Findings(session)
        findings.model = session.project.settings.model
        self.tabs, self._pages = named(QTabBar(expanding=False), "Review pages"), QStackedWidget()
        self.queue = Queue(findings, partial(self.show_page, 0))
        self._add_actions()
        self.scoreboard, self.notes = Scoreboard(), ShortenedLabel(look="muted")
        self.model = named(QComboBox(), "Model to review")
        self.model.addItems([f"{name.capitalize()} model" for name in MODEL_NAMES])
        self.model.setCurrentIndex(list(map(str, MODEL_NAMES)).index(findings.model))
        self._evaluate, self._export = self._button("Evaluate", "evaluate"), self._button("Export…", "export")
        self.waiting_title, self.waiting_text = label(look="heading"), label(look="muted", wrap=True)
        self._lay_out()
        self.setFocusProxy(self._waiting)

        self.tabs.currentChanged.connect(self._update)
        self.model.currentIndexChanged.connect(self._choose_model)
        findings.state_changed.connect(self._update)
        findings.arrived.connect(self._update)
        for signal in (findings.arrived, findings.verdicts_changed, session.opened):
            signal.connect(self._show_misses)
        session.changed.connect(self._show_misses)
        session.broadcasts_changed.connect(self._outdate)
        theme.changed.connect(self._outdate)
        self._update()

    # The other pages are built when first shown, so that the tab opens without a pause.
    @cached_property
    def gallery(self) -> Gallery:
        return Gallery(self.findings, self.queue.show_cases)

    @cached_property
    def runs(self) -> Runs:
        return Runs(self.findings, self.queue.show_cases)

    @cached_property
    def experiments(self) -> Experiments:
        return Experiments(self.findings, self.queue.show_cases)

    def toggle_play(self) -> None:
        self.queue.toggle_play()

    def undo(self) -> None:
        self.queue.undo()

    def show_page(self, index: int) -> None:
        self.tabs.setCurrentIndex(index)
        self.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        if self.findings.stale and not event.spontaneous():
            self.findings.load()

    def hideEvent(self, event: QHideEvent) -> None:
        self.queue.forget_verdict_order()

    def _button(self, text: str, action: str) -> Button:
        actions = self._session.actions
        return Button(text, actions[f"review.{action}"].trigger, tip=actions.tip(f"review.{action}"))

    def _add_actions(self) -> None:
        evaluate = self.findings.evaluate
        pages = [
            (f"page.{page.lower()}", f"Show {page.lower()}", str(at + 1), "pages", partial(self.show_page, at))
            for at, page in enumerate(PAGES)
        ]
        add_actions(
            self._session,
            *pages,
            ("filter", "Filter the errors", "F", "pages", self._filter),
            ("evaluate", "Evaluate on today's labels", "F5", "run", evaluate),
            ("method", "Choose how to evaluate…", "", "run", lambda: MethodDialog(self.findings, self).open()),
            ("curve", "Measure the learning curve", "", "run", partial(evaluate, learning_curve=True)),
            ("experiments", "Run the papers' experiments", "", "run", partial(evaluate, experiments=True)),
            ("export", "Export a report…", "Ctrl+S", "export", self._ask_for_report),
        )

    def _lay_out(self) -> None:
        for name in PAGES:
            self.tabs.addTab(name)
        for text in (self.waiting_title, self.waiting_text):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        waiting = column(STRETCH, self.waiting_title, self.waiting_text, STRETCH, margins=(120, 0, 120, 40))
        self._waiting = frame(waiting, "card")
        self._waiting.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        bar = row(
            self.tabs, STRETCH, self.model, self._button("Method…", "method"), self._evaluate, self._export, spacing=6
        )
        whole = column(self.scoreboard, self.notes, bar, self._pages, spacing=6)
        whole.setStretch(3, 1)
        self.setLayout(whole)

    def _update(self) -> None:
        findings, overview = self.findings, self.findings.overview
        name, focus = list(PAGES.values())[self.tabs.currentIndex()], QApplication.focusWidget()
        page: QWidget = getattr(self, name) if overview or name == "runs" else self._waiting
        if page is not self._pages.currentWidget():
            if self._pages.indexOf(page) < 0:
                self._pages.addWidget(page)
            self._pages.setCurrentWidget(page)
            self.setFocusProxy(page)
            if focus and self._pages.isAncestorOf(focus):
                page.setFocus()
        self._evaluate.setEnabled(not findings.evaluating)
        self._export.setEnabled(overview is not None)
        set_look(self._evaluate, "primary" if overview is None or overview.outdated else "")
        for part in (self.scoreboard, self.notes):
            part.setVisible(overview is not None)
        if overview:
            self.scoreboard.show_overview(overview)
            notes = overview.notes[-1:] + overview.notes[:-1] if overview.outdated else overview.notes
            self.notes.setText(" ".join(notes))
            self.notes.setToolTip(tooltip("\n".join(notes)))
        else:
            self._explain_wait()

    def _explain_wait(self) -> None:
        findings = self.findings
        about = (
            "Review tests the models on labelled broadcasts that they did not train on, and lists what they get wrong."
        )
        if findings.evaluating or findings.loading:
            title, text = (
                "Testing the models…" if findings.evaluating else "Opening…",
                f"{about} You can go on working.",
            )
        elif findings.fault:
            title, text = "Nothing to review yet", f"{findings.fault[:1].upper()}{findings.fault[1:]}.\n\n{about}"
        else:
            title, text = "Not evaluated yet", about
        self.waiting_title.setText(title)
        self.waiting_text.setText(text)

    def _choose_model(self, index: int) -> None:
        self.findings.model = MODEL_NAMES[index]
        self.findings.load(or_evaluate=False)

    def _outdate(self) -> None:
        self.findings.stale = True
        if self.isVisible():
            self.findings.load(or_evaluate=False)

    def _filter(self) -> None:
        self.show_page(0)
        self.queue.filters.boxes["fault"].setFocus()

    def _show_misses(self) -> None:
        """The open broadcast's errors go on the timeline, but for those that have been mended or excused."""
        session, findings, misses = self._session, self.findings, []
        if not (desk := session.desk):
            return
        for case in [case for case in findings.errors if case.broadcast == desk.id]:
            verdict, at = case.verdict_in(findings.verdicts), row_of(desk, case)
            if at is None or (verdict and verdict.judgement != Judgement.MODEL_WRONG):
                continue
            if case.kind == Kind.TOPIC:
                misses.append(Miss(Span(case.time, case.time + 1), case.kind, str(case.fault).capitalize()))
            elif desk.turns[at].label(case.kind) in (case.label, None):
                text = f"{str(case.fault).capitalize()}: the model says {case.says(case.predicted)}"
                misses.append(Miss(Span(case.start, case.end), case.kind, text))
        if misses != list(session.misses):
            session.show_misses(misses)

    def _ask_for_report(self) -> None:
        suggested = Path(QDir.homePath(), f"{self._session.project.folder.name} evaluation")
        name, chosen = QFileDialog.getSaveFileName(self, "Export a report", str(suggested), ";;".join(REPORTS))
        if not name:
            return
        (suffix, errors_only), path = REPORTS[chosen], Path(name)
        if path.suffix.lower() not in {known for known, _ in REPORTS.values()}:
            path = path.with_name(path.name + suffix)
            if path.exists() and not ask(self, f"{path.name} already exists.", "", "Replace it"):
                return
        self.findings.export(path, errors_only and path.suffix.lower() == suffix)
