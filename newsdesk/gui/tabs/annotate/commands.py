"""Annotate's keys that edit at a stroke."""

from collections.abc import Callable
from functools import partial

from newsdesk.core.broadcast import Label
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import Span
from newsdesk.core.variables import VARIABLES, Unit
from newsdesk.gui.actions.table import label_action
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.annotate.transport import TurnTransport
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor, Edit
from newsdesk.project.editing.suggested_names import take_names

NEW_TURN_SECONDS = 5.0
# Makes an edit, given the current row.
Build = Callable[[AnnotationEditor, int], Edit]


class Commands:
    def __init__(self, session: Session, transport: TurnTransport) -> None:
        self._session, self._transport, playback = session, transport, session.playback
        edits: dict[str, Build] = {
            "accept.confident": lambda *_: session.labeller.accept_confident(),
            "topic.none": lambda _, row: session.labeller.start_story(row, ""),
            "topic.continue": lambda _, row: session.labeller.continue_story(row),
            "clear": lambda _, row: session.labeller.clear(row),
            "split.stories": lambda editor, _: turn_edits.split_at_stories(editor, session.suggestions),
            "merge": turn_edits.merge_with_next,
            "edge.start": lambda editor, row: turn_edits.move_edge(editor, row, playback.time, is_start=True),
            "edge.end": lambda editor, row: turn_edits.move_edge(editor, row, playback.time, is_start=False),
            "offer.names": lambda editor, _: take_names(editor, session.suggested_names),
            "turn.delete": turn_edits.delete_turn,
        }
        for kind, variable in VARIABLES.items():
            for value in variable.values:
                edits[label_action(variable, value)] = partial(self._label, kind, value)
                if variable.unit is Unit.SPEAKER and not variable.is_flag:
                    edits[label_action(variable, value, alone=True)] = partial(self._label, kind, value, alone=True)
        session.actions.bind({name: partial(self.edit, build) for name, build in edits.items()})
        session.actions.bind(
            {
                "accept": lambda: self._accept(range(session.row, session.row + 1)),
                "accept.story": self._accept_story,
                "split": lambda: self.split(playback.time),
                "turn.add": self._add_at_playhead,
            }
        )

    def edit(self, build: Build, *, select: bool = False) -> None:
        """Make an edit of the current turn, or say why it cannot be made."""
        if self._session.turn:
            self._apply(build, select=select)

    def split(self, time: float) -> None:
        self.edit(lambda editor, row: turn_edits.split(editor, row, time), select=True)

    def move_edge(self, row: int, is_start: bool, time: float) -> None:
        self.edit(lambda editor, _: turn_edits.move_edge(editor, row, time, is_start=is_start))

    def add_turn(self, span: Span, speaker: str) -> None:
        self._apply(lambda editor, _: turn_edits.add_turn(editor, span, speaker), select=True)

    def _label(self, kind: str, value: Label, _: AnnotationEditor, row: int, *, alone: bool = False) -> Edit:
        labeller = self._session.labeller
        return labeller.label([row], kind, value) if alone else labeller.choose(row, kind, value)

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
        later = (turn.start for turn in self._session.turns if turn.start > time + turn_edits.SHORTEST_TURN_SECONDS)
        self.add_turn(Span(time, min([time + NEW_TURN_SECONDS, *later])), "")

    def _apply(self, build: Build, *, select: bool) -> None:
        session = self._session
        if not session.editor:
            return
        try:
            edit = build(session.editor, session.row)
        except NewsdeskError as error:
            session.said.emit(str(error))
            return
        session.apply(edit)
        if select and edit.turn:
            session.select(session.editor.rows[edit.turn])
