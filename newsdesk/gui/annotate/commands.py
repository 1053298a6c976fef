"""Annotate's keys that edit at a stroke."""

from collections.abc import Callable
from functools import partial

from newsdesk.core.broadcast import Kind, Label
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import Span
from newsdesk.core.variables import VARIABLES, Unit
from newsdesk.gui.action_table import label_action
from newsdesk.gui.annotate.transport import TurnTransport
from newsdesk.gui.session import Session
from newsdesk.project import mending
from newsdesk.project.desk import Desk, Edit

NEW_TURN_SECONDS = 5.0


class Commands:
    def __init__(self, session: Session, transport: TurnTransport) -> None:
        self._session, self._transport, playback = session, transport, session.playback
        edits: dict[str, Callable[[Desk, int], Edit]] = {
            "accept.confident": lambda *_: session.labeller.accept_confident(),
            "topic.none": lambda _, row: session.labeller.start_story(row, ""),
            "topic.continue": lambda _, row: session.labeller.continue_story(row),
            "clear": lambda _, row: session.labeller.clear(row),
            "merge": mending.merge_with_next,
            "edge.start": lambda desk, row: mending.move_edge(desk, row, playback.time, is_start=True),
            "edge.end": lambda desk, row: mending.move_edge(desk, row, playback.time, is_start=False),
            "turn.delete": mending.delete_turn,
        }
        for kind, variable in VARIABLES.items():
            for value in variable.values:
                edits[label_action(variable, value)] = partial(self._choose, kind, value)
                if variable.unit is Unit.SPEAKER and not variable.is_flag:
                    edits[label_action(variable, value, alone=True)] = partial(self._label_alone, kind, value)
        session.actions.bind({name: partial(self.edit, build) for name, build in edits.items()})
        session.actions.bind(
            {
                "accept": lambda: self._accept(range(session.row, session.row + 1)),
                "accept.story": self._accept_story,
                "split": lambda: self.split(playback.time),
                "turn.add": self._add_at_playhead,
            }
        )

    def edit(self, build: Callable[[Desk, int], Edit], *, select: bool = False) -> None:
        """Make an edit of the current turn, or say why it cannot be made."""
        if self._session.turn:
            self._make(lambda desk: build(desk, self._session.row), select=select)

    def split(self, time: float) -> None:
        self.edit(lambda desk, row: mending.split(desk, row, time), select=True)

    def move_edge(self, row: int, is_start: bool, time: float) -> None:
        self._make(lambda desk: mending.move_edge(desk, row, time, is_start=is_start))

    def add_turn(self, span: Span, speaker: str) -> None:
        self._make(lambda desk: mending.add_turn(desk, span, speaker), select=True)

    def _choose(self, kind: Kind, value: Label, _: Desk, row: int) -> Edit:
        return self._session.labeller.choose(row, kind, value)

    def _label_alone(self, kind: Kind, value: Label, _: Desk, row: int) -> Edit:
        return self._session.labeller.label([row], kind, value)

    def _accept(self, rows: range) -> None:
        session = self._session
        self.edit(lambda *_: session.labeller.accept(rows))
        if rows.stop < len(session.turns):
            self._transport.go(rows.stop, play=True)
        elif session.turns:
            session.said.emit(f"That was the last turn. {session.actions.tip('broadcast.next')}")

    def _accept_story(self) -> None:
        session = self._session
        if session.turn and session.labeller.stories[session.row]:
            self._accept(session.labeller.story(session.row))
        else:
            session.said.emit("No story is shown here yet")

    def _add_at_playhead(self) -> None:
        time = self._session.playback.time
        later = (turn.start for turn in self._session.turns if turn.start > time + mending.SHORTEST_TURN_SECONDS)
        self.add_turn(Span(time, min([time + NEW_TURN_SECONDS, *later])), "")

    def _make(self, build: Callable[[Desk], Edit], *, select: bool = False) -> None:
        session = self._session
        if not session.desk:
            return
        try:
            edit = build(session.desk)
        except NewsdeskError as error:
            session.said.emit(str(error))
            return
        session.apply(edit)
        if select and edit.turn:
            session.select(session.desk.rows[edit.turn])
