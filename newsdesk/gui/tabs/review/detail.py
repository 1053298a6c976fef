"""One case in full: the label, the prediction with its reasons, the words around it, and the verdict."""

from collections.abc import Sequence
from html import escape

from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QTextEdit

from newsdesk.core.span import clock
from newsdesk.core.verdict import Judgement, Verdict
from newsdesk.evaluation.errors.cases import Case, wording
from newsdesk.gui.kit.widgets import STRETCH, Button, ShortenedLabel, column, label, named, row, tooltip
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.monitor import Monitor
from newsdesk.gui.tabs.review.case_text import passages, sides
from newsdesk.gui.tabs.review.explainer import Explainer
from newsdesk.text.english import capitalised

VERDICTS = {judgement: wording(judgement).capitalize() for judgement in Judgement}


def verdict_name(judgement: Judgement, case: Case | None) -> str:
    return VERDICTS[judgement].replace("Label", "Listener") if case and case.is_listeners else VERDICTS[judgement]


class CaseDetail(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, actions = session, session.actions
        self._case: Case | None = None
        self._explainer = Explainer(session)
        self._explainer.explained.connect(self._explained)
        # While it is ticked, a verdict covers the speaker's turns, as it does with Shift.
        self.for_speaker = QCheckBox()
        self.heading, self._where = label(look="heading"), ShortenedLabel(look="muted")
        self.words = named(QTextEdit(readOnly=True), "The label, the prediction and the words around them")
        self.words.setProperty("look", "flat")
        self.words.document().setDocumentMargin(0)
        self.note = named(QLineEdit(), "Note on the verdict")
        self.buttons = {each: Button(slot=actions[f"review.{each}"].trigger) for each in Judgement}
        for judgement, button in self.buttons.items():
            button.setCheckable(True)
            button.setAccessibleName(VERDICTS[judgement])
        tools = [
            actions.button(name, picture=picture, look="flat")
            for name, picture in (("review.replay", "play"), ("review.annotate", "edit"), ("review.next", "next"))
        ]
        top = row(self.heading, STRETCH, *tools, spacing=0)
        verdicts = row(*self.buttons.values(), spacing=6)
        self.setProperty("look", "card")
        self.monitor = Monitor(session, (0.18, 0.4))
        parts = self.monitor, top, self._where, 4, self.words, 4, self.note, 4, self.for_speaker, 2, verdicts
        self.setLayout(column(*parts, spacing=2, margins=(12, 8, 12, 10)))

    def show_case(
        self, case: Case | None, verdict: Verdict | None, same: Sequence[Case], following: Case | None
    ) -> None:
        """`same` are the errors that one verdict for its speaker would cover, and `following` is the next to come."""
        self._offer_for_speaker(case, same)
        self._case, keys = case, self._session.actions.key_text
        for judgement, button in self.buttons.items():
            button.setText(f"{verdict_name(judgement, case)}  {keys(f'review.{judgement}')}".strip())
            button.setChecked(verdict is not None and verdict.judgement == judgement)
            button.setEnabled(bool(case and case.error))
        self.note.setEnabled(bool(case and case.error))
        self.note.setPlaceholderText(f"Add a note, if you like ({keys('review.note')})")
        if case is None:
            self.heading.setText("No error chosen")
            self._where.setText("")
            self.words.setPlainText(
                f"Press {keys('review.next')} to go through the errors, the most confident first.\n\n"
                "Each plays in its context. Say whether the model or the label is wrong: a wrong label is corrected "
                f"at once, and {keys('undo')} takes that back.\n\n"
                f"{keys('review.next_group')} narrows the list to the next slice above it, and {keys('review.group')} "
                "groups the errors by speaker, story or any variable."
            )
            return
        self.heading.setText(capitalised(case.heading))
        seconds = sum(span.duration for span in case.spans) or case.end - case.start
        self._where.setText(f"{case.broadcast} · {clock(case.time)} · {seconds:.0f} s")
        self._explainer.want(case, *filter(None, [following]))
        self._show_words(case)

    def _offer_for_speaker(self, case: Case | None, same: Sequence[Case]) -> None:
        broadcasts = len({each.broadcast for each in same})
        where = f", in {broadcasts:,} broadcasts" * (broadcasts > 1)
        keys = self._session.actions.key_text
        self.for_speaker.setText(f"All {len(same):,} such turns of this speaker{where}")
        shifted = ", ".join(keys(f"review.{each}.speaker") for each in Judgement)
        self.for_speaker.setToolTip(tooltip(f"{shifted}\nA corrected role changes in the speaker's other turns too"))
        self.for_speaker.setChecked(self.for_speaker.isChecked() and case == self._case)
        self.for_speaker.setVisible(len(same) > 1)

    def _show_words(self, case: Case) -> None:
        if case != self._case:
            return
        editor, explanation = self._session.editor, self._explainer.of(case)
        at = case.row_in(editor.index) if editor and editor.id == case.broadcast else None
        words = explanation.words if explanation else ()
        context = passages(editor, at, case, words) if editor and at is not None else f"<p>{escape(case.text)}</p>"
        self.words.setHtml(sides(case, explanation) + context)

    def _explained(self, case: Case) -> None:
        bar = self.words.verticalScrollBar()
        scrolled = bar.value()
        self._show_words(case)
        bar.setValue(scrolled)
