"""The error queue: a filtered list, the chosen case beside it, and the keys that play and judge."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QWidget

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import Span, clock
from newsdesk.core.verdict import Judgement
from newsdesk.evaluation.errors.cases import Case, CaseKey, ErrorType
from newsdesk.evaluation.errors.worklist import Worklist
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import (
    STRETCH,
    Button,
    Choice,
    ShortenedLabel,
    column,
    frame,
    label,
    row,
    splitter,
)
from newsdesk.gui.state.project_edit import ProjectEdit
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.tabs.review.detail import CaseDetail, verdict_name
from newsdesk.gui.tabs.review.filters import CaseFilters
from newsdesk.gui.tabs.review.groups import GroupList
from newsdesk.gui.tabs.review.state import ReviewState
from newsdesk.project.editing.history import Reversal
from newsdesk.text.english import capitalised, plural
from newsdesk.workflows.learning import verdicts

COLUMNS = {"Error": 172, "Sure": 54, "Verdict": 112, "Speaker": 124, "Words": 40}
# Seconds heard before and after a turn, and either side of a story's start.
LEAD_IN, LEAD_OUT, AROUND_BOUNDARY = 3.0, 2.0, 8.0
_OWNER = "review"


class ErrorQueue(QWidget):
    """`reveal` brings this page to the front."""

    def __init__(self, state: ReviewState, reveal: Callable[[], None]) -> None:
        super().__init__()
        self._state, self._session, self._reveal = state, state.session, reveal
        self._work = Worklist()
        self.case: Case | None = None
        # Notes typed before their verdict.
        self._drafts: dict[CaseKey, str] = {}
        # The errors whose verdict a worker is saving.
        self._saving: set[CaseKey] = set()
        self.filters, self.groups, self.detail = CaseFilters(), GroupList(), CaseDetail(self._session)
        self.grid, self.order = Listing("Errors", COLUMNS, self._cells), Choice("Order of the errors", {})
        self.unjudged, self.count = QCheckBox("Hide judged"), label(look="muted")
        self._picked_title = ShortenedLabel()
        self._lay_out()

        self._session.actions.bind(
            {
                "review.next": partial(self.step, 1),
                "review.previous": partial(self.step, -1),
                "review.next_group": partial(self._step_group, 1),
                "review.previous_group": partial(self._step_group, -1),
                "review.group": partial(self._go_to, self.groups.by),
                "review.group_order": partial(self._go_to, self.groups.order),
                "review.sort": partial(self._go_to, self.order),
                "review.unjudged": self.unjudged.toggle,
                "review.replay": self.play,
                "review.annotate": self._annotate,
                "review.note": self.detail.note.setFocus,
                **{f"review.{each}": partial(self.judge, each) for each in Judgement},
                **{f"review.{each}.speaker": partial(self.judge, each, for_speaker=True) for each in Judgement},
            }
        )
        self.filters.changed.connect(self._regroup)
        for signal in (self.groups.changed, self.order.currentIndexChanged, self.unjudged.toggled):
            signal.connect(self._fill)
        self.grid.selectionModel().selectionChanged.connect(self._selected)
        self.grid.doubleClicked.connect(self.play)
        self.detail.note.returnPressed.connect(self.grid.setFocus)
        self.detail.note.editingFinished.connect(self._save_note)
        self._session.leaving.connect(self._save_note)
        self._session.reverted.connect(self._show_reverted)
        self._session.actions.keys_changed.connect(partial(self._refresh, keep_note=True))
        state.arrived.connect(self._arrived)
        state.picked.connect(self.show_cases)
        state.verdicts_changed.connect(self._follow_verdicts)

    @property
    def cases(self) -> Sequence[Case]:
        return self.grid.items

    def show_cases(self, title: str, cases: Sequence[Case] | None) -> None:
        self.case = None
        self._picked_title.setText(title)
        self.banner.setVisible(cases is not None)
        self._take(Worklist(self._state.cases, self._state.index) if cases is None else Worklist(cases, picked=True))
        self._reveal()
        self.grid.setFocus()

    def step(self, direction: int) -> None:
        """Forwards, play the next case that has no verdict. Backwards, the one before, whatever it has."""
        self._reveal()
        self.grid.setFocus()
        at = self._next_row() if direction > 0 else self.grid.row - 1 if self.case else -1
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
            self._session.playback.play_spans(case.spans or [Span(max(0.0, start), end)], _OWNER)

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

    def judge(self, judgement: Judgement, *, for_speaker: bool = False) -> None:
        if self.isVisible():
            self._record(judgement, for_speaker=for_speaker or self.detail.for_speaker.isChecked())

    def _lay_out(self) -> None:
        back = Button("Back to all errors", lambda: self.show_cases("", None), look="flat")
        self.banner = frame(row(self._picked_title, back, margins=(12, 1, 2, 1)), "banner")
        self.banner.hide()
        lists = splitter(self.groups, self.grid, (180, 300), handle=6)
        lists.setOrientation(Qt.Orientation.Vertical)
        for choice in (self.groups.by, self.order):
            choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            choice.setMinimumContentsLength(14)
        arranging = row(self.groups.by, self.groups.order, self.groups.lack, STRETCH, self.order, spacing=6)
        self._left = column(arranging, lists, spacing=6, grow=lists)
        sides = splitter(frame(self._left), self.detail, (700, 430))
        self.detail.monitor.reshaped.connect(self._place_picture)
        top = row(self.filters, self.unjudged, self.count, spacing=12, grow=self.filters)
        self.setLayout(column(self.banner, top, sides, spacing=6, grow=sides))
        self.setFocusProxy(self.grid)

    def _place_picture(self) -> None:
        """Enlarged, it would leave the case no room, so it goes above the list."""
        monitor = self.detail.monitor
        layout = self._left if monitor.is_large else self.detail.layout()
        if isinstance(layout, QBoxLayout) and layout.indexOf(monitor) < 0:
            layout.insertWidget(0, monitor)

    def _cells(self, case: Case) -> tuple[str, ...]:
        is_choice = case.error in (ErrorType.WRONG_ROLE, ErrorType.WRONG_CODE)
        error = f"{case.label} → {case.predicted or 'other'}" if is_choice else case.error
        verdict = case.verdict_in(self._state.verdicts)
        judged = verdict_name(verdict.judgement, case) + (" ✎" if verdict.note else "") if verdict else ""
        words = case.text.strip() or f"{case.broadcast}, {clock(case.time)}"
        sure = f"{case.confidence:.0%}" if case.confidence else ""
        return capitalised(error or "right"), sure, judged, case.speaker, words

    def _go_to(self, choice: Choice) -> None:
        self._reveal()
        if choice.isVisible():
            choice.setFocus()

    def _step_group(self, direction: int) -> None:
        self._reveal()
        self.groups.go((self.groups.row + direction) % len(self.groups.items))
        self.grid.setFocus()

    def _next_row(self) -> int:
        """That of the next case without a verdict, or -1."""
        saving = self._saving if self._session.history.is_busy else ()
        rows = self._work.awaiting(self.grid.row if self.case else -1)
        return next((at for at in rows if self.cases[at].key not in saving), -1)

    def _arrived(self) -> None:
        if self._work.is_picked:
            self._follow_verdicts(keep_note=True)
        else:
            self._take(Worklist(self._state.cases, self._state.index), keep=True)

    def _take(self, work: Worklist, *, keep: bool = False) -> None:
        self._work = work
        work.take_verdicts(self._state.verdicts)
        self.filters.offer(work.index, work.eligible, keep=keep)
        self.groups.offer(work)
        orders = {"": "Most confident first"} | {by: f"Sort by {by}" for by in work.index.groupings}
        self.order.offer(orders, self.order.currentData())
        self._regroup()

    def _follow_verdicts(self, *, keep_note: bool = False) -> None:
        self._work.take_verdicts(self._state.verdicts)
        self._refresh(keep_note=keep_note)

    def _regroup(self) -> None:
        self.groups.fill(self.filters.chosen)
        self._fill()

    def _fill(self) -> None:
        work, hides = self._work, self.unjudged.isChecked()
        work.arrange(self.filters.chosen, self.groups.chosen, by=self.order.currentData(), hide_judged=hides)
        at = work.row_of(self.case.key if self.case else None)
        self.case = work.listed[at] if at >= 0 else None
        self.grid.show_items(work.listed, at)
        self._refresh(keep_note=at >= 0)

    def _show_reverted(self, reversal: Reversal[Tab]) -> None:
        if (at := self._work.row_of(verdicts.judged_in(reversal.editor, reversal.step.change))) >= 0:
            self.grid.selectRow(at)

    def _selected(self) -> None:
        if (case := self.grid.item) and case is not self.case:
            self.case = case
            if self._session.playback.owner == _OWNER:
                self._session.playback.stop()
            if self._open(case) and not self._session.playback.playing:
                self._session.playback.place(case.time)
            self._refresh()

    def _open(self, case: Case) -> bool:
        session = self._session
        if not (session.open(case.broadcast) and session.editor):
            return False
        if (at := case.row_in(session.editor.index)) is not None and at != session.row:
            session.select(at)
        return True

    def _refresh(self, *, keep_note: bool = False) -> None:
        case, listed = self.case, plural(len(self.cases), "turn" if self._work.is_picked else "error")
        self.count.setText(f"{listed} · {self._work.judged_count:,} judged")
        verdict = case.verdict_in(self._state.verdicts) if case else None
        following = self.cases[at] if case and (at := self._next_row()) >= 0 else None
        self.detail.show_case(case, verdict, self._work.same_errors(case) if case else (), following)
        if not keep_note:
            draft = self._drafts.get(case.key, "") if case else ""
            self.detail.note.setText(verdict.note if verdict else draft)
        for listing in (self.grid, self.groups):
            listing.viewport().update()

    def _record(self, judgement: Judgement, *, for_speaker: bool = False) -> None:
        case, session = self.case, self._session
        if case and case.error and self._open(case) and session.editor:
            note = self._drafts[case.key] = self.detail.note.text()
            try:
                if for_speaker:
                    self._record_for_speaker(case, judgement, note)
                else:
                    session.apply(verdicts.judge(session.editor, case, judgement, note))
            except NewsdeskError as error:
                session.said.emit(str(error))
        self._refresh()

    def _record_for_speaker(self, case: Case, judgement: Judgement, note: str) -> None:
        session, cases = self._session, self._work.same_errors(case)
        assert session.editor
        if not cases:
            raise NewsdeskError("A verdict for a speaker covers only errors of role, summary mark or code")
        if session.history.is_busy:
            raise NewsdeskError("The last change is still being saved; try again in a moment")
        here = [each for each in cases if each.broadcast == case.broadcast]
        # Made in any case, since a correction that cannot be made is thereby refused at once.
        edit = verdicts.judge_speaker(session.editor, here, judgement, note)
        if len(here) == len(cases):
            session.apply(edit)
        else:
            self._saving = {each.key for each in cases}
            step = ProjectEdit(session, edit.title, planned=self._state.take_changes)
            step.apply(verdicts.judging_speaker(cases, judgement, note), f"One verdict for the turns of {case.speaker}")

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
