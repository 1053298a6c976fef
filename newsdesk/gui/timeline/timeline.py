"""The timeline as one card: overview, zoom buttons and lanes."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from newsdesk.core.span import Span
from newsdesk.gui.kit.drawing import draw_bars
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.gui.kit.widgets import STRETCH, column, frame, row
from newsdesk.gui.timeline.lanes import Lanes
from newsdesk.gui.timeline.layout import GUTTER, RIGHT_MARGIN, USUAL_SECONDS, Viewport
from newsdesk.gui.timeline.painting import blank_picture, story_colours, tinted
from newsdesk.gui.timeline.scene import TimelineState

Times = NDArray[np.float64]


class OverviewStrip(QWidget):
    """The whole broadcast in one strip: stories, summary marks, progress, and the part in view."""

    def __init__(self, state: TimelineState, viewport: Viewport) -> None:
        super().__init__()
        self._state, self._viewport = state, viewport
        self._background: QPixmap | None = None
        self._playhead_x = 0
        self.setFixedHeight(28)
        self.setAccessibleName("Overview of the broadcast")
        self.setToolTip("Drag to move along the broadcast")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (state.changed, theme.changed):
            signal.connect(self._outdate)
        viewport.changed.connect(self.update)
        state.session.playback.moved.connect(self._move_playhead)

    def paintEvent(self, event: QPaintEvent) -> None:
        c, viewport = theme.colours, self._viewport
        self._background = self._background or self._draw()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._background)
            playhead = round(self._state.session.playback.time * self._scale)
            painter.fillRect(playhead, 0, 1, self.height(), QColor(c.error))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(c.accent), 1.5))
            painter.setBrush(tint(c.accent, 0.1))
            box = QRectF(viewport.start * self._scale, 0, max(6, viewport.seconds * self._scale), self.height())
            painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), 4, 4)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._outdate()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._viewport.show(event.position().x() / self._scale - self._viewport.seconds / 2)

    @property
    def _scale(self) -> float:
        """Pixels per second."""
        return self.width() / self._viewport.duration

    def _draw(self) -> QPixmap:
        c, scene, scale = theme.colours, self._state.scene, self._scale
        stories = scene.stories
        background = blank_picture(self.size(), self.devicePixelRatioF(), c.window)
        with QPainter(background) as painter:

            def band(top: int, height: int, starts: Times, ends: Times, colour: QColor) -> None:
                draw_bars(painter, QRectF(0, top, self.width(), height), starts * scale, ends * scale, colour)

            (colours, shades, solid), named = story_colours(scene), stories.titles != ""
            shades, tints = tinted(colours, shades[named], solid[named])
            lefts, rights = stories.starts[named] * scale, stories.ends[named] * scale
            draw_bars(painter, QRectF(0, 13, self.width(), 7), lefts, rights, *tints, shades=shades)
            for chosen, height, opacity in ((scene.suggested, 4, 0.55), (scene.marked, 8, 1)):
                band(11 - height, height, scene.starts[chosen], scene.starts[chosen] + 3 / scale, tint(c.star, opacity))
            runs = np.flatnonzero(np.diff(scene.reviewed, prepend=False, append=False)).reshape(-1, 2)
            band(23, 2, scene.starts[runs[:, 0]], scene.ends[runs[:, 1] - 1], QColor(c.good))
        return background

    def _move_playhead(self, time: float) -> None:
        if (x := round(time * self._scale)) != self._playhead_x:
            self._playhead_x = x
            self.update()

    def _outdate(self) -> None:
        self._background = None
        self.update()


class Timeline(QFrame):
    def __init__(self, state: TimelineState) -> None:
        super().__init__()
        self._state, self._session = state, state.session
        self.viewport = viewport = Viewport()
        self.lanes = Lanes(state, viewport)
        playback, actions = self._session.playback, self._session.actions
        actions.bind(
            {
                "zoom.out": lambda: viewport.zoom(0.5, playback.time),
                "zoom.in": lambda: viewport.zoom(2, playback.time),
                "zoom.whole": lambda: viewport.show(0, viewport.duration),
            }
        )
        zooms = {"zoom.out": "minus", "zoom.in": "add", "zoom.whole": "fit"}
        buttons = [actions.button(name, picture=picture, look="flat") for name, picture in zooms.items()]
        corner = frame(row(*buttons, STRETCH, spacing=0, margins=(4, 0, 0, 0)))
        corner.setFixedWidth(GUTTER)
        top = row(corner, OverviewStrip(state, viewport), spacing=0, margins=(0, 0, RIGHT_MARGIN, 0))
        self.setProperty("look", "card")
        self.setLayout(column(top, self.lanes, spacing=4, margins=(1, 8, 1, 4)))

        # What was in view when the playhead was last in it. Any other view is one that the user scrolled to.
        self._followed: Span | None = viewport.span
        state.changed.connect(lambda: viewport.set_duration(state.duration))
        self._session.opened.connect(lambda: viewport.show(0, USUAL_SECONDS))
        self._session.row_changed.connect(self._show_turn)
        playback.state_changed.connect(self._resume_following)
        playback.moved.connect(self._follow)

    def _show_turn(self) -> None:
        if (turn := self._session.turn) and not self._session.playback.playing:
            in_sight = turn.overlap(self.viewport.span)
            if in_sight < min(turn.duration, 0.2 * self.viewport.seconds) or not in_sight:
                self.viewport.show(turn.start - 0.08 * self.viewport.seconds)

    def _resume_following(self) -> None:
        self._followed = self.viewport.span

    def _follow(self, time: float) -> None:
        if self._session.playback.playing and self._followed == self.viewport.span:
            self.viewport.reveal(time)
        self._followed = self.viewport.span if self.viewport.span.contains(time) else None
