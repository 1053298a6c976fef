"""The error queue: a filtered list, the chosen case beside it, and the keys that play and judge."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from newsdesk.core.broadcast import Role
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import Span, clock
from newsdesk.core.verdict import Judgement
from newsdesk.evaluation.errors.cases import LENGTHS, Case, CaseKey, ErrorType, matching
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import Button, Choice, ShortenedLabel, column, frame, label, row, splitter
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.tabs.review.detail import VERDICTS, CaseDetail
from newsdesk.gui.tabs.review.state import ReviewState
from newsdesk.project.editing.history import Reversal
from newsdesk.text.english import plural
from newsdesk.workflows.learning.verdicts import judge, judged_in, row_of

COLUMNS = {"Error": 172, "Sure": 54, "Verdict": 112, "Speaker": 124, "Words": 40}
# Seconds heard before and after a turn, and either side of a story's start.
LEAD_IN, LEAD_OUT, AROUND_BOUNDARY = 3.0, 2.0, 8.0
_OWNER = "review"
# The fields of a `Case` to filter by, each with its wording.
_FILTERS = {"heading": "kind"} | {field: field for field in ("broadcast", "speaker", "role", "topic", "length")}
_FIXED_VALUES: dict[str, list[Any]] = {
    "heading": [error for error in ErrorType if error != ErrorType.WRONG_CODE],
    "role": list(Role),
    "length": list(LENGTHS),
}
_WHEN_EMPTY = {"speaker": "(no speaker)", "topic": "(no story)"}


class CaseFilters(QWidget):
    """The row of choices that narrows the list."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes = {field: Choice(f"Filter by {name}", {None: f"Any {name}"}) for field, name in _FILTERS.items()}
        for box in self.boxes.values():
            box.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(4)
            box.setMaxVisibleItems(20)
            box.currentIndexChanged.connect(self.changed)
        self.setLayout(row(*self.boxes.values(), spacing=6))

    @property
    def chosen(self) -> dict[str, object]:
        return {field: box.currentData() for field, box in self.boxes.items()}

    def offer(self, cases: Sequence[Case], *, keep: bool) -> None:
        """The values that these cases have. With `keep`, choices that still apply stay."""
        for field, box in self.boxes.items():
            found = sorted({getattr(case, field) for case in cases} - {None}, key=str.casefold)
            values = [*_FIXED_VALUES.get(field, ()), *found]
            options = {value: str(value) or _WHEN_EMPTY[field] for value in values}
            box.offer({None: f"Any {_FILTERS[field]}", **options}, box.currentData() if keep else None)
            longest = max(options.values(), key=len, default="")
            box.view().setMinimumWidth(min(420, self.fontMetrics().horizontalAdvance(longest) + 44))


