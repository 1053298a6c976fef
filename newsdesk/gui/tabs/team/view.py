"""The queue of disagreements, under the figures."""

from collections import Counter
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QInputDialog

from newsdesk.core.broadcast import Label
from newsdesk.core.span import Span, clock
from newsdesk.gui.actions.table import SETTLE_ACTIONS
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import STRETCH, Choice, column, label, row, timer
from newsdesk.gui.state.jobs import JobSlot, Lane
from newsdesk.gui.state.project_edit import ProjectEdit
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.tabs.passage_list import Passage, PassageList
from newsdesk.gui.tabs.team.card import Card, sides, words
from newsdesk.gui.tabs.team.scores import Scores
from newsdesk.jobs.job import Job
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.history import Reversal
from newsdesk.project.store.entries import AGREED
from newsdesk.project.team.adjudication import THE_TEAM, Disagreement, EditClash, StoryStart, TurnClash
from newsdesk.text.english import plural
from newsdesk.workflows.teams import TeamReport, agreement, heading, siding_with

# Heard before a story's start.
LEAD_IN_SECONDS = 4.0
RECOUNT_MILLISECONDS = 1000
_COLUMNS = ("Broadcast", "Time", "About", "Agreed", "Answers", "Words")
# The most that each column but the words may take, as a share of the width. The answers may take all that is left.
_WIDEST = (0.2, 0.1, 0.12, 0.16, 1.0)


