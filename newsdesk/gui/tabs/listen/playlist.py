"""The script: each cut's words, under the titles of their stories."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent

from newsdesk.core.cuts import Stretch
from newsdesk.core.span import Span, clock
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.tabs.listen.script.paragraph import Look, Paragraph
from newsdesk.gui.tabs.listen.script.word_list import WordList
from newsdesk.summary.cut.excerpts import Excerpt, excerpt_from
from newsdesk.summary.export.script import origin
from newsdesk.summary.summary import Cut, Summary
from newsdesk.transcripts.words import middle


class Playlist(WordList):
    # A cut was dragged in front of another.
    dragged = Signal(int, int)

    def __init__(self) -> None:
        super().__init__("The summary's script")
        # As written, with its struck words.
        self.summary = Summary()
        self._struck: Sequence[Stretch] = ()
        # The cut being played.
        self.heard = -1
        self.sounding = False
        # True while it takes a new plan, when the current cut changes by nobody's choice.
        self.is_changing = False
        # While a cut is dragged: where the mouse was pressed, and the cut that it would go in front of.
        self._grabbed_at: int | None = None
        self._target: int | None = None

    @property
    def cut(self) -> Cut | None:
        return self.summary.cuts[self.number] if self.number >= 0 else None

    def excerpt(self, row: int, words: range) -> Excerpt:
        cut = self.summary.cuts[row]
        return excerpt_from(cut.broadcast, cut.turn, cut.whole_turn, cut.words[words.start : words.stop])

    def excerpts(self, *, as_heard: bool = False) -> list[Excerpt]:
        """The selected words. `as_heard` leaves out the struck ones, unless they all are."""
        heard = [
            self.excerpt(row, run) for row, words in self.selection if as_heard for run in self._heard_in(row, words)
        ]
        return heard or [self.excerpt(row, words) for row, words in self.selection]

    def show_summary(self, summary: Summary, remark: str) -> None:
        """Keeps the selection on the same cut, or else at the same place."""
        number, before = self.number, self.cut
        self.summary, self.remark, self.is_changing = summary.as_written, remark, True
        self.show_paragraphs(list(_paragraphs(summary)))
        cuts = self.summary.cuts
        same = {n: cut.overlap(before) for n, cut in enumerate(cuts) if before and cut.key == before.key}
        now = self.caret.row if self.caret else max(same, key=same.__getitem__, default=max(0, number))
        self.select(min(now, len(cuts) - 1), reveal=now != number and not self.caret)
        self.is_changing = False

    def show_struck(self, struck: Sequence[Stretch]) -> None:
        """Ahead of the plan, so that a key pressed meanwhile finds those words struck."""
        self._struck = struck
        self.viewport().update()

    def show_heard(self, number: int, sounding: bool) -> None:
        if (number, sounding) != (self.heard, self.sounding):
            self.heard, self.sounding = number, sounding
            self.viewport().update()

    def looks(self, row: int) -> list[int]:
        paragraph = self.paragraphs[row]
        own = [
            each for each in self._struck if each.broadcast == paragraph.broadcast.id and each.overlap(paragraph.span)
        ]
        return [Look.STRUCK if any(each.contains(middle(word)) for each in own) else 0 for word in paragraph.words]

    def picture(self, row: int) -> str:
        return "" if row != self.heard else "sound" if self.sounding else "play"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if self.paragraphs and not self.caret and event.button() == Qt.MouseButton.LeftButton:
            self._grabbed_at = round(event.position().y())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._grabbed_at is None or not self.paragraphs:
            super().mouseMoveEvent(event)
        elif self._target is not None or abs(point.y() - self._grabbed_at) > self.fontMetrics().height():
            row = self.row_at(point)
            self.reveal(row)
            self._target = row + (point.y() > self.setting(row).area.center().y())
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        target, self._target, self._grabbed_at = self._target, None, None
        super().mouseReleaseEvent(event)
        if target is not None:
            self.viewport().update()
            self.dragged.emit(self.number, target)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._target is not None and self.paragraphs:
            area = self.setting(min(self._target, len(self.paragraphs) - 1)).area
            y = area.top() if self._target < len(self.paragraphs) else area.bottom()
            with QPainter(self.viewport()) as painter:
                painter.fillRect(QRect(8, y - 1, area.width() - 16, 3), QColor(theme.colours.accent))

    def _heard_in(self, row: int, words: range) -> Iterator[range]:
        for struck, run in groupby(words, self.looks(row).__getitem__):
            if not struck and (numbers := list(run)):
                yield range(numbers[0], numbers[-1] + 1)


def _paragraphs(summary: Summary) -> Iterator[Paragraph]:
    """Of the cuts as written, with the times at which they are heard."""
    written = summary.as_written
    seconds = [0.0] * len(written.cuts)
    for number, cut in enumerate(summary.cuts):
        seconds[summary.written_number(number)] += cut.duration + cut.gap * (number + 1 < len(summary.cuts))
    elapsed = 0.0
    for chapter in written.chapters():
        heading = chapter.title, clock(round(sum(seconds[number] for number in chapter.cuts)))
        for number in chapter.cuts:
            cut = written.cuts[number]
            yield Paragraph(
                cut.broadcast,
                cut.turn,
                Span(cut.start, cut.end),
                cut.text,
                lambda cut=cut: cut.words,  # type: ignore[misc]
                clock(elapsed) if seconds[number] else "",
                " · ".join(_states(cut)),
                origin(written, cut),
                heading if number == chapter.cuts[0] else None,
            )
            elapsed += seconds[number]


def _states(cut: Cut) -> list[str]:
    if cut.introduction:
        return ["Introduction"]
    return [state for state, holds in (("Pinned", cut.pinned), ("Trimmed", cut.trimmed)) if holds]
