"""Correcting words, renaming a speaker and retitling a story, each in a field laid over what it changes."""

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFocusEvent, QFont, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from newsdesk.core.broadcast import story_runs
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import Span
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.annotate.prompt import BRIEF_ABSENCES
from newsdesk.gui.tabs.listen.planner import Planner
from newsdesk.gui.tabs.listen.script.paragraph import UNNAMED, Paragraph, bold
from newsdesk.gui.tabs.listen.script.word_list import WordList
from newsdesk.project.editing import script_edits
from newsdesk.project.editing.editor import AnnotationEditor, Edit
from newsdesk.transcripts.words import text_of

Build = Callable[[AnnotationEditor, str], Edit]
_FRAME_PIXELS = 14


class _Field(QLineEdit):
    """Only Esc throws away what was typed. If `answered` returns true, it stays on show until it is removed."""

    def __init__(self, view: WordList, text: str, font: QFont, box: QRect, answered: Callable[[str], bool]) -> None:
        super().__init__(text, view.viewport())
        self._view: QWidget | None = view
        self._given, self._answered = text, answered
        self.setFont(font)
        self.setStyleSheet("QLineEdit { padding: 1px 2px; border-radius: 4px; color: palette(text) }")
        self._box, self._room = box, view.viewport().width() - 12
        self.textChanged.connect(self._fit)
        self._fit()
        self.selectAll()
        self.show()
        self.setFocus()

    def _fit(self) -> None:
        longest = max(map(self.fontMetrics().horizontalAdvance, (self._given or UNNAMED, self.text())))
        width, height = min(self._room, longest + _FRAME_PIXELS), self.sizeHint().height()
        left, top = min(self._box.left() - 5, self._room + 6 - width), self._box.center().y() - height // 2 + 1
        self.setGeometry(left, top, width, height)

    def finish(self, *, keep: bool = True) -> None:
        if view := self._view:
            QGuiApplication.inputMethod().commit()
            self._view, text = None, " ".join(self.text().split())
            if self.hasFocus():
                view.setFocus()
            self.setEnabled(False)
            if not (keep and text != self._given and self._answered(text)):
                self.remove()

    def remove(self) -> None:
        self.hide()
        self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.finish(keep=event.key() != Qt.Key.Key_Escape)
        else:
            super().keyPressEvent(event)
            event.accept()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in BRIEF_ABSENCES:
            self.finish()


class Retyping:
    """Each change is an edit of the paragraph's broadcast, as it would be in Annotate."""

    def __init__(self, session: Session, planner: Planner) -> None:
        self._session, self._planner = session, planner
        # These cover the old text until the model has read the new, which takes a second or two in a digest.
        self._answered: list[_Field] = []
        planner.planned.connect(self._remove_fields)

    def correct(self, view: WordList) -> None:
        """The selected words, or else the one at the caret."""
        row, word = view.caret or (view.number, 0)
        if row < 0 or not (count := len(view.paragraphs[row].words)):
            self._session.said.emit("There are no words here to correct")
        elif len(view.selection) > 1:
            self._session.said.emit("Correct one speaker's words at a time")
        else:
            row, chosen = view.selection[0] if view.selection else (row, range(count)[min(word, count - 1) :][:1])
            view.reveal(row, chosen.start)
            paragraph = view.paragraphs[row]

            def build(editor: AnnotationEditor, text: str) -> Edit:
                return script_edits.correct_words(editor, paragraph.turn, paragraph.words, chosen, text)

            text, box = text_of(paragraph.words[chosen.start : chosen.stop]), view.setting(row).box(chosen.start)
            self._ask(view, paragraph, "Correct the words", text, view.font(), box, build)

    def rename(self, view: WordList) -> None:
        if view.number >= 0:
            view.reveal(view.number)
            paragraph, box = view.paragraphs[view.number], view.setting(view.number).speaker

            def build(editor: AnnotationEditor, name: str) -> Edit:
                return script_edits.rename_speaker(editor, paragraph.turn, name) if name else Edit("", {})

            self._ask(view, paragraph, "Speaker", paragraph.turn.speaker, bold(view.font()), box, build)

    def retitle(self, view: WordList) -> None:
        row = next((row for row in range(view.number, -1, -1) if view.paragraphs[row].heading), None)
        if row is None:
            self._session.said.emit("No story is shown here")
            return
        view.reveal(row)
        paragraph = view.paragraphs[row]
        told, box = self._stretches(paragraph), view.setting(row).heading

        def build(editor: AnnotationEditor, title: str) -> Edit:
            blind = self._session.blind
            return (
                script_edits.retitle_story(editor, paragraph.turn, told, title, blind=blind) if title else Edit("", {})
            )

        self._ask(view, paragraph, "The story's title", paragraph.turn.topic or "", bold(view.font(), 1.12), box, build)

    def _remove_fields(self) -> None:
        while self._answered and not self._planner.busy:
            self._answered.pop().remove()

    def _stretches(self, paragraph: Paragraph) -> list[Span]:
        """Where its story is told. One that is in no story becomes a story of its own."""
        own = (each.turns for each in self._planner.lineup.transcripts if each.id == paragraph.broadcast.id)
        turns, turn = next(own, ()), paragraph.turn
        runs = (rows for story, rows in story_runs(each.story for each in turns) if turn.topic and story == turn.story)
        return [Span(turns[rows[0]].start, turns[rows[-1]].end) for rows in runs] or [Span(turn.start, turn.end)]

    def _ask(
        self, view: WordList, paragraph: Paragraph, name: str, text: str, font: QFont, box: QRect, build: Build
    ) -> None:
        session = self._session
        if marker := self._planner.marker:
            session.said.emit(f"These are {marker}'s turns. Choose your own marks to change them")
            return

        def answered(text: str) -> bool:
            try:
                editor = session.editor_for(paragraph.broadcast.id, session.annotator)
                is_changed = session.apply(build(editor, text), editor).edit is not None
            except NewsdeskError as error:
                session.failed.emit(error)
                return False
            if is_changed:
                self._planner.watch_edit()
                self._answered.append(field)
            return is_changed

        field = _Field(view, text, font, box, answered)
        field.setAccessibleName(name)
        session.leaving.connect(field.finish)
