"""What is typed about a turn: a story's title, a speaker, a note, its words. Only Esc throws any of it away."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtGui import QGuiApplication

from newsdesk.core.broadcast import Label, Turn
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import silent
from newsdesk.core.span import clock
from newsdesk.core.suggestion import Suggestion
from newsdesk.core.variables import Variable
from newsdesk.gui.actions.table import SPECS
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.tabs.annotate.prompt import Answer, Choices, Prompt
from newsdesk.gui.tabs.annotate.words import Words
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.corrections import combine_words, with_text
from newsdesk.project.editing.editor import AnnotationEditor, Edit
from newsdesk.project.editing.labelling import set_note
from newsdesk.project.topics import recent_topics
from newsdesk.transcripts.join import is_as_heard
from newsdesk.transcripts.words import text_of

Build = Callable[[AnnotationEditor, int, Answer], Edit]
TOPICS_PATIENCE_SECONDS = 0.04


class _Question(NamedTuple):
    title: str
    help: str
    build: Build
    text: str = ""
    choices: Choices = ()
    fallbacks: Choices = ()
    shift_accepts: bool = False
    # Raises ValueError for an answer that will not do.
    check: Callable[[str], object] = str
    then: Callable[[], object] = silent


class Questions:
    """Build it before anything else binds Annotate's edits, so that what was typed is applied ahead of them."""

    def __init__(self, session: Session) -> None:
        self._session, self.prompt, self.words = session, Prompt(), Words(session, Tab.ANNOTATE)
        edits = [name for name, spec in SPECS.items() if spec.menu.startswith(("Label/", "Turn/"))]
        session.actions.bind(dict.fromkeys(edits, self.finish))
        questions = {"topic": self._story, "topic.rename": self._title, "speaker": self._speaker, "flag": self._note}
        session.actions.bind({name: partial(self._ask, question) for name, question in questions.items()})
        session.actions.bind({"words": self.words.begin})
        self._reader, self._topics = ThreadPoolExecutor(max_workers=1), list[str]()
        session.opened.connect(self._read_topics)
        session.leaving.connect(self.finish)
        session.row_changed.connect(self._finish_if_turn_left)
        self.prompt.answered.connect(self._answer)
        self.words.corrected.connect(self._correct)

    def finish(self) -> None:
        """Apply whatever is half typed."""
        if self.prompt.turn or self.words.edited:
            QGuiApplication.inputMethod().commit()
            self.prompt.leave()
            self.words.finish()

    def ask_code(self, variable: Variable, title: str, then: Callable[[], object]) -> None:
        session, name = self._session, variable.name
        used = (variable.wording(turn.label(name)) for turn in session.turns if variable.is_text)
        what = "a number" if variable.is_number else "a value" if variable.values else "the text"

        def parse(text: str) -> Label | None:
            if name not in session.variables:
                raise ValueError(f"The codebook no longer has {name}")
            return session.variables[name].parse(text)

        question = _Question(
            title,
            variable.description or f"Type {what}, or nothing to clear it",
            lambda _, row, answer: session.labeller.choose(row, name, parse(answer.text)),
            variable.wording(session.labeller.shown(session.row).value(name)),
            [*map(variable.wording, variable.values), *used],
            shift_accepts=True,
            check=parse,
            then=then,
        )
        self._ask(lambda _: question)

    def _finish_if_turn_left(self) -> None:
        turn, editor = self.prompt.turn or self.words.edited, self._session.editor
        if turn and editor and editor.index.counterpart(turn.id, turn) != self._session.row:
            self.finish()

    def _ask(self, question_about: Callable[[Turn], _Question]) -> None:
        if turn := self._session.turn:
            self._asked = asked = question_about(turn)
            self.prompt.ask(turn, asked.title, asked.help, asked.text, asked.choices, asked.fallbacks)

    def _answer(self, turn: Turn, answer: Answer) -> None:
        asked = self._asked
        try:
            asked.check(answer.text)
        except ValueError as error:
            self._session.said.emit(str(error))
            if not answer.unfinished:
                self.prompt.ask(turn, asked.title, str(error), answer.text, asked.choices)
            return
        if self._apply(turn, answer, asked.build) and not answer.unfinished:
            (self._session.actions["accept"].trigger if answer.shifted and asked.shift_accepts else asked.then)()

    def _read_topics(self) -> Future[list[str]]:
        session = self._session
        assert session.editor
        return self._reader.submit(recent_topics, session.editor.file.path, own_only=session.blind)

    def _other_topics(self) -> list[str]:
        """Of the rest of the project. A slow disk is not waited for."""
        if wait([reading := self._read_topics()], TOPICS_PATIENCE_SECONDS).done:
            self._topics = reading.result()
        elif self._session.blind:
            return []
        return self._topics

    @property
    def _suggestion(self) -> Suggestion:
        return self._session.suggestions[self._session.row] if self._session.suggestions else Suggestion()

    def _story(self, _: Turn) -> _Question:
        session = self._session
        # The nearest stories first, since a story that returns is usually a recent one.
        labelled = [turn.topic for turn in (*reversed(session.turns[: session.row]), *session.turns[session.row :])]
        labelled += self._other_topics()
        return _Question(
            "A story starts here",
            "Type its title, or nothing for no story · Shift+Enter also accepts and goes on",
            lambda _, row, answer: session.labeller.start_story(row, _known_spelling(answer.text, labelled)),
            choices=labelled,
            fallbacks=[self._suggestion.topic, *(story and story.title for story, _ in session.labeller.runs)],
            shift_accepts=True,
        )

    def _title(self, turn: Turn) -> _Question:
        story = self._session.labeller.stories[self._session.row]
        if not (story and story.title):
            return self._story(turn)
        titles = [other.topic for other in self._session.turns if other.story != story]
        titles += (title for title in self._other_topics() if title.casefold() != story.title.casefold())
        return _Question(
            "Rename this story",
            "The title of a story elsewhere means that it returns",
            lambda _, row, answer: self._session.labeller.rename_story(row, _known_spelling(answer.text, titles)),
            story.title,
            titles,
        )

    def _speaker(self, turn: Turn) -> _Question:
        others = [other.speaker for other in self._session.turns if other.speaker != turn.speaker]
        people = [name for name in self._session.people_names if name != turn.speaker]

        def build(editor: AnnotationEditor, row: int, answer: Answer) -> Edit:
            old = editor.turns[row].speaker
            name = _known_spelling(answer.text, [*others, *people]) or old
            if answer.shifted or not old:
                return turn_edits.reassign(editor, row, name)
            return turn_edits.rename_speaker(editor, old, name)

        help_text = "Enter renames the speaker, or merges two · Shift+Enter reassigns this turn alone"
        return _Question("Speaker", help_text, build, turn.speaker, [self._suggestion.name, *others], fallbacks=people)

    def _note(self, _: Turn) -> _Question:
        note = self._session.editor and self._session.editor.notes.get(self._session.row)
        return _Question(
            "Flag, with a note",
            "Shift+Enter removes the flag" if note else "The note is optional",
            lambda editor, row, answer: set_note(editor, row, None if note and answer.shifted else answer.text),
            note.text if note else "",
        )

    def _correct(self, turn: Turn, text: str) -> None:
        def build(editor: AnnotationEditor, row: int, _: Answer) -> Edit:
            now = editor.turns[row]
            if now.text != turn.text and turn.words and is_as_heard(turn) and is_as_heard(now):
                # The careful pass came meanwhile, and its words stand wherever none were typed.
                words = combine_words([*turn.words], [*with_text(turn, text).words], [*now.words])[0]
                return turn_edits.set_words(editor, row, text_of(words))
            edit = turn_edits.set_words(editor, row, text)
            if now.text == turn.text:
                return edit
            return replace(edit, remark="This turn's words changed while you typed. Undo brings the others back")

        self._apply(turn, Answer(text), build)

    def _apply(self, turn: Turn, answer: Answer, build: Build) -> bool:
        """To the turn that was asked about, which may have been cut anew since. False if it could not be."""
        session, editor = self._session, self._session.editor
        row = editor.index.counterpart(turn.id, turn) if editor else None
        if editor and row is not None:
            edit = build(editor, row, answer)
            kept = f"Kept what you had typed: {answer.text}" if answer.unfinished and edit.updates else ""
            session.apply(replace(edit, remark=edit.remark or kept))
            # A story may have lost its label in a reload, and then cannot be renamed.
            if edit.updates or editor.turns[row].story == turn.story:
                return True
        if answer.text:
            lost = f"The turn at {clock(turn.start)} changed while you typed “{answer.text}”"
            if editor and editor.turns:
                note = editor.notes.get(session.row)
                session.apply(set_note(editor, session.row, f"{note.text} / {lost}" if note and note.text else lost))
            session.failed.emit(NewsdeskError(lost + (". It is kept as a note" if session.turns else "")))
        return False


def _known_spelling(typed: str, known: Iterable[str | None]) -> str:
    return next((name for name in known if name and name.casefold() == typed.casefold()), typed)
