"""Annotate's keys: each turns into an edit of the current turn, or a move."""

from collections.abc import Callable
from functools import partial

from newsdesk.core.broadcast import Kind, Role
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import Span
from newsdesk.gui.annotate.prompt import Prompt
from newsdesk.gui.annotate.transport import Transport
from newsdesk.gui.session import Session
from newsdesk.project import mending
from newsdesk.project.desk import Desk, Edit
from newsdesk.project.labelling import set_note

NEW_TURN_SECONDS = 5.0


class Commands:
    def __init__(self, session: Session, transport: Transport, prompt: Prompt) -> None:
        self._session, self._transport, self._prompt = session, transport, prompt
        session.actions.bind(self._labelling() | self._moving() | self._mending())

    def edit(self, build: Callable[[Desk, int], Edit], *, select: bool = False) -> None:
        """Make an edit of the current turn, or say why it cannot be made."""
        session = self._session
        if session.desk and session.turn:
            self._make(partial(build, session.desk, session.row), select=select)

    def accept(self) -> None:
        session = self._session
        self.edit(lambda _, row: session.labeller.accept([row]))
        self._go_on(session.row + 1)

    def accept_story(self) -> None:
        if self._session.turn:
            rows = self._session.labeller.story(self._session.row)
            if self._session.labeller.shown(rows.start, Kind.TOPIC) is None:
                self._session.said.emit("No story is shown here yet")
            else:
                self.edit(lambda *_: self._session.labeller.accept(rows))
                self._go_on(rows.stop)

    def ask_topic(self) -> None:
        session = self._session
        if not session.turn:
            return
        topics, row = session.labeller.shown_topics, session.row
        suggested = session.suggestions[row].topic if session.suggestions else None
        # The nearest stories first, since a story that returns is usually a recent one.
        labelled = [turn.topic for turn in (*reversed(session.turns[:row]), *session.turns[row:])]
        self._ask(
            "A story starts here",
            lambda _, at, topic, __: session.labeller.start_story(at, self._known_spelling(topic, labelled)),
            choices=[topic for topic in (suggested, *labelled, *topics) if topic],
            help="Type its topic, or nothing for no story · Shift+Enter also accepts and goes on",
            if_shifted=self.accept,
        )

    def ask_topic_name(self) -> None:
        session = self._session
        if session.turn and not session.turn.topic:
            self.ask_topic()
        elif session.turn and (old := session.turn.topic):
            self._ask(
                "Rename this topic",
                lambda _, __, new, ___: session.labeller.rename_topic(old, new or old),
                text=old,
                choices=[turn.topic for turn in session.turns if turn.topic and turn.topic != old],
                help="Another topic's name merges the two",
            )

    def ask_speaker(self) -> None:
        session = self._session
        if not (turn := session.turn):
            return

        def build(desk: Desk, row: int, name: str, alone: bool) -> Edit:
            name = (
                self._known_spelling(name, [t.speaker for t in desk.turns if t.speaker != turn.speaker]) or turn.speaker
            )
            return (
                mending.reassign(desk, row, name)
                if alone or not turn.speaker
                else mending.rename_speaker(desk, turn.speaker, name)
            )

        suggested = session.suggestions[session.row].name if session.suggestions else None
        self._ask(
            "Speaker",
            build,
            text=turn.speaker,
            choices=[suggested or "", *(other.speaker for other in session.turns if other.speaker != turn.speaker)],
            help="Enter renames the speaker, or merges two · Shift+Enter reassigns this turn alone",
        )

    def ask_note(self) -> None:
        session = self._session
        note = session.desk and session.desk.notes.get(session.row)
        self._ask(
            "Flag, with a note",
            lambda desk, row, text, removes: set_note(desk, row, None if removes else text),
            text=note.text if note else "",
            help="Shift+Enter removes the flag" if note else "The note is optional",
        )

    def move_edge(self, row: int, is_start: bool, time: float) -> None:
        self._make(partial(mending.move_edge, self._desk(), row, time, is_start=is_start))

    def add_turn(self, span: Span, speaker: str) -> None:
        self._make(partial(mending.add_turn, self._desk(), span, speaker), select=True)

    def _labelling(self) -> dict[str, Callable[[], object]]:
        session, edit = self._session, self.edit

        def set_role(role: Role, alone: bool) -> None:
            edit(
                lambda _, r: (
                    session.labeller.label([r], Kind.ROLE, role) if alone else session.labeller.speaker_role(r, role)
                )
            )

        return {
            "accept": self.accept,
            "accept.story": self.accept_story,
            "accept.confident": lambda: edit(lambda *_: session.labeller.accept_confident()),
            "summary": lambda: edit(lambda _, r: session.labeller.toggle_summary(r)),
            **{f"role.{role}": partial(set_role, role, False) for role in Role},
            **{f"role.{role}.alone": partial(set_role, role, True) for role in Role},
            "topic.none": lambda: edit(lambda _, r: session.labeller.start_story(r, "")),
            "topic": self.ask_topic,
            "topic.continue": lambda: edit(lambda _, r: session.labeller.continue_story(r)),
            "topic.rename": self.ask_topic_name,
            "flag": self.ask_note,
            "clear": lambda: edit(lambda _, r: session.labeller.clear(r)),
        }

    def _moving(self) -> dict[str, Callable[[], object]]:
        session, transport = self._session, self._transport
        return {
            "replay": transport.replay,
            "skim": lambda: transport.set_skimming(session.actions["skim"].isChecked()),
            "turn.previous": partial(transport.step, -1),
            "turn.next": partial(transport.step, 1),
            "turn.doubt": transport.go_to_doubt,
            "turn.flagged": self._go_to_flag,
            "story.previous": partial(transport.step_story, forward=False),
            "story.next": partial(transport.step_story, forward=True),
            "turn.first": partial(transport.go, 0),
            "turn.last": lambda: transport.go(len(session.turns) - 1),
            "back": partial(transport.nudge, -1),
            "forward": partial(transport.nudge, 1),
        }

    def _mending(self) -> dict[str, Callable[[], object]]:
        edit, playback = self.edit, self._session.playback

        def set_edge(is_start: bool) -> None:
            edit(lambda desk, row: mending.move_edge(desk, row, playback.time, is_start=is_start))

        return {
            "split": lambda: edit(lambda desk, row: mending.split(desk, row, playback.time), select=True),
            "merge": partial(edit, mending.merge_with_next),
            "edge.start": partial(set_edge, True),
            "edge.end": partial(set_edge, False),
            "speaker": self.ask_speaker,
            "turn.add": self._add_at_playhead,
            "turn.delete": partial(edit, mending.delete_turn),
        }

    def _go_on(self, row: int) -> None:
        if row < len(self._session.turns):
            self._transport.go(row, play=True)
        elif self._session.turns:
            self._session.said.emit(f"That was the last turn. {self._session.actions.tip('broadcast.next')}")

    def _go_to_flag(self) -> None:
        flagged = sorted(self._session.desk.notes) if self._session.desk else []
        if flagged:
            self._transport.go(next((row for row in flagged if row > self._session.row), flagged[0]))
        else:
            self._session.said.emit("No turn is flagged")

    def _add_at_playhead(self) -> None:
        if self._session.desk:
            time = self._session.playback.time
            later = (turn.start for turn in self._session.turns if turn.start > time + mending.SHORTEST_TURN_SECONDS)
            self.add_turn(Span(time, min(next(later, time + NEW_TURN_SECONDS), time + NEW_TURN_SECONDS)), "")

    def _ask(
        self,
        title: str,
        build: Callable[[Desk, int, str, bool], Edit],
        *,
        text: str = "",
        choices: list[str] | None = None,
        help: str,
        if_shifted: Callable[[], object] | None = None,
    ) -> None:
        """The answer goes to the turn that was current when the question was put."""
        desk, turn = self._session.desk, self._session.turn
        if desk and turn:

            def answer(typed: str, shifted: bool) -> None:
                if (row := desk.row_of(turn)) is not None and desk is self._session.desk:
                    self._make(partial(build, desk, row, typed, shifted))
                    if shifted and if_shifted:
                        if_shifted()

            self._prompt.ask(title, answer, text=text, choices=choices or (), help=help)

    def _make(self, build: Callable[[], Edit], *, select: bool = False) -> None:
        try:
            edit = build()
        except NewsdeskError as error:
            self._session.said.emit(str(error))
            return
        self._session.apply(edit)
        if select and edit.turn:
            self._session.select(self._desk().rows[edit.turn])

    def _desk(self) -> Desk:
        assert self._session.desk
        return self._session.desk

    @staticmethod
    def _known_spelling(typed: str, known: list[str] | list[str | None]) -> str:
        return next((name for name in known if name and name.casefold() == typed.casefold()), typed)
