"""The whole broadcast in one strip: stories, summary marks, progress, and the part in view."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from newsdesk.gui.kit.drawing import draw_bars
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.gui.timeline.painting import blank_picture
from newsdesk.gui.timeline.scene import TimelineState
from newsdesk.gui.timeline.viewport import Viewport

Times = NDArray[np.float64]


class OverviewStrip(QWidget):
    def __init__(self, state: TimelineState, viewport: Viewport) -> None:
        super().__init__()
        self._state, self._viewport = state, viewport
        self._still: QPixmap | None = None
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
        self._still = self._still or self._draw()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._still)
            playhead = round(self._state.session.playback.time * self._pace)
            painter.fillRect(playhead, 0, 1, self.height(), QColor(c.error))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(c.accent), 1.5))
            painter.setBrush(tint(c.accent, 0.1))
            box = QRectF(viewport.start * self._pace, 0, max(6, viewport.seconds * self._pace), self.height())
            painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), 4, 4)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._outdate()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._viewport.show(event.position().x() / self._pace - self._viewport.seconds / 2)

    @property
    def _pace(self) -> float:
        return self.width() / self._viewport.duration

    def _draw(self) -> QPixmap:
        c, scene, pace = theme.colours, self._state.scene, self._pace
        stories = scene.stories
        still = blank_picture(self.size(), self.devicePixelRatioF(), c.window)
        with QPainter(still) as painter:

            def band(top: int, height: int, starts: Times, ends: Times, colour: QColor) -> None:
                draw_bars(painter, QRectF(0, top, self.width(), height), starts * pace, ends * pace, colour)

            for labelled, opacity in ((False, 0.3), (True, 0.85)):
                chosen = (stories.titles != "") & (stories.labelled == labelled)
                band(13, 7, stories.starts[chosen], stories.ends[chosen], tint(c.story, opacity))
            for chosen, height, opacity in ((scene.suggested, 4, 0.55), (scene.marked, 8, 1)):
                band(11 - height, height, scene.starts[chosen], scene.starts[chosen] + 3 / pace, tint(c.star, opacity))
            runs = np.flatnonzero(np.diff(scene.reviewed, prepend=False, append=False)).reshape(-1, 2)
            band(23, 2, scene.starts[runs[:, 0]], scene.ends[runs[:, 1] - 1], QColor(c.good))
        return still

    def _move_playhead(self, time: float) -> None:
        if (x := round(time * self._pace)) != self._playhead_x:
            self._playhead_x = x
            self.update()

    def _outdate(self) -> None:
        self._still = None
        self.update()
