"""The card at the top: what is playing, its picture, the buttons, and a bar with a segment for each story."""

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from newsdesk.core.sound import Moment
from newsdesk.core.span import clock
from newsdesk.gui.kit.drawing import write
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.gui.kit.widgets import STRETCH, ShortenedLabel, column, label, row, tooltip
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.listen.transport import SummaryTransport
from newsdesk.gui.tabs.monitor import Monitor
from newsdesk.summary.summary import Chapter, Cut

_BAR_HEIGHT, _SEGMENT_GAP = 8, 3


class StoryBar(QWidget):
    # Seconds into the summary.
    sought = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.chapters: list[Chapter] = []
        self._elapsed = 0.0
        self.setAccessibleName("Place in the summary")
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedHeight(self.fontMetrics().height() + _BAR_HEIGHT + 12)

    def show_elapsed(self, elapsed: float) -> None:
        if round(2 * self._x(elapsed)) != round(2 * self._x(self._elapsed)):
            self.update()
        self._elapsed = elapsed

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (chapter := self._chapter_at(event)):
            on_title = event.position().y() > _BAR_HEIGHT + 10
            self.sought.emit(chapter.start if on_title else self._time(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        chapter = self._chapter_at(event)
        self.setToolTip(tooltip(f"{chapter.title}\n{clock(chapter.start)}" if chapter else ""))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, playhead = theme.colours, self._x(self._elapsed)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for chapter in self.chapters:
                left, width = self._x(chapter.start), self._x(chapter.duration)
                bar = QRectF(left, 4, max(1.0, width - min(_SEGMENT_GAP, width / 3)), _BAR_HEIGHT)
                painter.setPen(Qt.PenStyle.NoPen)
                current = chapter.contains(self._elapsed)
                painter.setBrush(tint(colours.accent, 0.3) if current else QColor(colours.border))
                painter.drawRoundedRect(bar, 3, 3)
                if playhead > left:
                    painter.setBrush(QColor(colours.accent))
                    painter.drawRoundedRect(bar.adjusted(0, 0, min(0.0, playhead - bar.right()), 0), 3, 3)
                if width > 48:
                    box = QRectF(left, _BAR_HEIGHT + 10, width - 10, self.fontMetrics().height())
                    write(painter, box, chapter.title, colours.text if current else colours.muted)

    def _x(self, time: float) -> float:
        return time / max(0.01, self.chapters[-1].end) * self.width() if self.chapters else 0.0

    def _time(self, event: QMouseEvent) -> float:
        return event.position().x() / self.width() * self.chapters[-1].end

    def _chapter_at(self, event: QMouseEvent) -> Chapter | None:
        return next((chapter for chapter in self.chapters if chapter.contains(self._time(event))), None)


class NowPlaying(QFrame):
    def __init__(self, transport: SummaryTransport, session: Session) -> None:
        super().__init__()
        self._transport, self._playback, actions = transport, session.playback, session.actions
        # What was selected, or paused at, since the place in the summary last moved.
        self._pointed_at: Moment | None = None
        self.monitor = Monitor(session, (0.16, 0.4), follows_broadcast=False)
        self.monitor.resting = self._resting
        self.setProperty("look", "card")
        self.play = actions.button("play", look="primary", picture="play")
        self.play.setFixedSize(46, 46)
        self.play.setIconSize(QSize(24, 24))
        self.play.setStyleSheet("border-radius: 23px; padding: 0")
        self._skips = [actions.button(f"listen.{way}_story", picture=way, look="flat") for way in ("previous", "next")]
        self.title, self.detail, self.time = ShortenedLabel(look="heading"), ShortenedLabel(look="muted"), label()
        self.story = actions.button("listen.full_story", "Full story")
        self.bar = StoryBar()
        self.bar.sought.connect(transport.seek)
        words = column(STRETCH, self.title, self.detail, STRETCH, spacing=2)
        top = row(self._skips[0], self.play, self._skips[1], 8, words, self.time, 8, self.story, spacing=6, grow=words)
        controls = column(STRETCH, top, self.bar, STRETCH, margins=(10, 6, 10, 2))
        self.setLayout(row(self.monitor, controls, spacing=4, margins=(6, 6, 6, 6), grow=controls))
        transport.moved.connect(self._show_place)
        self._playback.state_changed.connect(self._hold_picture)

    def show_summary(self) -> None:
        summary = self._transport.summary
        self.bar.chapters = self._transport.chapters
        self.bar.update()
        for button in (self.play, self.story):
            button.setEnabled(summary.audible)
        for button in self._skips:
            button.setEnabled(bool(summary.cuts))
        self.monitor.offer(filter(None, (cut.broadcast.sound for cut in summary.cuts)))
        self._show_place()

    def show_selected(self, cut: Cut | None) -> None:
        sound = cut.broadcast.sound if cut and cut != self._transport.cut else None
        self.point_at(Moment(sound, cut.start) if cut and sound else None)

    def point_at(self, moment: Moment | None) -> None:
        """While nothing plays, the picture is of that moment, or else of the place in the summary."""
        self._pointed_at = moment
        self.monitor.refresh()

    def _hold_picture(self) -> None:
        """A full story and the transcript are heard away from the place in the summary."""
        if self._playback.owner.startswith("listen.") and not self._playback.playing:
            self.point_at(self._playback.heard()[0])

    def _resting(self) -> Moment | None:
        sound = cut.broadcast.sound if (cut := self._transport.cut) else None
        return self._pointed_at or (Moment(sound, self._transport.time) if sound else None)

    def _show_place(self) -> None:
        transport, self._pointed_at = self._transport, None
        if not transport.playing:
            self.monitor.refresh()
        self.play.set_picture("pause" if transport.playing else "play")
        self.story.setText("Back to the summary" if transport.detour else "Full story")
        self.bar.show_elapsed(transport.elapsed)
        for widget, text in zip((self.title, self.detail, self.time), self._texts(), strict=True):
            widget.setText(text)

    def _texts(self) -> tuple[str, str, str]:
        transport, summary = self._transport, self._transport.summary
        if not (cut := transport.cut):
            return "No summary", "", ""
        title = transport.chapters[transport.chapter_number].title
        if detour := transport.detour:
            times = f"{clock(transport.story_time - detour.story.start)} / {clock(detour.story.duration)}"
            return title, "The full story, as it was broadcast", times
        facts = [f"Story {transport.chapter_number + 1} of {len(transport.chapters)}", cut.voice]
        if summary.is_digest:
            facts.append(cut.broadcast.id)
        if summary.silence:
            facts.append(f"For reading: {summary.silence}")
        return title, "  ·  ".join(facts), f"{clock(transport.elapsed)} / {clock(round(summary.duration))}"
