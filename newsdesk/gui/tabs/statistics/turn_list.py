"""The turns behind one figure, which play one after another."""

from functools import partial

from newsdesk.core.span import Span, clock
from newsdesk.evaluation.statistics.airtime import time_text
from newsdesk.evaluation.statistics.turns import Selection
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import ShortenedLabel, column, row
from newsdesk.gui.state.jobs import JobSlot, Lane
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.annotate.transport import ONE_TURN
from newsdesk.gui.tabs.passage_list import Passage, PassageList
from newsdesk.jobs.job import Job
from newsdesk.text.english import plural
from newsdesk.workflows.statistics.counting import Question
from newsdesk.workflows.statistics.overview import Heard, turns_of

# Its title, and which turns it counts.
_Figure = tuple[str, Question, Selection]
_WIDTHS = {"Broadcast": 190, "Time": 64, "Length": 92, "Speaker": 150, "Words": 0}


class TurnList(PassageList[Heard]):
    def __init__(self, session: Session) -> None:
        super().__init__(session, Listing("Turns of the chosen figure", _WIDTHS, _cells))
        self._chosen: _Figure | None = None
        self._asked: _Figure | None = None
        self._is_new = False
        self._finding = JobSlot(session.jobs, Lane.STATISTICS)
        self._finding.changed.connect(self._ask)
        # The row that is being heard, as long as the next should follow it.
        self._playing: int | None = None
        self.heading = ShortenedLabel(look="muted")
        self._open = session.actions.button("statistics.open", "Open in Annotate", look="flat")
        self.setLayout(
            column(row(self.heading, self._open, grow=self.heading, margins=(4, 0, 0, 0)), self.listing, spacing=2)
        )
        session.playback.state_changed.connect(self._play_on)
        session.tab_changed.connect(self._stop_playing_on)
        self.clear()

    def passage(self, item: Heard) -> Passage:
        return Passage(item.broadcast, item.turn, Span(item.start, item.end))

    def show_turns(self, title: str, question: Question, selection: Selection) -> None:
        self._chosen, self._is_new = (title, question, selection), True
        self.heading.setText(f"{title} · finding the turns…")
        self._ask()

    def clear(self) -> None:
        self._chosen = self._playing = None
        self.listing.show_items([])
        self.heading.setText("Click a bar or a row, or choose it with the arrows and Enter, to hear its turns.")
        self._open.setEnabled(False)

    def refresh(self) -> None:
        self._asked = None
        self._ask()

    def play(self) -> None:
        self._playing = None
        super().play()
        if item := self.listing.item:
            if item.has_sound:
                self._playing = self.listing.row
            else:
                self.session.said.emit(f"{item.broadcast} has no sound")

    def _ask(self) -> None:
        """One request at a time, so that a held arrow key queues none."""
        if (chosen := self._chosen) and not self._finding.busy and chosen is not self._asked:
            self._asked = chosen
            self._finding.submit(Job(turns_of, self.session.project, *chosen[1:]), partial(self._show, chosen))

    def _show(self, chosen: _Figure, found: tuple[list[Heard], int]) -> None:
        if chosen is not self._chosen:
            return
        is_new, self._is_new = self._is_new, False
        turns, count = found
        audible = next((at for at, turn in enumerate(turns) if turn.has_sound), None)
        facts = [chosen[0], plural(count, "turn")]
        facts += [f"the first {len(turns):,} are listed"] * (count > len(turns))
        facts += ["* labelled by the model"] * any(turn.by_model for turn in turns)
        facts += ["no sound"] * (bool(turns) and audible is None)
        self.heading.setText(" · ".join(facts))
        self.listing.show_items(turns, (audible or 0) if is_new else self.listing.row)
        self._open.setEnabled(bool(turns))
        if is_new and self.isVisible():
            self._playing = None
            self.session.playback.stop()
            if audible is not None:
                self.play()

    def _play_on(self) -> None:
        playback, turns = self.session.playback, self.listing.items
        if self._playing is not None and playback.owner == ONE_TURN and playback.player.ended and not playback.playing:
            following = next((at for at in range(self._playing + 1, len(turns)) if turns[at].has_sound), None)
            self._playing = None
            if following is not None:
                self.listing.go(following)
                self.play()

    def _stop_playing_on(self) -> None:
        self._playing = None


def _cells(turn: Heard) -> tuple[str, ...]:
    start = clock(turn.start) + " *" * turn.by_model
    return turn.broadcast, start, time_text(turn.end - turn.start), turn.speaker, turn.text
