"""One case in full: the label, the prediction with its reasons, the words around it, and the verdict."""

from html import escape

from PySide6.QtWidgets import QFrame, QLineEdit, QTextEdit

from newsdesk.core.broadcast import Turn
from newsdesk.core.span import clock
from newsdesk.core.verdict import Judgement, Verdict
from newsdesk.evaluation.errors.cases import Case, wording
from newsdesk.evaluation.scoring.held_out import row_at
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.kit.widgets import STRETCH, Button, ShortenedLabel, column, label, named, row
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.monitor import Monitor
from newsdesk.transcripts.words import split_turn
from newsdesk.workflows.learning.verdicts import EDGE_SECONDS, row_of

VERDICTS = {judgement: wording(judgement).capitalize() for judgement in Judgement}
_CONTEXT_CHARACTERS = 150


class CaseDetail(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, actions = session, session.actions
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
        self.monitor = Monitor(session, (0.18, 0.3))
        parts = self.monitor, top, self._where, 4, self.words, 4, self.note, 4, verdicts
        self.setLayout(column(*parts, spacing=2, margins=(12, 8, 12, 10)))

    def show_case(self, case: Case | None, verdict: Verdict | None) -> None:
        keys = self._session.actions.key_text
        for judgement, button in self.buttons.items():
            button.setText(f"{VERDICTS[judgement]}  {keys(f'review.{judgement}')}".strip())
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
                f"at once, and {keys('undo')} takes that back."
            )
            return
        self.heading.setText(case.heading.capitalize())
        self._where.setText(f"{case.broadcast} · {clock(case.time)} · {case.end - case.start:.0f} s")
        self.words.setHtml(self._sides(case) + self._context(case))

    def _sides(self, case: Case) -> str:
        muted = f'style="color: {theme.colours.muted}"'
        titled = f" to “{case.title}”" if case.title and case.predicted else ""
        rows = {
            "Label": f"<b>{escape(case.says(case.label))}</b>",
            "Model": f"<b>{escape(case.says(case.predicted) + titled)}</b>, {case.confidence:.0%} sure",
            "Why": escape("; ".join(case.reasons)),
        }
        cells = (
            f'<tr><td width="48" {muted}>{name}</td><td>{value}</td></tr>' for name, value in rows.items() if value
        )
        return f'<table cellspacing="0" cellpadding="1">{"".join(cells)}</table>'

    def _context(self, case: Case) -> str:
        editor, colours = self._session.editor, theme.colours
        at = row_of(editor, case) if editor and editor.id == case.broadcast else None
        if editor is None or at is None:
            return f"<p>{escape(case.text)}</p>"

        def passage(turn: Turn, text: str, own: bool) -> str:
            labels = ((each, turn.label(kind)) for kind, each in editor.variables.items())
            about = " · ".join(
                each.wording(value) for each, value in labels if value is not None and value is not False
            )
            return (
                f'<p style="margin: 10px 0 0; color: {colours.text if own else colours.muted}">'
                f'<b style="color: {colours.role(turn.role if own else None)}">{escape(turn.speaker or "Speaker")}</b>'
                f'&nbsp; <span style="color: {colours.muted}">{escape(about)}</span><br>{escape(text)}</p>'
            )

        at = row_at(editor.turns, case.time) if case.is_boundary else at
        turn, before, after = editor.turns[at], editor.turns[max(0, at - 1) : at], editor.turns[at + 1 : at + 2]
        mark = ""
        if case.is_boundary:
            mark = f'<p style="margin: 10px 0 0; color: {colours.story}"><b>▸ Does the story change here?</b></p>'
            if turn.start + EDGE_SECONDS < case.time < turn.end:
                head, turn = split_turn(turn, case.time)
                before = (head,)
        earlier = "".join(passage(each, _opening(each.text[::-1])[::-1], False) for each in before)
        later = "".join(passage(each, _opening(each.text), False) for each in after)
        return earlier + mark + passage(turn, turn.text, True) + later


def _opening(text: str) -> str:
    """Cut between words, where there are spaces."""
    head = text[:_CONTEXT_CHARACTERS]
    return text if head == text else f"{head.rpartition(' ')[0] or head}…"
