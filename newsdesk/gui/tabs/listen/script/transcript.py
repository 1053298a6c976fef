"""The whole transcript of any of the summary's broadcasts, with the words that the summary has marked."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from newsdesk.core.broadcast import Broadcast, story_runs
from newsdesk.core.recut import TurnIndex
from newsdesk.core.span import Span, clock
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.tabs.listen.script.paragraph import Look, Paragraph
from newsdesk.gui.tabs.listen.script.word_list import Place, WordList
from newsdesk.summary.cut.excerpts import Quote
from newsdesk.summary.summary import Cut
from newsdesk.summary.word_editing import is_struck
from newsdesk.transcripts.words import find_words, places_in, timed_words


class Transcript(WordList):
    def __init__(self) -> None:
        super().__init__("The full transcript")
        self.broadcast = Broadcast("")
        self._index = TurnIndex(())
        self._cuts: Sequence[Cut] = ()
        self._looks: dict[int, list[int]] = {}
        self.remark = "There is no transcript yet."

    @property
    def is_text(self) -> bool:
        return True

    def quotes(self) -> list[Quote]:
        return [
            Quote(self.broadcast, self.broadcast.turns[row], words.start, words.stop) for row, words in self.selection
        ]

    def show_broadcast(self, broadcast: Broadcast, cuts: Sequence[Cut]) -> None:
        """`cuts` are those of the summary as written."""
        self._cuts, self._looks = [cut for cut in cuts if cut.broadcast.id == broadcast.id], {}
        if broadcast is not self.broadcast:
            number, is_another = self.number, broadcast.id != self.broadcast.id
            self.broadcast, self._index = broadcast, TurnIndex(broadcast.turns)
            self.show_paragraphs(list(_paragraphs(broadcast)))
            self.select(min(0 if is_another else number, len(broadcast.turns) - 1), reveal=is_another)
        self.viewport().update()

    def go_to(self, cut: Cut) -> None:
        if (row := self._index.nearest(cut)) is not None:
            first = find_words(self.paragraphs[row].words, cut.words) if cut.words else None
            self.scroll_to_top(row)
            self.select(row, reveal=False)
            self.set_selection(None if first is None else Place(row, first), reveal=True)

    def follow(self, time: float | None, *, reveal: bool) -> None:
        rows = [] if time is None else self._index.rows(Span(time, time + 0.001))
        before = self._heard
        self.show_heard_word(rows[-1] if rows else -1, time)
        if reveal and self._heard and self._heard != before and not self.selection:
            self.reveal(*self._heard)

    def find_text(self, text: str, *, again: bool) -> bool:
        """Select the next words that hold it, going round from the end to the top."""
        wanted, turns = text.strip().lower(), self.broadcast.turns
        if not (wanted and turns):
            return False
        top, words = self.selection[0] if self.selection else (max(0, self.number), range(0))
        for step, row in enumerate(chain(range(top, len(turns)), range(top + 1))):
            if wanted in (written := turns[row].text.lower()):
                places = [start for start, _ in places_in(turns[row].text, self.paragraphs[row].words)]
                passed = 0 if step else words.start + (again and bool(words))
                if passed < len(places) and (at := written.find(wanted, places[passed])) >= 0:
                    found = range(max(0, bisect_right(places, at) - 1), bisect_right(places, at + len(wanted) - 1))
                    self.select_words(row, found, reveal=True)
                    return True
        return False

    def looks(self, row: int) -> list[int]:
        if row not in self._looks:
            paragraph = self.paragraphs[row]
            looks = self._looks[row] = [0] * len(paragraph.words)
            for cut in (cut for cut in self._cuts if cut.overlap(paragraph.span) and cut.turn.id == paragraph.turn.id):
                if (first := find_words(paragraph.words, cut.words)) is not None:
                    for number, word in enumerate(cut.words, first):
                        looks[number] = Look.STRUCK if is_struck(cut, word) else Look.IN_SUMMARY
        return list(self._looks[row])


class Finder(QLineEdit):
    """Finds as one types. ↓ finds the next, and Enter leaves the words selected in the transcript."""

    def __init__(self, transcript: Transcript) -> None:
        super().__init__(placeholderText="Find words; ↓ for the next", clearButtonEnabled=True)
        self._transcript = transcript
        self.setAccessibleName("Find in the transcript")
        self.textEdited.connect(lambda: self._find(again=False))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self._find(again=True)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self._transcript.setFocus()
        else:
            super().keyPressEvent(event)

    def _find(self, *, again: bool) -> None:
        is_missing = not self._transcript.find_text(self.text(), again=again)
        if is_missing:
            self._transcript.set_selection(None)
        self.setStyleSheet(f"QLineEdit {{ color: {theme.colours.error} }}" if is_missing and self.text() else "")


def _paragraphs(broadcast: Broadcast) -> Iterator[Paragraph]:
    turns = broadcast.turns
    for story, rows in story_runs(turn.story for turn in turns):
        length = clock(round(turns[rows[-1]].end - turns[rows[0]].start))
        heading = (story.title or "Between stories", length) if story and (story.title or rows[0]) else None
        for row in rows:
            turn, opens = turns[row], heading if row == rows[0] else None
            yield Paragraph(
                broadcast, turn, turn, turn.text, partial(timed_words, turn), clock(turn.start), heading=opens
            )
