"""The timeline's lanes, and what the mouse does on them."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from newsdesk.core.span import Span, clock
from newsdesk.core.variables import VARIABLES
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.kit.widgets import tooltip
from newsdesk.gui.timeline.layout import LaneLayout, Viewport
from newsdesk.gui.timeline.painting import blank_picture, paint_lanes, paint_pointers
from newsdesk.gui.timeline.scene import TimelineState
from newsdesk.summary.cut.pauses import nearest_pause
from newsdesk.transcripts.words import timed_words

GRIP_PIXELS = 4
SNAP_PIXELS, MOST_SNAP_SECONDS = 10, 1.0
TOOLTIP_CHARACTERS = 160


@dataclass
class _Drag:
    origin: float
    time: float
    # The id of the turn whose edge moves, and which edge. None draws a new turn for `speaker`.
    turn: str | None
    is_start: bool = False
    speaker: str = ""
    moved: bool = False


class Lanes(QWidget):
    turn_chosen = Signal(int)
    turn_played = Signal(int)
    story_opened = Signal()
    sought = Signal(float)
    # The turn's row, whether it was its start, and the new time.
    edge_moved = Signal(int, bool, float)
    turn_drawn = Signal(object, str)
    menu_wanted = Signal(QPoint)

    def __init__(self, state: TimelineState, viewport: Viewport) -> None:
        super().__init__()
        self._state, self._viewport, self._session = state, viewport, state.session
        self._layout: LaneLayout | None = None
        self._background: QPixmap | None = None
        self._drag: _Drag | None = None
        self._playhead_x = 0
        self.setAccessibleName("Timeline")
        self.setMouseTracking(True)
        self.setMinimumHeight(150)
        for signal in (state.changed, viewport.changed, theme.changed):
            signal.connect(self._outdate)
        self._session.row_changed.connect(self.update)
        self._session.playback.moved.connect(self._move_playhead)

    @property
    def places(self) -> LaneLayout:
        has_sound = self._session.playback.audio is not None
        self._layout = self._layout or LaneLayout(
            self._state.scene, self._viewport.span, self.width(), self.height(), has_sound=has_sound
        )
        return self._layout

    def paintEvent(self, event: QPaintEvent) -> None:
        places, drag = self.places, self._drag
        if self._background is None or self._background.devicePixelRatio() != self.devicePixelRatioF():
            self._background = blank_picture(self.size(), self.devicePixelRatioF(), theme.colours.surface)
            with QPainter(self._background) as painter:
                painter.setFont(self.font())
                paint_lanes(painter, places, self._session, self._state.peaks)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._background)
            paint_pointers(painter, places, self._session, (drag.origin, drag.time) if drag and drag.moved else None)

    def resizeEvent(self, event: QEvent) -> None:
        self._outdate()

    def wheelEvent(self, event: QWheelEvent) -> None:
        delta = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._viewport.zoom(1.3 ** (delta.y() / 120), self.places.time(event.position().x()))
        else:
            notches = max(delta.x(), delta.y(), key=abs) / 120
            self._viewport.show(self._viewport.start - notches * self._viewport.seconds / 8)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, places = event.position(), self.places
        if event.button() != Qt.MouseButton.LeftButton or point.x() < places.left:
            return
        time, row, lane = places.time(point.x()), places.row_at(point.x(), point.y()), places.lane_at(point.y())
        if grip := self._grip(point):
            self._drag = grip
        elif point.y() < places.stories.top():
            self.sought.emit(time)
        elif row is not None:
            self.turn_chosen.emit(self._session.labeller.story(row).start if places.stories.contains(point) else row)
        elif lane is not None:
            self._drag = _Drag(max(0.0, time), time, None, speaker=places.lane_speakers[lane] or "")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, places, drag = event.position(), self.places, self._drag
        if drag is None:
            self.setCursor(Qt.CursorShape.SizeHorCursor if self._grip(point) else Qt.CursorShape.ArrowCursor)
        elif drag.moved or abs(point.x() - places.x(drag.origin)) > GRIP_PIXELS + 2:
            drag.moved, drag.time = True, min(max(places.time(point.x()), 0.0), self._viewport.duration)
            if not event.modifiers() & Qt.KeyboardModifier.AltModifier:
                drag.time = self._snapped(drag.time)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag, editor = self._drag, None, self._session.editor
        if drag is None or editor is None:
            return
        if drag.turn in editor.rows and drag.moved:
            self.edge_moved.emit(editor.rows[drag.turn], drag.is_start, drag.time)
        elif drag.turn in editor.rows:
            self.turn_chosen.emit(editor.rows[drag.turn])
        elif drag.turn is None and drag.moved:
            self.turn_drawn.emit(Span(*sorted((drag.origin, drag.time))), drag.speaker)
        else:
            self.sought.emit(drag.origin)
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if point.x() >= self.places.left and (row := self.places.row_at(point.x(), point.y())) is not None:
            if self.places.stories.contains(point):
                self.story_opened.emit()
            else:
                self.turn_played.emit(row)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (row := self.places.row_at(event.x(), event.y())) is not None:
            if row != self._session.row:
                self.turn_chosen.emit(row)
            self.menu_wanted.emit(event.globalPos())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tooltip(self._description(event.x(), event.y())), self)
            return True
        return super().event(event)

    def _description(self, x: int, y: int) -> str:
        places, session = self.places, self._session
        if x < places.left:
            lane = places.lane_at(y)
            return "" if lane is None else places.lane_speakers[lane] or ""
        if (row := places.row_at(x, y)) is None:
            return ""
        turn = session.labeller.shown(row)
        labels = [variable.wording(turn.value(kind) or None) for kind, variable in VARIABLES.items()]
        labels += (
            f"{each.name}: {each.wording(turn.value(each.name))}" for each in session.codes if each.name in turn.codes
        )
        heading = " · ".join(filter(None, (f"{clock(turn.start)}–{clock(turn.end)}", turn.speaker, *labels)))
        misses = [miss.text for miss in session.misses if miss.span.overlap(turn) and not session.blind]
        words = turn.text if len(turn.text) <= TOOLTIP_CHARACTERS else f"{turn.text[:TOOLTIP_CHARACTERS]}…"
        return "\n".join(filter(None, (heading, words, *misses)))

    def _snapped(self, time: float) -> float:
        """The nearest pause; with no sound, the nearest edge of a word."""
        reach = min(SNAP_PIXELS * self.places.span.duration / self.places.width, MOST_SNAP_SECONDS)
        if self._state.peaks:
            return nearest_pause(self._state.peaks, time, reach) or time
        near = Span(time - reach, time + reach)
        turns = self._session.editor.index.touching(near) if self._session.editor else []
        words = (word for turn in turns for word in timed_words(turn))
        edges = (edge for word in words for edge in (word.start, word.end) if near.contains(edge))
        return min(edges, key=lambda edge: abs(edge - time), default=time)

    def _grip(self, point: QPointF) -> _Drag | None:
        """The drag of the turn's edge that is under the pointer. On the waveform, only the current turn has edges."""
        places = self.places
        if places.waveform.contains(point):
            row: int | None = self._session.row
        else:
            row = places.row_at(point.x(), point.y(), GRIP_PIXELS) if places.speakers.contains(point) else None
        bar = None if row is None else places.bar_of(row)
        if row is None or bar is None or bar.width() < 3 * GRIP_PIXELS:
            return None
        distance, is_start = min((abs(point.x() - bar.left()), True), (abs(point.x() - bar.right() - 1), False))
        turn = self._session.turns[row]
        edge = turn.start if is_start else turn.end
        return _Drag(edge, edge, turn.id, is_start) if distance <= GRIP_PIXELS else None

    def _move_playhead(self, time: float) -> None:
        if self.isVisible():
            x = round(min(max(self.places.x(time), -20), self.width() + 20))
            for column in {self._playhead_x, x}:
                self.update(QRect(column - 7, 0, 14, self.height()))
            self._playhead_x = x

    def _outdate(self) -> None:
        self._layout = self._background = None
        self.update()
