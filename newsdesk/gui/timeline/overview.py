"""The whole broadcast in one strip: stories, summary marks, progress, and the part in view."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from newsdesk.gui.kit.drawing import draw_bars
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.gui.timeline.layout import Viewport
from newsdesk.gui.timeline.painting import blank_picture
from newsdesk.gui.timeline.scene import TimelineState

Times = NDArray[np.float64]


class OverviewStrip(QWidget):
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

            for labelled, opacity in ((False, 0.3), (True, 0.85)):
                chosen = (stories.titles != "") & (stories.labelled == labelled)
                band(13, 7, stories.starts[chosen], stories.ends[chosen], tint(c.story, opacity))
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