class ErrorQueue(QWidget):
    """`reveal` brings this page to the front."""

    def __init__(self, state: ReviewState, reveal: Callable[[], None]) -> None:
        super().__init__()
        self._state, self._session, self._reveal = state, state.session, reveal
        # Cases that a picture or a comparison led to, in place of all the errors.
        self._picked: Sequence[Case] | None = None
        self.case: Case | None = None
        # Notes typed before their verdict.
        self._drafts: dict[CaseKey, str] = {}
        self.filters, self.detail = CaseFilters(), CaseDetail(self._session)
        self.grid = Listing("Errors", COLUMNS, self._cells)
        self.unjudged, self.count = QCheckBox("Hide judged"), label(look="muted")
        self._picked_title = ShortenedLabel()
        back = Button("Back to all errors", lambda: self.show_cases("", None), look="flat")
        self.banner = frame(row(self._picked_title, back, margins=(12, 1, 2, 1)), "banner")
        self.banner.hide()
        sides = splitter(self.grid, self.detail, (700, 430))
        top = row(self.filters, self.unjudged, self.count, spacing=12, grow=self.filters)
        self.setLayout(column(self.banner, top, sides, spacing=6, grow=sides))
        self.setFocusProxy(self.grid)

        self._session.actions.bind(
            {
                "review.next": partial(self.step, 1),
                "review.previous": partial(self.step, -1),
                "review.replay": self.play,
                "review.annotate": self._annotate,
                "review.note": self.detail.note.setFocus,
                **{f"review.{each}": partial(self.judge, each) for each in Judgement},
            }
        )
        self.filters.changed.connect(self._fill)
        self.unjudged.toggled.connect(self._fill)
        self.grid.selectionModel().selectionChanged.connect(self._selected)
        self.grid.doubleClicked.connect(self.play)
        self.detail.note.returnPressed.connect(self.grid.setFocus)
        self.detail.note.editingFinished.connect(self._save_note)
        self._session.leaving.connect(self._save_note)
        self._session.reverted.connect(self._show_reverted)
        self._session.actions.keys_changed.connect(partial(self._refresh, keep_note=True))
        state.arrived.connect(self._arrived)
        state.picked.connect(self.show_cases)
        state.verdicts_changed.connect(self._refresh)

    @property
    def cases(self) -> Sequence[Case]:
        return self.grid.items

    def show_cases(self, title: str, cases: Sequence[Case] | None) -> None:
        self._picked, self.case = cases, None
        self._picked_title.setText(title)
        self.banner.setVisible(cases is not None)
        self.filters.offer(self._state.errors if cases is None else cases, keep=False)
        self._fill()
        self._reveal()
        self.grid.setFocus()

    def step(self, direction: int) -> None:
        """Forwards, play the next case that has no verdict. Backwards, the one before, whatever it has."""
        self._reveal()
        self.grid.setFocus()
        at, cases, verdicts = self.grid.row if self.case else -1, self.cases, self._state.verdicts
        if direction > 0:
            order = (*range(at + 1, len(cases)), *range(at))
            at = next((index for index in order if not cases[index].verdict_in(verdicts)), -1)
        else:
            at -= 1
        if at < 0:
            self._session.said.emit("No other error here lacks a verdict" if direction > 0 else "This is the first")
            return
        self.grid.selectRow(at)
        self.play()

    def play(self) -> None:
        if (case := self.case) and self._open(case):
            if case.is_boundary:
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

    def _cells(self, case: Case) -> tuple[str, ...]:
        is_choice = case.error in (ErrorType.WRONG_ROLE, ErrorType.WRONG_CODE)
        error = f"{case.label} → {case.predicted or 'other'}" if is_choice else case.error
        verdict = case.verdict_in(self._state.verdicts)
        judged = VERDICTS[verdict.judgement] + (" ✎" if verdict.note else "") if verdict else ""
        words = case.text.strip() or f"{case.broadcast}, {clock(case.time)}"
        return (error or "right").capitalize(), f"{case.confidence:.0%}", judged, case.speaker, words

    def _arrived(self) -> None:
        if self._picked is None:
            self.filters.offer(self._state.errors, keep=True)
        self._fill()

    def _fill(self) -> None:
        cases = matching(self._state.errors if self._picked is None else self._picked, **self.filters.chosen)
        if self.unjudged.isChecked() and (verdicts := dict(self._state.verdicts)):
            cases = [case for case in cases if not case.verdict_in(verdicts)]
        at = self._row_of(self.case.key, cases) if self.case else -1
        self.case = cases[at] if at >= 0 else None
        self.grid.show_items(cases, at)
        self._refresh(keep_note=at >= 0)

    def _row_of(self, key: CaseKey | None, cases: Sequence[Case]) -> int:
        return next((index for index, case in enumerate(cases) if case.key == key), -1)

    def _show_reverted(self, reversal: Reversal[Tab]) -> None:
        if (at := self._row_of(judged_in(reversal.editor, reversal.step.change), self.cases)) >= 0:
            self.grid.selectRow(at)

    def _selected(self) -> None:
        if (case := self.grid.item) and case is not self.case:
            self.case = case
            if self._session.playback.owner == _OWNER:
                self._session.playback.stop()
            self._open(case)
            self._refresh()

    def _open(self, case: Case) -> bool:
        session = self._session
        if not (session.open(case.broadcast) and session.editor):
            return False
        if (at := row_of(session.editor, case)) is not None and at != session.row:
            session.select(at)
        return True

    def _refresh(self, *, keep_note: bool = False) -> None:
        verdicts = dict(self._state.verdicts)
        judged = sum(case.verdict_in(verdicts) is not None for case in self.cases) if verdicts else 0
        listed = plural(len(self.cases), "error" if self._picked is None else "turn")
        self.count.setText(f"{listed} · {judged:,} judged")
        verdict = self.case.verdict_in(verdicts) if self.case else None
        self.detail.show_case(self.case, verdict)
        if not keep_note:
            draft = self._drafts.get(self.case.key, "") if self.case else ""
            self.detail.note.setText(verdict.note if verdict else draft)
        self.grid.viewport().update()

    def _record(self, judgement: Judgement) -> None:
        case, session = self.case, self._session
        if case and case.error and self._open(case) and session.editor:
            try:
                self._drafts[case.key] = self.detail.note.text()
                session.apply(judge(session.editor, case, judgement, self._drafts[case.key]))
            except NewsdeskError as error:
                session.said.emit(str(error))
        self._refresh()

    def _save_note(self) -> None:
        if self.case and self.detail.note.isModified():
            self.detail.note.setModified(False)
            if verdict := self.case.verdict_in(self._state.verdicts):
                self._record(verdict.judgement)
            else:
                self._drafts[self.case.key] = self.detail.note.text()
                self._session.said.emit("The note will be saved with your verdict")

    def _annotate(self) -> None:
        if self.case and self._open(self.case):
            self._session.show_tab(Tab.ANNOTATE)
