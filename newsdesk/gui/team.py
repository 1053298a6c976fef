"""Team: how far the annotators agree, and a queue in which to settle where they differ."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from newsdesk.core.broadcast import Kind, Label, label_wording
from newsdesk.core.span import Span, clock
from newsdesk.gui.actions import Spec
from newsdesk.gui.annotate.transport import ONE_TURN
from newsdesk.gui.listing import Listing
from newsdesk.gui.session import Session
from newsdesk.gui.widgets import STRETCH, Button, column, frame, label, row
from newsdesk.project.consensus import AGREED
from newsdesk.workflows.teams import Disagreement, TeamReport, settlement

# The most answers that can differ: one for each role.
CHOICES = 3
LEAD_IN_SECONDS = 4.0
_KINDS = {Kind.SUMMARY: "Summary", Kind.ROLE: "Role", Kind.TOPIC: "Story start"}


class TeamView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.disagreements: list[Disagreement] = []
        self._shown: list[int] = []
        self._grid, self.count = QGridLayout(), label(look="heading")
        self._grid.setHorizontalSpacing(28)
        self.queue = Listing(
            "Disagreements", {"Broadcast": 170, "Time": 64, "Label": 90, "Answers": 290, "Agreed": 110, "Words": 0}
        )
        self._open_only = QCheckBox("Only those not yet settled")
        self._open_only.toggled.connect(self._list)
        self._words = label(wrap=True)
        self._choices = [Button("Answer", partial(self._settle, number)) for number in range(CHOICES)]
        for number in range(CHOICES):
            session.actions.add(
                Spec(
                    f"team.settle.{number + 1}", f"Agree on answer {number + 1}", str(number + 1), "Team/settle", "team"
                ),
                partial(self._settle, number),
            )
        session.actions.add(Spec("team.next", "Next unsettled disagreement", "N", "Team/go", "team"), self._next)
        session.actions.add(Spec("team.replay", "Replay it", "Tab", "Team/go", "team"), self._play)
        session.actions.add(Spec("team.open", "Open it in Annotate", "Return", "Team/go", "team"), self._open)
        merge = Button("Merge a copy…", session.actions["project.merge"].trigger)
        scores = frame(
            column(
                row(label("Agreement", "heading"), STRETCH, merge), row(self._grid, STRETCH), margins=(14, 10, 14, 12)
            ),
            "card",
        )
        replay = Button("Replay", self._play, picture="play", tip=session.actions.tip("team.replay"))
        self._current = frame(
            column(self._words, row(replay, *self._choices, STRETCH), margins=(14, 10, 14, 10)), "card"
        )
        layout = column(scores, row(self.count, STRETCH, self._open_only), self.queue, self._current)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.queue)
        self.queue.row_changed.connect(self._show_current)
        self.queue.row_chosen.connect(self._play)
        self.queue.doubleClicked.connect(self._open)
        session.broadcasts_changed.connect(self._compare)
        session.reverted.connect(self._compare)
        self._show_current()

    def toggle_play(self) -> None:
        self._session.playback.pause() if self._session.playback.playing else self._play()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._compare()

    def _compare(self) -> None:
        if not self.isVisible():
            return
        self._session.saver.flush()
        self.count.setText("Comparing…")
        self._session.jobs.start(
            "newsdesk.workflows.teams:agreement", self._session.project, lane="files", on_done=self._show_report
        )

    def _show_report(self, report: TeamReport) -> None:
        while (item := self._grid.takeAt(0)) and (old := item.widget()):
            old.deleteLater()
        lines = [("Annotators", *report.HEADINGS), *((name, *scores.figures()) for name, scores in report.rows())]
        if not report.pairs:
            lines = [
                ("No broadcast has labels from two annotators yet. Change annotator, or merge a colleague's copy.",)
            ]
        for down, cells in enumerate(lines if len(lines) <= 5 else [*lines[:4], lines[-1]]):
            for across, text in enumerate(cells):
                self._grid.addWidget(label(text, "" if down else "muted"), down, across)
        self.disagreements = list(report.disagreements)
        self._list()
        self.queue.go(
            next((at for at, number in enumerate(self._shown) if self.disagreements[number].agreed is None), 0)
        )

    def _list(self) -> None:
        unsettled = [number for number, each in enumerate(self.disagreements) if each.agreed is None]
        self._shown = unsettled if self._open_only.isChecked() else list(range(len(self.disagreements)))
        self.count.setText(
            f"{len(unsettled)} of {len(self.disagreements)} disagreements to settle"
            if self.disagreements
            else "No disagreements"
        )
        self.queue.show_rows(len(self._shown), lambda at: _cells(self.disagreements[self._shown[at]]))
        self._show_current()

    @property
    def _disagreement(self) -> Disagreement | None:
        return self.disagreements[self._shown[self.queue.row]] if 0 <= self.queue.row < len(self._shown) else None

    def _show_current(self) -> None:
        current = self._disagreement
        self._current.setVisible(current is not None)
        if current:
            text = current.turn.text
            self._words.setText(
                f"{current.turn.speaker or 'Unnamed'}: {text[:420] or 'no words'}{'…' * (len(text) > 420)}"
            )
            sides = _sides(current)
            for number, button in enumerate(self._choices):
                button.setVisible(number < len(sides))
                if number < len(sides):
                    key = self._session.actions.key_text(f"team.settle.{number + 1}")
                    button.set_text(f"{_side_wording(current, *sides[number])[:60]} ({key})")

    def _play(self) -> None:
        current, session = self._disagreement, self._session
        if current and session.open(current.broadcast, current.turn.id):
            lead_in = LEAD_IN_SECONDS if current.kind is Kind.TOPIC else 0
            session.playback.play_spans([Span(max(0, current.turn.start - lead_in), current.turn.end)], ONE_TURN)

    def _open(self) -> None:
        if (current := self._disagreement) and self._session.open(current.broadcast, current.turn.id):
            self._session.tab_wanted.emit("annotate")

    def _next(self, after: int | None = None) -> None:
        after = self.queue.row if after is None else after
        waiting = [at for at, number in enumerate(self._shown) if self.disagreements[number].agreed is None]
        if waiting:
            self.queue.go(next((at for at in waiting if at > after), waiting[0]))
            self._play()
        else:
            self._session.said.emit("Every disagreement is settled")

    def _settle(self, number: int) -> None:
        current, session = self._disagreement, self._session
        if not current or number >= len(sides := _sides(current)):
            return
        (answer, annotators), at = sides[number], self.queue.row
        session.apply(settlement(session.project, current, annotators[0]), session.desk_for(current.broadcast, AGREED))
        self._put(replace(current, agreed=answer))
        self._next(at - self._open_only.isChecked())

    def _put(self, new: Disagreement) -> Disagreement:
        """Put it in place of its earlier state, which is returned."""
        for number, old in enumerate(self.disagreements):
            if (old.broadcast, old.turn.id, old.kind) == (new.broadcast, new.turn.id, new.kind):
                self.disagreements[number] = new
                self._list()
                return old
        return new


def _sides(disagreement: Disagreement) -> list[tuple[Label, list[str]]]:
    """Each answer given, with who gave it."""
    answers = disagreement.answers
    return [(answer, [who for who in answers if answers[who] == answer]) for answer in dict.fromkeys(answers.values())]


def _answer_wording(disagreement: Disagreement, answer: Label | None) -> str:
    if disagreement.kind is Kind.TOPIC and answer is not None:
        return "new story" if answer else "same story"
    return label_wording(answer)


def _side_wording(disagreement: Disagreement, answer: Label, annotators: list[str]) -> str:
    return f"{', '.join(annotators)}: {_answer_wording(disagreement, answer)}"


def _cells(each: Disagreement) -> tuple[str, ...]:
    answers = " · ".join(_side_wording(each, *side) for side in _sides(each))
    return (
        each.broadcast,
        clock(each.turn.start),
        _KINDS[each.kind],
        answers,
        _answer_wording(each, each.agreed),
        each.turn.text,
    )