class TeamView(PassageList[Disagreement]):
    def __init__(self, session: Session) -> None:
        super().__init__(session, Listing("Disagreements", dict.fromkeys(_COLUMNS, 0), _cells))
        self._disagreements: list[Disagreement] = []
        # The variables' names, as the figures have them.
        self._order: list[str] = []
        # The two values that the list is narrowed to, if any.
        self._values: tuple[Label, ...] = ()
        self._comparing = JobSlot(session.jobs, Lane.REPORT)
        # Whether the comparison under way may have missed a change.
        self._is_outdated = False
        self._recount = timer(self, RECOUNT_MILLISECONDS, self.refresh_if_shown)
        actions = session.actions
        self.scores, self.card, self.count = Scores(actions), Card(actions), label(look="heading")
        self.about, self._open_only = Choice("Disagreements about", {"": "Everything"}), QCheckBox("Only the unsettled")
        self.about.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        actions.bind({"team.next": self._next, "team.replay": self.play, "team.open": self.open_in_annotate})
        actions.bind({"team.other": self._ask_for_another, "team.about": self._step_variable, "team.side": self._side})
        actions.bind({name: partial(self._take_side, number) for number, name in enumerate(SETTLE_ACTIONS)})
        above = row(self.count, STRETCH, self._open_only, self.about)
        self.setLayout(column(self.scores, above, self.listing, self.card, grow=self.listing))
        self.setFocusProxy(self.listing)
        self._open_only.toggled.connect(lambda: self._list())
        self.about.activated.connect(lambda: self._narrow(self.about.currentData()))
        self.scores.chosen.connect(self._narrow)
        clicks = self.scores.table.clicked, self.scores.confusions.clicked, self.scores.set_aside.clicked
        self.scores.set_aside.toggled.connect(self.refresh)
        # The keys that settle are the list's, so it takes the keyboard back.
        for clicked in (*clicks, self._open_only.clicked, self.about.activated, self.scores.group.activated):
            clicked.connect(lambda: self.listing.setFocus())
        self.listing.row_changed.connect(self._show_current)
        actions.keys_changed.connect(self._show_current)
        session.reverted.connect(self._follow_undo)
        session.codebook_changed.connect(self.refresh_if_shown)
        self._show_current()

    def passage(self, item: Disagreement) -> Passage:
        """Of a speaker's or a story's turns, the first unbroken stretch."""
        start, end = item.turn.start, item.turn.end
        for turn in item.turns[1:]:
            end = max(end, turn.end) if turn.start - end < LEAD_IN_SECONDS else end
        lead_in = LEAD_IN_SECONDS if isinstance(item, StoryStart) else 0
        return Passage(item.broadcast, item.turn.id, Span(max(0, start - lead_in), end))

    def refresh(self) -> None:
        """One comparison at a time, since cancelling it would cost the worker all that it has compared."""
        if self._comparing.busy:
            self._is_outdated = True
            self._recount.start()
            return
        self._is_outdated = False
        job = Job(agreement, self.session.project, set_aside=self.scores.set_aside.isChecked())
        self._comparing.submit(job, lambda report: None if self._is_outdated else self.show_report(report))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.listing.fit_columns(_WIDEST)

    def show_report(self, report: TeamReport) -> None:
        self.scores.show_report(report)
        self._disagreements, self._order = [*report.disagreements, *report.clashes], list(report.variables)
        self._list()
        self.listing.fit_columns(_WIDEST)

    def _narrow(self, name: str, values: tuple[Label, ...] = ()) -> None:
        self._values = tuple(values)
        self._list(name)
        self.listing.fit_columns(_WIDEST)

    def _step_variable(self) -> None:
        self._narrow(self.about.itemData((self.about.currentIndex() + 1) % self.about.count()))

    def _list(self, about: str | None = None) -> None:
        """Stays on the current row's place if that is still listed, and else goes to the first that is unsettled."""
        name = self._offer_variables(self.about.currentData() if about is None else about)
        chosen = [
            each
            for each in self._disagreements
            if name in ("", each.kind) and {*self._values} <= {*each.answers.values()}
        ]
        items = [each for each in chosen if each.agreed is None] if self._open_only.isChecked() else chosen
        current = self.listing.item and _identity(self.listing.item)
        rows = (row for row, each in enumerate(items) if _identity(each) == current)
        first_open = next((row for row, each in enumerate(items) if each.agreed is None), 0)
        self.listing.show_items(items, next(rows, first_open))
        self.count.setText(_counts(chosen))
        self._show_current()

    def _offer_variables(self, name: str) -> str:
        """Returns the one chosen, which is none if there is no disagreement about `name`."""
        variables = {str(each.kind): each.variable for each in self._disagreements}
        waiting = Counter(each.kind for each in self._disagreements if each.agreed is None)
        order = (kind for kind in (*self._order, *variables) if kind in variables)
        options = {kind: f"{heading(variables[kind])} ({waiting[kind]:,})" for kind in order}
        if name not in variables:
            self._values = ()
        elif self._values:
            options[name] = f"{heading(variables[name])}: {' / '.join(map(variables[name].wording, self._values))}"
        self.about.offer({"": "Everything", **options}, name)
        return str(self.about.currentData())

    def _show_current(self) -> None:
        self.card.show_disagreement(self.listing.item)

    def _next(self, after: int | None = None) -> None:
        after = self.listing.row if after is None else after
        if waiting := [row for row, each in enumerate(self.listing.items) if each.agreed is None]:
            self.listing.go(next((row for row in waiting if row > after), waiting[0]))
            self.play()
        else:
            others = any(each.agreed is None for each in self._disagreements)
            self.session.said.emit("These are all settled" if others else "Every disagreement is settled")

    def _take_side(self, number: int) -> None:
        if (item := self.listing.item) and number < len(answers := list(sides(item))):
            self._settle(item, answers[number])

    def _ask_for_another(self) -> None:
        if not ((item := self.listing.item) and item.is_open_ended):
            self.session.said.emit("This can be settled only by one of the answers given")
            return
        variable, title, prompt = item.variable, "Another answer", "Agree on"
        if variable.values:
            names = [value.name for value in variable.values.values()]
            text, accepted = QInputDialog.getItem(self, title, prompt, names, editable=False)
        else:
            text, accepted = QInputDialog.getText(self, title, prompt)
        try:
            if accepted and (answer := variable.parse(text)) is not None:
                self._settle(item, answer)
        except ValueError as error:
            self.session.said.emit(str(error))

    def _side(self) -> None:
        waiting = [each for each in self.listing.items if each.agreed is None]
        if not (names := Counter(who for each in waiting for who in each.answers if who != THE_TEAM)):
            self.session.said.emit("None of those listed is unsettled")
            return
        choices = {f"{who} ({plural(count, 'answer')})": who for who, count in sorted(names.items())}
        prompt = "For every unsettled disagreement in the list, agree with"
        choice, accepted = QInputDialog.getItem(self, "Settle all listed", prompt, list(choices), editable=False)
        if accepted:
            edits = siding_with(choices[choice], waiting)
            ProjectEdit(self.session, "adjudication", AGREED).apply(edits, f"Agreed with {choices[choice]}")

    def _settle(self, item: Disagreement, answer: Label) -> None:
        at, editor = self.listing.row, self.session.editor_for(item.broadcast, AGREED)
        self.session.apply(item.settled(answer, editor.entries), editor)
        self._take_in(editor, item.turn.id)
        # Where settled rows are hidden, the next has moved up into this one's place.
        self._next(at - 1 if self._open_only.isChecked() else at)

    def _follow_undo(self, reversal: Reversal[Tab]) -> None:
        if reversal.editor.annotator == AGREED and (edit := reversal.step.change.edit):
            changed = self._take_in(reversal.editor, edit.turn)
            if changed and changed[0] not in self.listing.items:
                self._narrow("")
            rows = (row for row, each in enumerate(self.listing.items) if each in changed)
            self.listing.go(next(rows, self.listing.row))

    def _take_in(self, agreed: AnnotationEditor, turn_id: str | None) -> list[Disagreement]:
        """Show what is now agreed about that turn, and return the disagreements that this changed."""
        changed = []
        for number, each in enumerate(self._disagreements):
            if (each.broadcast, each.turn.id) == (agreed.id, turn_id) and (new := each.given(agreed.entries)) != each:
                self._disagreements[number] = new
                changed.append(new)
        self._list()
        self._is_outdated = True
        self._recount.start()
        return changed


def _identity(item: Disagreement) -> object:
    return item.broadcast, item.turn.id, item.kind


def _counts(items: list[Disagreement]) -> str:
    labels = [each for each in items if not isinstance(each, EditClash)]
    clashes = sum(each.agreed is None for each in items if isinstance(each, EditClash))
    waiting, ties = sum(each.agreed is None for each in labels), sum(each.is_tied for each in labels)
    counts = (
        labels and f"{waiting:,} of {plural(len(labels), 'disagreement')} to settle",
        ties and f"{plural(ties, 'tie')} unsettled",
        clashes and plural(clashes, "conflicting edit"),
    )
    return " · ".join(str(each) for each in counts if each) or ("All settled" if items else "No disagreements")


def _cells(item: Disagreement) -> tuple[str, ...]:
    agreed, answers = item.variable.wording(item.agreed), " · ".join(sides(item).values())
    if isinstance(item, TurnClash) and agreed:
        agreed = ", ".join(who for who, answer in item.answers.items() if answer == item.agreed)
    return item.broadcast, clock(item.turn.start), heading(item.variable), agreed, answers, words(item)
