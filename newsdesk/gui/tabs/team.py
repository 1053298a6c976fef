"""Team: how far the annotators agree, and a queue in which to settle where they differ."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox

from newsdesk.core.broadcast import Label
from newsdesk.core.span import Span, clock
from newsdesk.core.variables import VARIABLES, Unit
from newsdesk.gui.actions.table import SETTLE_ACTIONS
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import STRETCH, column, frame, label, row, timer
from newsdesk.gui.state.jobs import JobSlot, Lane
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.tabs.passage_list import Passage, PassageList
from newsdesk.jobs.job import Job
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.history import Reversal
from newsdesk.project.editing.three_way import Conflict
from newsdesk.project.store.entries import AGREED
from newsdesk.text.english import plural
from newsdesk.workflows.teams import Disagreement, TeamReport, agreed_answer, agreement, settlement

# Heard before a story's start.
LEAD_IN_SECONDS = 4.0
MOST_SCORE_ROWS = 4
RECOUNT_MILLISECONDS = 1000
_MOST_CHARACTERS = 420
_COLUMNS = {"Broadcast": 170, "Time": 64, "Label": 120, "Answers": 290, "Agreed": 140, "Words": 0}
_CONFLICT_ADVICE = "To settle it, correct the turns in Annotate and choose “Make my turns the team's”."


class TeamView(PassageList[Disagreement | Conflict]):
    def __init__(self, session: Session) -> None:
        super().__init__(session, Listing("Disagreements", _COLUMNS, _cells))
        self._disagreements: list[Disagreement] = []
        self._conflicts: tuple[Conflict, ...] = ()
        self._comparing = JobSlot(session.jobs, Lane.REPORT)
        self._ties = 0
        self._recount = timer(self, RECOUNT_MILLISECONDS, self.refresh_if_shown)
        self.count, self._words = label(look="heading"), label(wrap=True)
        self._scores = row(spacing=28)
        self._open_only = QCheckBox("Only those not yet settled")
        actions = session.actions
        actions.bind({"team.next": self._next, "team.replay": self.play, "team.open": self.open_in_annotate})
        actions.bind({name: partial(self._settle, number) for number, name in enumerate(SETTLE_ACTIONS)})
        self._choices = {name: actions.button(name, "Answer") for name in SETTLE_ACTIONS}
        heading = row(label("Agreement", "heading"), STRETCH, actions.button("project.merge", "Merge a copy…"))
        scores = frame(column(heading, row(self._scores, STRETCH), margins=(14, 10, 14, 12)), "card")
        buttons = row(actions.button("team.replay", "Replay", picture="play"), *self._choices.values(), STRETCH)
        self._card = frame(column(self._words, buttons, margins=(14, 10, 14, 10)), "card")
        above = row(self.count, STRETCH, self._open_only)
        self.setLayout(column(scores, above, self.listing, self._card, grow=self.listing))
        self.setFocusProxy(self.listing)
        self._open_only.toggled.connect(self._list)
        self.listing.row_changed.connect(self._show_current)
        actions.keys_changed.connect(self._show_current)
        session.reverted.connect(self._follow_undo)
        self._show_current()

    def passage(self, item: Disagreement | Conflict) -> Passage:
        if isinstance(item, Conflict):
            return Passage(item.broadcast, "", item)
        lead_in = LEAD_IN_SECONDS if _is_boundary(item) else 0
        return Passage(item.broadcast, item.turn.id, Span(max(0, item.turn.start - lead_in), item.turn.end))

    def refresh(self) -> None:
        self.count.setText(self.count.text() or "Comparing…")
        self._comparing.submit(Job(agreement, self.session.project), self._show_report)

    def _show_report(self, report: TeamReport) -> None:
        while (item := self._scores.takeAt(0)) and (old := item.widget()):
            old.deleteLater()
        rows = [(name, *scores.figures()) for name, scores in report.rows()]
        # The last row is that of all pairs.
        rows = rows[:-1][: MOST_SCORE_ROWS - 1] + rows[-1:]
        for heading, *figures in zip(("Annotators", *report.HEADINGS), *rows, strict=True) if rows else ():
            self._scores.addWidget(frame(column(label(heading, "muted"), *map(label, figures))))
        if not rows:
            advice = "No broadcast has labels from two annotators yet. Change annotator, or merge a colleague's copy."
            self._scores.addWidget(label(advice, "muted"))
        self._disagreements, self._conflicts, self._ties = list(report.disagreements), report.conflicts, report.ties
        self._list()

    def _list(self) -> None:
        """Stays on the current row's place if that is still listed, and else goes to the first that is unsettled."""
        unsettled = list(filter(_is_open, self._disagreements))
        items: list[Disagreement | Conflict] = [
            *(unsettled if self._open_only.isChecked() else self._disagreements),
            *self._conflicts,
        ]
        current = self.listing.item and _identity(self.listing.item)
        rows = (row for row, each in enumerate(items) if _identity(each) == current)
        self.listing.show_items(items, next(rows, next((row for row, each in enumerate(items) if _is_open(each)), 0)))
        total = len(self._disagreements)
        counts = [f"{len(unsettled)} of {plural(total, 'disagreement')} to settle" if total else "No disagreements"]
        if self._ties:
            counts.append(f"{plural(self._ties, 'tie')} unsettled")
        if self._conflicts:
            counts.append(plural(len(self._conflicts), "conflicting edit"))
        self.count.setText(" · ".join(counts))
        self._show_current()

    def _show_current(self) -> None:
        current, answers = self.listing.item, []
        self._card.setVisible(current is not None)
        if isinstance(current, Conflict):
            self._words.setText(f"{_shortened(current.text)}\n{_CONFLICT_ADVICE}")
        elif current:
            self._words.setText(f"{current.turn.speaker or 'Unnamed'}: {_shortened(current.turn.text) or 'no words'}")
            answers = _side_wordings(current)
        for number, (name, button) in enumerate(self._choices.items()):
            button.setVisible(number < len(answers))
            if number < len(answers):
                button.set_text(f"{answers[number][:60]} ({self.session.actions.key_text(name)})")

    def _next(self, after: int | None = None) -> None:
        after = self.listing.row if after is None else after
        if waiting := [row for row, each in enumerate(self.listing.items) if _is_open(each)]:
            self.listing.go(next((row for row in waiting if row > after), waiting[0]))
            self.play()
        else:
            self.session.said.emit("Every disagreement is settled")

    def _settle(self, number: int) -> None:
        current, at = self.listing.item, self.listing.row
        if isinstance(current, Disagreement) and number < len(sides := list(_sides(current).values())):
            editor = self.session.editor_for(current.broadcast, AGREED)
            edit = settlement(current, sides[number][0])
            self.session.apply(edit, editor)
            self._take_in(editor, edit.turn)
            # Where settled rows are hidden, the next has moved up into this one's place.
            self._next(at - 1 if self._open_only.isChecked() else at)

    def _follow_undo(self, reversal: Reversal[Tab]) -> None:
        if reversal.editor.annotator == AGREED and (edit := reversal.step.change.edit):
            changed = self._take_in(reversal.editor, edit.turn)
            rows = (row for row, each in enumerate(self.listing.items) if each in changed)
            self.listing.go(next(rows, self.listing.row))

    def _take_in(self, agreed: AnnotationEditor, turn_id: str | None) -> list[Disagreement]:
        """Show what is now agreed about that turn, and return the disagreements that this changed."""
        changed = []
        for number, each in enumerate(self._disagreements):
            is_there = (each.broadcast, each.turn.id) == (agreed.id, turn_id)
            if is_there and (answer := agreed_answer(each, agreed.entries)) != each.agreed:
                self._disagreements[number] = replace(each, agreed=answer)
                changed.append(self._disagreements[number])
        self._list()
        # A comparison under way may have read the files before this edit.
        self._comparing.cancel()
        self._recount.start()
        return changed


