"""Moving among the turns, and hearing them."""

import math

from newsdesk.core.broadcast import Turn
from newsdesk.core.span import Span
from newsdesk.gui.session import Session

# Who owns the sound. Playing on takes the current turn along; playing one turn stops at its end, so that
# the next key cannot land on a turn that the annotator did not mean.
PLAYING_ON, ONE_TURN = "annotate", "turn"
SKIM_OPENING_SECONDS, SKIM_CLOSING_SECONDS = 3.0, 2.0
NUDGE_SECONDS = 2.0


def skimmed(turn: Turn) -> list[Span]:
    if turn.duration <= SKIM_OPENING_SECONDS + SKIM_CLOSING_SECONDS + 1:
        return [Span(turn.start, turn.end)]
    return [Span(turn.start, turn.start + SKIM_OPENING_SECONDS), Span(turn.end - SKIM_CLOSING_SECONDS, turn.end)]


class Transport:
    def __init__(self, session: Session) -> None:
        self._session, self._playback = session, session.playback
        self.skimming = False
        # Set while the annotator types about the current turn.
        self.holding = False
        self._doubts_visited: set[str] = set()
        session.playback.moved.connect(self._follow)
        session.opened.connect(self._doubts_visited.clear)

    def toggle(self) -> None:
        if self._playback.playing:
            self._playback.pause()
        elif not self._playback.audio:
            self._session.said.emit("This broadcast has no sound")
        else:
            self._play_on(self._playback.time)

    def go(self, row: int, *, play: bool = False) -> None:
        """Make that turn current. Whatever is playing goes on from there."""
        self._session.select(row)
        turn = self._session.turn
        if turn and (play or self._playback.playing):
            if self._playback.playing and self._playback.owner == PLAYING_ON:
                self._play_on(turn.start)
            else:
                self._playback.play_spans(skimmed(turn) if self.skimming else [turn], ONE_TURN)

    def step(self, turns: int) -> None:
        if 0 <= self._session.row + turns < len(self._session.turns):
            self.go(self._session.row + turns)

    def replay(self) -> None:
        if not self._playback.audio:
            self._session.said.emit("This broadcast has no sound")
        elif turn := self._session.turn:
            self._playback.play_spans([turn], ONE_TURN)

    def step_story(self, *, forward: bool) -> None:
        if self._session.turn:
            labeller, row = self._session.labeller, self._session.row
            self.go(labeller.story(row).stop if forward else labeller.story(max(0, row - 1)).start)

    def go_to_doubt(self) -> None:
        if not (desk := self._session.desk):
            return
        labeller = self._session.labeller
        row = labeller.most_doubtful(desk.rows[turn_id] for turn_id in self._doubts_visited & desk.rows.keys())
        if row is None:
            self._doubts_visited.clear()
            row = labeller.most_doubtful()
        if row is None:
            self._session.said.emit("Every turn has all its labels")
        else:
            self._doubts_visited.add(desk.turns[row].id)
            self._playback.stop()
            self.go(row, play=True)

    def seek(self, time: float) -> None:
        time = max(0.0, time)
        self._select_at(time)
        if self._playback.playing:
            self._play_on(time)
        else:
            self._playback.place(time)

    def nudge(self, direction: int) -> None:
        self.seek(self._playback.time + direction * NUDGE_SECONDS)

    def set_skimming(self, skimming: bool) -> None:
        self.skimming = skimming
        self._session.said.emit(
            "Skimming: only each turn's opening and close play" if skimming else "Playing whole turns"
        )
        if self._playback.playing and self._playback.owner == PLAYING_ON:
            self._play_on(self._playback.time)

    def _play_on(self, time: float) -> None:
        spans = [Span(time, math.inf)]
        if self.skimming and self._session.turns:
            parts = (part for turn in self._session.turns[self._session.row :] for part in skimmed(turn))
            spans = [Span(max(part.start, time), part.end) for part in parts if part.end > time]
        self._playback.play_spans(spans, PLAYING_ON)

    def _follow(self, time: float) -> None:
        if self._playback.playing and self._playback.owner != ONE_TURN and not self.holding:
            self._select_at(time)

    def _select_at(self, time: float) -> None:
        desk, turn = self._session.desk, self._session.turn
        if (
            desk
            and not (turn and turn.start - 0.002 <= time < turn.end)
            and (rows := desk.index.rows(Span(time, time + 0.002)))
        ):
            self._session.select(rows[-1], move_playhead=False)
