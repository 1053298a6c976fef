"""A cut's turn as a waveform, with a handle at each end of the cut."""

from PySide6.QtCore import QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from newsdesk.audio.peaks import Peaks, load_peaks
from newsdesk.core.sound import Sound
from newsdesk.core.span import Span
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.gui.kit.widgets import tooltip
from newsdesk.summary.cut.pauses import cut_in, cut_out
from newsdesk.summary.summary import Cut
from newsdesk.summary.word_editing import heard_extent

# Seconds shown on either side of the cut, as far as its turn goes, and beyond the turn.
_CONTEXT, _BEYOND = 25.0, 1.0
_SHORTEST_CUT = 0.5
_BAR_PIXELS = 2


class Trimmer(QWidget):
    trimmed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._cut: Cut | None = None
        self._shown = self._part = Span(0, 1)
        self._peaks: tuple[Sound | None, Peaks | None] = (None, None)
        self._playhead: float | None = None
        self._dragging = ""
        self.setFixedHeight(64)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setAccessibleName("The cut within its turn")
        self.setToolTip(
            tooltip("Drag either end. It stops in the pauses between words; hold Shift to place it freely.")
        )

    def show_cut(self, cut: Cut | None) -> None:
        self._cut, self._dragging = cut, ""
        if cut:
            first, last = cut.whole_turn.sentences[0].start - _BEYOND, cut.whole_turn.sentences[-1].end + _BEYOND
            start, end = max(first, cut.start - _CONTEXT), min(last, cut.end + _CONTEXT)
            self._shown, self._part = Span(min(start, cut.start), max(end, cut.end)), heard_extent(cut)
        self.look_for_waveform()

    def look_for_waveform(self) -> None:
        """A new recording's is still being made when its first cut is shown."""
        sound = self._cut.broadcast.sound if self._cut else self._peaks[0]
        if self._peaks[0] != sound or self._peaks[1] is None:
            self._peaks = sound, load_peaks(sound) if sound else None
        self.update()

    def show_playhead(self, time: float | None) -> None:
        if time != self._playhead:
            self._playhead = time
            self.update()

    def x_of(self, time: float) -> float:
        return (time - self._shown.start) / self._shown.duration * self.width()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._cut and event.button() == Qt.MouseButton.LeftButton:
            middle = self.x_of((self._part.start + self._part.end) / 2)
            self._dragging = "start" if event.position().x() < middle else "end"

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (self._cut and self._dragging):
            return
        share = min(1.0, max(0.0, event.position().x() / self.width()))
        time, whole_turn = max(0.0, self._shown.start + share * self._shown.duration), self._cut.whole_turn
        if self._dragging == "start":
            stops = [*map(cut_in, whole_turn.pauses[:-1]), *(sentence.start for sentence in whole_turn.sentences)]
        else:
            stops = [*map(cut_out, whole_turn.pauses[1:]), *(sentence.end for sentence in whole_turn.sentences)]
        if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            time = min(stops, key=lambda stop: abs(stop - time))
        part = Span(time, self._part.end) if self._dragging == "start" else Span(self._part.start, time)
        if max(part.overlap(sentence) for sentence in whole_turn.sentences) >= _SHORTEST_CUT:
            self._part = part
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, self._dragging = self._dragging, ""
        if self._cut and dragged and self._part != heard_extent(self._cut):
            self.trimmed.emit(self._part)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, height = theme.colours, self.height()
        with QPainter(self) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.window))
            painter.drawRoundedRect(self.rect(), 4, 4)
            if self._cut is None:
                return
            left, right = self.x_of(self._part.start), self.x_of(self._part.end)
            painter.fillRect(QRectF(left, 0, right - left, height), tint(colours.accent, 0.12))
            struck = [Span(self.x_of(span.start), self.x_of(span.end)) for span in self._cut.struck]
            for bar in self._bars(self._cut):
                x = bar.center().x()
                inside = left <= x <= right and not any(span.contains(x) for span in struck)
                painter.fillRect(bar, QColor(colours.role(self._cut.turn.role)) if inside else tint(colours.wave, 0.6))
            painter.setPen(QColor(colours.muted))
            for sentence in self._cut.whole_turn.sentences:
                painter.drawLine(QLineF(x := self.x_of(sentence.start), height - 5, x, height))
            if self._playhead is not None:
                painter.fillRect(QRectF(self.x_of(self._playhead), 0, 1, height), QColor(colours.text))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.accent))
            for x in (left, right):
                painter.drawRect(QRectF(x - 1, 0, 2, height))
                painter.drawRoundedRect(QRectF(x - 3.5, height / 2 - 10, 7, 20), 3, 3)

    def _bars(self, cut: Cut) -> list[QRectF]:
        """The waveform or, where there is none, a block for each sentence."""
        middle, peaks = self.height() / 2, self._peaks[1]
        if peaks is None:
            edges = ((self.x_of(sentence.start), self.x_of(sentence.end)) for sentence in cut.whole_turn.sentences)
            return [QRectF(left + 1, middle - 6, max(1.0, right - left - 2), 12) for left, right in edges]
        low, high, _ = peaks.columns(self._shown.start, self._shown.end, self.width() // _BAR_PIXELS)
        sizes = (high - low) / max(0.02, float((high - low).max())) * (middle - 6) + 0.5
        return [QRectF(n * _BAR_PIXELS, middle - size, _BAR_PIXELS, 2 * size) for n, size in enumerate(sizes.tolist())]