def _identity(item: Disagreement | Conflict) -> object:
    return item if isinstance(item, Conflict) else (item.broadcast, item.turn.id, item.kind)


def _is_open(item: Disagreement | Conflict) -> bool:
    return isinstance(item, Disagreement) and item.agreed is None


def _is_boundary(disagreement: Disagreement) -> bool:
    return VARIABLES[disagreement.kind].unit is Unit.STORY


def _shortened(text: str) -> str:
    return f"{text[:_MOST_CHARACTERS]}…" if len(text) > _MOST_CHARACTERS else text


def _sides(disagreement: Disagreement) -> dict[Label, list[str]]:
    """Each answer given, with who gave it."""
    answers = disagreement.answers
    return {answer: [who for who in answers if answers[who] == answer] for answer in answers.values()}


def _wording(disagreement: Disagreement, answer: Label | None) -> str:
    if _is_boundary(disagreement) and answer is not None:
        return "new story" if answer else "same story"
    return VARIABLES[disagreement.kind].wording(answer)


def _side_wordings(disagreement: Disagreement) -> list[str]:
    return [f"{', '.join(who)}: {_wording(disagreement, answer)}" for answer, who in _sides(disagreement).items()]


def _cells(item: Disagreement | Conflict) -> tuple[str, ...]:
    if isinstance(item, Conflict):
        return item.broadcast, clock(item.start), "Edit", "in conflict", "", item.text
    noun = "Story start" if _is_boundary(item) else VARIABLES[item.kind].noun.capitalize()
    answers = " · ".join(_side_wordings(item))
    return item.broadcast, clock(item.turn.start), noun, answers, _wording(item, item.agreed), item.turn.text
