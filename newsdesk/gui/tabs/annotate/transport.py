"""Moving among the turns, and hearing them."""

import math
from functools import partial

from newsdesk.core.broadcast import Turn
from newsdesk.core.span import Span
from newsdesk.gui.state.session import Session

# Who owns the sound. Playing on takes the current turn along; playing one turn stops at its end, so that
# the next key cannot land on a turn that the annotator did not mean.
PLAYING_ON, ONE_TURN = "annotate", "turn"
SKIM_OPENING_SECONDS, SKIM_CLOSING_SECONDS = 3.0, 2.0
NUDGE_SECONDS = 2.0
_CONTEXT_SECONDS = 1.5
# Seconds by which the playhead may fall short of a turn that it was sent to.
_INSTANT = 0.002
_NO_SOUND = "This broadcast has no sound"


def skimmed(turn: Turn) -> list[Span]:
    if turn.duration <= SKIM_OPENING_SECONDS + SKIM_CLOSING_SECONDS + 1:
        return [Span(turn.start, turn.end)]
    return [Span(turn.start, turn.start + SKIM_OPENING_SECONDS), Span(turn.end - SKIM_CLOSING_SECONDS, turn.end)]


class TurnTransport:
    def __init__(self, session: Session) -> None:
        self._session, self._playback, self._skim = session, session.playback, session.actions["skim"]
        # Set while the annotator types about the current turn.
        self.holding = False
        self._doubts_visited: set[str] = set()
        # Where to look on from after the latest doubtful word, and what was played of it.
        self._doubtful_word = 0.0, Span(0, 0)
        session.playback.moved.connect(self._follow)
        session.opened.connect(self._doubts_visited.clear)
        session.actions.bind(
            {
                "replay": self._replay,
                "skim": self._switch_skimming,
                "turn.previous": partial(self._step, -1),
                "turn.next": partial(self._step, 1),
                "turn.doubt": self._go_to_doubt,
                "word.doubt": self._go_to_doubtful_word,
                "turn.flagged": self._go_to_flag,
                "story.previous": partial(self._step_story, forward=False),
                "story.next": partial(self._step_story, forward=True),
                "turn.first": partial(self.go, 0),
                "turn.last": lambda: self.go(len(session.turns) - 1),
                "back": lambda: self.seek(self._playback.time - NUDGE_SECONDS),
                "forward": lambda: self.seek(self._playback.time + NUDGE_SECONDS),
            }
        )

    def toggle(self) -> None:
        if self._playback.playing:
            self._playback.pause()
        elif not self._playback.audio:
            self._session.said.emit(_NO_SOUND)
        else:
            self._play_on(self._playback.time)

    def go(self, row: int, *, play: bool = False) -> None:
        """Make that turn current. Whatever is playing goes on from there."""
        self._session.select(row)
        turn = self._session.turn
        if turn and self._playback.playing and self._playback.owner == PLAYING_ON:
            self._play_on(turn.start)
        elif turn and (play or self._playback.playing):
            self._playback.play_spans(skimmed(turn) if self._skim.isChecked() else [turn], ONE_TURN)

    def seek(self, time: float) -> None:
        time = max(0.0, time)
        self._select_at(time)
        if self._playback.playing:
            self._play_on(time)
        else:
            self._playback.place(time)

    def _step(self, turns: int) -> None:
        if 0 <= self._session.row + turns < len(self._session.turns):
            self.go(self._session.row + turns)

    def _replay(self) -> None:
        if not self._playback.audio:
            self._session.said.emit(_NO_SOUND)
        elif turn := self._session.turn:
            self._playback.play_spans([turn], ONE_TURN)

    def _step_story(self, *, forward: bool) -> None:
        if self._session.turn:
            labeller, row = self._session.labeller, self._session.row
            self.go(labeller.story(row).stop if forward else labeller.story(max(0, row - 1)).start)

    def _go_to_doubt(self) -> None:
        if not (editor := self._session.editor):
            return
        labeller = self._session.labeller
        row = labeller.most_doubtful(editor.rows[turn_id] for turn_id in self._doubts_visited & editor.rows.keys())
        if row is None:
            self._doubts_visited.clear()
            row = labeller.most_doubtful()
        if row is None:
            self._session.said.emit("Every turn has all its labels")
        else:
            self._doubts_visited.add(editor.turns[row].id)
            self._playback.stop()
            self.go(row, play=True)

    def _go_to_doubtful_word(self) -> None:
        """The next after the playhead, or after the one just heard, is played with a little of its context."""
        session, (last, heard) = self._session, self._doubtful_word
        after = last if heard.start - _INSTANT <= self._playback.time <= heard.end + _INSTANT else self._playback.time
        found = [(word, row) for row, turn in enumerate(session.turns) for word in turn.words if word.doubtful]
        if not found:
            session.said.emit("No word is doubtful")
            return
        number = next((at for at, (word, _) in enumerate(found) if word.start >= after), 0)
        word, row = found[number]
        context = Span(max(0.0, word.start - _CONTEXT_SECONDS), word.end + _CONTEXT_SECONDS / 2)
        self._doubtful_word = word.start + _INSTANT, context
        session.select(row, move_playhead=False)
        self._playback.place(word.start)
        self._playback.play_spans([context], ONE_TURN)
        session.said.emit(f"Doubtful word {number + 1} of {len(found)}: {word.text}")

    def _go_to_flag(self) -> None:
        if flagged := sorted(self._session.editor.notes if self._session.editor else ()):
            self.go(next((row for row in flagged if row > self._session.row), flagged[0]))
        else:
            self._session.said.emit("No turn is flagged")

    def _switch_skimming(self) -> None:
        what = "Skimming: only each turn's opening and close play" if self._skim.isChecked() else "Playing whole turns"
        self._session.said.emit(what)
        if self._playback.playing and self._playback.owner == PLAYING_ON:
            self._play_on(self._playback.time)

    def _play_on(self, time: float) -> None:
        spans = [Span(time, math.inf)]
        if self._skim.isChecked() and self._session.turns:
            parts = (part for turn in self._session.turns[self._session.row :] for part in skimmed(turn))
            spans = [Span(max(part.start, time), part.end) for part in parts if part.end > time]
        self._playback.play_spans(spans, PLAYING_ON)

    def _follow(self, time: float) -> None:
        if self._playback.playing and self._playback.owner != ONE_TURN and not self.holding:
            self._select_at(time)

    def _select_at(self, time: float) -> None:
        editor, turn = self._session.editor, self._session.turn
        within_current = turn and turn.start - _INSTANT <= time < turn.end
        if editor and not within_current and (rows := editor.index.rows(Span(time, time + _INSTANT))):
            self._session.select(rows[-1], move_playhead=False)
