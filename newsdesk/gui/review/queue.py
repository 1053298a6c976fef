"""The error queue: a filtered list, the chosen case beside it, and the keys that play and judge."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QSplitter, QWidget

from newsdesk.core.broadcast import Kind
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import Span, clock
from newsdesk.core.verdict import Judgement
from newsdesk.evaluation.cases import Case
from newsdesk.gui.review.detail import VERDICTS, Detail
from newsdesk.gui.review.filters import Filters
from newsdesk.gui.review.findings import Findings
from newsdesk.gui.review.grids import Grid
from newsdesk.gui.review.naming import add_actions
from newsdesk.gui.widgets import Button, ShortenedLabel, column, frame, label, row
from newsdesk.text.english import plural
from newsdesk.workflows.evaluate_verdicts import judge, row_of

COLUMNS = {"Error": 172, "Sure": 54, "Verdict": 112, "Speaker": 124, "Words": 40}
# Seconds heard before and after a turn, and either side of a story's start.
LEAD_IN, LEAD_OUT, AROUND_BOUNDARY = 3.0, 2.0, 8.0
_OWNER = "review"


class Queue(QWidget):
    """`reveal` brings this page to the front."""

    def __init__(self, findings: Findings, reveal: Callable[[], None]) -> None:
        super().__init__()
        self._findings, self._session, self._reveal = findings, findings.session, reveal
        # Cases that a picture or a comparison led to, in place of all the errors.
        self._picked: Sequence[Case] | None = None
        self.case: Case | None = None
        self._judged: list[Case] = []
        self._add_actions()
        self.filters, self.detail, self.grid = Filters(), Detail(self._session), Grid("Errors", self._cell)
        self.unjudged, self.count = QCheckBox("Hide judged"), label(look="muted")
        self._picked_title = ShortenedLabel()
        back = Button("Back to all errors", lambda: self.show_cases("", None), look="flat")
        self.banner = frame(row(self._picked_title, back, margins=(12, 1, 2, 1)), "banner")
        self._lay_out()

        self.filters.changed.connect(self._fill)
        self.unjudged.toggled.connect(self._fill)
        self.grid.selectionModel().selectionChanged.connect(self._selected)
        self.grid.doubleClicked.connect(self.play)
        self.detail.note.returnPressed.connect(self.grid.setFocus)
        self.detail.note.editingFinished.connect(self._save_note)
        self._session.leaving.connect(self._save_note)
        findings.arrived.connect(self._arrived)
        findings.verdicts_changed.connect(self._refresh)

    @property
    def cases(self) -> Sequence[Case]:
        return self.grid.content.items

    def show_cases(self, title: str, cases: Sequence[Case] | None) -> None:
        self._picked, self.case = cases, None
        self._picked_title.setText(title)
        self.banner.setVisible(cases is not None)
        self.filters.offer(self._findings.errors if cases is None else cases, keep=False)
        self._fill()
        self._reveal()
        self.grid.setFocus()

    def step(self, direction: int) -> None:
        """Forwards, play the next case that has no verdict. Backwards, the one before, whatever it has."""
        self._reveal()
        self.grid.setFocus()
        at, cases, verdicts = self.grid.currentIndex().row() if self.case else -1, self.cases, self._findings.verdicts
        if direction > 0:
            order = (*range(at + 1, len(cases)), *range(at))
            at = next((index for index in order if not cases[index].verdict_in(verdicts)), -1)
        else:
            at -= 1
        if at < 0:
            self._session.said.emit(
                "No other error in this list lacks a verdict" if direction > 0 else "This is the first"
            )
            return
        self.grid.selectRow(at)
        self.play()

    def play(self) -> None:
        if (case := self.case) and self._open(case):
            if case.kind == Kind.TOPIC:
                start, end = case.time - AROUND_BOUNDARY, case.time + AROUND_BOUNDARY
            else:
                start, end = case.start - LEAD_IN, case.end + LEAD_OUT
            self._session.playback.play_spans([Span(max(0.0, start), end)], _OWNER)

    def toggle_play(self) -> None:
        playback = self._session.playback
        if playback.playing:
            playback.pause()
        elif playback.owner == _OWNER and not playback.player.ended:
            playback.resume()
        elif self.case:
            self.play()
        else:
            self.step(1)

    def judge(self, judgement: Judgement) -> None:
        if self.isVisible():
            self._record(judgement)

    def undo(self) -> None:
        """Each broadcast has its own history, so go back to the one that was judged last."""
        if self._judged:
            case = self._judged.pop()
            if case in self.cases:
                self.grid.selectRow(self.cases.index(case))
            self._open(case)
        self._session.undo()

    def forget_verdict_order(self) -> None:
        self._judged.clear()

    def _add_actions(self) -> None:
        verdict_keys = zip(Judgement, "WLE", strict=True)
        add_actions(
            self._session,
            ("next", "Play the next error", "N", "go", partial(self.step, 1)),
            ("previous", "Play the error before", "P", "go", partial(self.step, -1)),
            ("replay", "Play this error again", "Tab", "go", self.play),
            ("annotate", "Show it in Annotate", "A", "go", self._annotate),
            *((each, VERDICTS[each], key, "verdict", partial(self.judge, each)) for each, key in verdict_keys),
            ("note", "Add a note to the verdict", "C", "verdict", lambda: self.detail.note.setFocus()),
        )

    def _lay_out(self) -> None:
        self.banner.hide()
        self.grid.content.show(list(COLUMNS), ())
        for index, width in enumerate(COLUMNS.values()):
            self.grid.setColumnWidth(index, width)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=8)
        splitter.addWidget(self.grid)
        splitter.addWidget(self.detail)
        splitter.setSizes([700, 430])
        top = row(self.filters, self.unjudged, self.count, spacing=12)
        top.setStretch(0, 1)
        whole = column(self.banner, top, splitter, spacing=6)
        whole.setStretch(2, 1)
        self.setLayout(whole)
        self.setFocusProxy(self.grid)

    def _cell(self, case: Case, column: int) -> str:
        if column == 0:
            mistaken = case.fault and case.kind == Kind.ROLE
            return (f"{case.label} → {case.predicted or 'other'}" if mistaken else case.fault or "right").capitalize()
        if column == 2:
            verdict = case.verdict_in(self._findings.verdicts)
            return VERDICTS[verdict.judgement] + " ✎" * bool(verdict.note) if verdict else ""
        words = " ".join(case.text[:120].split()) or f"{case.broadcast}, {clock(case.time)}"
        return {1: f"{case.confidence:.0%}", 3: case.speaker, 4: words}[column]

    def _arrived(self) -> None:
        if self._picked is None:
            self.filters.offer(self._findings.errors, keep=True)
        self._fill()

    def _fill(self) -> None:
        cases = self.filters.filter.apply(self._findings.errors if self._picked is None else self._picked)
        if self.unjudged.isChecked() and (verdicts := dict(self._findings.verdicts)):
            cases = [case for case in cases if not case.verdict_in(verdicts)]
        key = self.case and self.case.key
        at = next((index for index, case in enumerate(cases) if case.key == key), None) if key else None
        self.case = None if at is None else cases[at]
        self.grid.content.show(list(COLUMNS), cases)
        if at is not None:
            self.grid.selectRow(at)
        self._refresh(keep_note=at is not None)

    def _selected(self) -> None:
        if (case := self.grid.item) and case is not self.case:
            self.case = case
            if self._session.playback.owner == _OWNER:
                self._session.playback.stop()
            self._open(case)
            self._refresh()

    def _open(self, case: Case) -> bool:
        session = self._session
        if not (session.open(case.broadcast) and session.desk):
            return False
        if (at := row_of(session.desk, case)) is not None and at != session.row:
            session.select(at)
        return True

    def _refresh(self, *, keep_note: bool = False) -> None:
        verdicts = dict(self._findings.verdicts)
        judged = sum(case.verdict_in(verdicts) is not None for case in self.cases) if verdicts else 0
        self.count.setText(
            f"{plural(len(self.cases), 'error' if self._picked is None else 'turn')} · {judged:,} judged"
        )
        self.detail.show_case(self.case, self.case.verdict_in(verdicts) if self.case else None, keep_note=keep_note)
        self.grid.viewport().update()

    def _record(self, judgement: Judgement) -> None:
        case, session = self.case, self._session
        if case and case.fault and self._open(case) and session.desk:
            try:
                if session.apply(judge(session.desk, case, judgement, self.detail.note.text())).edit:
                    self._judged.append(case)
            except NewsdeskError as error:
                session.said.emit(str(error))
        self._refresh()

    def _save_note(self) -> None:
        """A note typed before the verdict waits for it."""
        typed = self.detail.note.isModified()
        self.detail.note.setModified(False)
        if typed and self.case and (verdict := self.case.verdict_in(self._findings.verdicts)):
            self._record(verdict.judgement)

    def _annotate(self) -> None:
        if self.case and self._open(self.case):
            self._session.tab_wanted.emit("annotate")
