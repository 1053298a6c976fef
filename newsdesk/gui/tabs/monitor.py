"""The picture of what is heard or selected, for any tab to place."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QColor,
    QContextMenuEvent,
    QHideEvent,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QTransform,
)
from PySide6.QtWidgets import QMenu, QWidget

from newsdesk.audio.picture import has_picture
from newsdesk.core.colours import DARK
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.sound import Moment, Sound
from newsdesk.gui.kit.drawing import draw_icon
from newsdesk.gui.kit.widgets import timer, tooltip
from newsdesk.gui.state.session import Session
from newsdesk.video.projector import SOUND_ONLY, Projector, Still

if TYPE_CHECKING:
    from av import VideoFrame

_SHAPE = 16 / 9
_CORNER = 8
_POLL_MILLISECONDS = 8
# Opening a recording can take seconds.
_prober = ThreadPoolExecutor(1, "picture-probe")


class Monitor(QWidget):
    """It takes no room unless one of its recordings has a picture, and decodes only while it is on show.

    `shares` are its height, usual and enlarged, as shares of the window's. By default it is for the open broadcast.
    """

    # It is about to appear or go, or to change between its sizes.
    reshaped = Signal()

    def __init__(self, session: Session, shares: tuple[float, float], *, follows_broadcast: bool = True) -> None:
        super().__init__()
        self._session, self._playback, self._shares = session, session.playback, shares
        # What it shows while nothing plays, and where the next seek is likely to land.
        self.resting: Callable[[], Moment | None] = lambda: self._playback.playhead
        self.expected: Callable[[], Moment | None] = lambda: None
        self.image = QImage()
        self._projector, self._message = Projector(), ""
        # The image's pixels belong to it.
        self._frame: VideoFrame | None = None
        self._sounds: frozenset[Sound] | None = None
        self._has_picture = False
        self._probe: Future[bool] | None = None
        self._poll = timer(self, _POLL_MILLISECONDS, self.refresh)
        self._poll.setTimerType(Qt.TimerType.PreciseTimer)
        self.setAccessibleName("Picture")
        self.setMinimumSize(96, 54)
        self.hide()
        self._playback.ticked.connect(self.refresh)
        self._playback.moved.connect(self._refresh_at_rest)
        self._playback.state_changed.connect(self.refresh)
        session.closed.connect(self._close)
        session.actions.keys_changed.connect(self._show_keys)
        for name in ("picture", "picture.large"):
            session.actions[name].toggled.connect(self._reshape)
        self._show_keys()
        if follows_broadcast:
            self._playback.loaded.connect(self._take_broadcast)
            self._take_broadcast()

    @property
    def is_large(self) -> bool:
        return self._is_wanted and self._session.actions["picture.large"].isChecked()

    @property
    def _is_wanted(self) -> bool:
        return self._has_picture and self._session.actions["picture"].isChecked()

    def offer(self, sounds: Iterable[Sound]) -> None:
        """The recordings that it may be asked to show."""
        if (sounds := frozenset(sounds)) != self._sounds:
            self._sounds = sounds
            if self._probe:
                self._probe.cancel()
            self._probe = _prober.submit(_any_picture, sounds)
        self.refresh()

    def refresh(self) -> None:
        if self._probe and self._probe.done():
            self._has_picture, self._probe = self._probe.result(), None
            self._reshape()
        still = self._still() if self.isVisible() else Still(is_final=True)
        if self._probe or not still.is_final:
            self._poll.start()
        if (still.image and still.image is not self._frame) or (still.message and still.message != self._message):
            self._show(still)

    def sizeHint(self) -> QSize:
        window = self.window()
        height = min(window.height(), window.width() / _SHAPE) * self._shares[self.is_large]
        return QSize(round(height * _SHAPE), round(height))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.updateGeometry()
        return False

    def showEvent(self, event: QShowEvent) -> None:
        self.window().installEventFilter(self)
        self.updateGeometry()
        self._poll.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self.window().removeEventFilter(self)
        self._projector.close()
        self._show(Still())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._poll.start()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._session.actions["picture.large"].trigger()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.addActions([self._session.actions[name] for name in ("picture", "picture.large")])
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor("black"))
            painter.drawRoundedRect(area, _CORNER, _CORNER)
            if not self.image.isNull():
                self._draw_image(painter, area)
            elif self._message:
                icon = "sound" if self._message == SOUND_ONLY else "alert"
                draw_icon(painter, icon, DARK.muted, area.center() - QPointF(0, 14), 24)
                painter.setPen(QColor(DARK.muted))
                flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(area.adjusted(8, area.height() / 2 + 4, -8, 0), flags, self._message)

    def _draw_image(self, painter: QPainter, area: QRectF) -> None:
        """It was made to fit, unless the widget has been resized since. Then it is stretched until the next comes."""
        scale = min(area.width() / self.image.width(), area.height() / self.image.height())
        exact = 1 / self.devicePixelRatioF()
        scale = exact if math.isclose(scale, exact, rel_tol=0.02) else scale
        size = self.image.size().toSizeF() * scale
        left, top = round((area.width() - size.width()) / 2), round((area.height() - size.height()) / 2)
        brush = QBrush(self.image)
        brush.setTransform(QTransform(scale, 0, 0, scale, left, top))
        painter.setBrush(brush)
        corner = max(0, _CORNER - max(left, top))
        painter.drawRoundedRect(QRectF(QPointF(left, top), size), corner, corner)

    def _still(self) -> Still:
        playback = self._playback
        heard, following = playback.heard() if playback.playing else (self.resting(), None)
        if not heard:
            return Still(message=SOUND_ONLY, is_final=True)
        box, speed = self.size() * self.devicePixelRatioF(), playback.player.speed * playback.playing
        return self._projector.still(heard, (box.width(), box.height()), following or self.expected(), speed)

    def _show(self, still: Still) -> None:
        self.image, self._message = QImage(), still.message
        if frame := still.image:
            plane = frame.planes[0]
            pixels = memoryview(plane)  # type: ignore[arg-type, unused-ignore]
            self.image = QImage(pixels, frame.width, frame.height, plane.line_size, QImage.Format.Format_RGB32)
        self._frame = frame
        self.update()

    def _refresh_at_rest(self) -> None:
        if not self._playback.playing:
            self.refresh()

    def _take_broadcast(self) -> None:
        """The recording may be another by the same name, so nothing that is known of it is kept."""
        self._projector.close()
        self._show(Still())
        self._sounds = None
        self.offer(filter(None, [self._playback.sound]))

    def _reshape(self) -> None:
        self.reshaped.emit()
        self.setVisible(self._is_wanted)
        self.updateGeometry()

    def _show_keys(self) -> None:
        self.setToolTip(tooltip("\n".join(map(self._session.actions.tip, ("picture", "picture.large")))))

    def _close(self) -> None:
        self.hide()
        self._poll.stop()


def _any_picture(sounds: Iterable[Sound]) -> bool:
    for sound in sounds:
        # A damaged recording is reported when it is played.
        with suppress(NewsdeskError):
            if has_picture(sound):
                return True
    return False
